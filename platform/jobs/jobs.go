// Package jobs runs work on a schedule, shared among replicas.
//
// Schedules and runs are rows of our own, because River's periodic jobs live
// in memory and lose ticks. Every replica polls those rows, and the one that
// starts a run queues its steps in the same transaction. River hands the steps
// out, retries them, and takes them back from a replica that has died.
package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hotboard/hotboard/platform/httpapi"
)

const (
	// A dead replica's shard is taken over after at most this, plus grace, plus
	// a minute of River's own timers. That must stay under two minutes.
	defaultTimeout = 45 * time.Second

	defaultKeepRuns   = 30 * 24 * time.Hour
	defaultPoll       = time.Second
	defaultWorkers    = 2
	defaultAttempts   = 5
	defaultRetryDelay = 5 * time.Second
)

// A Job is work that recurs. Its runs never overlap.
type Job struct {
	// Name is made of lower-case letters and digits, with single hyphens between.
	Name, Description string
	// Cron is the default schedule: five fields, read in the Config's Zone.
	// An edit through the API outranks it.
	Cron string
	// Timeout ends the context of one call of Shards or Run; 0 means 45 seconds.
	// It is also how long a dead replica's shard is left alone.
	Timeout time.Duration
	// Shards lists the keys of a run's parts, which are worked in any order and
	// on any replica. If it is nil, a run has one shard, with the key "".
	Shards func(ctx context.Context) ([]string, error)
	// Run works one shard. It must return when ctx ends, and be idempotent:
	// after an error or a crash it is called again.
	Run func(ctx context.Context, shard Shard) (Result, error)
}

// A Shard is one part of a run.
type Shard struct {
	Key string
	// Due is the run's tick, or its start if it was not scheduled. All shards
	// and attempts of a run see the same.
	Due time.Time
}

// A Result counts what a shard did. The result of a run is the sum over its
// successful shards, each taken once.
type Result map[string]int64

// Config describes a Scheduler. Only DB is required.
type Config struct {
	DB *pgxpool.Pool
	// Zone is the time zone of schedules; UTC by default.
	Zone *time.Location
	// Now is the clock of schedules and history. Timeouts and retries use the real one.
	Now     func() time.Time
	Logger  *slog.Logger
	Cursors httpapi.Cursors
	// WebhookURL is told of each failed run, in a request signed with WebhookSecret.
	WebhookURL, WebhookSecret string
	// KeepRuns is how long the history holds a finished run; 30 days by default.
	KeepRuns time.Duration

	// Poll is how often a replica looks for work; a second by default.
	Poll time.Duration
	// Workers is how many shards of each job a replica works at once; 2 by default.
	Workers int
	// Attempts is how often a shard is tried; 5 by default.
	Attempts int
	// RetryDelay is the least time from a first attempt to the second; 5 seconds
	// by default. It doubles with each attempt.
	RetryDelay time.Duration
}

func (c Config) withDefaults() Config {
	if c.Now == nil {
		c.Now = time.Now
	}
	c.Zone = cmp.Or(c.Zone, time.UTC)
	c.Logger = cmp.Or(c.Logger, slog.Default())
	c.KeepRuns = cmp.Or(c.KeepRuns, defaultKeepRuns)
	c.Poll = cmp.Or(c.Poll, defaultPoll)
	c.Workers = cmp.Or(c.Workers, defaultWorkers)
	c.Attempts = cmp.Or(c.Attempts, defaultAttempts)
	c.RetryDelay = cmp.Or(c.RetryDelay, defaultRetryDelay)
	return c
}

func (c Config) check() error {
	if c.KeepRuns < 0 || c.Poll < 0 || c.Workers < 0 || c.Attempts < 0 || c.RetryDelay < 0 {
		return errors.New("the scheduler's periods and counts must not be negative")
	}
	return checkWebhook(c.WebhookURL, c.WebhookSecret)
}

var validName = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)

func (j Job) check() error {
	switch {
	case !validName.MatchString(j.Name):
		return errors.New("the name must be lower-case letters and digits, with single hyphens between")
	case j.Run == nil:
		return errors.New("it has no Run function")
	case j.Timeout < 0:
		return errors.New("the timeout must not be negative")
	}
	if _, err := parseCron(j.Cron, time.UTC); err != nil {
		return fmt.Errorf("cron %w", err)
	}
	return nil
}
