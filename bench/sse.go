package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hotboard/hotboard/bench/load"
)

// compareStreams holds many streams of one board open while a steady flow of events keeps changing it,
// and times a probe's shares from accepted until each stream shows them.
func compareStreams(ctx context.Context, r *rig, w *load.Workload) ([]figure, error) {
	const requestsPerSecond, eventsPerRequest = 50, 100
	events := w.Events[:min(len(w.Events), int(r.duration.Seconds()*requestsPerSecond+1)*eventsPerRequest)]
	model := w.Model(len(events))
	return withHotboard(ctx, r, w, &model, func(_ *trial, c contender) ([]figure, error) {
		requests, err := c.api.Batches(w, events, eventsPerRequest)
		if err != nil {
			return nil, err
		}
		probe, err := siteProbe(ctx, c, w, model)
		if err != nil {
			return nil, err
		}
		before := probe.Shares
		var accepted []time.Time
		watchers, err := watch(ctx, c, r.streams, probe, func(ctx context.Context) error {
			pace := load.Pace{Connections: batches.connections, Rate: requestsPerSecond}
			_, err := c.api.Observe(ctx, pace, requests, func(ctx context.Context, stop <-chan struct{}) (_ load.Timings, err error) {
				accepted, err = probe.ShareUntil(ctx, stop)
				return nil, err
			})
			return err
		})
		if err != nil {
			return nil, err
		}
		model.AddShares(probe.Article.ID, probe.Shares)
		var worst time.Duration
		for i := range watchers {
			worst = max(worst, watchers[i].worstLag(before, accepted))
		}
		work := number(float64(r.streams)) + " live streams: accepted to shown, the worst of any, ms"
		return []figure{{work: work, ours: millis(worst), target: target{atMost: 2000}}}, nil
	})
}

// watch opens n streams of the hot board, runs send, and hangs up once each shows all of the probe's shares.
func watch(ctx context.Context, c contender, n int, probe *load.Probe, send func(context.Context) error) ([]watcher, error) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	group, ctx := errgroup.WithContext(ctx)
	watchers := make([]watcher, n)
	group.Go(func() error {
		for i := range watchers {
			stream, err := c.api.Open(ctx, http.MethodGet, "/v1/boards/hot/stream", nil)
			if err != nil {
				return fmt.Errorf("open stream %d: %w", i+1, err)
			}
			group.Go(func() error {
				defer stream.Close()
				if err := watchers[i].read(stream, probe.Article.ID); ctx.Err() == nil {
					return fmt.Errorf("stream %d ended early: %w", i+1, err)
				}
				return nil
			})
		}
		if err := send(ctx); err != nil {
			return err
		}
		defer hangUp()
		ctx, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		return c.await(ctx, func() error {
			for i := range watchers {
				if shown := watchers[i].shown.Load(); shown < probe.Shares {
					return fmt.Errorf("stream %d shows %d of %d shares", i+1, shown, probe.Shares)
				}
			}
			return nil
		})
	})
	return watchers, group.Wait()
}

// A watcher follows one article's shares in one stream.
type watcher struct {
	shown atomic.Int64
	rises []rise
}

type rise struct {
	at time.Time
	to int64
}

// read follows a stream to its end.
func (w *watcher) read(stream io.Reader, article string) error {
	id := []byte(`"id":"` + article + `"`)
	lines := bufio.NewScanner(stream)
	for lines.Scan() {
		// Decoding thousands of whole boards a second would starve the server of CPU.
		// In an item, the counts follow the article.
		_, rest, found := bytes.Cut(lines.Bytes(), id)
		if !found {
			continue
		}
		_, rest, _ = bytes.Cut(rest, []byte(`"shares":`))
		shares, err := strconv.ParseInt(string(rest[:max(0, bytes.IndexAny(rest, ",}"))]), 10, 64)
		if err != nil {
			return err
		}
		if shares > w.shown.Load() {
			w.rises = append(w.rises, rise{time.Now(), shares})
			w.shown.Store(shares)
		}
	}
	return cmp.Or(lines.Err(), io.EOF)
}

// worstLag returns the longest that any share took to show, given when those beyond the first few were accepted.
func (w *watcher) worstLag(first int64, accepted []time.Time) (worst time.Duration) {
	var next int64 // the oldest not yet shown
	for _, r := range w.rises {
		if r.to-first > next && next < int64(len(accepted)) {
			worst, next = max(worst, r.at.Sub(accepted[next])), r.to-first
		}
	}
	return worst
}
