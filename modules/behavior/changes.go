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

	lane    int
	version int64
}

type changesPage struct {
	Items      []changedCounts `json:"items"`
	NextCursor string          `json:"next_cursor"`
	More       bool            `json:"more" doc:"Whether more changes are waiting already."`
}

// A lanePosition is the last change that a client has from one lane. Versions
// are in the order of commits only within a lane, so a cursor has one for each.
type lanePosition struct {
	Version int64  `json:"v"`
	Article string `json:"a"`
}

func (m *Module) listChanges(ctx context.Context, page *httpapi.Page) (*httpapi.Reply[changesPage], error) {
	const scope = "changes"
	positions := make([]lanePosition, m.bus.Lanes())
	if err := m.cursors.Open(scope, page.Cursor, &positions); err != nil {
		return nil, err
	}
	changes, err := postgres.Select(ctx, m.db, func(c *changedCounts) []any { return c.Total.AppendFields(&c.lane, &c.version, &c.ArticleID) }, `
		SELECT changed.* FROM unnest($1::bigint[], $2::text[]) WITH ORDINALITY AS known (version, article_id, n), LATERAL (
			SELECT lane, version, article_id, `+each("greatest(#, 0)")+` FROM behavior.tallies
			WHERE lane = (known.n - 1)::int AND era >= known.version >> 30 AND (version, article_id) > (known.version, known.article_id) AND article_id <> ''
			ORDER BY era, version, article_id LIMIT $3
		) changed ORDER BY changed.version, changed.article_id LIMIT $3`,
		append(postgres.Columns(positions, func(p lanePosition) []any { return []any{p.Version, p.Article} }), page.Limit+1)...)
	if err != nil {
		return nil, fmt.Errorf("read changed counts: %w", err)
	}
	items := changes[:min(len(changes), page.Limit)]
	for _, c := range items {
		positions[c.lane] = lanePosition{c.version, c.ArticleID}
	}
	return httpapi.Answer(changesPage{items, m.cursors.Seal(scope, positions), len(changes) > len(items)}, nil)
}
