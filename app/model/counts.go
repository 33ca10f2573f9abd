// Package model is hotboard's rules of counting and ranking, written as plainly
// as possible and sharing no code with it, for tests to compare a server against.
package model

import (
	"strings"
	"time"

	"github.com/hotboard/hotboard/app/apptest"
)

// A Site holds everything in memory. It is not safe for concurrent use.
type Site struct {
	Zone     *time.Location
	Slot     time.Duration
	Formula  Formula
	Articles map[string]Article
	// Rules are in the order of their creation.
	Rules []Rule

	marks  map[string][]*mark // by article
	seen   map[any]bool
	states map[stateKey]*state
	erased map[string]time.Time
}

// A mark is one thing that counts, unless it was undone, or struck by a correction.
type mark struct {
	signal int
	at     time.Time

	undone, struck bool
}

type stateKey struct{ article, kind, holder string }

type state struct {
	newest time.Time
	mark   *mark // nil while off
	reader string
}

var signals = map[string]int{"view": 0, "like": 1, "comment": 2, "collect": 3, "share": 4}

// New returns an empty site with the default settings.
func New() *Site {
	return &Site{
		Zone: time.UTC, Slot: 30 * time.Minute, Articles: map[string]Article{},
		Formula: Formula{Weights: [5]float64{1, 3, 5, 8, 5}, Today: 3, MaxAge: 120 * time.Hour, HalfLife: 6 * time.Hour},
		marks:   map[string][]*mark{}, seen: map[any]bool{}, states: map[stateKey]*state{}, erased: map[string]time.Time{},
	}
}

func (s *Site) first(key any) bool {
	seen := s.seen[key]
	s.seen[key] = true
	return !seen
}

// Apply counts a valid event. The model forgets no id, so a test must resend within a day.
func (s *Site) Apply(e apptest.Event, received time.Time) {
	if e.At.IsZero() || e.At.After(received) {
		e.At = received
	}
	if e.ID != "" && !s.first([2]string{e.ArticleID, e.ID}) {
		return
	}
	kind, off := strings.CutPrefix(e.Type, "un")
	switch {
	case kind == "view" && e.UserID != "" && s.Slot > 0:
		if s.first([3]any{e.ArticleID, e.UserID, e.At.UnixMicro() / s.Slot.Microseconds()}) {
			s.add(e, kind)
		}
	case kind == "like" || kind == "collect":
		s.turn(e, stateKey{e.ArticleID, kind, e.UserID}, off)
	case e.CommentID != "":
		s.turn(e, stateKey{e.ArticleID, kind, e.CommentID}, off)
	default:
		s.add(e, kind)
	}
}

func (s *Site) add(e apptest.Event, kind string) *mark {
	m := &mark{signal: signals[kind], at: e.At}
	s.marks[e.ArticleID] = append(s.marks[e.ArticleID], m)
	return m
}

func (s *Site) turn(e apptest.Event, key stateKey, off bool) {
	// An uncomment may be a moderator's, so it belongs to no reader.
	owned := key.kind != "comment" || !off
	if erased, ok := s.erased[e.UserID]; ok && owned && !e.At.After(erased) {
		return
	}
	if s.states[key] == nil {
		s.states[key] = new(state)
	}
	st := s.states[key]
	if e.At.Before(st.newest) {
		return
	}
	if st.newest = e.At; st.reader == "" && owned {
		st.reader = e.UserID
	}
	switch {
	case off && st.mark != nil:
		s.undo(key.article, st.mark)
		st.mark = nil
	case !off && st.mark == nil:
		st.mark = s.add(e, key.kind)
	}
}

// Erase takes a reader's likes, collections and identified comments away.
func (s *Site) Erase(reader string, now time.Time) {
	s.erased[reader] = now
	for key, st := range s.states {
		if st.reader != reader {
			continue
		}
		if delete(s.states, key); st.mark != nil {
			s.undo(key.article, st.mark)
		}
	}
}

// sum adds up, signal by signal, what worth makes of the time of each of an article's marks.
func (s *Site) sum(article string, worth func(at time.Time) float64) (sums [5]float64) {
	for _, m := range s.marks[article] {
		if !m.undone && !m.struck {
			sums[m.signal] += worth(m.at)
		}
	}
	return sums
}

// daysAgo is 0 for today, 1 for yesterday and so on.
func (s *Site) daysAgo(at, now time.Time) int {
	date := func(t time.Time) time.Time {
		y, m, d := t.In(s.Zone).Date()
		return time.Date(y, m, d, 0, 0, 0, 0, time.UTC)
	}
	return int(date(now).Sub(date(at)).Hours() / 24)
}

func oneIf(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}

// Stats returns an article's statistics, or with "" the site's.
func (s *Site) Stats(article string, now time.Time) apptest.Stats {
	count := func(worth func(at time.Time) float64) (c apptest.Counts) {
		for id := range s.marks {
			if article == "" || article == id {
				n := s.sum(id, worth)
				c.Views, c.Likes, c.Comments = c.Views+int64(n[0]), c.Likes+int64(n[1]), c.Comments+int64(n[2])
				c.Collections, c.Shares = c.Collections+int64(n[3]), c.Shares+int64(n[4])
			}
		}
		return c
	}
	return apptest.Stats{
		Total:     count(func(time.Time) float64 { return 1 }),
		Today:     count(func(at time.Time) float64 { return oneIf(s.daysAgo(at, now) == 0) }),
		Yesterday: count(func(at time.Time) float64 { return oneIf(s.daysAgo(at, now) == 1) }),
	}
}
