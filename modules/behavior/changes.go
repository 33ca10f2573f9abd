package behavior

import (
	"context"
	"fmt"

	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/postgres"
)

type changedCounts struct {
	ArticleID string               `json:"article_id"`
	Total     behaviorevent.Counts `json:"total"`

	position passPosition
}

type changesPage struct {
	Items      []changedCounts `json:"items"`
	NextCursor string          `json:"next_cursor"`
	More       bool            `json:"more" doc:"Whether more changes are waiting already."`
}

// A changesCursor is a pass over the articles that changed after some
// versions. Those are in the order of commits only within a lane, so there is one for each.
type changesCursor struct {
	Since []int64 `json:"s"`
	// Next has the lanes' versions when the pass began, and is nil before that.
	Next  []int64      `json:"n,omitempty"`
	After passPosition `json:"p"`
}

// A passPosition is an article's in the index of changes.
type passPosition struct {
	Lane    int    `json:"l"`
	Era     int64  `json:"e"`
	Article string `json:"a"`
}

func (m *Module) listChanges(ctx context.Context, page *httpapi.Page) (*httpapi.Reply[changesPage], error) {
	const scope = "changes"
	c := changesCursor{Since: make([]int64, m.bus.Lanes())}
	if err := m.cursors.Open(scope, page.Cursor, &c); err != nil {
		return nil, err
	}
	if c.Next == nil {
		var err error
		c.Next, err = postgres.Select(ctx, m.db, postgres.Value[int64],
			`SELECT coalesce(version, 0) FROM generate_series(0, $1 - 1) AS lane LEFT JOIN behavior.lanes USING (lane) ORDER BY lane`, m.bus.Lanes())
		if err != nil {
			return nil, fmt.Errorf("read the lanes' versions: %w", err)
		}
	}

	items := []changedCounts{}
	for ; c.After.Lane < len(c.Since); c.After = (passPosition{Lane: c.After.Lane + 1}) {
		found, err := m.changedAfter(ctx, c.After, c.Since[c.After.Lane], page.Limit+1-len(items))
		if err != nil {
			return nil, err
		}
		if items = append(items, found...); len(items) > page.Limit {
			c.After = items[page.Limit-1].position
			return httpapi.Answer(changesPage{items[:page.Limit], m.cursors.Seal(scope, c), true}, nil)
		}
	}
	return httpapi.Answer(changesPage{items, m.cursors.Seal(scope, changesCursor{Since: c.Next}), false}, nil)
}

// changedAfter returns up to n articles of a position's lane that follow it and have changed since a version.
func (m *Module) changedAfter(ctx context.Context, after passPosition, since int64, n int) ([]changedCounts, error) {
	const eraBits = 30 // as in the table
	after.Era = max(after.Era, since>>eraBits)
	found, err := postgres.Select(ctx, m.db, func(c *changedCounts) []any {
		return c.Total.AppendFields(&c.ArticleID, &c.position.Lane, &c.position.Era, &c.position.Article)
	}, `
		SELECT article_id, lane, era, article_id, `+each("greatest(#, 0)")+` FROM behavior.tallies t
		WHERE lane = $1 AND (era, article_id) > ($2, $3) AND version > $4 AND article_id <> '' ORDER BY era, t.article_id LIMIT $5`,
		after.Lane, after.Era, after.Article, since, n)
	if err != nil {
		return nil, fmt.Errorf("read changed counts: %w", err)
	}
	return found, nil
}
