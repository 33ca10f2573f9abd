package behavior

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
	"github.com/hotboard/hotboard/platform/postgres"
)

// A span is the periods in which live traffic would have counted an event: its
// own, or those of its view slot. They are days where quarter hours are gone.
type span struct {
	article     string
	grain       string
	first, last int32
}

func (m *Module) spanOf(e *event, oldestQuarter int32) span {
	start, end := e.at, e.at
	if slot := m.slotOf(e); slot > 0 {
		start -= e.at % slot
		end = start + slot - 1
	}
	first, last := m.momentOf(start), m.momentOf(end)
	if first.quarter < oldestQuarter {
		return span{string(e.article), behaviorevent.Days.Name, first.day, last.day}
	}
	return span{string(e.article), behaviorevent.Quarters.Name, first.quarter, last.quarter}
}

// findLive returns a test of whether live traffic may have counted an event
// already. Live events leave no lasting trace but their counts, so one of the
// same kind in the same span has to be taken for it. States need no such guess.
func (m *Module) findLive(ctx context.Context, tx pgx.Tx, events []*event) (func(*event) bool, error) {
	oldest := m.oldestQuarter()
	live, wanted := map[span]behaviorevent.Counts{}, map[string][]span{}
	for _, e := range events {
		if e.action != occur {
			continue
		}
		s := m.spanOf(e, oldest)
		if _, found := live[s]; !found {
			live[s], wanted[s.grain] = behaviorevent.Counts{}, append(wanted[s.grain], s)
		}
	}
	for grain, spans := range wanted {
		var (
			n      int
			counts behaviorevent.Counts
		)
		const inSpan = ` WHERE article_id = s.article AND period BETWEEN s.first AND s.last`
		// Articles that have no counts yet, as in a first import, cost one lookup each.
		rows, _ := tx.Query(ctx, `
			SELECT n - 1, `+each("sum(#)::bigint")+`
			FROM unnest($1::text[], $2::int[], $3::int[]) WITH ORDINALITY AS s (article, first, last, n), LATERAL (
				SELECT `+each("#")+` FROM behavior.`+grain+inSpan+`
				UNION ALL SELECT `+each("-#")+` FROM behavior.imported_`+grain+inSpan+` OFFSET 0
			) counts
			WHERE s.article = ANY (ARRAY (SELECT article_id FROM behavior.tallies WHERE article_id = ANY($1))) GROUP BY n`,
			postgres.Columns(spans, func(s span) []any { return []any{s.article, s.first, s.last} })...)
		_, err := pgx.ForEachRow(rows, counts.AppendFields(&n), func() error {
			live[spans[n]] = counts
			return nil
		})
		if err != nil {
			return nil, fmt.Errorf("read live counts by %s: %w", grain, err)
		}
	}
	return func(e *event) bool {
		counts := live[m.spanOf(e, oldest)]
		return e.action == occur && *counts.Of(e.signal) > 0
	}, nil
}

// noteImported records what a ledger adds to periods, so that no later step takes it for live traffic.
func (m *Module) noteImported(ctx context.Context, tx pgx.Tx, run *importRun, changes *ledger) error {
	oldest := m.oldestQuarter()
	cells := map[string][]behaviorevent.Cell{}
	note := func(grain behaviorevent.Grain, article string, period int32, counts behaviorevent.Counts) {
		cells[grain.Name] = append(cells[grain.Name], behaviorevent.Cell{ArticleID: article, Period: behaviorevent.Period{Number: period, Counts: counts}})
	}
	for article, e := range changes.all {
		if e.moment == undated {
			continue
		}
		run.progress.Added.Add(e.Counts)
		note(behaviorevent.Days, article, e.day, e.Counts)
		if e.quarter >= oldest {
			note(behaviorevent.Quarters, article, e.quarter, e.Counts)
		}
	}
	for grain, amounts := range cells {
		err := postgres.Write(ctx, tx, `
			INSERT INTO behavior.imported_`+grain+` AS old
			SELECT article_id, period, `+each("sum(#)")+` FROM `+behaviorevent.CellRows(1)+` GROUP BY article_id, period
			ON CONFLICT (article_id, period) DO UPDATE SET `+each("# = old.# + excluded.#"), amounts, behaviorevent.Cell.Values)
		if err != nil {
			return fmt.Errorf("note imported %s: %w", grain, err)
		}
	}
	return nil
}
