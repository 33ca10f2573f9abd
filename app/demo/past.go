package demo

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"
)

const (
	past        = 7 * 24 * time.Hour
	deskArrived = 2 * time.Hour
)

// stops are how long ago the boards were recorded.
var stops = []time.Duration{24 * time.Hour, 6 * time.Hour, 3 * time.Hour, deskArrived, time.Hour, 0}

// playPast sends a week of traffic, and leaves the clock at the present.
func (s site) playPast(ctx context.Context) error {
	if err := s.call(ctx, "POST /v1/articles", object{"articles": s.stories}, nil); err != nil {
		return err
	}
	// Else each jump of the clock would start a snapshot of its own, before the counts are in.
	if err := s.call(ctx, "PATCH /v1/jobs/snapshot", object{"paused": true}, nil); err != nil {
		return err
	}
	const step = 15 * time.Minute
	ago := past
	for _, stop := range stops {
		s.clock.setBack(stop)
		var t traffic
		for ; ago > stop; ago -= step {
			t.browse(s.stories, 0.7+0.6*rand.Float64(), time.Now().Add(step-ago), step)
		}
		if err := s.send(ctx, t); err != nil {
			return err
		}
		if err := s.snapshot(ctx); err != nil {
			return err
		}
		if stop == deskArrived {
			if err := s.staffTheDesk(ctx); err != nil {
				return err
			}
		}
	}
	return s.call(ctx, "PATCH /v1/jobs/snapshot", object{"paused": false}, nil)
}

// snapshot records the boards with all that has been sent.
func (s site) snapshot(ctx context.Context) error {
	if err := s.call(ctx, "POST /v1/sync", nil, nil); err != nil {
		return err
	}
	var run struct {
		ID     int64
		Status string
	}
	err := s.call(ctx, "POST /v1/jobs/snapshot/runs", nil, &run)
	for err == nil && run.Status == "running" {
		time.Sleep(10 * time.Millisecond)
		err = s.call(ctx, fmt.Sprint("GET /v1/jobs/snapshot/runs/", run.ID), nil, &run)
	}
	return err
}

// staffTheDesk makes the keys that a site has, and a few rules with the editor's.
func (s site) staffTheDesk(ctx context.Context) error {
	var issued struct{ Key string }
	for _, key := range []object{
		{"name": "Site pages", "role": "public"}, {"name": "Publishing system", "role": "write"}, {"name": "News desk", "role": "editor"},
	} {
		if err := s.call(ctx, "POST /v1/keys", key, &issued); err != nil {
			return err
		}
	}
	hot, err := s.hottest(ctx)
	if err != nil {
		return err
	}
	editor := client{s.url, issued.Key}
	for _, rule := range []object{
		{"kind": "exclude", "article_id": hot[25].ID, "note": "Held for a correction"},
		{"kind": "boost", "article_id": hot[12].ID, "factor": 1.5, "note": "Deserves more readers", "expires_at": s.clock.Now().Add(6 * time.Hour)},
		{"kind": "pin", "article_id": hot[4].ID, "position": 3, "board": "hot", "note": "Leads the newsletter"},
	} {
		if err := editor.call(ctx, "POST /v1/rules", rule, nil); err != nil {
			return err
		}
	}
	return nil
}
