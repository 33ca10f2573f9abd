package embeddedpg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/platform/internal/pgcluster"
)

// A restore fills a database of this name, and swaps it in only once it is whole.
const spare = "hotboard_spare"

// Exists reports whether the folder holds a database, whole or not.
func Exists(cfg Config) bool {
	_, err := os.Stat(filepath.Join(cfg.Dir, clusterName))
	return err == nil
}

// Backup writes one moment of the database to a new file, in pg_dump's custom
// format. The folder may be in use by a running server.
func Backup(ctx context.Context, cfg Config, file string) (err error) {
	cluster := filepath.Join(cfg.Dir, clusterName)
	if _, err := os.Stat(cluster); err != nil {
		return fmt.Errorf("find the database: %w", err)
	}
	if _, err := os.Lstat(file); err == nil {
		return fmt.Errorf("%s exists already: choose a new name", file)
	}
	if file, err = filepath.Abs(file); err != nil {
		return err
	}
	server, err := Start(ctx, cfg)
	if err == nil {
		defer func() { err = errors.Join(err, server.Stop()) }()
	} else if _, inUse := errors.AsType[*InUseError](err); !inUse {
		return err
	}
	sock, err := lastSocket(cfg.Dir)
	if err != nil {
		return fmt.Errorf("find the database's socket: %w", err)
	}

	// It holds readers' data, so only its owner may read it, as with any temporary file.
	unfinished, err := os.CreateTemp(filepath.Dir(file), filepath.Base(file)+".unfinished-")
	if err != nil {
		return err
	}
	defer os.Remove(unfinished.Name())
	if err := unfinished.Close(); err != nil {
		return err
	}
	if err := pgcluster.RunClient(ctx, cluster, "pg_dump", sock.clientArgs(database, "--format=custom", "--file", unfinished.Name())...); err != nil {
		return err
	}
	return os.Rename(unfinished.Name(), file)
}

// Restore replaces the database with a backup. prepare gets the URL of the
// restored database while the present one is still there, and may refuse it.
// A failure at any point leaves the present one as it was.
func (s *Server) Restore(ctx context.Context, file string, prepare func(url string) error) (err error) {
	if file, err = filepath.Abs(file); err != nil {
		return err
	}
	dropSpare := func() error {
		return s.administer(context.WithoutCancel(ctx), "DROP DATABASE IF EXISTS "+spare+" WITH (FORCE)")
	}
	if err := dropSpare(); err != nil { // left by a restore that was killed
		return err
	}
	defer func() { err = errors.Join(err, dropSpare()) }()
	if err := s.administer(ctx, "CREATE DATABASE "+spare); err != nil {
		return err
	}
	args := s.socket.clientArgs(spare, "--single-transaction", "--no-owner", "--no-privileges", file)
	if err := pgcluster.RunClient(ctx, s.cluster, "pg_restore", args...); err != nil {
		return err
	}
	if err := prepare(s.socket.url(spare)); err != nil {
		return err
	}
	// Statements sent together are one transaction.
	return s.administer(ctx, fmt.Sprintf(
		"ALTER DATABASE %[1]s RENAME TO swapping; ALTER DATABASE %[2]s RENAME TO %[1]s; ALTER DATABASE swapping RENAME TO %[2]s", database, spare))
}

// administer runs SQL from outside the databases that it names.
func (s *Server) administer(ctx context.Context, sql string) error {
	conn, err := pgx.Connect(ctx, s.socket.url("postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, sql)
	return err
}
