package postgres

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

// Migrate brings the schema up to date with files, then runs the migrations
// that libraries bring. Replicas that start together take turns. A schema
// newer than files is refused.
func Migrate(ctx context.Context, pool *pgxpool.Pool, files fs.FS, libraries ...func(context.Context, *pgxpool.Pool) error) error {
	// A connection of its own has no lock timeout, and closing it frees the lock.
	conn, err := pgx.ConnectConfig(ctx, pool.Config().ConnConfig)
	if err != nil {
		return fmt.Errorf("connect: %w", err)
	}
	defer func() { _ = conn.Close(ctx) }()
	for _, sql := range []string{`SELECT pg_advisory_lock(hashtext('hotboard migrations'))`, `CREATE SCHEMA IF NOT EXISTS platform`} {
		if _, err := conn.Exec(ctx, sql); err != nil {
			return fmt.Errorf("prepare to migrate: %w", err)
		}
	}
	if err := migrateFiles(ctx, pool, files); err != nil {
		return err
	}
	for _, migrate := range libraries {
		if err := migrate(ctx, pool); err != nil {
			return err
		}
	}
	return nil
}

func migrateFiles(ctx context.Context, pool *pgxpool.Pool, files fs.FS) error {
	db := stdlib.OpenDBFromPool(pool)
	defer func() { _ = db.Close() }()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, files, goose.WithTableName("platform.migrations"))
	if err != nil {
		return fmt.Errorf("read migrations: %w", err)
	}
	stored, known, err := provider.GetVersions(ctx)
	if err != nil {
		return fmt.Errorf("read the schema's version: %w", err)
	}
	if stored > known {
		return fmt.Errorf("the schema is version %d, and this hotboard knows only %d: run a newer hotboard", stored, known)
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrate: %w", err)
	}
	return nil
}

// An Installation is what the first start on a database decides for all
// later starts and replicas.
type Installation struct {
	// ID tells this database's data from another's in a shared cache.
	ID string
	// Secret signs what is handed to clients and must come back unchanged.
	Secret string
	// Lanes is the number of partitions of the bus.
	Lanes int
}

// Install returns the database's installation, creating it with the given
// number of lanes if there is none.
func Install(ctx context.Context, db Querier, lanes int) (Installation, error) {
	var found Installation
	err := db.QueryRow(ctx, `
		INSERT INTO platform.installation AS old (id, secret, lanes) VALUES ($1, $2, $3)
		ON CONFLICT (only_row) DO UPDATE SET id = old.id
		RETURNING id, secret, lanes`,
		rand.Text()[:8], rand.Text(), lanes).Scan(&found.ID, &found.Secret, &found.Lanes)
	if err != nil {
		return Installation{}, fmt.Errorf("read the installation: %w", err)
	}
	return found, nil
}

// Installed returns the installation of a database that may not be migrated, or
// the zero value if no hotboard has started on it.
func Installed(ctx context.Context, db Querier) (found Installation, err error) {
	const undefinedTable = "42P01"
	err = db.QueryRow(ctx, `SELECT id, secret, lanes FROM platform.installation`).Scan(&found.ID, &found.Secret, &found.Lanes)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) && !hasCode(err, undefinedTable) {
		return Installation{}, fmt.Errorf("read the installation: %w", err)
	}
	return found, nil
}
