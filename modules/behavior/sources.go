package behavior

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/platform/postgres"
)

// positions has the position of the last event that a lane took from each source.
type positions map[string]*int64

func loadPositions(ctx context.Context, tx pgx.Tx, lane int, batches []batch) (positions, error) {
	all := positions{}
	for _, b := range batches {
		if b.source != "" && all[b.source] == nil {
			all[b.source] = new(int64(-1))
		}
	}
	var (
		source   string
		position int64
	)
	rows, _ := tx.Query(ctx, `SELECT source, position FROM behavior.sources WHERE lane = $1 AND source = ANY($2)`, lane, slices.Collect(maps.Keys(all)))
	_, err := pgx.ForEachRow(rows, []any{&source, &position}, func() error {
		*all[source] = position
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the sources' positions: %w", err)
	}
	return all, nil
}

// undelivered yields the events that are past their source's position, in
// chunks of at most size, and moves the positions on.
func (p positions) undelivered(batches []batch, size int) func(yield func([]event) bool) {
	return func(yield func([]event) bool) {
		chunk := make([]event, 0, size)
		for _, b := range batches {
			last := p[b.source]
			for e := range b.events {
				if last != nil {
					if e.position <= *last {
						continue
					}
					*last = e.position
				}
				if chunk = append(chunk, *e); len(chunk) < size {
					continue
				}
				if !yield(chunk) {
					return
				}
				chunk = chunk[:0]
			}
		}
		yield(chunk)
	}
}

func (p positions) store(ctx context.Context, tx pgx.Tx, lane int, now time.Time) error {
	err := postgres.Write(ctx, tx, `
		INSERT INTO behavior.sources (lane, heard_at, source, position) SELECT $3, $4, * FROM unnest($1::text[], $2::bigint[])
		ON CONFLICT (lane, source) DO UPDATE SET position = excluded.position, heard_at = excluded.heard_at`,
		slices.Collect(maps.Keys(p)), func(source string) []any { return []any{source, *p[source]} }, lane, now)
	if err != nil {
		return fmt.Errorf("store the sources' positions: %w", err)
	}
	return nil
}
