package jobs

import (
	"context"
	"flag"
	"log/slog"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/platform/internal/child"
	"github.com/hotboard/hotboard/platform/postgres"
	"github.com/hotboard/hotboard/platform/testenv/servers"
)

// replicaVar turns the test binary into a replica on the database that it names.
const replicaVar = "HOTBOARD_TEST_JOBS_REPLICA"

var shardTimeout = flag.Duration("shard-timeout", 5*time.Second, "of the job whose replica is killed; 0 measures a takeover with the default")

// ledger is a job whose shards each write a row, once the table "released" has one.
func ledger(db *pgxpool.Pool) Job {
	job := counting("ledger", strings.Split("abcdefghijkl", "")...)
	job.Cron, job.Timeout = "0 0 29 2 *", *shardTimeout
	job.Run = func(ctx context.Context, shard Shard) (Result, error) {
		_, err := db.Exec(ctx, `INSERT INTO attempts VALUES ($1, $2)`, shard.Key, os.Getpid())
		for released := false; err == nil && !released; time.Sleep(glance) {
			err = db.QueryRow(ctx, `SELECT EXISTS (SELECT FROM released)`).Scan(&released)
		}
		if err == nil {
			// No key hides a double here: the scheduler has no reason to repeat this.
			_, err = db.Exec(ctx, `INSERT INTO effects VALUES ($1)`, shard.Key)
		}
		return Result{"rows": 1}, err
	}
	return job
}

func runReplicaProcess(url string) error {
	flag.Parse()
	ctx := context.Background()
	db, err := postgres.Open(ctx, url)
	if err != nil {
		return err
	}
	scheduler, err := New(Config{DB: db}, ledger(db))
	if err != nil {
		return err
	}
	return scheduler.Run(ctx)
}

func TestThreeProcessesFinishAShardedJobWhileOneIsKilled(t *testing.T) {
	if testing.Short() {
		t.Skip("-short leaves out the wait for River's rescuer")
	}
	t.Parallel()
	s := newSite(t)
	count := func(sql string, args ...any) (n int) {
		require.NoError(t, s.db.QueryRow(t.Context(), sql, args...).Scan(&n))
		return n
	}
	_, err := s.db.Exec(t.Context(), `CREATE TABLE attempts (key text, pid int); CREATE TABLE effects (key text); CREATE TABLE released ()`)
	require.NoError(t, err)
	s.cfg.Now = time.Now
	api := s.idle(ledger(nil))

	var victim *child.Process
	for i := range 3 {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-shard-timeout", shardTimeout.String())
		cmd.Env = append(os.Environ(), replicaVar+"="+s.url)
		process, err := child.Start(cmd, child.Options{StopSignal: syscall.SIGKILL, Log: func(line string) { t.Log("replica "+strconv.Itoa(i), line) }})
		require.NoError(t, err)
		t.Cleanup(func() { <-process.Done() })
		if i == 0 {
			// The worst one to lose is the leader, which is also the rescuer.
			victim = process
			await(t, "a leader", func() bool { return count(`SELECT count(*) FROM river.river_leader`) == 1 })
		}
	}
	run := api.trigger("ledger")
	await(t, "work in every process", func() bool { return count(`SELECT count(DISTINCT pid) FROM attempts`) == 3 })

	require.NoError(t, victim.Kill())
	killed := time.Now()
	_, err = s.db.Exec(t.Context(), `INSERT INTO released DEFAULT VALUES`)
	require.NoError(t, err)
	run = api.finish(run)
	t.Logf("the run ended %s after the kill", time.Since(killed).Round(time.Second))

	assert.Equal(t, statusSucceeded, run.Status)
	assert.Equal(t, shardProgress{Total: 12, Succeeded: 12}, run.Shards)
	assert.Equal(t, Result{"rows": 12}, run.Result)
	assert.Equal(t, 12, count(`SELECT count(*) FROM effects`))
	assert.Equal(t, 12, count(`SELECT count(DISTINCT key) FROM effects`))
	assert.Positive(t, count(`SELECT count(*) FROM attempts a JOIN attempts b USING (key) WHERE a.pid = $1 AND b.pid <> $1`, victim.Pid()))
	assert.Len(t, api.history("ledger"), 1)
}

// lines is a log that a test can wait on.
type lines chan string

func (l lines) Write(line []byte) (int, error) {
	if strings.Contains(string(line), `msg="scheduler `) {
		l <- string(line)
	}
	return len(line), nil
}

func TestSchedulersOutlastADatabaseOutage(t *testing.T) {
	t.Parallel()
	server, err := servers.StartPostgres(t.Context(), servers.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, server.Close()) })
	s := newSiteOn(t, server.URL())
	log := make(lines, 1000)
	s.cfg.Logger = slog.New(slog.NewTextHandler(log, nil))
	before := s.start(counting("a"))
	before.finish(before.trigger("a"))
	await(t, "River's record of the steps", func() (done bool) {
		require.NoError(t, s.db.QueryRow(t.Context(), `SELECT bool_and(state = 'completed') FROM river.river_job`).Scan(&done))
		return done
	})

	require.NoError(t, server.Stop())
	assert.Contains(t, receive(t, log), "is failing")
	during := s.start(counting("b"))
	assert.Contains(t, receive(t, log), "is failing")
	s.setClock("2030-01-01T02:00:00Z")
	s.db.Reset() // so that the test's own calls meet no dead connection
	require.NoError(t, server.Restart(t.Context()))

	assert.Len(t, before.ticks("a"), 2)
	assert.Len(t, during.ticks("b"), 1)
	assert.Equal(t, statusSucceeded, before.state().LastRun.Status)
	assert.Equal(t, statusSucceeded, during.state().LastRun.Status)
}
