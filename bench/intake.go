package main

import (
	"context"
	"fmt"

	"github.com/hotboard/hotboard/bench/load"
)

// An intake is a way to send events over HTTP.
type intake struct {
	name        string
	size        int // of a request, in events
	connections int
	part        int // it sends one in this many of a round's events
	goal        float64
}

var (
	batches = intake{name: "batches of 500", size: 500, connections: 8, part: 1, goal: 5}
	singles = intake{name: "one event a request (a fiftieth of the events)", size: 1, connections: 64, part: 50, goal: 3}
)

// into returns the comparison of Direct with hotboard in that setup.
func (in intake) into(s setup) func(context.Context, *rig, *load.Workload) ([]figure, error) {
	return func(ctx context.Context, r *rig, w *load.Workload) ([]figure, error) { return in.compare(ctx, r, w, s) }
}

func (in intake) compare(ctx context.Context, r *rig, w *load.Workload, s setup) ([]figure, error) {
	events := w.Events[:len(w.Events)/in.part]
	model := w.Model(len(events))
	ours, theirs, err := inTurn(r, s.start, startDirect, func(start starter) (float64, error) {
		return inTrial(r, func(t *trial) (float64, error) {
			c, err := start(ctx, t, w)
			if err != nil {
				return 0, err
			}
			rate, err := in.flatOut(ctx, c, w, events)
			if err != nil {
				return 0, err
			}
			return rate, check(ctx, c, w, model)
		})
	})
	return []figure{{fmt.Sprintf("HTTP, %s, %s, events/s", in.name, s), ours, "Direct", theirs, target{atLeast: in.goal}}}, err
}

// flatOut returns how many of the events c takes a second, through to its boards.
func (in intake) flatOut(ctx context.Context, c contender, w *load.Workload, events []load.Event) (float64, error) {
	requests, err := c.api.Batches(w, events, in.size)
	if err != nil {
		return 0, err
	}
	took, err := timeWhileReading(ctx, c, func(ctx context.Context) error {
		_, err := c.api.Send(ctx, load.Pace{Connections: in.connections}, requests)
		if err == nil {
			_, err = currentBoard(ctx, c)
		}
		return err
	})
	return perSecond(len(events), took), err
}
