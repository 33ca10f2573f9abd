package behavior

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
	"github.com/hotboard/hotboard/modules/behavior/seen"
	"github.com/hotboard/hotboard/platform/bus"
	"github.com/hotboard/hotboard/platform/postgres"
)

// count is the windowing handler. In the transaction that marks a lane's
// events done, it drops repeats, settles states, adds up what remains and
// stages the new counts for the other modules.
func (m *Module) count(ctx context.Context, tx pgx.Tx, lane int, window []event) error {
	changes, err := m.openLedger(ctx, tx, lane)
	if err != nil {
		return err
	}
	events, err := m.dropRedelivered(ctx, tx, lane, window)
	if err != nil || len(events) == 0 {
		return err
	}
	delivered := len(events)
	if events, err = m.dropRepeats(ctx, tx, changes, events); err != nil {
		return err
	}
	counted := len(events)
	bus.AfterCommit(tx, func() {
		m.metrics.counted.Add(float64(counted))
		m.metrics.duplicate.Add(float64(delivered - counted))
	})

	var stateful []*event
	for _, e := range events {
		switch e.action {
		case occur:
			changes.add(e.article, e.signal, m.momentOf(e.at), 1)
		case adjust:
			changes.add(e.article, e.signal, m.momentOf(e.at), e.amount)
		case turnOn, turnOff, erase:
			stateful = append(stateful, e)
		}
	}
	if err := m.settleStates(ctx, tx, changes, stateful); err != nil {
		return err
	}
	return m.post(ctx, tx, changes)
}

// dropRedelivered returns the events past the last position taken from their source.
func (m *Module) dropRedelivered(ctx context.Context, tx pgx.Tx, lane int, window []event) ([]*event, error) {
	type mark struct {
		source   string
		position int64
	}
	var (
		marks   []mark
		current *mark
	)
	events := make([]*event, 0, len(window))
	for i := range window {
		e := &window[i]
		if e.source == "" {
			events = append(events, e)
			continue
		}
		if current == nil || current.source != e.source {
			n := slices.IndexFunc(marks, func(known mark) bool { return known.source == e.source })
			if n < 0 {
				n, marks = len(marks), append(marks, mark{source: e.source})
				err := tx.QueryRow(ctx, `SELECT coalesce(max(position), -1) FROM behavior.sources WHERE lane = $1 AND source = $2`,
					lane, e.source).Scan(&marks[n].position)
				if err != nil {
					return nil, fmt.Errorf("read a source's position: %w", err)
				}
			}
			current = &marks[n]
		}
		if e.position > current.position {
			current.position = e.position
			events = append(events, e)
		}
	}
	if len(marks) == 0 {
		return events, nil
	}
	_, err := tx.Exec(ctx, `
		INSERT INTO behavior.sources (lane, heard_at, source, position) SELECT $3, $4, * FROM unnest($1::text[], $2::bigint[])
		ON CONFLICT (lane, source) DO UPDATE SET position = excluded.position, heard_at = excluded.heard_at`,
		append(postgres.Columns(marks, func(k mark) []any { return []any{k.source, k.position} }), lane, m.now())...)
	if err != nil {
		return nil, fmt.Errorf("store the sources' positions: %w", err)
	}
	return events, nil
}

// dropRepeats removes resent events, and a reader's further views in one slot.
//
// An id is remembered even when a state seems to cover it: equal times go by
// arrival, so a resent like would undo an unlike of the same second.
func (m *Module) dropRepeats(ctx context.Context, tx pgx.Tx, changes *ledger, events []*event) ([]*event, error) {
	oldest := events[0].received
	for _, e := range events {
		oldest = min(oldest, e.received)
	}
	slot := m.settings.ViewDedupe.Microseconds()
	window := seen.Window{Version: changes.version, Oldest: time.UnixMicro(oldest), Now: m.now()}
	err := m.memories[changes.lane].Filter(ctx, tx, window, func(isNew seen.IsNew) {
		var parts []byte
		events = slices.DeleteFunc(events, func(e *event) bool {
			received := time.UnixMicro(e.received)
			if len(e.id) > 0 {
				parts = append(appendBytes(append(parts[:0], 'i'), e.article), e.id...)
				if !isNew(seen.KeyOf(parts), received) {
					return true
				}
			}
			if e.action != occur || e.signal != behaviorevent.Views || len(e.reader) == 0 || slot == 0 {
				return false
			}
			parts = binary.AppendVarint(appendBytes(appendBytes(append(parts[:0], 'v'), e.article), e.reader), e.at/slot)
			return !isNew(seen.KeyOf(parts), received)
		})
	})
	return events, err
}
