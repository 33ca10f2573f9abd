package chaos

import (
	"context"
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app/apptest"
	"github.com/hotboard/hotboard/platform/testenv/servers"
)

// A rig is a site whose every part may be broken. The embedded shape has only its one replica.
type rig struct {
	*apptest.Site
	t *testing.T

	postgres, kafka, redis       *servers.Server
	toPostgres, toKafka, toRedis *proxy
	replicas                     []atomic.Pointer[apptest.Process]
}

// newRig starts the servers of a shape, and no replica yet.
func newRig(t *testing.T, shape Shape, flags ...string) *rig {
	t.Helper()
	if testing.Short() {
		t.Skip("-short leaves out tests that need servers of their own")
	}
	r := &rig{Site: apptest.NewSite(t, apptest.Embedded, flags...), t: t}
	if shape == apptest.Embedded {
		return r
	}
	r.postgres, r.redis = private(t, servers.StartPostgres, nil), private(t, servers.StartRedis, nil)
	r.DatabaseURL, r.RedisURL = r.postgres.URL(), r.redis.URL()
	r.toPostgres, r.toRedis = interpose(t, &r.DatabaseURL), interpose(t, &r.RedisURL)

	// Clients go where the broker tells them, so it must know the proxy's address before it starts.
	reserved, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	advertised := reserved.Addr().String()
	r.kafka = private(t, servers.StartKafka, map[string]string{"advertised.listeners": "PLAINTEXT://" + advertised})
	require.NoError(t, reserved.Close())
	r.toKafka = newProxy(t, advertised, r.kafka.Addr())
	r.Brokers, r.Prefix = []string{advertised}, "chaos"
	return r
}

// private starts a server for one test. It need not sync to disk: only processes die here, never the machine.
func private(t *testing.T, start servers.StartFunc, settings map[string]string) *servers.Server {
	t.Helper()
	server, err := start(t.Context(), servers.Options{Settings: settings})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, server.Close()) })
	return server
}

// restart brings a server back, on the same port and data.
func (r *rig) restart(server *servers.Server) {
	r.t.Helper()
	require.NoError(r.t, server.Restart(r.t.Context()))
}

func (r *rig) spawn(replica int) { r.replicas[replica].Store(r.Spawn()) }

// hotboard runs a command to its end, and returns what it printed.
func hotboard(t *testing.T, args ...string) (string, error) {
	t.Helper()
	out, err := apptest.Command(t, args...).CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

// connect reaches the database of a site in any shape. An embedded one must be running.
func connect(t *testing.T, site *apptest.Site) *pgx.Conn {
	t.Helper()
	if site.DatabaseURL != "" {
		return site.DB()
	}
	socket, err := os.Readlink(filepath.Join(site.DataDir, "postgres.socket"))
	require.NoError(t, err)
	conn, err := pgx.Connect(t.Context(), "user=hotboard dbname=hotboard port=5432 host="+socket)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func execute(t *testing.T, db *pgx.Conn, sql string) {
	t.Helper()
	_, err := db.Exec(t.Context(), sql)
	require.NoError(t, err)
}

func number(t *testing.T, db *pgx.Conn, sql string) (n int64) {
	t.Helper()
	assert.NoError(t, db.QueryRow(t.Context(), sql).Scan(&n))
	return n
}

// recompute runs the job of that name to its end.
func recompute(t *testing.T, h apptest.Client) {
	t.Helper()
	type run struct {
		ID     json.Number
		Status string
	}
	started := apptest.Decode[run](resend(t, h, "POST /v1/jobs/recompute/runs", nil)) // a scheduled run may be in the way
	apptest.Eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, "succeeded", apptest.Get[run](h, "/v1/jobs/recompute/runs/"+started.ID.String()).Status)
	})
	h.Sync()
}
