package load

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"
)

// An Observer measures something until stop is closed.
type Observer func(ctx context.Context, stop <-chan struct{}) (Timings, error)

// Observed is what happened while some requests were sent.
type Observed struct {
	Took     time.Duration // until the last was answered
	Requests Timings
	By       []Timings // each observer
}

// Observe sends requests at the given pace and runs the observers for as long as that takes.
func (c Client) Observe(ctx context.Context, pace Pace, requests Requests, observers ...Observer) (Observed, error) {
	o := Observed{By: make([]Timings, len(observers))}
	stop := make(chan struct{})
	group, ctx := errgroup.WithContext(ctx)
	for i, observe := range observers {
		group.Go(func() (err error) {
			o.By[i], err = observe(ctx, stop)
			return err
		})
	}
	group.Go(func() (err error) {
		defer close(stop)
		start := time.Now()
		o.Requests, err = c.Send(ctx, pace, requests)
		o.Took = time.Since(start)
		return err
	})
	err := group.Wait()
	return o, err
}

// SteadyReader returns an observer that times reads of path, few enough to add little load.
func (c Client) SteadyReader(path string) Observer {
	return func(ctx context.Context, stop <-chan struct{}) (Timings, error) {
		return c.Read(ctx, Pace{Connections: 16, Rate: 250}, path, stop)
	}
}
