package behavior

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/ident"
	"github.com/hotboard/hotboard/platform/postgres"
)

type stats struct {
	Total     behaviorevent.Counts `json:"total"`
	Today     behaviorevent.Counts `json:"today"`
	Yesterday behaviorevent.Counts `json:"yesterday"`
}

type articlePath struct {
	ID ident.Param `path:"id" example:"1302862387124125698"`
}

func (m *Module) getSiteStats(ctx context.Context, _ *struct{}) (*httpapi.Reply[stats], error) {
	return httpapi.Answer(m.stats(ctx, site))
}

func (m *Module) getArticleStats(ctx context.Context, in *articlePath) (*httpapi.Reply[stats], error) {
	return httpapi.Answer(m.stats(ctx, string(in.ID)))
}

var statsQuery = func() string {
	sums := `SELECT ` + each("coalesce(sum(#), 0)::bigint")
	return `SELECT * FROM (` + sums + ` FROM behavior.tallies WHERE article_id = $1) total,
		(` + sums + ` FROM behavior.days WHERE article_id = $1 AND period = $2) today,
		(` + sums + ` FROM behavior.days WHERE article_id = $1 AND period = $2 - 1) yesterday`
}()

func (m *Module) stats(ctx context.Context, article string) (stats, error) {
	var s stats
	err := m.db.QueryRow(ctx, statsQuery, article, behaviorevent.DayOf(m.now(), m.settings.Zone)).
		Scan(s.Yesterday.AppendFields(s.Today.AppendFields(s.Total.AppendFields()...)...)...)
	if err != nil {
		return stats{}, fmt.Errorf("read statistics: %w", err)
	}
	return stats{s.Total.Shown(), s.Today.Shown(), s.Yesterday.Shown()}, nil
}

// periods returns the summed counts of some articles in the periods from first to last.
func periods(ctx context.Context, db postgres.Querier, grain behaviorevent.Grain, articles []string, first, last int32) (map[int32]behaviorevent.Counts, error) {
	var period behaviorevent.Period
	sums := map[int32]behaviorevent.Counts{}
	rows, _ := db.Query(ctx, `SELECT period, `+each("sum(#)::bigint")+` FROM behavior.`+grain.Name+`
		WHERE article_id = ANY($1) AND period BETWEEN $2 AND $3 GROUP BY period`, articles, first, last)
	_, err := pgx.ForEachRow(rows, period.AppendFields(&period.Number), func() error {
		sums[period.Number] = period.Counts
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read counts by %s: %w", grain.Name, err)
	}
	return sums, nil
}
