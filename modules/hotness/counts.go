package hotness

import (
	"context"
	"fmt"

	"github.com/danielgtaylor/huma/v2"
	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/ident"
	"github.com/hotboard/hotboard/platform/postgres"
)

type countsInput struct {
	Articles []ident.Param `query:"article_id,explode" required:"true" maxItems:"100" doc:"Repeat it for each article."`
}

type articleCounts struct {
	ArticleID string               `json:"article_id"`
	Counts    behaviorevent.Counts `json:"counts"`
}

type countsList struct {
	Items []articleCounts `json:"items" doc:"In the order asked for."`
}

// getCounts is in this module because only it knows which articles are listed.
func (m *Module) getCounts(ctx context.Context, in *countsInput) (*huma.StreamResponse, error) {
	items, err := postgres.Select(ctx, m.DB, func(c *articleCounts) []any { return c.Counts.AppendFields(&c.ArticleID) }, `
		SELECT asked.id, `+each(lifetime)+` FROM unnest(@ids::text[]) WITH ORDINALITY AS asked (id, n)
		LEFT JOIN hotness.scores s ON s.article_id = asked.id
		LEFT JOIN hotness.articles a ON a.id = asked.id
		WHERE @staff OR (`+listed+`) ORDER BY n`,
		pgx.NamedArgs{"ids": in.Articles, "now": m.Now(), "staff": httpapi.CallerOf(ctx).Role != httpapi.RolePublic})
	if err != nil {
		return nil, fmt.Errorf("read counts: %w", err)
	}
	return httpapi.Cacheable(countsList{items}, nil)
}
