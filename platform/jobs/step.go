package jobs

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/riverqueue/river"
)

// listingStep is the number of a run's first step, which lists the shards.
// Each shard is then a step of its own.
const listingStep = 0

// A step is the part of a run that River hands to one replica.
type step struct {
	Job    string    `json:"job"`
	Run    int64     `json:"run"`
	Number int       `json:"number"`
	Key    string    `json:"key"`
	Due    time.Time `json:"due"`
	// Timeout travels with the step, because during an upgrade the replica that
	// rescues it may not know the job.
	Timeout time.Duration `json:"timeout"`
}

// Kind implements river.JobArgs.
func (step) Kind() string { return "step" }

// InsertOpts implements river.JobArgsWithInsertOpts. River must never give up
// by itself: it would do so without a word when a replica dies in the last
// attempt, and the run would stay open for ever. The worker keeps the limit.
func (s step) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: queueOf(s.Job), MaxAttempts: math.MaxInt16}
}

// failure words an error for the history. PostgreSQL can store the result.
func (s step) failure(err error) string {
	text := fmt.Sprintf("%.1000v", err)
	switch {
	case s.Number == listingStep:
		text = "list the shards: " + text
	case s.Key != "":
		text = fmt.Sprintf("shard %q: %s", s.Key, text)
	case text == "":
		text = "failed without a message"
	}
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
}

var errAbandoned = errors.New("the last attempt never reported back: its replica died or lost the database")

type stepWorker struct {
	river.WorkerDefaults[step]
	*Scheduler
}

// Timeout implements river.Worker. It is also when the rescuer gives the step to another replica.
func (stepWorker) Timeout(task *river.Job[step]) time.Duration { return task.Args.Timeout + grace }

// Work implements river.Worker.
func (w stepWorker) Work(ctx context.Context, task *river.Job[step]) error {
	err := w.attempt(ctx, task.Args, task.Attempt)
	if err == nil {
		return nil
	}
	if stopping(ctx) {
		return handBack()
	}
	failure := task.Args.failure(err)
	w.cfg.Logger.WarnContext(ctx, "job will be retried", "job", task.Args.Job, "run", task.Args.Run, "attempt", task.Attempt, "error", failure)
	return errors.New(failure)
}

// attempt returns an error if the step needs another.
func (s *Scheduler) attempt(ctx context.Context, step step, number int) error {
	// A replica may have died between settling the step and telling River.
	var open bool
	err := s.cfg.DB.QueryRow(ctx, `SELECT EXISTS (SELECT FROM platform.job_steps WHERE run_id = $1 AND step = $2)`,
		step.Run, step.Number).Scan(&open)
	if err != nil || !open {
		return err
	}

	done, err := outcome{}, errAbandoned
	if number <= s.cfg.Attempts {
		done, err = s.perform(ctx, step)
	}
	if err != nil {
		if number < s.cfg.Attempts || stopping(ctx) {
			return err
		}
		done = outcome{failure: step.failure(err)}
	}
	// Finished work is worth recording even during a stop.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	return s.settle(ctx, step, done)
}

// perform calls the job's own code.
func (s *Scheduler) perform(ctx context.Context, step step) (done outcome, err error) {
	ctx, cancel := context.WithTimeout(ctx, step.Timeout)
	defer cancel()
	defer func() {
		if value := recover(); value != nil {
			s.cfg.Logger.ErrorContext(ctx, "job panicked", "job", step.Job, "stack", string(debug.Stack()))
			err = fmt.Errorf("panic: %v", value)
		} else if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
			err = fmt.Errorf("timed out after %s: %w", step.Timeout, err)
		}
	}()

	job := s.jobs[step.Job]
	switch {
	case step.Number != listingStep:
		done.result, err = job.Run(ctx, Shard{Key: step.Key, Due: step.Due})
	case job.Shards == nil:
		done.keys = []string{""}
	default:
		done.keys, err = job.Shards(ctx)
		done.keys = slices.Compact(slices.Sorted(slices.Values(done.keys)))
	}
	return done, err
}
