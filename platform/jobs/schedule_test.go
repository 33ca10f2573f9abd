package jobs

import (
	"context"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/platform/httpapi"
)

func TestOneRunPerTickHoweverManyReplicas(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	job, g := gated(counting("a"))
	g.open()
	r, _, _ := s.start(job), s.start(job), s.start(job)
	var want []string
	for day := 1; day <= 5; day++ {
		want = append(want, fmt.Sprintf("2030-01-%02dT02:00:00Z", day))
		s.setClock(want[day-1])
		require.Equal(t, want, r.ticks("a"))
		assert.Equal(t, Shard{Due: at(want[day-1])}, receive(t, g.entered))
	}
	assert.Empty(t, g.entered)
}

func TestOneRunCatchesUpAfterDowntime(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	r := s.start(counting("a"))
	require.Empty(t, r.ticks("a"))
	r.stop()

	s.setClock("2030-01-09T12:00:00Z")
	r = s.start(counting("a"))
	assert.Equal(t, []string{"2030-01-09T02:00:00Z"}, r.ticks("a"))
	state := r.state()
	assert.Equal(t, at("2030-01-10T02:00:00Z"), *state.NextDueAt)
	assert.Equal(t, causeSchedule, state.LastRun.Cause)
}

func TestRunsNeverOverlap(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	job, g := gated(counting("a"))
	r := s.start(job)
	r.trigger("a")
	receive(t, g.entered)

	problem := call[httpapi.Problem](r, "POST /v1/jobs/a/runs", "", http.StatusConflict)
	assert.Contains(t, problem.Detail, "in progress")
	s.setClock("2030-01-03T03:00:00Z")
	require.NoError(t, r.advance(t.Context(), "a"))
	assert.Len(t, r.history("a"), 1)
	r.patch(`{"paused":false}`) // changes nothing, so the tick still waits

	g.open()
	assert.Equal(t, []string{"2030-01-01T00:00:00Z", "2030-01-03T02:00:00Z"}, r.ticks("a"))
}

func TestSimultaneousTriggersStartOneRun(t *testing.T) {
	t.Parallel()
	r := newSite(t).idle(counting("a"))
	const callers = 8
	statuses := make(chan int)
	for range callers {
		go func() { statuses <- r.send(httpapi.RoleAdmin, "POST /v1/jobs/a/runs", "").Code }()
	}
	seen := map[int]int{}
	for range callers {
		seen[receive(t, statuses)]++
	}
	assert.Equal(t, map[int]int{http.StatusAccepted: 1, http.StatusConflict: callers - 1}, seen)
}

func TestDaylightSavingNeitherSkipsNorDoublesARun(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.cfg.Zone = timetableOf(t, nightly, "Europe/Berlin").zone
	s.cfg.KeepRuns = forever
	s.setClock("2030-03-31T01:59:00+01:00")
	r := s.start(counting("a"))
	s.setClock("2030-03-31T03:00:00+02:00") // 02:00 never came
	require.Equal(t, []string{"2030-03-31T01:00:00Z"}, r.ticks("a"))
	for _, now := range []string{"2030-10-27T02:00:00+02:00", "2030-10-27T02:00:00+01:00", "2030-10-27T23:00:00+01:00"} {
		s.setClock(now)
		require.Equal(t, []string{"2030-03-31T01:00:00Z", "2030-10-27T00:00:00Z"}, r.ticks("a"))
	}
	assert.Equal(t, at("2030-10-28T02:00:00+01:00"), *r.state().NextDueAt)
}

func TestAClockSetBackNeitherSkipsNorDoublesARun(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.cfg.KeepRuns = forever
	r := s.start(counting("a"))
	for _, c := range []struct {
		now  string
		runs int
	}{
		{"2030-01-01T02:00:10Z", 1},
		{"2030-01-01T01:59:50Z", 1}, // by seconds
		{"2030-01-01T02:30:00Z", 1},
		{"2030-01-01T00:30:00Z", 1}, // by hours
		{"2030-01-01T02:00:00Z", 1},
		{"2030-01-02T02:00:00Z", 2},
		{"2040-06-01T12:00:00Z", 3}, // a wild clock
		{"2030-01-02T12:00:00Z", 3}, // put right
		{"2030-01-03T02:00:00Z", 4},
	} {
		s.setClock(c.now)
		require.Len(t, r.ticks("a"), c.runs, "at %s", c.now)
	}
}

