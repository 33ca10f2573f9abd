package hotness

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/platform/audit"
	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/ident"
	"github.com/hotboard/hotboard/platform/postgres"
)

// maxRules bounds the rules that every ranking has to read. Takedowns are not among them.
const maxRules = 2000

type newRule struct {
	Effect
	ArticleID ident.ID     `json:"article_id,omitempty" doc:"Every kind but author_cap needs it. It need not be registered yet." example:"\"1302862387124125698\""`
	Board     string       `json:"board,omitempty" enum:"hot,trending,top" doc:"If omitted, every board."`
	Channel   ident.ID     `json:"channel,omitempty" doc:"If omitted, the site's boards and those of every channel."`
	SiteOnly  bool         `json:"site_only,omitempty" doc:"Only the site's own boards, and no channel's."`
	StartsAt  *time.Time   `json:"starts_at,omitempty"`
	ExpiresAt *time.Time   `json:"expires_at,omitempty"`
	Note      httpapi.Text `json:"note,omitempty" maxLength:"500" doc:"For other editors." example:"lead story"`
}

func (n newRule) check(now time.Time) error {
	scoped := n.Kind != takedown // a takedown holds everywhere, until it is lifted
	for _, field := range []struct {
		name                     string
		given, allowed, required bool
	}{
		{"article_id", n.ArticleID != "", n.Kind != authorCap, true},
		{"position", n.Position != 0, n.Kind == pin, true},
		{"factor", n.Factor != 0, n.Kind == boost, true},
		{"per_author", n.PerAuthor != 0, n.Kind == authorCap, true},
		{"board", n.Board != "", scoped, false},
		{"channel", n.Channel != "", scoped, false},
		{"site_only", n.SiteOnly, scoped, false},
		{"starts_at", n.StartsAt != nil, scoped, false},
		{"expires_at", n.ExpiresAt != nil, scoped, false},
	} {
		switch {
		case field.given && !field.allowed:
			return httpapi.Invalid("body."+field.name, "does not belong in a rule of kind %s", n.Kind)
		case !field.given && field.allowed && field.required:
			return httpapi.Invalid("body."+field.name, "is required for kind %s", n.Kind)
		}
	}
	switch {
	case n.SiteOnly && n.Channel != "":
		return httpapi.Invalid("body.site_only", "does not belong in a rule for a channel")
	case !httpapi.Plausible(n.StartsAt):
		return httpapi.Invalid("body.starts_at", httpapi.Implausible)
	case !httpapi.Plausible(n.ExpiresAt):
		return httpapi.Invalid("body.expires_at", httpapi.Implausible)
	case n.ExpiresAt != nil && (!n.ExpiresAt.After(now) || (n.StartsAt != nil && !n.ExpiresAt.After(*n.StartsAt))):
		return httpapi.Invalid("body.expires_at", "must be in the future, and after starts_at")
	}
	return nil
}

func (m *Module) createRule(ctx context.Context, in *struct{ Body newRule }) (*httpapi.Reply[rule], error) {
	n, now := in.Body, m.Now()
	if err := n.check(now); err != nil {
		return nil, err
	}
	created, err := m.editRule(ctx, "rule.created", `
		INSERT INTO hotness.rules (`+ruleColumns+`) SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13
		WHERE $1 = $14 OR (SELECT count(*) FROM hotness.rules WHERE kind <> $14 AND (expires_at IS NULL OR expires_at > $11)) < $15`,
		n.Kind, n.Position, n.Factor, n.PerAuthor, n.ArticleID, n.Board, n.Channel, n.StartsAt, n.ExpiresAt, n.Note,
		now, httpapi.CallerOf(ctx).Name, n.SiteOnly, takedown, maxRules)
	switch {
	case err != nil:
		return nil, err
	case created == nil:
		return nil, httpapi.Errorf(http.StatusConflict, "there are %d rules already; lift some first", maxRules)
	}
	return httpapi.Answer(*created, nil)
}

type rulePath struct {
	ID int64 `path:"id"`
}

func (m *Module) deleteRule(ctx context.Context, in *rulePath) (*struct{}, error) {
	lifted, err := m.editRule(ctx, "rule.lifted", `DELETE FROM hotness.rules WHERE id = $1`, in.ID)
	if err == nil && lifted == nil {
		err = httpapi.Errorf(http.StatusNotFound, "no rule has that id")
	}
	return nil, err
}

// editRule runs a statement that adds or removes a rule, and returns the rule, or nil if it did neither.
func (m *Module) editRule(ctx context.Context, action, sql string, args ...any) (edited *rule, err error) {
	err = m.edit(ctx, func(tx pgx.Tx, revision int64) error {
		rules, err := postgres.Select(ctx, tx, (*rule).fields, sql+` RETURNING id, `+ruleColumns, args...)
		if err != nil || len(rules) == 0 {
			return err
		}
		if edited = &rules[0]; edited.Kind == takedown {
			_, err := tx.Exec(ctx, `
				INSERT INTO hotness.articles (id, held, appeared) SELECT $1, EXISTS (SELECT FROM hotness.rules WHERE kind = $2 AND article_id = $1), $3
				ON CONFLICT (id) DO UPDATE SET held = excluded.held, appeared = excluded.appeared`, edited.ArticleID, takedown, revision)
			if err != nil {
				return fmt.Errorf("apply a takedown: %w", err)
			}
		}
		return audit.Record(ctx, tx, m.Now(), action, edited)
	})
	return edited, err
}

type rulesInput struct {
	httpapi.Page
	ArticleID ident.Param `query:"article_id"`
}

type rulePage struct {
	Items      []rule `json:"items" doc:"Expired rules are included until they are pruned."`
	NextCursor string `json:"next_cursor,omitempty"`
}

func (m *Module) listRules(ctx context.Context, in *rulesInput) (*httpapi.Reply[rulePage], error) {
	const scope = "rules"
	before := int64(math.MaxInt64)
	if err := m.Cursors.Open(scope, in.Cursor, &before); err != nil {
		return nil, err
	}
	rules, err := findRules(ctx, m.DB, `id < $1 AND ($2 = '' OR article_id = $2) ORDER BY id DESC LIMIT $3`, before, in.ArticleID, in.Limit+1)
	rules, next := httpapi.Cut(m.Cursors, scope, in.Page, rules, func(r rule) any { return r.ID })
	return httpapi.Answer(rulePage{rules, next}, err)
}
