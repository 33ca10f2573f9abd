package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hotboard/hotboard/migrations"
	"github.com/hotboard/hotboard/platform/embeddedpg"
	"github.com/hotboard/hotboard/platform/jobs"
	"github.com/hotboard/hotboard/platform/postgres"
)

const closeTimeout = 3 * time.Second

// Storage says where the database is.
type Storage struct {
	DatabaseURL string `placeholder:"URL" help:"Your own PostgreSQL, 15 or newer. Without it, hotboard runs one in the data folder."`
	DataDir     string `placeholder:"DIR" help:"The data folder. By default, hotboard in the user's data folder."`
}

// A database is the migrated PostgreSQL of any shape.
type database struct {
	*pgxpool.Pool
	embedded *embeddedpg.Server // nil if it is the user's own
}

func (s Storage) open(ctx context.Context, logger *slog.Logger) (_ *database, err error) {
	db, url, setting := new(database), s.DatabaseURL, "database-url"
	if url == "" {
		setting = "data-dir"
		cfg, err := s.embedded(logger)
		if err != nil {
			return nil, err
		}
		if db.embedded, err = embeddedpg.Start(ctx, cfg); err != nil {
			return nil, fmt.Errorf("start PostgreSQL in %s (HOTBOARD_DATA_DIR): %w", cfg.Dir, err)
		}
		url = db.embedded.URL()
	}
	if db.Pool, err = postgres.Open(ctx, url); err == nil {
		err = migrate(ctx, db.Pool)
	}
	if err != nil {
		return nil, errors.Join(badSetting(setting, err), db.close())
	}
	return db, nil
}

func (s Storage) embedded(logger *slog.Logger) (cfg embeddedpg.Config, err error) {
	cfg = embeddedpg.Config{Dir: s.DataDir, Logger: logger}
	if cfg.Dir == "" {
		if cfg.Dir, err = embeddedpg.DefaultDir(); err != nil {
			return cfg, badSetting("data-dir", err)
		}
	}
	return cfg, nil
}

func migrate(ctx context.Context, db *pgxpool.Pool) error {
	return postgres.Migrate(ctx, db, migrations.Files, jobs.Migrate)
}

// share is open for a command that may run beside a server on the same data folder.
func (s Storage) share(ctx context.Context, logger *slog.Logger) (*database, error) {
	db, err := s.open(ctx, logger)
	if inUse, ok := errors.AsType[*embeddedpg.InUseError](err); ok && inUse.URL != "" {
		return Storage{DatabaseURL: inUse.URL}.open(ctx, logger)
	}
	return db, err
}

// watch returns an error if the embedded server exits before ctx ends.
func (db *database) watch(ctx context.Context) error {
	if db.embedded == nil {
		return nil
	}
	select {
	case <-ctx.Done():
		return nil
	case <-db.embedded.Done():
		return errors.New("the embedded PostgreSQL has stopped")
	}
}

func (db *database) close() error {
	if db.Pool != nil {
		// Closing waits for every connection, also for those to a server that has gone silent.
		closed := make(chan struct{})
		go func() {
			defer close(closed)
			db.Close()
		}()
		select {
		case <-closed:
		case <-time.After(closeTimeout):
		}
	}
	if db.embedded == nil {
		return nil
	}
	return db.embedded.Stop()
}
