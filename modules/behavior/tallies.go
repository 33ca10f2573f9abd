package behavior

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
	"github.com/hotboard/hotboard/platform/bus"
	"github.com/hotboard/hotboard/platform/postgres"
)

var (
	each = behaviorevent.EachSignal

	insertTallies = `INSERT INTO behavior.tallies (lane, ` + behaviorevent.AggregateColumns + `) SELECT $20, * FROM ` + behaviorevent.AggregateRows
	updateTallies = `
		UPDATE behavior.tallies t SET version = n.version, day = n.day, quarter = n.quarter,
			` + each("# = n.#, day_# = n.day_#, quarter_# = n.quarter_#") + `
		FROM ` + behaviorevent.AggregateRows + `
		WHERE t.article_id = n.article_id AND t.lane = $20`
)

// post adds a ledger to the stored counts, and stages the results for the other modules.
func (m *Module) post(ctx context.Context, tx pgx.Tx, l *ledger) error {
	if len(l.entries) == 0 {
		return nil
	}
	l.addSite()
	ids := slices.Sorted(maps.Keys(l.entries))
	stored, err := postgres.Select(ctx, tx, (*behaviorevent.Aggregate).Fields,
		`SELECT `+behaviorevent.AggregateColumns+` FROM unnest($1::text[]) AS ids (article_id) JOIN behavior.tallies USING (article_id) WHERE lane = $2`, ids, l.lane)
	if err != nil {
		return fmt.Errorf("read counts: %w", err)
	}

	tallies := make([]behaviorevent.Aggregate, len(ids))
	for _, found := range stored {
		i, _ := slices.BinarySearch(ids, found.ArticleID)
		tallies[i] = found
	}
	var fresh, changed []*behaviorevent.Aggregate
	open := make([]behaviorevent.Horizon, len(ids)) // each one's newest periods until now
	for i, id := range ids {
		t := &tallies[i]
		if t.Version == 0 {
			t.ArticleID, t.Day.Number, t.Quarter.Number = id, math.MinInt32, math.MinInt32
			fresh = append(fresh, t)
		} else {
			changed = append(changed, t)
		}
		t.Version, open[i] = l.version, behaviorevent.Horizon{Day: t.Day.Number, Quarter: t.Quarter.Number}
		apply(t, *l.entries[id])
	}

	if err := postgres.Write(ctx, tx, insertTallies, fresh, (*behaviorevent.Aggregate).Values, l.lane); err != nil {
		return fmt.Errorf("add counts: %w", err)
	}
	if err := postgres.Write(ctx, tx, updateTallies, changed, (*behaviorevent.Aggregate).Values, l.lane); err != nil {
		return fmt.Errorf("change counts: %w", err)
	}
	for _, grain := range behaviorevent.Grains {
		if err := addEarlier(ctx, tx, grain, l.lane, tallies, open); err != nil {
			return fmt.Errorf("add to earlier %s: %w", grain.Name, err)
		}
	}

	records, err := bus.PackJSON(l.lane, inParts(tallies[1:])) // the site's sorts first
	if err != nil {
		return err
	}
	return m.bus.Stage(ctx, tx, aggregatesTopic, records)
}

// inParts moves the periods that would not fit in a record to further copies of their aggregates.
func inParts(aggregates []behaviorevent.Aggregate) []behaviorevent.Aggregate {
	const maxPeriods = 1000 // of each grain, in under 200 bytes each
	for i := 0; i < len(aggregates); i++ {
		a := &aggregates[i]
		if max(len(a.EarlierDays), len(a.EarlierQuarters)) > maxPeriods {
			rest, days, quarters := *a, min(len(a.EarlierDays), maxPeriods), min(len(a.EarlierQuarters), maxPeriods)
			a.EarlierDays, rest.EarlierDays = a.EarlierDays[:days], a.EarlierDays[days:]
			a.EarlierQuarters, rest.EarlierQuarters = a.EarlierQuarters[:quarters], a.EarlierQuarters[quarters:]
			aggregates = append(aggregates, rest)
		}
	}
	return aggregates
}

