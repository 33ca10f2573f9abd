package jobs

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/migrations"
	"github.com/hotboard/hotboard/platform/audit"
	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/postgres"
	"github.com/hotboard/hotboard/platform/testenv"
)

const (
	patience = 3 * time.Minute
	glance   = 20 * time.Millisecond
	forever  = 100 * 365 * 24 * time.Hour

	nightly = "0 2 * * *"
)

func TestMain(m *testing.M) {
	if url := os.Getenv(replicaVar); url != "" {
		fmt.Fprintln(os.Stderr, runReplicaProcess(url))
		os.Exit(1)
	}
	testenv.Main(m)
}

func at(text string) time.Time {
	parsed, err := time.Parse(time.RFC3339, text)
	if err != nil {
		panic(err)
	}
	return parsed.UTC()
}

// A site is a database, and a clock that stands still until it is set.
type site struct {
	t   *testing.T
	url string
	db  *pgxpool.Pool
	now atomic.Pointer[time.Time]
	// cfg is what replicas start with.
	cfg Config
}

func newSite(t *testing.T) *site {
	t.Helper()
	return newSiteOn(t, testenv.Postgres(t))
}

func newSiteOn(t *testing.T, url string) *site {
	t.Helper()
	db, err := postgres.Open(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(db.Close)
	require.NoError(t, postgres.Migrate(t.Context(), db, migrations.Files, Migrate))

	s := &site{t: t, url: url, db: db}
	s.setClock("2030-01-01T00:00:00Z")
	s.cfg = Config{
		DB: db, Now: func() time.Time { return *s.now.Load() }, Cursors: httpapi.Cursors{Secret: "secret"},
		Logger: slog.New(slog.DiscardHandler), Poll: glance, Attempts: 3, RetryDelay: time.Millisecond,
	}
	return s
}

func (s *site) setClock(text string) { s.now.Store(new(at(text))) }

// A replica is a scheduler and its API. A key's secret is the name of its role.
type replica struct {
	*Scheduler
	t    *testing.T
	api  *httpapi.API
	stop func()
}

// idle returns a replica that only serves the API.
func (s *site) idle(jobs ...Job) *replica {
	s.t.Helper()
	scheduler, err := New(s.cfg, jobs...)
	require.NoError(s.t, err)
	api := httpapi.New(httpapi.Config{
		Logger: slog.New(slog.NewTextHandler(s.t.Output(), nil)),
		Authenticate: func(_ context.Context, secret string) (*httpapi.Caller, error) {
			return &httpapi.Caller{KeyID: "k", Name: secret, Role: httpapi.Role(secret)}, nil
		},
	})
	scheduler.Routes(api)
	audit.Routes(api, s.db, s.cfg.Cursors)
	return &replica{Scheduler: scheduler, t: s.t, api: api}
}

func (s *site) start(jobs ...Job) *replica {
	s.t.Helper()
	return s.idle(jobs...).run()
}

func (r *replica) run() *replica {
	ctx, cancel := context.WithCancel(r.t.Context())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(r.t, r.Run(ctx)) })
	r.stop = func() { cancel(); running.Wait() }
	r.t.Cleanup(r.stop)
	return r
}

func (r *replica) send(role httpapi.Role, route, body string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(route, " ")
	request := httptest.NewRequestWithContext(r.t.Context(), method, path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+string(role))
	response := httptest.NewRecorder()
	r.api.ServeHTTP(response, request)
	return response
}

func call[T any](r *replica, route, body string, status int) (answer T) {
	r.t.Helper()
	response := r.send(httpapi.RoleAdmin, route, body)
	require.Equal(r.t, status, response.Code, "%s: %s", route, response.Body)
	require.NoError(r.t, json.Unmarshal(response.Body.Bytes(), &answer))
	return answer
}

// state describes the first job.
func (r *replica) state() jobState {
	r.t.Helper()
	return call[jobList](r, "GET /v1/jobs", "", http.StatusOK).Items[0]
}

// patch changes the job "a".
func (r *replica) patch(body string) jobState {
	r.t.Helper()
	return call[jobState](r, "PATCH /v1/jobs/a", body, http.StatusOK)
}

func (r *replica) trigger(name string) jobRun {
	r.t.Helper()
	return call[jobRun](r, "POST /v1/jobs/"+name+"/runs", "", http.StatusAccepted)
}

func (r *replica) history(name string) []jobRun {
	r.t.Helper()
	return call[jobRunPage](r, "GET /v1/jobs/"+name+"/runs", "", http.StatusOK).Items
}

func (r *replica) reread(run jobRun) jobRun {
	r.t.Helper()
	return call[jobRun](r, fmt.Sprintf("GET /v1/jobs/%s/runs/%d", run.Job, run.ID), "", http.StatusOK)
}

// finish waits for the end of a run.
func (r *replica) finish(run jobRun) jobRun {
	r.t.Helper()
	await(r.t, "the end of the run", func() bool { run = r.reread(run); return run.Status != statusRunning })
	return run
}

// ticks waits until a job has nothing left to do, and returns when its runs were due, oldest first.
func (r *replica) ticks(name string) []string {
	r.t.Helper()
	await(r.t, "an idle schedule", func() bool {
		require.NoError(r.t, r.register(r.t.Context()))
		found, err := r.readSchedules(r.t.Context(), r.cfg.DB, name)
		require.NoError(r.t, err)
		return !found[0].running && !found[0].needsAttention(r.cfg.Now())
	})
	var due []string
	for _, run := range r.history(name) {
		due = append([]string{run.DueAt.Format(time.RFC3339)}, due...)
	}
	return due
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(glance) {
		require.True(t, time.Now().Before(deadline), "gave up waiting for %s", what)
	}
}

func receive[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(patience):
		require.FailNow(t, "gave up waiting for a signal")
	}
	return value
}

// counting returns a nightly job whose shards count themselves.
func counting(name string, keys ...string) Job {
	job := Job{Name: name, Cron: nightly, Run: func(context.Context, Shard) (Result, error) { return Result{"done": 1}, nil }}
	if keys != nil {
		job.Shards = func(context.Context) ([]string, error) { return keys, nil }
	}
	return job
}

// A gate holds shards until it is opened.
type gate struct {
	entered chan Shard
	opened  chan struct{}
}

func gated(job Job) (Job, gate) {
	g, run := gate{make(chan Shard, 100), make(chan struct{})}, job.Run
	job.Timeout = patience
	job.Run = func(ctx context.Context, shard Shard) (Result, error) {
		g.entered <- shard
		select {
		case <-g.opened:
			return run(ctx, shard)
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return job, g
}

func (g gate) open() { close(g.opened) }
