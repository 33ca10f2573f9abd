package behavior

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/modules/behavior/seen"
	"github.com/hotboard/hotboard/platform/bus"
)

// maxStateful bounds the events that wait, unpacked, for their states or baselines to be read.
const maxStateful = 50_000

// count is the windowing handler. In the transaction that marks a lane's
// events done, it drops repeats, settles states, adds up what remains and
// stages the new counts for the other modules.
func (m *Module) count(ctx context.Context, tx pgx.Tx, lane int, batches []batch) error {
	changes, err := m.openLedger(ctx, tx, lane)
	if err != nil {
		return err
	}
	positions, err := loadPositions(ctx, tx, lane, batches)
	if err != nil {
		return err
	}
	oldest, total := batches[0].oldest, 0
	for _, b := range batches {
		oldest, total = min(oldest, b.oldest), total+b.count
	}

	w := window{Module: m, tx: tx, changes: changes}
	about := seen.Window{Version: changes.version, Oldest: time.UnixMicro(oldest), Now: m.now(), Events: total}
	err = m.memories[lane].Filter(ctx, tx, about, func(sieve seen.Sieve) error {
		w.repeats = repeatFilter{Sieve: sieve, slot: m.settings.ViewDedupe.Microseconds()}
		for events := range positions.undelivered(batches, chunkSize) {
			if w.fold(events); len(w.stateful)+len(w.adjustments) >= maxStateful {
				if err := w.settle(ctx); err != nil {
					return err
				}
			}
		}
		return w.settle(ctx)
	})
	if err != nil {
		return err
	}
	if err := positions.store(ctx, tx, lane, m.now()); err != nil {
		return err
	}
	bus.AfterCommit(tx, func() {
		m.metrics.counted.Add(float64(w.counted))
		m.metrics.duplicate.Add(float64(w.delivered - w.counted))
	})
	return m.post(ctx, tx, changes)
}

// A window is the work in progress of one call of count.
type window struct {
	*Module
	tx      pgx.Tx
	changes *ledger
	repeats repeatFilter

	stateful, adjustments []*event

	// at is the moment of the second that begins at the Unix time second.
	at     moment
	second int64

	delivered, counted int
}

// fold enters events in the ledger, or sets them aside for settle.
func (w *window) fold(events []event) {
	w.delivered += len(events)
	for e := range w.repeats.firsts(events) {
		w.counted++
		if second := e.at / 1e6; second != w.second || second == 0 {
			w.at, w.second = w.momentOf(e.at), second
		}
		switch e.action {
		case occur:
			w.changes.add(e.article, e.signal, w.at, 1)
		case adjust:
			w.adjustments = append(w.adjustments, new(*e))
		case turnOn, turnOff, erase:
			w.stateful = append(w.stateful, new(*e))
		}
	}
}

func (w *window) settle(ctx context.Context) error {
	stateful, adjustments := w.stateful, w.adjustments
	w.stateful, w.adjustments = nil, nil
	if err := w.adjust(ctx, adjustments); err != nil {
		return err
	}
	return w.settleStates(ctx, w.tx, w.changes, stateful)
}

// adjust enters signed amounts. Their topic is read from its oldest record, so
// an imported baseline may hold them already: then they change no total.
func (w *window) adjust(ctx context.Context, events []*event) error {
	if len(events) == 0 {
		return nil
	}
	covered, _, err := splitAtBaselines(ctx, w.tx, events)
	for _, e := range events {
		w.changes.add(e.article, e.signal, w.momentOf(e.at), e.amount)
	}
	for _, e := range covered {
		w.changes.add(e.article, e.signal, undated, -e.amount)
	}
	return err
}
