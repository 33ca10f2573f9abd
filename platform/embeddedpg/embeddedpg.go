// Package embeddedpg runs a private PostgreSQL server as a child process, with its data in
// hotboard's data folder. It uses the PostgreSQL programs installed on the machine and
// listens only on a Unix socket that other users cannot reach.
package embeddedpg

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/platform/internal/child"
	"github.com/hotboard/hotboard/platform/internal/pgcluster"
)

// The entries of the data folder that belong to this package.
const (
	clusterName = "postgres"
	lockName    = "postgres.lock"
	socketName  = "postgres.socket"
)

const database = "hotboard"

// Config describes the embedded server.
type Config struct {
	// Dir is hotboard's data folder. It is created if absent.
	Dir string
	// Logger receives the server's log, mostly at debug level. Nil discards it.
	Logger *slog.Logger
	// Settings override PostgreSQL settings, except those that say where it listens.
	Settings map[string]string
}

// InUseError reports that another process is serving the data folder.
type InUseError struct {
	Dir string
	// URL reaches that process's database. It is empty while that process has no socket yet.
	URL string
}

func (e *InUseError) Error() string {
	return fmt.Sprintf("the data folder %s is in use by another hotboard: stop that one or choose another folder", e.Dir)
}

// Server is a running embedded PostgreSQL.
type Server struct {
	cluster string
	socket  socket
	process *child.Process
	stop    func() error
}

// Start creates the database if need be and returns once it accepts connections.
// ctx bounds the start only: the server runs until [Server.Stop].
// If the folder is being served already, the error is an [*InUseError].
func Start(ctx context.Context, cfg Config) (*Server, error) {
	if cfg.Dir == "" {
		return nil, errors.New("the embedded database needs a data folder")
	}
	dir, err := filepath.Abs(cfg.Dir)
	if err != nil {
		return nil, fmt.Errorf("resolve the data folder: %w", err)
	}
	lock, err := lockFolder(dir)
	if err != nil {
		return nil, err
	}
	if stale, err := lastSocket(dir); err == nil {
		// Deferred, because a leftover server uses the folder until the start has stopped it.
		// Not recursive, because since a reboot the name may have passed to someone else.
		defer os.Remove(stale.dir)
	}
	sock, err := newSocket(dir)
	if err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	release := func() error { return errors.Join(sock.remove(), lock.Unlock()) }

	settings := map[string]string{}
	maps.Copy(settings, cfg.Settings)
	settings["listen_addresses"], settings["port"] = "", port

	cluster, stopping := filepath.Join(dir, clusterName), new(atomic.Bool)
	process, err := pgcluster.Start(ctx, pgcluster.Config{
		Dir:       cluster,
		Settings:  settings,
		SocketDir: sock.dir,
		Log:       logTo(cfg.Logger, stopping),
	})
	if err != nil {
		return nil, errors.Join(err, release())
	}
	s := &Server{cluster: cluster, socket: sock, process: process, stop: sync.OnceValue(func() error {
		stopping.Store(true)
		return errors.Join(process.Stop(pgcluster.StopGrace), release())
	})}
	if err := s.ensureDatabase(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("prepare the embedded database: %w", err), s.Stop())
	}
	return s, nil
}

// URL returns the database's address for pgx. It changes with each start.
func (s *Server) URL() string { return s.socket.url(database) }

// Done is closed when PostgreSQL exits, for whatever reason. [Server.Stop] then tells why.
func (s *Server) Done() <-chan struct{} { return s.process.Done() }

// Stop shuts PostgreSQL down, ending any open connection, and releases the data folder.
// Later calls return the same result.
func (s *Server) Stop() error { return s.stop() }

func lockFolder(dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("create the data folder: %w", err)
	}
	lock := flock.New(filepath.Join(dir, lockName))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock the data folder: %w", err)
	}
	if !locked {
		inUse := &InUseError{Dir: dir}
		if sock, err := lastSocket(dir); err == nil {
			inUse.URL = sock.url(database)
		}
		return nil, inUse
	}
	return lock, nil
}

func (s *Server) ensureDatabase(ctx context.Context) error {
	conn, err := pgx.Connect(ctx, s.socket.url("postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)

	var exists bool
	err = conn.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)", database).Scan(&exists)
	if err != nil || exists {
		return err
	}
	_, err = conn.Exec(ctx, "CREATE DATABASE "+database)
	return err
}

// logTo raises only the server's own troubles above debug level. An ERROR line is about
// one query, whose caller receives it and reports it. A stop ends sessions with a FATAL
// line, also those whose client has left and that have not noticed yet.
func logTo(logger *slog.Logger, stopping *atomic.Bool) func(line string) {
	if logger == nil {
		return nil
	}
	return func(line string) {
		level := slog.LevelDebug
		switch severity, _, _ := strings.Cut(line, ":"); severity {
		case "WARNING", "FATAL":
			stopped := stopping.Load() && (strings.Contains(line, "administrator command") || strings.Contains(line, "shutting down"))
			if !stopped && !strings.Contains(line, "connection to client lost") { // which a cancelled query leaves
				level = slog.LevelWarn
			}
		case "PANIC":
			level = slog.LevelError
		}
		logger.Log(context.Background(), level, "postgres", "line", line)
	}
}
