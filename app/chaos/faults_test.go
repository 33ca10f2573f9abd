package chaos

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app/apptest"
	"github.com/hotboard/hotboard/platform/testenv/servers"
)

// A fault breaks something until it is healed. Healing is only ever what
// happens by itself: a network comes back, a supervisor starts a process.
type fault struct {
	name string
	// lasts is the least time for which it holds.
	lasts  time.Duration
	inject func() (heal func())
}

func nothing() {}

// serverFaults strike the servers of the full shape and the network before them.
func (r *rig) serverFaults() []fault {
	return []fault{
		{"commits lose their answer", 0, r.tamper(r.toPostgres.requests, cutAfter, isCommit)},
		{"Kafka writes lose their answer", 0, r.tamper(r.toKafka.requests, cutAfter, isProduce)},
		{"kill -9 PostgreSQL", 0, r.down(r.postgres, (*servers.Server).Kill)},
		{"flush Redis", 0, r.flushRedis},
		{"commits are cut off", 0, r.tamper(r.toPostgres.requests, cutBefore, isCommit)},
		{"commits stall", 2 * time.Second, r.tamper(r.toPostgres.requests, stall, isCommit)},
		{"restart PostgreSQL", 0, r.down(r.postgres, (*servers.Server).Stop)},
		{"Kafka's answers stall past the timeout", 9 * time.Second, r.tamper(r.toKafka.answers, stall, anything)},
		{"Kafka's connections are cut", 0, r.tamper(r.toKafka.answers, cutBefore, anything)},
		{"kill -9 Kafka", 0, r.down(r.kafka, (*servers.Server).Kill)},
		{"restart Kafka", 0, r.down(r.kafka, (*servers.Server).Stop)},
		{"kill -9 Redis", 0, r.down(r.redis, (*servers.Server).Kill)},
		{"Redis stalls", 0, r.tamper(r.toRedis.answers, stall, anything)},
	}
}

func (r *rig) outage(lasts time.Duration) fault {
	return fault{"PostgreSQL is down for " + lasts.String(), lasts, r.down(r.postgres, (*servers.Server).Stop)}
}

// replicaFaults strike hotboard itself. With Kafka, all but the short freeze cause a rebalance.
func (r *rig) replicaFaults(random *rand.Rand) []fault {
	one := func(strike func(replica int) func()) func() func() {
		return func() func() { return strike(random.IntN(len(r.replicas))) }
	}
	return []fault{
		{"kill -9 a replica", 0, one(r.kill)},
		{"restart a replica", 0, one(r.stop)},
		{"freeze a replica", time.Second, one(r.freeze)},
		{"kill -9 every replica", 0, r.killAll},
		{"freeze a replica past its session", 7 * time.Second, one(r.freeze)},
	}
}

// embeddedFaults strike the one process of the embedded shape and its database.
func (r *rig) embeddedFaults() []fault {
	return []fault{
		{"kill -9 hotboard", 0, r.killAll},
		{"kill -9 the embedded PostgreSQL", 0, r.killEmbedded},
		{"kill -9 one of its backends", 0, r.killBackend},
		{"restart hotboard", 0, func() func() { return r.stop(0) }},
		{"freeze hotboard", time.Second, func() func() { return r.freeze(0) }},
	}
}

// tamper returns only once the rule has struck some traffic.
func (r *rig) tamper(v *valve, effect effect, aim func([]byte) bool) func() func() {
	return func() func() {
		hit, lift := v.set(effect, aim)
		r.t.Cleanup(lift)
		select {
		case <-hit:
		case <-time.After(patience):
			require.FailNow(r.t, "the fault found no traffic to strike")
		}
		return lift
	}
}

func (r *rig) down(server *servers.Server, end func(*servers.Server) error) func() func() {
	return func() func() {
		require.NoError(r.t, end(server))
		return func() { r.restart(server) }
	}
}

func (r *rig) flushRedis() func() {
	client := redis.NewClient(&redis.Options{Addr: r.redis.Addr()})
	defer client.Close()
	require.NoError(r.t, client.FlushAll(r.t.Context()).Err())
	return nothing
}

func (r *rig) kill(replica int) func() {
	r.replicas[replica].Load().Kill()
	return func() { r.spawn(replica) }
}

func (r *rig) killAll() func() {
	for i := range r.replicas {
		r.replicas[i].Load().Kill()
	}
	return func() {
		for i := range r.replicas {
			r.spawn(i)
		}
	}
}

// stop does not wait for the exit, which another fault may be holding up.
func (r *rig) stop(replica int) func() {
	old := r.replicas[replica].Load()
	stopped := make(chan error, 1)
	go func() { stopped <- old.Stop() }()
	return func() {
		select {
		case err := <-stopped:
			require.NoError(r.t, err, "an orderly shutdown")
		case <-time.After(patience):
			old.Signal(syscall.SIGQUIT) // prints its goroutines
			require.FailNow(r.t, "the shutdown hangs", <-stopped)
		}
		r.spawn(replica)
	}
}

func (r *rig) freeze(replica int) func() {
	p := r.replicas[replica].Load()
	p.Signal(syscall.SIGSTOP)
	return func() { p.Signal(syscall.SIGCONT) }
}

// killEmbedded expects hotboard to follow its database, so that a supervisor starts both again.
func (r *rig) killEmbedded() func() {
	recorded, err := os.ReadFile(filepath.Join(r.DataDir, "postgres.pid"))
	require.NoError(r.t, err)
	pid, err := strconv.Atoi(string(recorded))
	require.NoError(r.t, err)
	require.NoError(r.t, syscall.Kill(pid, syscall.SIGKILL))
	return func() {
		p := r.replicas[0].Load()
		apptest.Eventually(r.t, func(c *assert.CollectT) {
			_, err := p.Try("GET /healthz", nil)
			assert.Error(c, err)
		})
		require.Error(r.t, p.Stop(), "the exit status must call for a restart")
		r.spawn(0)
	}
}

// killBackend makes PostgreSQL drop every connection and recover from its log, as the OOM killer would.
func (r *rig) killBackend() func() {
	conn := connect(r.t, r.Site)
	require.NoError(r.t, syscall.Kill(int(conn.PgConn().PID()), syscall.SIGKILL))
	require.Error(r.t, conn.Ping(r.t.Context()))
	return nothing
}
