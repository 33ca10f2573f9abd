package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hotboard/hotboard/bench/load"
)

// compareStreams holds many streams of one board open while a steady flow of events keeps changing it.
func compareStreams(ctx context.Context, r *rig, w *load.Workload) ([]figure, error) {
	const requestsPerSecond, eventsPerRequest = 50, 100
	events := w.Events[:min(len(w.Events), int(r.duration.Seconds()*requestsPerSecond+1)*eventsPerRequest)]
	model := w.Model(len(events))
	return withHotboard(ctx, r, w, &model, func(_ *trial, c contender) ([]figure, error) {
		requests, err := c.api.Batches(w, events, eventsPerRequest)
		if err != nil {
			return nil, err
		}
		watching, hangUp := context.WithCancel(ctx)
		defer hangUp()
		streams := make([]io.Reader, r.streams)
		for i := range streams {
			if streams[i], err = c.api.Open(watching, http.MethodGet, "/v1/boards/hot/stream", nil); err != nil {
				return nil, fmt.Errorf("open stream %d: %w", i+1, err)
			}
		}

		start := time.Now()
		lags := make([]time.Duration, len(streams))
		var group errgroup.Group
		for i, stream := range streams {
			group.Go(func() (err error) {
				if lags[i], err = worstLag(stream, start); watching.Err() == nil {
					return fmt.Errorf("stream %d ended early: %w", i+1, err)
				}
				return nil
			})
		}
		_, err = c.api.Send(ctx, load.Pace{Connections: batches.connections, Rate: requestsPerSecond}, requests)
		hangUp()
		work := number(float64(r.streams)) + " live streams: the furthest behind, ms"
		err = cmp.Or(err, group.Wait())
		return []figure{{work: work, ours: millis(slices.Max(lags)), target: target{atMost: 2000}}}, err
	})
}

// worstLag reads a stream to its end and returns the greatest age, since start, of the newest board
// in hand. That is just before the next arrives, so a stream that falls silent is caught too.
func worstLag(stream io.Reader, start time.Time) (worst time.Duration, err error) {
	asOf := start
	lines := bufio.NewScanner(stream)
	for lines.Scan() {
		// Decoding thousands of whole boards a second would starve the server of CPU.
		_, rest, found := bytes.Cut(lines.Bytes(), []byte(`"as_of":"`))
		if !found {
			continue
		}
		text, _, _ := bytes.Cut(rest, []byte(`"`))
		at, err := time.Parse(time.RFC3339, string(text))
		if err != nil {
			return 0, err
		}
		worst = max(worst, time.Since(asOf))
		if at.After(asOf) {
			asOf = at
		}
	}
	return max(worst, time.Since(asOf)), cmp.Or(lines.Err(), io.EOF)
}
