// Package demo plays a small news site against a hotboard, through its public API.
package demo

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"time"
)

const (
	pastDays    = 7
	pastStories = 120
	tick        = 250 * time.Millisecond
)

// Run fills the server at url with a week of history, calls ready, and then
// sends live traffic until ctx ends.
func Run(ctx context.Context, url, adminKey string, ready func()) error {
	s := site{url: url, key: adminKey, newsroom: newNewsroom()}
	if err := s.backfill(ctx, time.Now()); err != nil {
		return err
	}
	ready()

	var viral *story
	for n, ticks := 0, time.Tick(tick); ; n++ {
		if n%int(20*time.Second/tick) == 0 {
			viral = pick(s.published[len(s.published)-25:])
		}
		if n%int(2*time.Minute/tick) == 0 {
			if fresh := s.publish(time.Now()); fresh != nil {
				if err := s.post(ctx, "articles", []*story{fresh}); err != nil {
					return err
				}
			}
		}
		a := s.audienceAt(time.Now(), viral)
		if err := s.post(ctx, "events", a.visit(25, time.Now(), tick)); err != nil {
			return err
		}
		if err := s.post(ctx, "searches", a.search(1)); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-ticks:
		}
	}
}

type site struct {
	url, key string
	*newsroom
}

func (s site) backfill(ctx context.Context, now time.Time) error {
	start := now.Add(-pastDays * 24 * time.Hour)
	for i := range pastStories {
		s.publish(start.Add(now.Sub(start) / pastStories * time.Duration(i)))
	}
	if err := s.post(ctx, "articles", s.published); err != nil {
		return err
	}
	for hour := start; hour.Before(now); hour = hour.Add(time.Hour) {
		// Readers are fewest at four in the morning.
		visitors := 450 - 300*math.Cos(float64(hour.UTC().Hour()-4)*math.Pi/12)
		if err := s.post(ctx, "events", s.audienceAt(hour, nil).visit(int(visitors), hour.Add(time.Hour), time.Hour)); err != nil {
			return err
		}
	}
	if err := s.post(ctx, "searches", s.audienceAt(now, nil).search(400)); err != nil {
		return err
	}
	return s.post(ctx, "sync", nil)
}

// post sends a batch to the call that is named after it.
func (s site) post(ctx context.Context, name string, batch any) error {
	body, err := json.Marshal(map[string]any{name: batch})
	if err != nil {
		return fmt.Errorf("encode %s: %w", name, err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url+"/v1/"+name, bytes.NewReader(body))
	if err != nil {
		return fmt.Errorf("send %s: %w", name, err)
	}
	request.Header.Set("Authorization", "Bearer "+s.key)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return fmt.Errorf("send %s: %w", name, err)
	}
	defer response.Body.Close()
	if answer, _ := io.ReadAll(response.Body); response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("send %s: %s: %s", name, response.Status, answer)
	}
	return nil
}
