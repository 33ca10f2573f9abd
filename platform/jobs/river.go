package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"
)

const (
	riverSchema = "river"

	// grace is the time that a step has, after its timeout, to record its outcome.
	grace = 5 * time.Second
	// maxDoublings caps the backoff at 128 times the first delay.
	maxDoublings = 7
)

// Migrate brings River's tables up to date. Pass it to postgres.Migrate, which
// makes replicas take turns.
func Migrate(ctx context.Context, db *pgxpool.Pool) error {
	if _, err := db.Exec(ctx, `CREATE SCHEMA IF NOT EXISTS `+riverSchema); err != nil {
		return fmt.Errorf("create River's schema: %w", err)
	}
	migrator, err := rivermigrate.New(riverpgxv5.New(db), &rivermigrate.Config{Schema: riverSchema, Logger: slog.New(slog.DiscardHandler)})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	if err != nil {
		return fmt.Errorf("migrate River's schema: %w", err)
	}
	return nil
}

// queueOf gives each job a queue and workers of its own, so that none waits behind another.
func queueOf(job string) string { return "job-" + job }

func (s *Scheduler) newRiver() (*river.Client[pgx.Tx], error) {
	workers := river.NewWorkers()
	river.AddWorker(workers, stepWorker{Scheduler: s})
	river.AddWorker(workers, webhookWorker{Scheduler: s})
	queues := map[string]river.QueueConfig{}
	for _, name := range s.names {
		queues[queueOf(name)] = river.QueueConfig{MaxWorkers: s.cfg.Workers}
	}
	if s.cfg.WebhookURL != "" {
		queues[webhookQueue] = river.QueueConfig{MaxWorkers: 1}
	}
	return river.NewClient(riverpgxv5.New(s.cfg.DB), &river.Config{
		Schema: riverSchema, Workers: workers, Queues: queues,
		Logger:      slog.New(warningsOnly{s.cfg.Logger.Handler()}),
		RetryPolicy: backoff{s.cfg.RetryDelay},
		// River sends no wake-up for a step queued within a cooldown of the last.
		FetchCooldown: river.FetchCooldownMin, FetchPollInterval: s.cfg.Poll,
		// The rescuer waits for the longer of this and the worker's own timeout.
		JobTimeout: grace, RescueStuckJobsAfter: grace,
		// The table holds a day's steps, and is too small to need it.
		ReindexerSchedule: river.NeverSchedule(),
	})
}

// backoff doubles the time between the starts of attempts. Counting from the
// start means that a step rescued from a dead replica has done its waiting.
type backoff struct{ first time.Duration }

// NextRetry implements river.ClientRetryPolicy. River would replace a time in
// the past with its own, far longer, backoff.
func (b backoff) NextRetry(task *rivertype.JobRow) time.Time {
	return later(time.Now(), task.AttemptedAt.Add(b.first<<min(task.Attempt-1, maxDoublings)))
}

// stopping reports whether a worker's context has ended because Run's has.
func stopping(ctx context.Context) bool { return errors.Is(ctx.Err(), context.Canceled) }

// handBack is what a worker returns to free its task at once, without using up an attempt.
func handBack() error { return river.JobSnooze(0) }

// warningsOnly keeps River's running commentary out of the log.
type warningsOnly struct{ slog.Handler }

func (w warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && w.Handler.Enabled(ctx, level)
}
