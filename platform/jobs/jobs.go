// Package jobs runs work on a schedule, shared among replicas.
package jobs

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hotboard/hotboard/platform/httpapi"
)

// A Job is work that recurs.
type Job struct {
	Name, Description string
	Cron              string
	Timeout           time.Duration
	Shards            func(ctx context.Context) ([]string, error)
	Run               func(ctx context.Context, shard Shard) (Result, error)
}

// A Shard is one part of a run.
type Shard struct {
	Key string
	Due time.Time
}

// A Result counts what a shard did.
type Result map[string]int64

// Config describes a Scheduler.
type Config struct {
	DB                        *pgxpool.Pool
	Zone                      *time.Location
	Now                       func() time.Time
	Logger                    *slog.Logger
	Cursors                   httpapi.Cursors
	WebhookURL, WebhookSecret string
	// KeepRuns is how long the history holds a finished run.
	KeepRuns time.Duration
}

// A Scheduler is one replica's part in running the jobs.
type Scheduler struct{}

// Migrate brings River's tables up to date.
func Migrate(context.Context, *pgxpool.Pool) error { return nil }

// New returns a scheduler of the given jobs.
func New(Config, ...Job) (*Scheduler, error) { return &Scheduler{}, nil }

// Run works until ctx ends.
func (s *Scheduler) Run(ctx context.Context) error { <-ctx.Done(); return nil }

// Routes adds the calls that manage jobs.
func (s *Scheduler) Routes(*httpapi.API) {}

// Request asks for a run after tx commits.
func (s *Scheduler) Request(context.Context, pgx.Tx, string) error { return errors.ErrUnsupported }
