package model

import (
	"cmp"
	"math"
	"net/url"
	"slices"
	"time"
)

// A Formula has the weights of views, likes, comments, collections and shares.
type Formula struct {
	Weights          [5]float64
	Today            float64
	MaxAge, HalfLife time.Duration
}

// An Article is a registered one.
type Article struct {
	Channel, Author string
	Tags            []string
	PublishedAt     time.Time
	Down            bool
}

// A Rule is an editor's, as the API takes and returns it.
type Rule struct {
	ID        int64     `json:"id,omitempty"`
	Kind      string    `json:"kind"`
	ArticleID string    `json:"article_id,omitempty"`
	Board     string    `json:"board,omitempty"`
	Channel   string    `json:"channel,omitempty"`
	SiteOnly  bool      `json:"site_only,omitempty"`
	Position  int       `json:"position,omitempty"`
	Factor    float64   `json:"factor,omitempty"`
	PerAuthor int       `json:"per_author,omitempty"`
	StartsAt  time.Time `json:"starts_at,omitzero"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

// A Query names a board. Only Board is required.
type Query struct{ Board, Channel, Tag, Period, By string }

// Params returns the query string.
func (q Query) Params() string {
	return url.Values{"channel": {q.Channel}, "tag": {q.Tag}, "period": {q.Period}, "by": {q.By}}.Encode()
}

// A Place is an article on a board.
type Place struct {
	ID    string
	Score float64
}

// rules returns those of a kind that are in force on a board, newest first.
func (s *Site) rules(kind string, q Query, now time.Time) (rules []Rule) {
	for _, r := range slices.Backward(s.Rules) {
		if r.Kind == kind && cmp.Or(r.Board, q.Board) == q.Board && cmp.Or(r.Channel, q.Channel) == q.Channel && (!r.SiteOnly || q.Channel == "") &&
			!r.StartsAt.After(now) && (r.ExpiresAt.IsZero() || r.ExpiresAt.After(now)) {
			rules = append(rules, r)
		}
	}
	return rules
}

func names(id string) func(Rule) bool { return func(r Rule) bool { return r.ArticleID == id } }

// Listed returns the articles in a board's channel and tag that may be shown, newest first.
func (s *Site) Listed(q Query, now time.Time) (ids []string) {
	takedowns := s.rules("takedown", q, now)
	for id, a := range s.Articles {
		if !a.Down && !a.PublishedAt.After(now) && !slices.ContainsFunc(takedowns, names(id)) &&
			cmp.Or(q.Channel, a.Channel) == a.Channel && (q.Tag == "" || slices.Contains(a.Tags, q.Tag)) {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, func(a, b string) int {
		return cmp.Or(s.Articles[b].PublishedAt.Compare(s.Articles[a].PublishedAt), cmp.Compare(a, b))
	})
	return ids
}

// worth returns what a point earned at a time is worth on a board.
func (s *Site) worth(q Query, at, now time.Time) float64 {
	const quarter = 15 * time.Minute
	days, quarters := s.daysAgo(at, now), now.Truncate(quarter).Sub(at.Truncate(quarter))/quarter
	switch q.Board {
	case "hot":
		return 1 + oneIf(days == 0)*(s.Formula.Today-1)
	case "trending":
		return math.Exp2(-now.Sub(at.Truncate(quarter)).Seconds() / s.Formula.HalfLife.Seconds())
	}
	return oneIf(map[string]bool{
		"today": days == 0, "yesterday": days == 1, "week": days <= 6, "month": days <= 29, "all": true, "1h": quarters <= 4, "24h": quarters <= 96,
	}[cmp.Or(q.Period, "today")])
}

// Score returns an article's, and whether its points before any boost earn it a place.
func (s *Site) Score(q Query, id string, now time.Time) (score float64, earned bool) {
	points := 0.0
	weights := s.Formula.Weights
	if i := slices.Index([]string{"views", "likes", "comments", "collections", "shares"}, q.By); i >= 0 {
		weights = [5]float64{}
		weights[i] = 1
	}
	for i, amount := range s.sum(id, func(at time.Time) float64 { return s.worth(q, at, now) }) {
		points += amount * weights[i]
	}
	score = points
	for _, boost := range s.rules("boost", q, now) {
		if boost.ArticleID == id {
			score *= boost.Factor
		}
	}
	return score, map[string]bool{
		"hot": now.Sub(s.Articles[id].PublishedAt) < s.Formula.MaxAge, "trending": points >= 0.01, "top": points > 0,
	}[q.Board]
}

// Board returns a whole board, however long.
func (s *Site) Board(q Query, now time.Time) []Place {
	var places []Place
	pins, pinned := s.rules("pin", q, now), map[string]Place{}
	for _, id := range s.Listed(q, now) {
		score, earned := s.Score(q, id, now)
		switch {
		case slices.ContainsFunc(s.rules("exclude", q, now), names(id)):
		case slices.ContainsFunc(pins, names(id)):
			pinned[id] = Place{id, score}
		case earned:
			places = append(places, Place{id, score})
		}
	}
	// The sort is stable, so ties stay in the order of Listed.
	slices.SortStableFunc(places, func(a, b Place) int {
		return cmp.Compare(math.Round(b.Score*(1<<27)), math.Round(a.Score*(1<<27)))
	})
	for _, limit := range s.rules("author_cap", q, now) {
		shown := map[string]int{}
		places = slices.DeleteFunc(places, func(p Place) bool {
			author := s.Articles[p.ID].Author
			shown[author]++
			return author != "" && shown[author] > limit.PerAuthor
		})
	}
	return withPins(places, pins, pinned)
}

// Absence says why an article that is not on a board is not.
func (s *Site) Absence(q Query, id string, now time.Time) string {
	a, registered := s.Articles[id]
	_, earned := s.Score(q, id, now)
	switch {
	case !registered:
		return "unregistered"
	case slices.ContainsFunc(s.rules("takedown", q, now), names(id)):
		return "taken_down"
	case a.Down:
		return "down"
	case a.PublishedAt.After(now):
		return "embargoed"
	case cmp.Or(q.Channel, a.Channel) != a.Channel:
		return "other_channel"
	case q.Tag != "" && !slices.Contains(a.Tags, q.Tag):
		return "not_tagged"
	case slices.ContainsFunc(s.rules("exclude", q, now), names(id)):
		return "excluded"
	case !earned && q.Board == "hot":
		return "too_old"
	case !earned:
		return "score_too_low"
	}
	return "capped"
}

// withPins places each pinned article by its newest pin. A pin whose position is taken gets the next.
func withPins(places []Place, pins []Rule, pinned map[string]Place) []Place {
	var holding []Rule
	for _, pin := range pins {
		if _, shown := pinned[pin.ArticleID]; shown && !slices.ContainsFunc(holding, names(pin.ArticleID)) {
			holding = append(holding, pin)
		}
	}
	slices.SortStableFunc(holding, func(a, b Rule) int { return cmp.Compare(a.Position, b.Position) })
	free := 0
	for _, pin := range holding {
		at := min(max(pin.Position-1, free), len(places))
		places, free = slices.Insert(places, at, pinned[pin.ArticleID]), at+1
	}
	return places
}
