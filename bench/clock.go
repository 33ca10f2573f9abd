package main

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"
)

// readEvery is well within hotboard's window, so that every change is followed by a read.
const readEvery = 50 * time.Millisecond

// timeWhileReading times work while the site's board is read steadily. The rivals keep their boards
// sorted as they count, whereas hotboard makes one when it is read: unread, it would skip that work.
func timeWhileReading(ctx context.Context, r results, work func(context.Context) error) (took time.Duration, err error) {
	done := make(chan struct{})
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer close(done)
		start := time.Now()
		err := work(ctx)
		took = time.Since(start)
		return err
	})
	group.Go(func() error {
		for ticks := time.Tick(readEvery); ; {
			select {
			case <-done:
				return nil
			case <-ticks:
				if _, err := r.board(ctx, ""); err != nil {
					return err
				}
			}
		}
	})
	err = group.Wait()
	return took, err
}

// currentBoard returns the site's board once it shows all that is counted.
func currentBoard(ctx context.Context, r results) ([]string, error) {
	if err := r.Sync(ctx); err != nil {
		return nil, err
	}
	return r.board(ctx, "")
}
