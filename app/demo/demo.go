// Package demo plays a small news site against a hotboard, through its public API.
package demo

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"
)

const (
	tick = 250 * time.Millisecond
	// A story goes viral for this long, and then another.
	viralFor = 45 * time.Second
)

// A Clock is for the server to run on. The demo sets it back while it plays the
// past, because boards have a history only if the server was there to record it.
type Clock struct{ behind atomic.Int64 }

// NewClock returns a clock that shows the start of the demo's past.
func NewClock() *Clock {
	c := new(Clock)
	c.setBack(past)
	return c
}

// Now returns the time.
func (c *Clock) Now() time.Time { return time.Now().Add(-time.Duration(c.behind.Load())) }

func (c *Clock) setBack(by time.Duration) { c.behind.Store(int64(by)) }

type site struct {
	client
	clock   *Clock
	stories []*story
}

// Run gives the server at url a week of history, calls ready, and then sends
// live traffic until ctx ends. The server must run on clock.
func Run(ctx context.Context, url, adminKey string, clock *Clock, ready func()) error {
	s := site{client{url, adminKey}, clock, writeStories(clock.Now(), time.Now().Add(3*time.Hour))}
	if err := s.playPast(ctx); err != nil {
		return err
	}
	ready()
	return s.playPresent(ctx)
}

// hottest returns the stories of the hot board, in order.
func (s site) hottest(ctx context.Context) ([]*story, error) {
	var board struct{ Items []struct{ Article story } }
	err := s.call(ctx, "GET /v1/boards/hot", nil, &board)
	var stories []*story
	for _, item := range board.Items {
		// The user may have registered articles of their own.
		if i := slices.IndexFunc(s.stories, func(ours *story) bool { return ours.ID == item.Article.ID }); i >= 0 {
			stories = append(stories, s.stories[i])
		}
	}
	return stories, err
}

func (s site) playPresent(ctx context.Context) error {
	viral := s.stories[0]
	for n, ticks := 0, time.Tick(tick); ; n++ {
		if n%int(viralFor/tick) == 0 {
			// The board empties after some days, or by the user's rules.
			if hot, err := s.hottest(ctx); err != nil {
				return err
			} else if len(hot) >= 12 {
				viral = hot[6+rand.IntN(6)]
			}
		}
		// A rush in the first minutes moves the board while someone watches. If it
		// lasted, the week before would be a flat line on every chart.
		rush := math.Exp2(-float64(n) * tick.Minutes())
		var t traffic
		now := s.clock.Now()
		t.browse(s.stories, 1+10*rush, now, tick)
		t.visit(viral, (0.5+10*rush)*tick.Seconds(), now, tick)
		if err := s.send(ctx, t); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-ticks:
		}
	}
}
