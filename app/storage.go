package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hotboard/hotboard/migrations"
	"github.com/hotboard/hotboard/platform/embeddedpg"
	"github.com/hotboard/hotboard/platform/jobs"
	"github.com/hotboard/hotboard/platform/postgres"
)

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
		dir := s.DataDir
		if dir == "" {
			if dir, err = embeddedpg.DefaultDir(); err != nil {
				return nil, badSetting(setting, err)
			}
		}
		if db.embedded, err = embeddedpg.Start(ctx, embeddedpg.Config{Dir: dir, Logger: logger}); err != nil {
			return nil, fmt.Errorf("start PostgreSQL in %s (HOTBOARD_DATA_DIR): %w", dir, err)
		}
		url = db.embedded.URL()
	}
	if db.Pool, err = postgres.Open(ctx, url); err == nil {
		err = postgres.Migrate(ctx, db.Pool, migrations.Files, jobs.Migrate)
	}
	if err != nil {
		return nil, errors.Join(badSetting(setting, err), db.close())
	}
	return db, nil
}

// share is open for a command that may run beside a server on the same data folder.
func (s Storage) share(ctx context.Context, logger *slog.Logger) (*database, error) {
	db, err := s.open(ctx, logger)
	if inUse, ok := errors.AsType[*embeddedpg.InUseError](err); ok {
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
		db.Close()
	}
	if db.embedded == nil {
		return nil
	}
	return db.embedded.Stop()
}
