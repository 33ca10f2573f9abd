// Package testenv gives tests real PostgreSQL, Redis and Kafka servers.
//
// A package that uses it declares
//
//	func TestMain(m *testing.M) { testenv.Main(m) }
//
// Servers named by HOTBOARD_TEST_POSTGRES, HOTBOARD_TEST_REDIS and HOTBOARD_TEST_KAFKA are
// used if set. Otherwise each is started when a test first asks for it. A server that cannot
// be had fails the test.
//
// The servers are shared by parallel tests. A test that stops, flushes or reconfigures one
// starts its own with package [servers].
package testenv

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/platform/testenv/servers"
)

var (
	postgres = &shared{variable: servers.PostgresVar, start: servers.StartPostgres}
	redis    = &shared{variable: servers.RedisVar, start: servers.StartRedis}
	kafka    = &shared{variable: servers.KafkaVar, start: servers.StartKafka}

	inMain bool
)

// Main runs the tests, stops the servers that they started, and exits.
func Main(m *testing.M) {
	inMain = true
	code := m.Run()
	if err := errors.Join(kafka.close(), redis.close(), postgres.close()); err != nil {
		fmt.Fprintln(os.Stderr, "testenv:", err)
		code = 1
	}
	os.Exit(code)
}

// Postgres returns the URL of a new, empty database, which is dropped when the test ends.
func Postgres(tb testing.TB) string {
	tb.Helper()
	admin, name := postgres.url(tb), Name(tb)

	u, err := url.Parse(admin)
	if err != nil || u.Scheme == "" {
		tb.Fatalf("testenv: %s must be a postgres:// URL", servers.PostgresVar)
	}
	u.Path = "/" + name

	if err := execute(admin, "CREATE DATABASE "+name+" TEMPLATE template0 ENCODING 'UTF8'"); err != nil {
		tb.Fatalf("testenv: create a database: %v", err)
	}
	tb.Cleanup(func() {
		if err := execute(admin, "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)"); err != nil {
			tb.Errorf("testenv: drop the database: %v", err)
		}
	})
	return u.String()
}

// Redis returns the URL of the shared Redis. Prefix keys with [Name]. With -short it skips the test.
func Redis(tb testing.TB) string {
	tb.Helper()
	skipIfShort(tb, "Redis")
	return redis.url(tb)
}

// Kafka returns the shared cluster's brokers. Prefix topics and groups with [Name].
// With -short it skips the test.
func Kafka(tb testing.TB) []string {
	tb.Helper()
	skipIfShort(tb, "Kafka")
	return strings.Split(kafka.url(tb), ",")
}

// Name returns a new name on each call. It is made of lower-case letters and digits and starts
// with a letter, so it suits a topic, a group, a key or an SQL identifier.
func Name(tb testing.TB) string {
	tb.Helper()
	const randomLength = 12
	return "test" + strings.ToLower(rand.Text()[:randomLength])
}

func skipIfShort(tb testing.TB, server string) {
	tb.Helper()
	if testing.Short() {
		tb.Skipf("-short leaves out tests that need %s", server)
	}
}

// execute does not use the test's context, which has ended by the time of cleanup.
func execute(databaseURL, sql string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()

	conn, err := pgx.Connect(ctx, databaseURL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)

	_, err = conn.Exec(ctx, sql)
	return err
}

// shared is a server that all tests of the process use.
type shared struct {
	variable string
	start    servers.StartFunc

	once   sync.Once
	server *servers.Server
	err    error
}

func (s *shared) url(tb testing.TB) string {
	tb.Helper()
	if !inMain {
		tb.Fatal("testenv: nothing would stop the servers; add func TestMain(m *testing.M) { testenv.Main(m) }")
	}
	if given := os.Getenv(s.variable); given != "" {
		return given
	}
	s.once.Do(func() { s.server, s.err = s.start(context.Background(), servers.Options{}) })
	if s.err != nil {
		tb.Fatalf("testenv: %v", s.err)
	}
	return s.server.URL()
}

func (s *shared) close() error {
	if s.server == nil {
		return nil
	}
	return s.server.Close()
}