// addEarlier adds the amounts in the tallies' earlier periods to the stored
// ones, and replaces them with the sums. Periods from open on cannot have a
// row yet, and copying those in costs a third of an upsert.
func addEarlier(ctx context.Context, tx pgx.Tx, grain behaviorevent.Grain, lane int, tallies []behaviorevent.Aggregate, open []behaviorevent.Horizon) error {
	var closed, amounts []behaviorevent.Cell
	for i := range tallies {
		for _, period := range *grain.Earlier(&tallies[i]) {
			cell := behaviorevent.Cell{ArticleID: tallies[i].ArticleID, Period: period}
			if period.Number >= grain.First(open[i]) {
				closed = append(closed, cell)
			} else {
				amounts = append(amounts, cell)
			}
		}
	}
	err := postgres.Copy(ctx, tx, "behavior.earlier_"+grain.Name, "lane, article_id, period, "+each("#"), closed,
		func(c behaviorevent.Cell) []any { return c.AppendValues(lane, c.ArticleID, c.Number) })
	if err != nil || len(amounts) == 0 {
		return err
	}
	sums, err := postgres.Select(ctx, tx, (*behaviorevent.Cell).Fields, `
		INSERT INTO behavior.earlier_`+grain.Name+` AS old (lane, article_id, period, `+each("#")+`)
		SELECT $9, article_id, period, `+each("#")+` FROM `+behaviorevent.CellRows(1)+`
		ON CONFLICT (article_id, period, lane) DO UPDATE SET `+each("# = old.# + excluded.#")+`
		RETURNING article_id, 0, period, `+each("#"),
		append(postgres.Columns(amounts, behaviorevent.Cell.Values), lane)...)
	grain.SetCells(tallies, append(sums, closed...))
	return err
}

// Split returns every nth id that has counts, in order, to divide a pass over them.
func (m *Module) Split(ctx context.Context, n int) ([]string, error) {
	return postgres.EveryNth(ctx, m.db, `SELECT article_id FROM behavior.tallies WHERE article_id <> ''`, n)
}

// Aggregates returns the counts of a range of articles in the order of their
// ids, with all their periods from a moment on. They hold every change up to
// version, and none bears a lower one.
func (m *Module) Aggregates(ctx context.Context, ids postgres.Range, since behaviorevent.Horizon) (all []behaviorevent.Aggregate, version int64, err error) {
	// Taking a version waits for the window in flight, and puts later ones above it.
	version = math.MaxInt64
	for lane := range m.bus.Lanes() {
		l, err := m.openLedger(ctx, m.db, lane)
		if err != nil {
			return nil, 0, err
		}
		version = min(version, l.version)
	}
	const inRange = ` WHERE article_id > $1 AND article_id <= $2`
	err = postgres.Snapshot(ctx, m.db, func(tx pgx.Tx) error {
		all, err = postgres.Select(ctx, tx, (*behaviorevent.Aggregate).Fields,
			`SELECT `+behaviorevent.AggregateColumns+` FROM behavior.tallies`+inRange+` ORDER BY article_id`, ids.After, ids.Through)
		if err != nil {
			return err
		}
		for _, grain := range behaviorevent.Grains {
			cells, err := postgres.Select(ctx, tx, (*behaviorevent.Cell).Fields,
				`SELECT article_id, 0, period, `+each("#")+` FROM behavior.earlier_`+grain.Name+inRange+` AND period >= $3`,
				ids.After, ids.Through, grain.First(since))
			if err != nil {
				return err
			}
			grain.SetCells(all, cells)
		}
		return nil
	})
	if err != nil {
		return nil, 0, fmt.Errorf("read counts: %w", err)
	}
	for i := range all {
		all[i].Version = max(all[i].Version, version)
	}
	return all, version, nil
}
