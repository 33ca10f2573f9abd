package jobs

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/platform/postgres"
)

// clockSlack is how far replicas' clocks may differ before it looks like a step back.
const clockSlack = time.Minute

// A schedule is the state of one job. The next tick is not stored but follows
// from it, so that a new default or time zone needs no migration.
type schedule struct {
	job string
	// edit is the cron expression that outranks the job's default, or "".
	edit   string
	paused bool
	// settledAt is the time up to which ticks have been dealt with.
	settledAt          time.Time
	running, requested bool
	timetable          timetable
}

// due returns the tick to run now, or the zero time. Of several missed ticks it is the last.
func (s schedule) due(now time.Time) time.Time {
	if s.paused {
		return time.Time{}
	}
	return s.timetable.latest(s.settledAt, now)
}

// steppedBack reports whether the clock has been set back since the last tick.
// Waiting for it to catch up could take years, so the schedule starts over from
// now, and it is the history that keeps a tick from running twice.
func (s schedule) steppedBack(now time.Time) bool { return s.settledAt.Sub(now) > clockSlack }

func (s schedule) needsAttention(now time.Time) bool {
	return !s.running && (s.requested || s.steppedBack(now) || !s.due(now).IsZero())
}

// advance starts the run that is due or requested, unless another replica was quicker.
func (s *Scheduler) advance(ctx context.Context, name string) error {
	err := s.withSchedule(ctx, name, func(tx pgx.Tx, current schedule) error {
		now := s.cfg.Now()
		due := current.due(now)
		var err error
		switch {
		case current.running:
		case !due.IsZero():
			current.settledAt = now
			if err = current.save(ctx, tx); err == nil {
				_, err = s.start(ctx, tx, name, causeSchedule, due)
			}
		case current.steppedBack(now):
			current.settledAt = now
			err = current.save(ctx, tx)
		case current.requested:
			_, err = s.start(ctx, tx, name, causeRequest, now)
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("advance the schedule of %s: %w", name, err)
	}
	return nil
}

// withSchedule calls change with a job's state, while no one else can edit it or start a run.
func (s *Scheduler) withSchedule(ctx context.Context, name string, change func(pgx.Tx, schedule) error) error {
	if err := s.register(ctx); err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, s.cfg.DB, func(tx pgx.Tx) error {
		// The lock has a statement of its own: one that also read the runs would
		// see them as they were before it waited.
		if err := tx.QueryRow(ctx, `SELECT FROM platform.job_schedules WHERE job = $1 FOR UPDATE`, name).Scan(); err != nil {
			return fmt.Errorf("lock a schedule: %w", err)
		}
		found, err := s.readSchedules(ctx, tx, name)
		if err != nil {
			return err
		}
		return change(tx, found[0])
	})
}

// schedules returns the state of every job.
func (s *Scheduler) schedules(ctx context.Context) ([]schedule, error) {
	if err := s.register(ctx); err != nil {
		return nil, err
	}
	return s.readSchedules(ctx, s.cfg.DB, s.names...)
}

// register gives each new job its row. A call of the API may need it before Run has begun.
func (s *Scheduler) register(ctx context.Context) error {
	if s.registered.Load() {
		return nil
	}
	_, err := s.cfg.DB.Exec(ctx, `
		INSERT INTO platform.job_schedules (job, settled_at)
		SELECT job, $2 FROM unnest($1::text[]) AS job ORDER BY job
		ON CONFLICT DO NOTHING`, s.names, s.born)
	if err != nil {
		return fmt.Errorf("register the jobs: %w", err)
	}
	s.registered.Store(true)
	return nil
}

func (s *Scheduler) readSchedules(ctx context.Context, db postgres.Querier, names ...string) ([]schedule, error) {
	found, err := postgres.Select(ctx, db,
		func(s *schedule) []any {
			return []any{&s.job, &s.edit, &s.paused, &s.settledAt, &s.running, &s.requested}
		}, `
		SELECT job, cron, paused, settled_at,
			EXISTS (SELECT FROM platform.job_runs WHERE job = s.job AND status = 'running'),
			EXISTS (SELECT FROM platform.job_requests WHERE job = s.job)
		FROM platform.job_schedules s WHERE job = ANY($1) ORDER BY job`, names)
	if err != nil {
		return nil, fmt.Errorf("read the schedules: %w", err)
	}
	for i, schedule := range found {
		if found[i].timetable, err = parseCron(s.cronOf(schedule), s.cfg.Zone); err != nil {
			return nil, fmt.Errorf("read the schedule of %s: %w", schedule.job, err)
		}
	}
	return found, nil
}

// cronOf returns the expression that is in force.
func (s *Scheduler) cronOf(schedule schedule) string {
	return cmp.Or(schedule.edit, s.jobs[schedule.job].Cron)
}

func (s schedule) save(ctx context.Context, tx pgx.Tx) error {
	_, err := tx.Exec(ctx, `UPDATE platform.job_schedules SET cron = $2, paused = $3, settled_at = $4 WHERE job = $1`,
		s.job, s.edit, s.paused, s.settledAt)
	if err != nil {
		return fmt.Errorf("store a schedule: %w", err)
	}
	return nil
}
