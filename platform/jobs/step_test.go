package jobs

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/riverqueue/river/rivertype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReplicasShareShardsAndABigJobHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	big, g := gated(counting("big", "1", "2", "3", "4", "5", "6", "7", "1"))
	r, _ := s.start(big, counting("small")), s.start(big, counting("small"))
	run := r.trigger("big")
	for range 2 * defaultWorkers {
		receive(t, g.entered)
	}
	assert.Equal(t, statusSucceeded, r.finish(r.trigger("small")).Status)
	assert.Empty(t, g.entered, "a replica took more shards than it has workers")
	assert.Equal(t, shardProgress{Total: 7}, r.reread(run).Shards)

	g.open()
	run = r.finish(run)
	assert.Equal(t, shardProgress{Total: 7, Succeeded: 7}, run.Shards)
	assert.Equal(t, Result{"done": 7}, run.Result)
}

func TestARunWithoutShardsSucceeds(t *testing.T) {
	t.Parallel()
	r := newSite(t).start(counting("a", []string{}...))
	run := r.finish(r.trigger("a"))
	assert.Equal(t, statusSucceeded, run.Status)
	assert.Zero(t, run.Shards)
}

func TestAShardIsRetriedAndCountedOnce(t *testing.T) {
	t.Parallel()
	var calls atomic.Int64
	r := newSite(t).start(Job{Name: "a", Cron: nightly, Run: func(context.Context, Shard) (Result, error) {
		if calls.Add(1) < 3 {
			return Result{"done": 100}, errors.New("not yet")
		}
		return Result{"done": 1}, nil
	}})
	run := r.finish(r.trigger("a"))
	assert.Equal(t, statusSucceeded, run.Status)
	assert.Equal(t, Result{"done": 1}, run.Result)
	assert.Empty(t, run.Error)
}

func TestAShardThatReportsTwiceCountsOnce(t *testing.T) {
	t.Parallel()
	r := newSite(t).idle(counting("a", "x", "y"))
	run := r.trigger("a")
	for range 2 {
		require.NoError(t, r.settle(t.Context(), step{Run: run.ID}, outcome{keys: []string{"x", "y"}}))
		require.NoError(t, r.settle(t.Context(), step{Run: run.ID, Number: 1}, outcome{result: Result{"done": 10}}))
	}
	run = r.run().finish(run)
	assert.Equal(t, shardProgress{Total: 2, Succeeded: 2}, run.Shards)
	assert.Equal(t, Result{"done": 11}, run.Result)
}

func TestBackoffDoublesUpToALimit(t *testing.T) {
	t.Parallel()
	policy, began := backoff{5 * time.Second}, time.Now().Add(time.Hour)
	for attempt, seconds := range map[int]int{1: 5, 2: 10, 4: 40, 8: 640, 30000: 640} {
		assert.Equal(t, began.Add(time.Duration(seconds)*time.Second), policy.NextRetry(&rivertype.JobRow{Attempt: attempt, AttemptedAt: &began}))
	}
	now := time.Now()
	assert.False(t, policy.NextRetry(&rivertype.JobRow{Attempt: 1, AttemptedAt: new(now.Add(-time.Hour))}).Before(now))
}

func TestAFailedRunIsVisibleAndTheNextOneRuns(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	var failures atomic.Int64
	job := counting("a", "bad", "good")
	job.Run = func(_ context.Context, shard Shard) (Result, error) {
		if shard.Key == "bad" && shard.Due.Day() == 1 {
			failures.Add(1)
			return nil, errors.New("disk full")
		}
		return Result{"done": 1}, nil
	}
	r := s.start(job)
	s.setClock("2030-01-01T02:00:05Z")
	r.ticks("a")
	assert.Equal(t, &jobRun{
		ID: 1, Job: "a", Cause: causeSchedule, Status: statusFailed,
		DueAt: at("2030-01-01T02:00:00Z"), StartedAt: s.cfg.Now(), FinishedAt: new(s.cfg.Now()),
		Shards: shardProgress{Total: 2, Succeeded: 1, Failed: 1}, Result: Result{"done": 1}, Error: `shard "bad": disk full`,
	}, r.state().LastRun)
	assert.EqualValues(t, s.cfg.Attempts, failures.Load())

	s.setClock("2030-01-02T02:00:00Z")
	require.Len(t, r.ticks("a"), 2)
	history := r.history("a")
	assert.Equal(t, statusSucceeded, history[0].Status)
	assert.Equal(t, statusFailed, history[1].Status)
}

func TestEveryKindOfFailureEndsTheRun(t *testing.T) {
	t.Parallel()
	failing := func(name string, fail func(context.Context) error) Job {
		return Job{Name: name, Cron: nightly, Run: func(ctx context.Context, _ Shard) (Result, error) { return nil, fail(ctx) }}
	}
	slow := failing("slow", func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() })
	slow.Timeout = 10 * time.Millisecond
	unlisted := counting("unlisted")
	unlisted.Shards = func(context.Context) ([]string, error) { return []string{"x"}, errors.New("no list") }
	r := newSite(t).start(slow, unlisted,
		failing("panics", func(context.Context) error { panic("boom") }),
		failing("binary", func(context.Context) error { return errors.New("a\x00b\xffc") }),
		failing("silent", func(context.Context) error { return errors.New("") }),
		failing("cancels", func(context.Context) error { return context.Canceled }))
	for name, want := range map[string]string{
		"slow":     "timed out after 10ms: context deadline exceeded",
		"unlisted": "list the shards: no list",
		"panics":   "panic: boom",
		"binary":   "a\uFFFDb\uFFFDc",
		"silent":   "failed without a message",
		"cancels":  "context canceled",
	} {
		run := r.finish(r.trigger(name))
		assert.Equal(t, statusFailed, run.Status, name)
		assert.Equal(t, want, run.Error)
	}
}

func TestAStopHandsShardsBackWithoutUsingAnAttempt(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.cfg.Attempts = 1
	job, g := gated(counting("a"))
	r := s.start(job)
	run := r.trigger("a")
	receive(t, g.entered)
	r.stop()

	g.open()
	assert.Equal(t, statusSucceeded, s.start(job).finish(run).Status)
}

func TestARunFailsIfItsLastAttemptDies(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	r := s.idle(counting("a"))
	run := r.trigger("a")
	// This is what a replica leaves behind when it is killed.
	_, err := s.db.Exec(t.Context(), `UPDATE river.river_job SET state = 'running', attempt = $1, attempted_at = now() - interval '1 hour'`, s.cfg.Attempts)
	require.NoError(t, err)
	run = r.run().finish(run)
	assert.Equal(t, statusFailed, run.Status)
	assert.Contains(t, run.Error, "replica died")
}
