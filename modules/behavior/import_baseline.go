package behavior

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
	"github.com/hotboard/hotboard/platform/audit"
	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/ident"
	"github.com/hotboard/hotboard/platform/postgres"
)

const maxBaselinesBytes = 4 << 20

// statedCounts are those of a baseline. One that is absent stays as it is.
type statedCounts struct {
	ArticleID   ident.ID  `json:"article_id" example:"\"1302862387124125698\""`
	AsOf        time.Time `json:"as_of" doc:"The counts hold all that happened before this time."`
	Views       *int64    `json:"views,omitempty" minimum:"0" maximum:"1000000000000" example:"1204"`
	Likes       *int64    `json:"likes,omitempty" minimum:"0" maximum:"1000000000000"`
	Comments    *int64    `json:"comments,omitempty" minimum:"0" maximum:"1000000000000"`
	Collections *int64    `json:"collections,omitempty" minimum:"0" maximum:"1000000000000"`
	Shares      *int64    `json:"shares,omitempty" minimum:"0" maximum:"1000000000000"`
}

type baselineBatch struct {
	Baselines []statedCounts `json:"baselines" maxItems:"1000"`
}

type baselinesInput struct {
	DryRun bool `query:"dry_run" doc:"Check the baselines and store nothing."`
	Body   baselineBatch
}

// A baselineKey names one count of one article.
type baselineKey struct {
	article string
	signal  behaviorevent.Signal
}

// A baseline is a row of behavior.baselines.
type baseline struct {
	baselineKey
	asOf, amount int64
}

func (m *Module) setBaselines(ctx context.Context, in *baselinesInput) (*struct{}, error) {
	byLane, err := m.parseBaselines(in.Body.Baselines)
	if err != nil || in.DryRun || len(byLane) == 0 {
		return nil, err
	}
	return nil, pgx.BeginFunc(ctx, m.db, func(tx pgx.Tx) error {
		for _, lane := range slices.Sorted(maps.Keys(byLane)) { // one order of locks for all callers
			if err := m.replaceBaselines(ctx, tx, lane, byLane[lane]); err != nil {
				return err
			}
		}
		return audit.Record(ctx, tx, m.now(), "baselines.set", map[string]int{"articles": len(in.Body.Baselines)})
	})
}

func (m *Module) parseBaselines(batch []statedCounts) (map[int][]baseline, error) {
	var faults []httpapi.Fault
	byLane, listed := map[int][]baseline{}, map[ident.ID]bool{}
	for i, stated := range batch {
		refuse := func(field, message string) {
			faults = append(faults, httpapi.Fault{Location: fmt.Sprintf("body.baselines[%d].%s", i, field), Message: message})
		}
		if stated.ArticleID == "" || listed[stated.ArticleID] {
			refuse("article_id", "must be given, and only once in a batch")
		}
		listed[stated.ArticleID] = true
		asOf, err := happened(stated.AsOf, m.now())
		if err != nil {
			refuse("as_of", err.Error())
		}
		lane := m.bus.Lane([]byte(stated.ArticleID))
		for signal, amount := range []*int64{stated.Views, stated.Likes, stated.Comments, stated.Collections, stated.Shares} {
			if amount != nil {
				byLane[lane] = append(byLane[lane], baseline{baselineKey{string(stated.ArticleID), behaviorevent.Signal(signal)}, asOf.UnixMicro(), *amount})
			}
		}
	}
	if faults != nil {
		return nil, httpapi.Faulty(faults)
	}
	return byLane, nil
}

// replaceBaselinesQuery stores baselines, and returns by how much each moves
// its total: to the baseline plus what was counted since. If only the amount
// is new, the difference is exact without looking at periods.
var replaceBaselinesQuery = func() string {
	count := `(ARRAY[` + each("#") + `])[n.signal + 1]`
	return `
	WITH given AS (
		SELECT * FROM unnest($1::text[], $2::smallint[], $3::bigint[], $4::bigint[], $5::int[], $6::int[]) AS n (article_id, signal, as_of, amount, quarter, day)
	), stored AS (
		INSERT INTO behavior.baselines SELECT article_id, signal, as_of, amount FROM given
		ON CONFLICT (article_id, signal) DO UPDATE SET as_of = excluded.as_of, amount = excluded.amount
	)
	SELECT n.article_id, n.signal, (n.amount - coalesce(
		(SELECT amount FROM behavior.baselines old WHERE (old.article_id, old.signal, old.as_of) = (n.article_id, n.signal, n.as_of)),
		(SELECT coalesce(sum(` + count + `), 0) FROM behavior.tallies WHERE article_id = n.article_id) - CASE
			WHEN n.quarter >= $7 THEN (SELECT coalesce(sum(` + count + `), 0) FROM behavior.quarters WHERE article_id = n.article_id AND period > n.quarter)
			ELSE (SELECT coalesce(sum(` + count + `), 0) FROM behavior.days WHERE article_id = n.article_id AND period > n.day)
		END))::bigint
	FROM given n`
}()

func (m *Module) replaceBaselines(ctx context.Context, tx pgx.Tx, lane int, baselines []baseline) error {
	changes, err := m.openLedger(ctx, tx, lane)
	if err != nil {
		return err
	}
	columns := postgres.Columns(baselines, func(b baseline) []any {
		// Counts cannot be split within a period. The one that the baseline
		// reaches into is taken to be in it, so that nothing counts twice.
		last := m.momentOf(b.asOf - 1)
		return []any{b.article, int16(b.signal), b.asOf, b.amount, last.quarter, last.day}
	})
	moves, err := postgres.Select(ctx, tx, func(b *baseline) []any { return []any{&b.article, (*uint8)(&b.signal), &b.amount} },
		replaceBaselinesQuery, append(columns, m.oldestQuarter())...)
	if err != nil {
		return fmt.Errorf("store baselines: %w", err)
	}
	for _, move := range moves {
		if move.amount != 0 {
			changes.add([]byte(move.article), move.signal, undated, move.amount)
		}
	}
	return m.post(ctx, tx, changes)
}

// splitAtBaselines returns the events that a baseline holds already, and the others.
func splitAtBaselines(ctx context.Context, tx pgx.Tx, events []*event) (covered, later []*event, err error) {
	var articles []string
	for _, e := range events {
		if len(articles) == 0 || articles[len(articles)-1] != string(e.article) {
			articles = append(articles, string(e.article))
		}
	}
	baselines, err := postgres.Select(ctx, tx, func(b *baseline) []any { return []any{&b.article, (*uint8)(&b.signal), &b.asOf} },
		`SELECT article_id, signal, as_of FROM behavior.baselines WHERE article_id = ANY($1)`, articles)
	if err != nil {
		return nil, nil, fmt.Errorf("read baselines: %w", err)
	}
	asOf := make(map[baselineKey]int64, len(baselines))
	for _, b := range baselines {
		asOf[b.baselineKey] = b.asOf
	}
	for _, e := range events {
		if e.at < asOf[baselineKey{string(e.article), e.signal}] {
			covered = append(covered, e)
		} else {
			later = append(later, e)
		}
	}
	return covered, later, nil
}

// keepOutOfTotals makes what is in a ledger so far change periods, and no total.
func keepOutOfTotals(changes *ledger) {
	sums := map[string]behaviorevent.Counts{}
	for article, e := range changes.all {
		e.Add(sums[article])
		sums[article] = e.Counts
	}
	for article, sum := range sums {
		for _, signal := range behaviorevent.Signals {
			changes.add([]byte(article), signal, undated, -*sum.Of(signal))
		}
	}
}
