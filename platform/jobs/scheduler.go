package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
)

const (
	// stopTimeout bounds a stop during an outage, when River keeps trying to say goodbye.
	stopTimeout = 5 * time.Second
	// pollTimeout ends a poll whose database has stopped answering.
	pollTimeout = 30 * time.Second
	pruneEvery  = time.Hour
)

// A Scheduler is one replica's part in running the jobs.
type Scheduler struct {
	cfg   Config
	jobs  map[string]Job
	names []string
	river *river.Client[pgx.Tx]
	// born is when the schedule of a job that is new to the database begins.
	born       time.Time
	registered atomic.Bool

	// Only Run uses these.
	working  bool
	prunedAt time.Time
}

// New returns a scheduler of the given jobs. It does not touch the database.
func New(cfg Config, jobs ...Job) (*Scheduler, error) {
	if err := cfg.check(); err != nil {
		return nil, err
	}
	cfg = cfg.withDefaults()
	s := &Scheduler{cfg: cfg, jobs: map[string]Job{}, born: cfg.Now()}
	for _, job := range jobs {
		if err := job.check(); err != nil {
			return nil, fmt.Errorf("job %q: %w", job.Name, err)
		}
		if _, taken := s.jobs[job.Name]; taken {
			return nil, fmt.Errorf("two jobs are named %q", job.Name)
		}
		job.Timeout = cmp.Or(job.Timeout, defaultTimeout)
		s.jobs[job.Name], s.names = job, append(s.names, job.Name)
	}
	var err error
	if s.river, err = s.newRiver(); err != nil {
		return nil, fmt.Errorf("set up River: %w", err)
	}
	return s, nil
}

// Run starts runs and works shards until ctx ends; it waits out an outage of
// the database. On the way out it cancels its shards and hands them back, at
// no cost to their attempts. Call it once.
func (s *Scheduler) Run(ctx context.Context) error {
	ticker := time.NewTicker(s.cfg.Poll)
	defer ticker.Stop()
	for failing := false; ctx.Err() == nil; {
		err := s.poll(ctx)
		switch {
		case ctx.Err() != nil:
		case err != nil && !failing:
			s.cfg.Logger.ErrorContext(ctx, "scheduler is failing, and keeps trying", "error", err)
		case err == nil && failing:
			s.cfg.Logger.InfoContext(ctx, "scheduler has recovered")
		}
		failing = err != nil
		select {
		case <-ctx.Done():
		case <-ticker.C:
		}
	}
	if s.working {
		select {
		case <-s.river.Stopped():
		case <-time.After(stopTimeout):
			s.cfg.Logger.WarnContext(ctx, "scheduler stopped without handing back its shards; they will be taken over")
		}
	}
	return nil
}

func (s *Scheduler) poll(ctx context.Context) error {
	if !s.working {
		if err := s.river.Start(ctx); err != nil {
			return fmt.Errorf("start the workers: %w", err)
		}
		s.working = true
	}
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	now := s.cfg.Now()
	schedules, err := s.schedules(ctx)
	if err != nil {
		return err
	}
	var errs []error
	for _, schedule := range schedules {
		if schedule.needsAttention(now) {
			errs = append(errs, s.advance(ctx, schedule.job))
		}
	}
	if now.Sub(s.prunedAt).Abs() >= pruneEvery {
		s.prunedAt = now
		errs = append(errs, pruneRuns(ctx, s.cfg.DB, now.Add(-s.cfg.KeepRuns)))
	}
	return errors.Join(errs...)
}

// Request makes a run of the named job start after tx commits, paused or not.
// If one is in progress, which may have missed what tx wrote, the new one
// follows it. Requests that wait together share a run.
func (s *Scheduler) Request(ctx context.Context, tx pgx.Tx, name string) error {
	if _, known := s.jobs[name]; !known {
		return fmt.Errorf("request a run: no job is named %q", name)
	}
	if _, err := tx.Exec(ctx, `INSERT INTO platform.job_requests (job) VALUES ($1)`, name); err != nil {
		return fmt.Errorf("request a run of %s: %w", name, err)
	}
	return nil
}
