package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/hotboard/hotboard/platform/postgres"
)

// Why a run started, and how it stands. The schema knows some of these too.
const (
	causeSchedule = "schedule"
	causeManual   = "manual"
	causeRequest  = "request"

	statusRunning   = "running"
	statusSucceeded = "succeeded"
	statusFailed    = "failed"
)

type jobRun struct {
	ID         int64         `json:"id"`
	Job        string        `json:"job"`
	Cause      string        `json:"cause" enum:"schedule,manual,request" doc:"A tick, a call of the API, or the service's own need."`
	Status     string        `json:"status" enum:"running,succeeded,failed"`
	DueAt      time.Time     `json:"due_at" doc:"The tick, or the start of a run that was not scheduled."`
	StartedAt  time.Time     `json:"started_at"`
	FinishedAt *time.Time    `json:"finished_at,omitempty"`
	Shards     shardProgress `json:"shards"`
	Result     Result        `json:"result" doc:"What the successful shards counted, summed."`
	Error      string        `json:"error,omitempty" doc:"Why the first shard to fail for good did so."`
}

type shardProgress struct {
	Total     int `json:"total" doc:"0 until the shards have been listed."`
	Succeeded int `json:"succeeded"`
	Failed    int `json:"failed" doc:"Shards that have used up their attempts."`
}

const runColumns = `id, job, cause, status, due_at, started_at, finished_at, shards, shards_succeeded, shards_failed, result, error`

func (r *jobRun) fields() []any {
	return []any{
		&r.ID, &r.Job, &r.Cause, &r.Status, &r.DueAt, &r.StartedAt, &r.FinishedAt,
		&r.Shards.Total, &r.Shards.Succeeded, &r.Shards.Failed, &r.Result, &r.Error,
	}
}

// start begins a run, and does nothing for a tick that has had one. The caller
// holds the schedule's lock, and has seen that no run is in progress.
func (s *Scheduler) start(ctx context.Context, tx pgx.Tx, name, cause string, due time.Time) (jobRun, error) {
	var run jobRun
	err := tx.QueryRow(ctx, `
		INSERT INTO platform.job_runs (job, cause, due_at, started_at) VALUES ($1, $2, $3, $4)
		ON CONFLICT (job, due_at) WHERE cause = 'schedule' DO NOTHING
		RETURNING `+runColumns, name, cause, due, s.cfg.Now()).Scan(run.fields()...)
	if errors.Is(err, pgx.ErrNoRows) {
		return jobRun{}, nil
	}
	if err != nil {
		return jobRun{}, fmt.Errorf("store a run: %w", err)
	}
	// Whatever its cause, this run sees the work of every request committed so far.
	if _, err := tx.Exec(ctx, `DELETE FROM platform.job_requests WHERE job = $1`, name); err != nil {
		return jobRun{}, fmt.Errorf("clear the requests: %w", err)
	}
	return run, s.enqueue(ctx, tx, run, listingStep, []string{""})
}

// enqueue adds a step for each key, numbered from first.
func (s *Scheduler) enqueue(ctx context.Context, tx pgx.Tx, run jobRun, first int, keys []string) error {
	if len(keys) == 0 {
		return nil
	}
	steps := make([]river.InsertManyParams, len(keys))
	for i, key := range keys {
		steps[i].Args = step{Job: run.Job, Run: run.ID, Number: first + i, Key: key, Due: run.DueAt, Timeout: s.jobs[run.Job].Timeout}
	}
	_, err := tx.Exec(ctx, `INSERT INTO platform.job_steps (run_id, step) SELECT $1, generate_series($2::int, $3::int)`,
		run.ID, first, first+len(keys)-1)
	if err == nil {
		_, err = s.river.InsertManyTx(ctx, tx, steps)
	}
	if err != nil {
		return fmt.Errorf("queue a run's steps: %w", err)
	}
	return nil
}

// An outcome is how a step ended for good.
type outcome struct {
	keys    []string // of the listing step
	result  Result   // of a shard
	failure string
}

// settle reports a step's outcome to its run, unless another attempt has, and
// ends the run if that was its last step.
func (s *Scheduler) settle(ctx context.Context, step step, outcome outcome) error {
	var run jobRun
	err := pgx.BeginFunc(ctx, s.cfg.DB, func(tx pgx.Tx) error {
		err := tx.QueryRow(ctx, `
			WITH settled AS (DELETE FROM platform.job_steps WHERE run_id = $1 AND step = $2 RETURNING run_id)
			SELECT `+runColumns+` FROM platform.job_runs WHERE id = (SELECT run_id FROM settled) FOR NO KEY UPDATE`,
			step.Run, step.Number).Scan(run.fields()...)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		}
		if err != nil {
			return err
		}
		run.add(step, outcome, s.cfg.Now().UTC())
		if err := s.enqueue(ctx, tx, run, listingStep+1, outcome.keys); err != nil {
			return err
		}
		if err := run.save(ctx, tx); err != nil || run.Status != statusFailed {
			return err
		}
		return s.announceFailure(ctx, tx, run)
	})
	if err != nil {
		return fmt.Errorf("record the outcome: %w", err)
	}
	if run.Status == statusFailed {
		s.cfg.Logger.ErrorContext(ctx, "job failed", "job", run.Job, "run", run.ID, "error", run.Error)
	}
	return nil
}

// add counts an outcome. A failed shard does not end the run while others are
// at work, or the next run would overlap them.
func (r *jobRun) add(step step, outcome outcome, now time.Time) {
	r.Error = cmp.Or(r.Error, outcome.failure)
	switch {
	case step.Number == listingStep:
		r.Shards.Total = len(outcome.keys)
	case outcome.failure != "":
		r.Shards.Failed++
	default:
		r.Shards.Succeeded++
		for name, count := range outcome.result {
			r.Result[name] += count
		}
	}
	if r.Shards.Succeeded+r.Shards.Failed < r.Shards.Total {
		return
	}
	r.Status, r.FinishedAt = statusSucceeded, &now
	if r.Error != "" {
		r.Status = statusFailed
	}
}

// save reads the run back, so that it has the precision of the stored one.
func (r *jobRun) save(ctx context.Context, tx pgx.Tx) error {
	return tx.QueryRow(ctx, `
		UPDATE platform.job_runs
		SET status = $2, finished_at = $3, shards = $4, shards_succeeded = $5, shards_failed = $6, result = $7, error = $8
		WHERE id = $1 RETURNING `+runColumns,
		r.ID, r.Status, r.FinishedAt, r.Shards.Total, r.Shards.Succeeded, r.Shards.Failed, r.Result, r.Error).Scan(r.fields()...)
}

// readRuns returns a job's runs with an id of at most newest, newest first.
func readRuns(ctx context.Context, db postgres.Querier, name string, newest int64, limit int) ([]jobRun, error) {
	runs, err := postgres.Select(ctx, db, (*jobRun).fields,
		`SELECT `+runColumns+` FROM platform.job_runs WHERE job = $1 AND id <= $2 ORDER BY id DESC LIMIT $3`, name, newest, limit)
	if err != nil {
		return nil, fmt.Errorf("read the runs of %s: %w", name, err)
	}
	return runs, nil
}

// pruneRuns spares each job's last run, so that a rare job's failure stays in sight.
func pruneRuns(ctx context.Context, db postgres.Querier, before time.Time) error {
	_, err := db.Exec(ctx, `
		DELETE FROM platform.job_runs r
		WHERE finished_at < $1 AND id < (SELECT max(id) FROM platform.job_runs WHERE job = r.job)`, before)
	if err != nil {
		return fmt.Errorf("prune the history: %w", err)
	}
	return nil
}