func TestAnEditOutranksTheDefaultAndOutlastsARestart(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.setClock("2030-01-01T01:00:00Z")
	first := s.idle(counting("a"), counting("b"))
	s.setClock("2030-01-01T01:45:00Z")
	state := first.patch(`{"cron":"30 1 * * *"}`)
	assert.Equal(t, at("2030-01-02T01:30:00Z"), *state.NextDueAt, "an edit owes nothing for the past")

	a, b := counting("a"), counting("b")
	a.Cron, b.Cron = "0 5 * * *", "0 5 * * *"
	r := s.start(a, b)
	s.setClock("2030-01-02T04:00:00Z")
	assert.Equal(t, []string{"2030-01-02T01:30:00Z"}, r.ticks("a"))
	assert.Equal(t, []string{"2030-01-01T05:00:00Z"}, r.ticks("b"))

	state = r.patch(`{"cron":""}`)
	assert.Equal(t, "0 5 * * *", state.Cron)
	assert.Equal(t, at("2030-01-02T05:00:00Z"), *state.NextDueAt)
}

func TestAPausedJobRunsOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	r := s.start(counting("a"))
	assert.Nil(t, r.patch(`{"paused":true}`).NextDueAt)
	s.setClock("2030-01-05T12:00:00Z")
	assert.Empty(t, r.ticks("a"))
	assert.Equal(t, statusSucceeded, r.finish(r.trigger("a")).Status)

	assert.Equal(t, at("2030-01-06T02:00:00Z"), *r.patch(`{"paused":false}`).NextDueAt)
	s.setClock("2030-01-06T02:00:00Z")
	assert.Equal(t, []string{"2030-01-05T12:00:00Z", "2030-01-06T02:00:00Z"}, r.ticks("a"))
}

func TestARequestIsServedByARunThatStartsAfterItsCommit(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	job, g := gated(counting("a"))
	r := s.start(job)
	request := func() pgx.Tx {
		tx, err := s.db.Begin(t.Context())
		require.NoError(t, err)
		t.Cleanup(func() { _ = tx.Rollback(context.WithoutCancel(t.Context())) })
		require.NoError(t, r.Request(t.Context(), tx, "a"))
		require.ErrorContains(t, r.Request(t.Context(), tx, "b"), `no job is named "b"`)
		return tx
	}
	require.NoError(t, request().Rollback(t.Context()))
	assert.Empty(t, r.ticks("a"))

	slow := request()
	require.NoError(t, request().Commit(t.Context()))
	receive(t, g.entered)
	require.NoError(t, slow.Commit(t.Context()))
	require.NoError(t, request().Commit(t.Context()))
	g.open()
	assert.Len(t, r.ticks("a"), 2, "the two late requests share a run")
	assert.Equal(t, causeRequest, r.state().LastRun.Cause)
}

func TestOldRunsArePrunedExceptTheLast(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.cfg.KeepRuns = 48 * time.Hour
	a, b := counting("a"), counting("b")
	a.Cron, b.Cron = "0 0 1 1 *", "0 0 1 1 *"
	r := s.start(a, b)
	r.finish(r.trigger("a"))
	rare := r.finish(r.trigger("b"))
	s.setClock("2030-01-02T12:00:00Z")
	older, newer := r.finish(r.trigger("a")), r.finish(r.trigger("a"))

	s.setClock("2030-01-04T00:00:00Z")
	await(t, "pruning", func() bool { return len(r.history("a")) < 3 })
	assert.Equal(t, []jobRun{newer, older}, r.history("a"))
	assert.Equal(t, []jobRun{rare}, r.history("b"))
}
