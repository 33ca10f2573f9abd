package hotness

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
	"github.com/hotboard/hotboard/platform/postgres"
)

const inRange = `article_id > $1 AND article_id <= $2`

// repairScores makes the copied counts of a range equal to truth, which holds
// every change up to version. It returns the articles that had drifted.
func (m *Module) repairScores(ctx context.Context, ids postgres.Range, truth []behaviorevent.Aggregate, version int64, since behaviorevent.Horizon) ([]string, error) {
	copies, err := postgres.Select(ctx, m.DB, (*behaviorevent.Aggregate).Fields,
		`SELECT `+behaviorevent.AggregateColumns+` FROM hotness.scores WHERE `+inRange, ids.After, ids.Through)
	if err != nil {
		return nil, err
	}
	copied, want := map[string]behaviorevent.Aggregate{}, map[string]*behaviorevent.Aggregate{}
	for _, c := range copies {
		// Unless the truth has it, an article has no counts.
		copied[c.ArticleID], want[c.ArticleID] = c, &behaviorevent.Aggregate{ArticleID: c.ArticleID, Version: version}
	}
	for i := range truth {
		want[truth[i].ArticleID] = &truth[i]
	}

	for _, grain := range behaviorevent.Grains {
		cells, err := postgres.Select(ctx, m.DB, (*behaviorevent.Cell).Fields,
			`SELECT `+behaviorevent.CellColumns+` FROM hotness.earlier_`+grain.Name+` WHERE `+inRange+` AND period >= $3`,
			ids.After, ids.Through, grain.First(since))
		if err != nil {
			return nil, err
		}
		keepDrifted(grain, want, cells)
	}

	var (
		repairs []behaviorevent.Aggregate
		drifted []string
	)
	for id, w := range want {
		c := copied[id]
		wrong := c.Version <= w.Version && (c.Total != w.Total || c.Day != w.Day || c.Quarter != w.Quarter)
		if wrong || len(w.EarlierDays)+len(w.EarlierQuarters) > 0 {
			repairs, drifted = append(repairs, *w), append(drifted, id)
		}
	}
	if len(repairs) == 0 {
		return nil, nil
	}
	return drifted, m.repair(ctx, func(tx pgx.Tx) error { return m.rescore(ctx, tx, 0, repairs) })
}

// repair runs work between the lanes' windows.
func (m *Module) repair(ctx context.Context, work func(pgx.Tx) error) error {
	return pgx.BeginFunc(ctx, m.DB, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(`+scoresLock+`)`); err != nil {
			return err
		}
		return work(tx)
	})
}

// keepDrifted reduces the earlier periods in want to those whose copy is wrong, missing or spurious.
func keepDrifted(grain behaviorevent.Grain, want map[string]*behaviorevent.Aggregate, copies []behaviorevent.Cell) {
	copied := map[string]map[int32]behaviorevent.Cell{}
	for _, cell := range copies {
		if copied[cell.ArticleID] == nil {
			copied[cell.ArticleID] = map[int32]behaviorevent.Cell{}
		}
		copied[cell.ArticleID][cell.Number] = cell
	}
	for id, w := range want {
		var drifted []behaviorevent.Period
		compare := func(right behaviorevent.Period) {
			if c := copied[id][right.Number]; c.Version <= w.Version && c.Counts != right.Counts {
				drifted = append(drifted, right)
			}
			delete(copied[id], right.Number)
		}
		for _, right := range *grain.Earlier(w) {
			compare(right)
		}
		for number := range copied[id] {
			compare(behaviorevent.Period{Number: number})
		}
		*grain.Earlier(w) = drifted
	}
}

// repairPasts fades a range anew where the half-life has changed or the sum is
// off, and returns the articles of the second kind.
func (m *Module) repairPasts(ctx context.Context, ids postgres.Range) (drifted []string, err error) {
	inForce, err := m.formulaInForce(ctx, m.DB)
	if err != nil {
		return nil, err
	}
	type stale struct {
		id      string
		drifted bool
	}
	// The tolerance is for pruned quarter hours, of which a sum keeps a trace.
	found, err := postgres.Select(ctx, m.DB, func(s *stale) []any { return []any{&s.id, &s.drifted} }, `
		SELECT article_id, half_life = $3 FROM hotness.scores s, `+pastOf("$3", "s.half_life = $3")+`
		WHERE `+inRange+` AND (half_life <> $3 OR `+every("OR", "abs(s.past_# - past.#) > 1e-9 * (1 + abs(past.#)) + hotness.fade(abs(s.#), s.quarter * 900::float8 - $4, $3)")+`)`,
		ids.After, ids.Through, inForce.halfLife(), float64(behaviorevent.QuarterStart(m.horizon(0).Quarter).Unix()))
	if err != nil || len(found) == 0 {
		return nil, err
	}
	all := make([]string, len(found))
	for i, s := range found {
		if all[i] = s.id; s.drifted {
			drifted = append(drifted, s.id)
		}
	}
	return drifted, m.repair(ctx, func(tx pgx.Tx) error {
		if err := refade(ctx, tx, all, inForce.halfLife()); err != nil {
			return err
		}
		_, err := revise(ctx, tx)
		return err
	})
}
