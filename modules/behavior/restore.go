package behavior

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/platform/bus"
	"github.com/hotboard/hotboard/platform/postgres"
)

type tombstone struct {
	hash     []byte
	erasedAt int64
}

// RepeatErasures carries out, in a database restored from a backup, the
// erasures that newer has seen since. It returns their number.
//
// A tombstone does not name its reader, so every reader that the backup knows
// is hashed and looked for among them.
func (m *Module) RepeatErasures(ctx context.Context, newer postgres.Querier) (int, error) {
	fields := func(t *tombstone) []any { return []any{&t.hash, &t.erasedAt} }
	all, err := postgres.Select(ctx, newer, fields, `SELECT reader_hash, erased_at FROM behavior.tombstones`)
	if err != nil {
		return 0, fmt.Errorf("read tombstones: %w", err)
	}
	if len(all) == 0 {
		return 0, nil
	}
	// Stored first, they also turn away the events that wait in the backup's queue.
	missed, err := postgres.Select(ctx, m.db, fields, `
		INSERT INTO behavior.tombstones AS old SELECT * FROM unnest($1::bytea[], $2::bigint[])
		ON CONFLICT (reader_hash) DO UPDATE SET erased_at = excluded.erased_at WHERE old.erased_at < excluded.erased_at
		RETURNING reader_hash, erased_at`, postgres.Columns(all, func(t tombstone) []any { return []any{t.hash, t.erasedAt} })...)
	if err != nil || len(missed) == 0 {
		return 0, err
	}
	for _, t := range missed {
		// Imports name a reader only by this hash.
		if err := eraseImported(ctx, m.db, readerHash(t.hash), t.erasedAt); err != nil {
			return 0, fmt.Errorf("erase imported rows: %w", err)
		}
	}
	erasures, err := m.erasuresOf(ctx, missed)
	if err != nil {
		return 0, fmt.Errorf("find the erased readers: %w", err)
	}
	for lane := range m.bus.Lanes() {
		err := pgx.BeginFunc(ctx, m.db, func(tx pgx.Tx) error {
			changes, err := m.openLedger(ctx, tx, lane)
			if err != nil {
				return err
			}
			if err := m.settleStates(ctx, tx, changes, erasures); err != nil {
				return err
			}
			return m.post(ctx, tx, changes)
		})
		if err != nil {
			return 0, err
		}
	}
	return len(missed), nil
}

// erasuresOf returns an erasure for each tombstone whose reader the database holds something on.
func (m *Module) erasuresOf(ctx context.Context, tombstones []tombstone) (erasures []*event, err error) {
	wanted := map[readerHash]int64{}
	for _, t := range tombstones {
		wanted[readerHash(t.hash)] = t.erasedAt
	}
	consider := func(reader string) {
		hash := m.hashReader([]byte(reader))
		if at, found := wanted[hash]; found {
			erasures = append(erasures, &event{action: erase, reader: []byte(reader), at: at, received: at})
			delete(wanted, hash)
		}
	}

	var reader string
	rows, _ := m.db.Query(ctx, `SELECT unnest(ARRAY[holder, author]) FROM behavior.states UNION ALL SELECT reader FROM behavior.searches`)
	if _, err := pgx.ForEachRow(rows, []any{&reader}, func() error { consider(reader); return nil }); err != nil {
		return nil, err
	}
	_, err = bus.FindDeadLetters(ctx, m.db, func(letter bus.DeadLetter) bool {
		for _, reader := range readersIn(letter.Payload) {
			consider(reader)
		}
		return false
	})
	return erasures, err
}
