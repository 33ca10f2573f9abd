package bus

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/ThreeDotsLabs/watermill"
	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/ThreeDotsLabs/watermill/message/router/middleware"

	"github.com/hotboard/hotboard/platform/postgres"
)

const (
	// attemptTimeout ends a try whose connection has gone silent.
	attemptTimeout = time.Minute
	siftTimeout    = 10 * time.Minute
	closeTimeout   = 10 * time.Second
	goodbyeTimeout = 3 * time.Second
)

func (b *Bus) newRouter() (*message.Router, error) {
	logger := watermillLogger(b.logger)
	router, err := message.NewRouter(message.RouterConfig{CloseTimeout: closeTimeout}, logger)
	if err != nil {
		return nil, fmt.Errorf("create the router: %w", err)
	}
	// Only what can never succeed is poison: an outage must not cost a record.
	poison, err := middleware.PoisonQueueWithFilter(sifter{b}, "dead-letters", isPermanent)
	if err != nil {
		return nil, fmt.Errorf("create the poison queue: %w", err)
	}
	// When the retries run out the window is nacked, and comes again.
	retry := middleware.Retry{
		MaxRetries: 10, InitialInterval: 50 * time.Millisecond, Multiplier: 2, MaxInterval: 2 * time.Second,
		RandomizationFactor: 0.2, MaxElapsedTime: time.Minute,
		ShouldRetry: func(p middleware.RetryParams) bool { return !isPermanent(p.Err) },
	}
	router.AddMiddleware(poison, retry.Middleware, timeout(attemptTimeout), middleware.Recoverer)
	return router, nil
}

// timeout differs from Watermill's in giving the message its context back, so
// that a retry does not start out cancelled.
func timeout(limit time.Duration) message.HandlerMiddleware {
	return func(next message.HandlerFunc) message.HandlerFunc {
		return func(msg *message.Message) ([]*message.Message, error) {
			defer msg.SetContext(msg.Context())
			ctx, cancel := context.WithTimeout(msg.Context(), limit)
			defer cancel()
			msg.SetContext(ctx)
			return next(msg)
		}
	}
}

// A sifter is the poison queue's publisher. A poisoned message is a whole
// window, nearly all of it good, so the sifter handles it again piece by piece
// and makes dead letters of only the items at fault.
type sifter struct{ bus *Bus }

func (s sifter) Publish(_ string, windows ...*message.Message) error {
	sift := timeout(siftTimeout)(func(msg *message.Message) ([]*message.Message, error) {
		return nil, s.bus.handle(msg, s.bus.subscriptionOf(msg.Metadata.Get(middleware.PoisonedTopicKey)), true)
	})
	for _, msg := range windows {
		if _, err := sift(msg); err != nil {
			return err
		}
	}
	return nil
}

func (sifter) Close() error { return nil }

func isPermanent(err error) bool {
	_, panicked := errors.AsType[middleware.RecoveredPanicError](err)
	return panicked || postgres.IsBadData(err)
}

// catch turns a panic in call into the error that the Recoverer makes of it.
func catch(call func() error) error {
	_, err := middleware.Recoverer(func(*message.Message) ([]*message.Message, error) { return nil, call() })(nil)
	return err
}

// watermillLogger demotes Watermill's account of every subscription to debug.
func watermillLogger(logger *slog.Logger) watermill.LoggerAdapter {
	return watermill.NewSlogLoggerWithLevelMapping(logger, map[slog.Level]slog.Level{
		slog.LevelInfo: slog.LevelDebug, slog.LevelDebug: watermill.LevelTrace,
	})
}

// sleep waits for d and reports whether ctx is still alive.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
