package hotness

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
	"github.com/hotboard/hotboard/platform/postgres"
)

var each = behaviorevent.EachSignal

// every joins a piece of SQL for each signal with an operator.
func every(operator, template string) string {
	pieces := make([]string, len(behaviorevent.Signals))
	for i, signal := range behaviorevent.Signals {
		pieces[i] = strings.ReplaceAll(template, "#", signal.String())
	}
	return "(" + strings.Join(pieces, " "+operator+" ") + ")"
}

// storeCells begins a statement that stores earlier periods, which it calls cells.
// Their arrays start at the placeholder first, and the oldest period to keep follows them.
func storeCells(grain behaviorevent.Grain, first int) string {
	return `
	WITH cells AS (
		SELECT DISTINCT ON (article_id COLLATE "C", period) * FROM ` + behaviorevent.CellRows(first) + `
		WHERE period >= $` + strconv.Itoa(first+cellWidth) + ` ORDER BY article_id COLLATE "C", period, version DESC
	), stored_cells AS (
		INSERT INTO hotness.earlier_` + grain.Name + ` AS old SELECT * FROM cells
		ON CONFLICT (article_id, period) DO UPDATE SET version = excluded.version, ` + each("# = excluded.#") + `
		WHERE old.version <= excluded.version
	)`
}

var (
	cellWidth = len(behaviorevent.Cell{}.Values())
	storeDays = storeCells(behaviorevent.Days, 1) + ` SELECT`

	// storeScores stores the newest periods and the earlier quarter hours, and adds
	// what those gained to the articles' past, faded by the half-life $20. It returns the
	// articles whose past has to be worked out anew: it was faded by another half-life,
	// its row is newer than the aggregate, or it lost something, which would leave residue.
	storeScores = storeCells(behaviorevent.Quarters, 21) + `, newest AS (
		SELECT * FROM ` + behaviorevent.AggregateRows + `
	), gains AS (
		SELECT cells.article_id, cells.period, ` + each("cells.# - coalesce(old.#, 0) AS #") + `
		FROM cells LEFT JOIN hotness.earlier_quarters old ON (old.article_id, old.period) = (cells.article_id, cells.period)
		WHERE old.version IS NULL OR old.version <= cells.version
	), sums AS (
		SELECT q.article_id, bool_or` + every("OR", "q.# < 0") + ` OR max(q.period) >= min(s.quarter) AS lost, ` + fadedSums("$20") + `
		FROM gains q JOIN newest s ON s.article_id = q.article_id GROUP BY q.article_id
	), stored AS (
		INSERT INTO hotness.scores AS s (half_life, ` + behaviorevent.AggregateColumns + `, ` + each("past_#") + `)
		SELECT $20, newest.*, ` + each("coalesce(sums.#, 0)") + ` FROM newest LEFT JOIN sums ON sums.article_id = newest.article_id
		ON CONFLICT (article_id) DO UPDATE SET version = excluded.version, day = excluded.day, quarter = excluded.quarter,
			` + each("# = excluded.#, day_# = excluded.day_#, quarter_# = excluded.quarter_#") + `,
			` + each("past_# = excluded.past_# + hotness.fade(s.past_#, (excluded.quarter - s.quarter) * 900::float8, s.half_life)") + `
		WHERE s.version <= excluded.version
		RETURNING article_id, half_life
	)
	SELECT article_id FROM stored WHERE half_life <> $20
	UNION ALL
	SELECT sums.article_id FROM sums LEFT JOIN stored ON stored.article_id = sums.article_id WHERE lost OR stored.article_id IS NULL`
)

// scoresLock is shared by the lanes, which have no article in common, and held alone by a repair.
const scoresLock = `hashtext('hotboard scores')`

// fadedSums adds up the quarters q of the article s, faded to the start of its newest.
func fadedSums(halfLife string) string {
	return each("coalesce(sum(hotness.fade(q.#, (s.quarter - q.period) * 900::float8, " + halfLife + ")), 0) AS #")
}

// pastOf is a lateral subquery that works out the past of the article s from its counts.
func pastOf(halfLife, condition string) string {
	return `LATERAL (SELECT ` + fadedSums(halfLife) + ` FROM hotness.earlier_quarters q
		WHERE q.article_id = s.article_id AND q.period < s.quarter AND ` + condition + `) past`
}

// rescore brings scores up to date with aggregates, in whatever order and however often they come.
func (m *Module) rescore(ctx context.Context, tx pgx.Tx, _ int, aggregates []behaviorevent.Aggregate) error {
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock_shared(`+scoresLock+`)`); err != nil {
		return fmt.Errorf("wait for a repair: %w", err)
	}
	inForce, err := m.formulaInForce(ctx, tx)
	if err != nil {
		return err
	}
	halfLife, horizon := inForce.halfLife(), m.horizon(0)

	newest := make([]*behaviorevent.Aggregate, len(aggregates))
	for i := range aggregates {
		newest[i] = &aggregates[i]
	}
	slices.SortFunc(newest, func(a, b *behaviorevent.Aggregate) int {
		return cmp.Or(strings.Compare(a.ArticleID, b.ArticleID), cmp.Compare(b.Version, a.Version))
	})
	newest = slices.CompactFunc(newest, func(a, b *behaviorevent.Aggregate) bool { return a.ArticleID == b.ArticleID })
	quarters := make([]any, cellWidth) // null arrays, which have no rows
	if cells := behaviorevent.Quarters.Cells(aggregates); len(cells) > 0 {
		quarters = postgres.Columns(cells, behaviorevent.Cell.Values)
	}
	stale, err := postgres.Select(ctx, tx, postgres.Value[string], storeScores,
		slices.Concat(postgres.Columns(newest, (*behaviorevent.Aggregate).Values), []any{halfLife}, quarters, []any{horizon.Quarter})...)
	if err != nil {
		return fmt.Errorf("store scores: %w", err)
	}

	if err := postgres.Write(ctx, tx, storeDays, behaviorevent.Days.Cells(aggregates), behaviorevent.Cell.Values, horizon.Day); err != nil {
		return fmt.Errorf("store earlier days: %w", err)
	}
	if err := refade(ctx, tx, stale, halfLife); err != nil {
		return err
	}
	_, err = revise(ctx, tx)
	return err
}

// refade works out the past of some articles anew. tx must hold scoresLock.
func refade(ctx context.Context, tx pgx.Tx, articles []string, halfLife float64) error {
	if len(articles) == 0 {
		return nil
	}
	_, err := tx.Exec(ctx, `
		UPDATE hotness.scores fresh SET half_life = $2, `+each("past_# = past.#")+`
		FROM hotness.scores s, `+pastOf("$2", "true")+`
		WHERE s.article_id = ANY($1) AND fresh.article_id = s.article_id`, articles, halfLife)
	if err != nil {
		return fmt.Errorf("fade scores anew: %w", err)
	}
	return nil
}
