package behavior

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/hotboard/hotboard/platform/audit"
	"github.com/hotboard/hotboard/platform/bus"
	"github.com/hotboard/hotboard/platform/httpapi"
)

// stepRows bounds a step's memory, and how long live traffic waits for its lane.
const stepRows = 10_000

// A bookmark is where the next step starts. Counted rows are deleted, but
// without it each step would walk over all their dead entries in the index.
type bookmark struct {
	Place int64 `json:"place"`
	At    int64 `json:"at"`
	// Twins is how many rows that were alike ended the last step, and Twin what marks them.
	Twin  int64 `json:"twin"`
	Twins int64 `json:"twins"`
}

func (b *bookmark) lane() int { return int(b.Place >> laneShift) }

func (m *Module) stepImport(ctx context.Context, in *importPath) (*httpapi.Reply[importProgress], error) {
	return httpapi.Answer(m.changeImport(ctx, in.ID, func(tx pgx.Tx, run *importRun) error {
		if run.progress.State == importDone {
			return nil
		}
		run.progress.State = importCounting
		if err := m.step(ctx, tx, run); err != nil || run.bookmark.lane() < m.bus.Lanes() {
			return err
		}
		run.progress.State = importDone
		return audit.Record(ctx, tx, m.now(), "events.imported", run.progress)
	}))
}

// step counts the next rows of one lane, as count does a window.
func (m *Module) step(ctx context.Context, tx pgx.Tx, run *importRun) error {
	changes, err := m.openLedger(ctx, tx, run.bookmark.lane())
	if err != nil {
		return err
	}
	if err := awaitErasures(ctx, tx); err != nil {
		return err
	}
	events, err := takeStaged(ctx, tx, run)
	if err != nil || len(events) == 0 {
		return err
	}
	if events, err = m.dropImported(ctx, tx, run, events); err != nil {
		return err
	}
	covered, later, err := splitAtBaselines(ctx, tx, events)
	if err != nil {
		return err
	}
	if err := m.enterHistory(ctx, tx, run, changes, covered); err != nil {
		return err
	}
	keepOutOfTotals(changes)
	if err := m.enterHistory(ctx, tx, run, changes, later); err != nil {
		return err
	}
	if err := m.noteImported(ctx, tx, run, changes); err != nil {
		return err
	}
	return m.post(ctx, tx, changes)
}

// takeStaged removes the next rows of a lane, and returns them by article and
// time. Each event's position is its number among its twins.
func takeStaged(ctx context.Context, tx pgx.Tx, run *importRun) ([]*event, error) {
	mark := &run.bookmark
	nextLane := int64(mark.lane()+1) << laneShift
	// The planner's statistics are from before the import, so it would sort all that is left at every step.
	if _, err := tx.Exec(ctx, `SET LOCAL enable_sort = off`); err != nil {
		return nil, fmt.Errorf("prefer the index: %w", err)
	}
	var (
		events = make([]event, 0, stepRows)
		taken  []pgtype.TID
		tid    pgtype.TID
		twin   int64
		record bus.Record
	)
	rows, _ := tx.Query(ctx, `
		SELECT ctid, place, at, twin, event FROM behavior.import_rows
		WHERE import = $1 AND (place, at) >= ($2, $3) AND place < $4 ORDER BY place, at, twin, position LIMIT $5`,
		run.serial, mark.Place, mark.At, nextLane, stepRows)
	_, err := pgx.ForEachRow(rows, []any{&tid, &mark.Place, &mark.At, &twin, &record.Value}, func() (err error) {
		if mark.Twins++; twin != mark.Twin {
			mark.Twin, mark.Twins = twin, 0
		}
		if events, err = decodeRecord(events, record); err != nil {
			return err
		}
		events[len(events)-1].position, taken = mark.Twins, append(taken, tid)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read staged events: %w", err)
	}
	_, err = tx.Exec(ctx, `WITH taken AS (DELETE FROM behavior.import_rows WHERE ctid = ANY($1)) SELECT set_config('enable_sort', 'on', true)`, taken)
	if err != nil {
		return nil, fmt.Errorf("delete staged events: %w", err)
	}
	if len(events) < stepRows {
		*mark = bookmark{Place: nextLane}
	}
	run.progress.Processed += int64(len(events))
	pointers := make([]*event, len(events))
	for i := range events {
		pointers[i] = &events[i]
	}
	return pointers, nil
}

// enterHistory enters events in a ledger.
func (m *Module) enterHistory(ctx context.Context, tx pgx.Tx, run *importRun, changes *ledger, events []*event) error {
	oldest := m.oldestQuarter()
	var stateful []*event
	for _, e := range events {
		if e.action != occur {
			stateful = append(stateful, e)
			continue
		}
		at := m.momentOf(e.at)
		if at.quarter < oldest {
			at.quarter = 0 // one row an article for the next pruning, and not one an event
		}
		changes.add(e.article, e.signal, at, 1)
	}
	made, err := m.turn(ctx, tx, changes, stateful)
	run.progress.Unchanged += made.unchanged
	run.progress.Undone += made.undone
	return err
}
