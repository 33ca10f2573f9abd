package seen

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

// A Window describes the events that are about to be counted.
type Window struct {
	// Version is the lane's, taken by the transaction under the lane's lock.
	Version int64
	// Oldest is the earliest receipt time of the events.
	Oldest time.Time
	Now    time.Time
	Events int
}

// Filter brings the memory up to date with tx, runs filter, and stores the
// keys that were new to it in tx.
func (m *Memory) Filter(ctx context.Context, tx pgx.Tx, w Window, filter func(Sieve) error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := m.catchUp(ctx, tx); err != nil {
		return fmt.Errorf("load remembered keys: %w", err)
	}
	if m.expire(w.Oldest) {
		if _, err := tx.Exec(ctx, `DELETE FROM behavior.seen WHERE lane = $1 AND minute < $2`, m.lane, m.floor); err != nil {
			return fmt.Errorf("forget old keys: %w", err)
		}
	}

	m.pending.version, m.pending.minute = w.Version, max(minuteOf(w.Now), m.floor)
	m.pending.keys = make([]byte, 0, w.Events*len(Key{})) // most have one
	if err := filter(Sieve{m}); err != nil || len(m.pending.keys) == 0 {
		return err
	}
	_, err := tx.Exec(ctx, `INSERT INTO behavior.seen (lane, version, minute, keys) VALUES ($1, $2, $3, $4)`,
		m.lane, m.pending.version, m.pending.minute, m.pending.keys)
	if err != nil {
		return fmt.Errorf("remember keys: %w", err)
	}
	return nil
}

func (m *Memory) catchUp(ctx context.Context, tx pgx.Tx) error {
	var (
		newest    int64
		continues bool
	)
	err := tx.QueryRow(ctx, `
		SELECT coalesce(max(version), 0), EXISTS (SELECT FROM behavior.seen WHERE lane = $1 AND version = $2)
		FROM behavior.seen WHERE lane = $1`, m.lane, m.version).Scan(&newest, &continues)
	if err != nil {
		return err
	}
	m.resolve(newest)
	if m.version == newest {
		return nil
	}
	if !continues {
		m.reset() // what it holds has expired, or the database went back in time
	}

	var b batch
	rows, _ := tx.Query(ctx, `SELECT version, minute, keys FROM behavior.seen WHERE lane = $1 AND version > $2 ORDER BY version`, m.lane, m.version)
	_, err = pgx.ForEachRow(rows, []any{&b.version, &b.minute, (*pgtype.DriverBytes)(&b.keys)}, func() error {
		m.load(b)
		return nil
	})
	return err
}
