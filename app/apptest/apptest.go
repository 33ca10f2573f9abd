// Package apptest runs whole hotboards on real servers, for end-to-end tests.
package apptest

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app"
	"github.com/hotboard/hotboard/platform/testenv"
)

// AdminKey is that of every site.
const AdminKey = "test-admin-key"

// A Shape is a way to run hotboard.
type Shape string

// The shapes.
const (
	Embedded    Shape = "embedded"
	OwnDatabase Shape = "own-database"
	Full        Shape = "full"
)

// EachShape runs test in parallel on the embedded and the full shape, or with
// -short on the quickest alone.
func EachShape(t *testing.T, test func(t *testing.T, shape Shape)) {
	t.Helper()
	t.Parallel()
	shapes := []Shape{Embedded, Full}
	if testing.Short() {
		shapes = []Shape{OwnDatabase}
	}
	for _, shape := range shapes {
		t.Run(string(shape), func(t *testing.T) {
			t.Parallel()
			test(t, shape)
		})
	}
}

// A Clock stands still until a test moves it.
type Clock struct{ micros atomic.Int64 }

// Noon is where a site's clock starts. It is ahead of the real one, so Kafka's
// timestamps lie in the site's past.
var Noon = time.Date(2046, time.March, 14, 12, 0, 0, 0, time.UTC)

// Now returns the time.
func (c *Clock) Now() time.Time { return time.UnixMicro(c.micros.Load()).UTC() }

// Set moves the clock to t.
func (c *Clock) Set(t time.Time) { c.micros.Store(t.UnixMicro()) }

// Advance moves the clock forward.
func (c *Clock) Advance(d time.Duration) { c.micros.Add(d.Microseconds()) }

// A Site is one isolated installation, on which replicas can be started.
type Site struct {
	Clock *Clock
	// DatabaseURL is empty in the embedded shape, and DataDir in the others.
	DatabaseURL, DataDir string
	// Prefix, Brokers and RedisURL are those of the full shape.
	Prefix   string
	Brokers  []string
	RedisURL string

	t     *testing.T
	flags []string
}

// NewSite returns an empty site. flags are added to those of every replica.
func NewSite(t *testing.T, shape Shape, flags ...string) *Site {
	t.Helper()
	s := &Site{t: t, Clock: new(Clock), flags: flags}
	s.Clock.Set(Noon)
	if shape == Full {
		s.Prefix, s.Brokers, s.RedisURL = testenv.Name(t), testenv.Kafka(t), testenv.Redis(t)
	}
	if shape == Embedded {
		s.DataDir = t.TempDir()
	} else {
		s.DatabaseURL = testenv.Postgres(t)
	}
	return s
}

// Flags returns the command line of a replica, with more flags at its end.
func (s *Site) Flags(more ...string) []string {
	flags := []string{"--listen=127.0.0.1:0", "--admin-key=" + AdminKey, "--window=10ms", "--database-url=" + s.DatabaseURL, "--data-dir=" + s.DataDir}
	if s.Brokers != nil {
		flags = append(flags, "--kafka-brokers="+strings.Join(s.Brokers, ","), "--redis-url="+s.RedisURL, "--prefix="+s.Prefix)
	}
	return slices.Concat(flags, s.flags, more)
}

// DB returns a connection to the site's database, to arrange a fault with. It needs a DatabaseURL.
func (s *Site) DB() *pgx.Conn {
	s.t.Helper()
	conn, err := pgx.Connect(s.t.Context(), s.DatabaseURL)
	require.NoError(s.t, err)
	s.t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

// A Replica is a running hotboard, and a client of it with the admin key.
type Replica struct {
	Client
	*Site
	// Stop shuts it down, as the end of the test does.
	Stop func()
}

// Start runs a replica of a new site.
func Start(t *testing.T, shape Shape, flags ...string) *Replica {
	t.Helper()
	return NewSite(t, shape, flags...).Start()
}

// Start runs a replica in this process, on the site's clock.
func (s *Site) Start(flags ...string) *Replica {
	s.t.Helper()
	settings, err := app.ParseSettings(s.Flags(flags...)...)
	require.NoError(s.t, err)
	logger := slog.New(slog.NewTextHandler(s.t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	a, err := app.New(s.t.Context(), settings, s.Clock.Now, logger)
	require.NoError(s.t, err)

	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- a.Run(ctx) }()
	stop := sync.OnceFunc(func() {
		cancel()
		assert.NoError(s.t, <-done)
	})
	s.t.Cleanup(stop)
	return &Replica{Client: NewClient(s.t, a.URL(), AdminKey), Site: s, Stop: stop}
}

// Eventually waits until check finds nothing wrong.
func Eventually(t *testing.T, check func(c *assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, 2*time.Minute, 25*time.Millisecond)
}
