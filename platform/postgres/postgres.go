// Package postgres opens and migrates hotboard's database, and holds the few
// helpers that every store needs.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	oldestVersion  = 15
	maxConnections = 16
	connectTimeout = 5 * time.Second
)

// sessionSettings are applied to every connection:
//   - The timeouts free the locks of a replica that froze in a transaction.
//   - A plan cached while a table was empty would go on scanning it whole.
//   - JIT compilation takes longer than any of our queries.
//   - An event is accepted when it is committed, so a commit must reach the disk.
const sessionSettings = `
	SET lock_timeout = '20s';
	SET idle_in_transaction_session_timeout = '15s';
	SET plan_cache_mode = force_custom_plan;
	SET jit = off;
	SET default_transaction_isolation = 'read committed';
	SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`

// A Querier is a pool or a transaction.
type Querier interface {
	Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// Open connects to the database at url and checks that it is usable.
func Open(ctx context.Context, url string) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The parser's message quotes the URL, which may hold a password.
		return nil, errors.New("not a PostgreSQL URL, such as postgres://user:password@host:5432/database")
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = maxConnections
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	config.ConnConfig.RuntimeParams["application_name"] = "hotboard"
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		conn.TypeMap().RegisterType(&pgtype.Type{Name: "timestamptz", OID: pgtype.TimestamptzOID, Codec: &pgtype.TimestamptzCodec{ScanLocation: time.UTC}})
		_, err := conn.Exec(ctx, sessionSettings)
		return err
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	if err := checkServer(ctx, pool); err != nil {
		pool.Close()
		return nil, err
	}
	return pool, nil
}

func checkServer(ctx context.Context, db Querier) error {
	var (
		version  int
		encoding string
	)
	err := db.QueryRow(ctx, `SELECT current_setting('server_version_num')::int / 10000, current_setting('server_encoding')`).
		Scan(&version, &encoding)
	switch {
	case err != nil:
		return err
	case version < oldestVersion:
		return fmt.Errorf("the server is PostgreSQL %d; hotboard needs %d or newer", version, oldestVersion)
	case encoding != "UTF8":
		return fmt.Errorf("the database's encoding is %s; hotboard needs UTF8", encoding)
	}
	return nil
}

// Snapshot runs read in a transaction whose queries all see one moment.
func Snapshot(ctx context.Context, pool *pgxpool.Pool, read func(pgx.Tx) error) error {
	return pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, read)
}
