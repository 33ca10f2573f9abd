package behavior

import (
	"context"
	"fmt"
	"math"

	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/postgres"
)

type listCountsInput struct {
	httpapi.Page
	By string `query:"by" enum:"total,day" default:"total"`
}

type listedCounts struct {
	ArticleID string               `json:"article_id" example:"1302862387124125698"`
	Date      string               `json:"date,omitempty" doc:"With by=day: a date in the site's zone. Days without counts are left out." example:"2026-10-25"`
	Counts    behaviorevent.Counts `json:"counts"`

	day int32
}

type listedCountsPage struct {
	Items      []listedCounts `json:"items"`
	NextCursor string         `json:"next_cursor,omitempty"`
}

// listCountsQueries have the values of by as keys. The limit inside lets each table be read by its index.
var listCountsQueries = func() map[string]string {
	page := func(table, period, prefix string) string {
		return `(SELECT article_id, ` + period + ` AS period, ` + each(prefix+"#") + ` FROM behavior.` + table + `
			WHERE article_id >= $1 AND (article_id, ` + period + `) > ($1, $2) AND greatest(` + each(prefix+"#") + `) > 0 ORDER BY 1, 2 LIMIT $3)`
	}
	return map[string]string{
		"total": `SELECT '', * FROM ` + page("tallies", "0", "") + ` totals ORDER BY article_id`,
		"day": `SELECT to_char(date '1970-01-01' + period, 'YYYY-MM-DD'), * FROM (` + page("earlier_days", "period", "") + ` UNION ALL ` + page("tallies", "day", "day_") + `) days
			ORDER BY article_id, period LIMIT $3`,
	}
}()

func (m *Module) listCounts(ctx context.Context, in *listCountsInput) (*httpapi.Reply[listedCountsPage], error) {
	type position struct {
		Article string
		Day     int32
	}
	scope, after := "counts/"+in.By, position{site, math.MaxInt32}
	if err := m.cursors.Open(scope, in.Cursor, &after); err != nil {
		return nil, err
	}
	items, err := postgres.Select(ctx, m.db, func(c *listedCounts) []any { return c.Counts.AppendFields(&c.Date, &c.ArticleID, &c.day) },
		listCountsQueries[in.By], after.Article, after.Day, in.Limit+1)
	if err != nil {
		return nil, fmt.Errorf("list counts: %w", err)
	}
	for i := range items {
		items[i].Counts = items[i].Counts.Shown()
	}
	items, next := httpapi.Cut(m.cursors, scope, in.Page, items, func(c listedCounts) any { return position{c.ArticleID, c.day} })
	return httpapi.Answer(listedCountsPage{items, next}, nil)
}
