package behavior

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
	"github.com/hotboard/hotboard/modules/behavior/seen"
	"github.com/hotboard/hotboard/platform/postgres"
)

// An importKey stands for something that counts once. It starts with its
// article's hash, so that a step works on one stretch of the index.
type importKey = [16]byte

// importKeyOf returns the key of a kind of thing. Keys are stored: it can never change.
func importKeyOf(kind byte, article, name []byte, numbers ...int64) importKey {
	parts := appendBytes(appendBytes(append(make([]byte, 0, 128), kind), article), name)
	for _, n := range numbers {
		parts = binary.AppendVarint(parts, n)
	}
	key := importKey(seen.KeyOf(parts))
	binary.BigEndian.PutUint32(key[:], articleHash(article))
	return key
}

// slotOf returns the length of the slot in which an event counts once, or 0.
func (m *Module) slotOf(e *event) int64 {
	if e.signal != behaviorevent.Views || len(e.reader) == 0 {
		return 0
	}
	return m.settings.ViewDedupe.Microseconds()
}

// isPlain reports whether an event has no id, view slot or state to know it by.
func (m *Module) isPlain(e *event) bool {
	return e.action == occur && len(e.id) == 0 && m.slotOf(e) == 0
}

// plainKey is the key of the nth of some identical rows in a file. Three of
// them count three times, and only a file with a fourth adds to that.
func plainKey(e *event, n int64) importKey {
	return importKeyOf('r', e.article, e.reader, int64(e.signal), e.at, n)
}

// twinOf returns what brings identical plain rows together to be numbered. Other rows keep the file's order.
func (m *Module) twinOf(e *event) int64 {
	if !m.isPlain(e) {
		return 0
	}
	key := plainKey(e, 0)
	return int64(binary.BigEndian.Uint64(key[8:]))
}

// appendKeys appends the keys that must all be new for an event to count. A
// state needs none: it ignores what is older than itself.
func (m *Module) appendKeys(keys []importKey, e *event) []importKey {
	if m.isPlain(e) {
		return append(keys, plainKey(e, e.position))
	}
	if len(e.id) > 0 {
		keys = append(keys, importKeyOf('i', e.article, e.id))
	}
	if slot := m.slotOf(e); slot > 0 {
		keys = append(keys, importKeyOf('v', e.article, e.reader, e.at/slot))
	}
	return keys
}

// dropImported removes the events that were imported before or counted live,
// and remembers the rest. The lane's lock keeps other imports off its keys.
func (m *Module) dropImported(ctx context.Context, tx pgx.Tx, run *importRun, events []*event) ([]*event, error) {
	var keys []importKey
	for _, e := range events {
		keys = m.appendKeys(keys, e)
	}
	stored, err := postgres.Select(ctx, tx, postgres.Value[importKey], `
		SELECT wanted FROM unnest($1::uuid[]) AS wanted, LATERAL (SELECT FROM behavior.imported WHERE key = wanted LIMIT 1) found`, keys)
	if err != nil {
		return nil, fmt.Errorf("read imported keys: %w", err)
	}
	known := make(map[importKey]bool, len(keys))
	for _, key := range stored {
		known[key] = true
	}
	wasLive := func(*event) bool { return false }
	if !run.addToLive {
		if wasLive, err = m.findLive(ctx, tx, events); err != nil {
			return nil, err
		}
	}

	var fresh [][]any
	events = slices.DeleteFunc(events, func(e *event) bool {
		if wasLive(e) {
			run.progress.Live++
			return true
		}
		keys = m.appendKeys(keys[:0], e)
		for _, key := range keys {
			if known[key] {
				run.progress.Repeated++
				return true
			}
			known[key], fresh = true, append(fresh, []any{key, m.readerMark(e.reader)})
		}
		return false
	})
	if _, err := tx.CopyFrom(ctx, pgx.Identifier{"behavior", "imported"}, []string{"key", "reader"}, pgx.CopyFromRows(fresh)); err != nil {
		return nil, fmt.Errorf("remember imported keys: %w", err)
	}
	return events, nil
}
