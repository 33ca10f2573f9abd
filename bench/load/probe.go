package load

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	probeEvery = 20 * time.Millisecond
	lookEvery  = 10 * time.Millisecond // also how much a probe may overstate
)

// Probe measures freshness: it shares an article of its own and watches for each share on the hot board.
type Probe struct {
	Article Article
	Shares  int64 // accepted so far

	client  Client
	channel string // of the board that is watched
}

// NewProbe registers an article, alone in its channel, and returns a probe of that channel's board.
func (c Client) NewProbe(ctx context.Context, w *Workload) (*Probe, error) {
	id := w.probeID()
	p := &Probe{client: c, channel: id, Article: Article{ID: id, Title: "Benchmark probe", Channel: id, PublishedAt: w.published}}
	if err := c.register(ctx, p.Article); err != nil {
		return nil, err
	}
	return p, c.Sync(ctx)
}

func (w *Workload) probeID() string { return w.Spec.Prefix + "probe" }

// WatchSite turns p to the whole site's board, the dearest to keep current, and lifts p's article
// above the given points so that it stays there.
func (p *Probe) WatchSite(ctx context.Context, points int64) error {
	p.channel = ""
	for (Counts{Shares: p.Shares}).Points() <= points {
		if err := p.share(ctx, 100); err != nil {
			return err
		}
	}
	return p.client.Sync(ctx)
}

func (p *Probe) share(ctx context.Context, times int) error {
	events := make([]map[string]string, times)
	for i := range events {
		events[i] = map[string]string{"type": "share", "article_id": p.Article.ID, "id": fmt.Sprint(p.Shares + int64(i))}
	}
	for {
		err := p.client.Call(ctx, http.MethodPost, "/v1/events", map[string]any{"events": events}, nil)
		if status, ok := errors.AsType[*StatusError](err); ok && status.Code == http.StatusServiceUnavailable {
			pause(ctx, time.Second)
			continue
		}
		if err == nil {
			p.Shares += int64(times)
		}
		return err
	}
}

// ShareUntil sends one share after another until stop is closed, and returns when each was accepted.
func (p *Probe) ShareUntil(ctx context.Context, stop <-chan struct{}) ([]time.Time, error) {
	var accepted []time.Time
	for len(accepted) == 0 || !closed(stop) {
		if err := p.share(ctx, 1); err != nil {
			return nil, err
		}
		accepted = append(accepted, time.Now())
		pause(ctx, probeEvery)
	}
	return accepted, nil
}

// Measure probes until stop is closed, and returns each share's time from accepted to visible.
func (p *Probe) Measure(ctx context.Context, stop <-chan struct{}) (Timings, error) {
	var accepted, visible []time.Time
	before := p.Shares
	sent := make(chan struct{})
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		defer close(sent)
		accepted, err = p.ShareUntil(ctx, stop)
		return err
	})
	group.Go(func() error {
		for !closed(sent) || len(visible) < len(accepted) {
			board, err := p.client.Board(ctx, "hot", p.channel)
			if err != nil {
				return err
			}
			i := slices.IndexFunc(board, func(item Item) bool { return item.Article.ID == p.Article.ID })
			if i < 0 {
				return fmt.Errorf("article %s is not on the hot board", p.Article.ID)
			}
			for now := time.Now(); before+int64(len(visible)) < board[i].Counts.Shares; {
				visible = append(visible, now)
			}
			pause(ctx, lookEvery)
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		return nil, fmt.Errorf("probe freshness: %w", err)
	}
	lags := make(Timings, len(accepted))
	for i := range lags {
		lags[i] = max(visible[i].Sub(accepted[i]), 0)
	}
	return lags, nil
}
