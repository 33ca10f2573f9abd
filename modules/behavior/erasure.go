package behavior

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
	"github.com/hotboard/hotboard/platform/audit"
	"github.com/hotboard/hotboard/platform/bus"
	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/postgres"
)

// erasureLock keeps an erasure apart from the storing of searches and dead
// letters, since neither would see the other's uncommitted rows.
const erasureLock = `hashtext('hotboard erasure')`

// awaitErasures waits for those in progress, and holds off others until tx ends.
// A caller that locks a lane must do so before, as an erasure does.
func awaitErasures(ctx context.Context, tx pgx.Tx) error {
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock_shared(`+erasureLock+`)`); err != nil {
		return fmt.Errorf("wait for erasures: %w", err)
	}
	return nil
}

// ownedBy selects the states of the reader $1.
var ownedBy = fmt.Sprintf(`((holder = $1 AND signal <> %d) OR (author = $1 AND author <> ''))`, behaviorevent.Comments)

// A readerHash stands for an erased reader. It is keyed by the installation's
// secret, so a copy of the tombstones alone confirms no guess.
type readerHash = [sha256.Size]byte

func (m *Module) hashReader(reader []byte) readerHash {
	return sha256.Sum256(append([]byte(m.cursors.Secret), reader...))
}

// eraseReader sends an erasure down every lane and waits for its effect. It is
// a record, and not a direct deletion, so that it keeps its place among the
// events, also when Kafka replays them into a restored database.
func (m *Module) eraseReader(ctx context.Context, in *readerPath) (*struct{}, error) {
	now := m.now()
	hash := m.hashReader([]byte(in.ID))
	if err := audit.Record(ctx, m.db, now, "reader.erased", map[string]string{"reader_hash": hex.EncodeToString(hash[:8])}); err != nil {
		return nil, err
	}
	erasures := newParcel(m.bus.Lanes())
	for lane := range m.bus.Lanes() {
		erasures.add(lane, &event{action: erase, reader: []byte(in.ID), at: now.UnixMicro(), received: now.UnixMicro()}, 0)
	}
	if err := m.intake.accept(ctx, erasures); err != nil {
		return nil, httpapi.Unavailable("the erasure could not be stored; send it again", err)
	}
	return nil, m.sync(ctx)
}

// dropErased returns events without those that erased readers made before their erasure.
func (m *Module) dropErased(ctx context.Context, tx pgx.Tx, events []*event) ([]*event, error) {
	erased, err := erasedBefore(ctx, m, tx, events, func(e *event) ([]byte, int64) { return e.reader, e.at })
	return slices.DeleteFunc(slices.Clone(events), func(e *event) bool { return !retractsComment(e) && erased(e) }), err
}

// retractsComment marks the events that outlast their reader: the comment may be someone else's.
func retractsComment(e *event) bool { return e.action == turnOff && e.signal == behaviorevent.Comments }

// erase removes what a lane holds on a reader, and returns the states that were active.
func (m *Module) erase(ctx context.Context, tx pgx.Tx, lane int, e *event) ([]state, error) {
	reader, hash := string(e.reader), m.hashReader(e.reader)
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(`+erasureLock+`)`); err != nil {
		return nil, err
	}
	_, err := tx.Exec(ctx, `
		WITH searches AS (DELETE FROM behavior.searches WHERE reader = $1 AND reader <> '' AND at <= $4 RETURNING key),
		resendable AS (INSERT INTO behavior.erased_searches SELECT key, $4 FROM searches WHERE key IS NOT NULL ON CONFLICT DO NOTHING)
		INSERT INTO behavior.tombstones AS old VALUES ($2, $3)
		ON CONFLICT (reader_hash) DO UPDATE SET erased_at = greatest(old.erased_at, excluded.erased_at)`,
		reader, hash[:], e.at, time.UnixMicro(e.at))
	if err != nil {
		return nil, err
	}
	if lane == 0 { // once is enough
		if err := eraseImported(ctx, tx, hash, e.at); err != nil {
			return nil, err
		}
		if err := bus.DiscardDeadLetters(ctx, tx, mentioning(reader)); err != nil {
			return nil, err
		}
	}

	articles, err := postgres.Select(ctx, tx, postgres.Value[string], `SELECT DISTINCT article_id FROM behavior.states WHERE `+ownedBy, reader)
	if err != nil {
		return nil, err
	}
	articles = slices.DeleteFunc(articles, func(article string) bool { return m.bus.Lane([]byte(article)) != lane })
	return postgres.Select(ctx, tx, (*state).fields, `
		WITH erased AS (DELETE FROM behavior.states WHERE `+ownedBy+` AND article_id = ANY($2) RETURNING *)
		SELECT `+stateColumns+` FROM erased WHERE active`, reader, articles)
}

// erasedBefore returns a test of whether an item is from before its reader was erased.
func erasedBefore[T any](ctx context.Context, m *Module, tx pgx.Tx, items []T, of func(T) (reader []byte, at int64)) (func(T) bool, error) {
	var (
		hashes [][]byte
		newest int64
	)
	if len(items) > 0 {
		if err := tx.QueryRow(ctx, `SELECT coalesce(max(erased_at), -1) FROM behavior.tombstones`).Scan(&newest); err != nil {
			return func(T) bool { return false }, fmt.Errorf("read tombstones: %w", err)
		}
	}
	// Live traffic is newer than every erasure, and needs no lookup.
	for _, item := range items {
		if reader, at := of(item); len(reader) > 0 && at <= newest {
			hash := m.hashReader(reader)
			hashes = append(hashes, hash[:])
		}
	}
	erasedAt := map[readerHash]int64{}
	isErased := func(item T) bool {
		reader, at := of(item)
		if len(erasedAt) == 0 {
			return false
		}
		erased, found := erasedAt[m.hashReader(reader)]
		return found && at <= erased
	}
	if len(hashes) == 0 {
		return isErased, nil
	}
	var (
		hash []byte
		at   int64
	)
	rows, _ := tx.Query(ctx, `SELECT reader_hash, erased_at FROM behavior.tombstones WHERE reader_hash = ANY($1)`, hashes)
	_, err := pgx.ForEachRow(rows, []any{&hash, &at}, func() error {
		erasedAt[readerHash(hash)] = at
		return nil
	})
	if err != nil {
		return isErased, fmt.Errorf("read tombstones: %w", err)
	}
	return isErased, nil
}
