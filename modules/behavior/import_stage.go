package behavior

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/zeebo/xxh3"

	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/ident"
)

// laneShift puts a lane in the upper half of a place.
const laneShift = 32

type stageInput struct {
	ID      ident.Param `path:"id" example:"history-2026"`
	Offset  int64       `query:"offset" minimum:"0" doc:"How many events came before this batch."`
	DryRun  bool        `query:"dry_run" doc:"Check the events and store nothing. The import need not exist."`
	RawBody []byte
}

func (m *Module) stageImport(ctx context.Context, in *stageInput) (*httpapi.Reply[importProgress], error) {
	events, err := m.parseHistory(in.RawBody)
	if err != nil || in.DryRun {
		return httpapi.Answer(importProgress{State: importStaging}, err)
	}
	end := in.Offset + int64(len(events))
	return httpapi.Answer(m.changeImport(ctx, in.ID, func(tx pgx.Tx, run *importRun) error {
		switch {
		case in.Offset <= run.progress.Received && end <= run.progress.Received:
			return nil // sent again
		case run.progress.State != importStaging:
			return httpapi.Errorf(http.StatusConflict, "counting has begun; put further events in another import")
		case in.Offset != run.progress.Received:
			return httpapi.Errorf(http.StatusConflict, "query.offset: the import has %d events, so that is the next offset", run.progress.Received)
		}
		for i := range events {
			events[i].position = in.Offset + int64(i)
		}
		run.progress.Received = end
		return m.stage(ctx, tx, run, events)
	}))
}

// parseHistory reads a batch of events that all have a time of their own. The
// time of receipt would make the same row a new one in every import.
func (m *Module) parseHistory(body []byte) ([]event, error) {
	var (
		events []event
		faults []httpapi.Fault
	)
	p := parser{received: m.now()}
	err := p.batch(body, maxEvents, func(e *event) {
		if e.at == e.received {
			faults = append(faults, httpapi.Fault{Location: fmt.Sprintf("body.events[%d].at", len(events)), Message: "must be given, and in the past"})
		}
		if retractsComment(e) {
			e.reader = nil // or erasing them would bring the comment back
		}
		events = append(events, *e)
	})
	if err == nil && faults != nil {
		err = httpapi.Faulty(faults)
	}
	return events, err
}

func (m *Module) stage(ctx context.Context, tx pgx.Tx, run *importRun, events []event) error {
	if err := awaitErasures(ctx, tx); err != nil {
		return err
	}
	erased, err := erasedBefore(ctx, m, tx, events, func(e event) ([]byte, int64) { return e.reader, e.at })
	if err != nil {
		return err
	}
	type row struct {
		place int64
		*event
	}
	rows := make([]row, 0, len(events))
	for i := range events {
		if e := &events[i]; erased(*e) {
			run.progress.Erased++
		} else {
			rows = append(rows, row{int64(m.bus.Lane(e.article))<<laneShift | int64(articleHash(e.article)), e})
		}
	}
	// In the index's order, rows touch each of its pages once, and a step finds them side by side.
	slices.SortFunc(rows, func(a, b row) int { return cmp.Or(cmp.Compare(a.place, b.place), cmp.Compare(a.at, b.at)) })
	_, err = tx.CopyFrom(ctx, pgx.Identifier{"behavior", "import_rows"}, []string{"import", "place", "at", "twin", "position", "reader", "event"},
		pgx.CopyFromSlice(len(rows), func(i int) ([]any, error) {
			r := rows[i]
			return []any{run.serial, r.place, r.at, m.twinOf(r.event), r.position, m.readerMark(r.reader), encodeEvent(*r.event)}, nil
		}))
	if err != nil {
		return fmt.Errorf("stage events: %w", err)
	}
	return nil
}

// articleHash keeps an article's rows, and its keys, together. Stored keys depend on it: it can never change.
func articleHash(article []byte) uint32 { return uint32(xxh3.Hash(article) >> 32) }
