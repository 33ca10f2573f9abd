package hotness

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hotboard/hotboard/platform/postgres"
)

// The kinds of rule.
const (
	pin       = "pin"
	boost     = "boost"
	exclude   = "exclude"
	authorCap = "author_cap"
	// A takedown acts through hotness.articles.held, since it bears on more than boards.
	takedown = "takedown"
)

// An Effect is what a rule does, which every key may see.
type Effect struct {
	Kind      string  `json:"kind" enum:"pin,boost,exclude,author_cap,takedown" example:"pin"`
	Position  int     `json:"position,omitempty" minimum:"1" maximum:"100" doc:"Of a pin." example:"1"`
	Factor    float64 `json:"factor,omitempty" minimum:"0.001" maximum:"1000" doc:"Of a boost. One below 1 buries."`
	PerAuthor int     `json:"per_author,omitempty" minimum:"1" maximum:"100" doc:"Of an author_cap: the most articles by one author."`
}

// A rule is an editor's decision.
type rule struct {
	ID int64 `json:"id"`
	Effect
	ArticleID string     `json:"article_id,omitempty"`
	Board     string     `json:"board,omitempty"`
	Channel   string     `json:"channel,omitempty"`
	SiteOnly  bool       `json:"site_only,omitempty"`
	StartsAt  *time.Time `json:"starts_at,omitempty"`
	ExpiresAt *time.Time `json:"expires_at,omitempty"`
	Note      string     `json:"note,omitempty"`
	CreatedAt time.Time  `json:"created_at"`
	CreatedBy string     `json:"created_by" doc:"The name of the key."`
}

const ruleColumns = `kind, position, factor, per_author, article_id, board, channel, starts_at, expires_at, note, created_at, created_by, site_only`

// fields returns the id, and then those of ruleColumns.
func (r *rule) fields() []any {
	return []any{
		&r.ID, &r.Kind, &r.Position, &r.Factor, &r.PerAuthor, &r.ArticleID, &r.Board, &r.Channel,
		&r.StartsAt, &r.ExpiresAt, &r.Note, &r.CreatedAt, &r.CreatedBy, &r.SiteOnly,
	}
}

func findRules(ctx context.Context, db postgres.Querier, condition string, args ...any) ([]rule, error) {
	rules, err := postgres.Select(ctx, db, (*rule).fields, `SELECT id, `+ruleColumns+` FROM hotness.rules WHERE `+condition, args...)
	if err != nil {
		return nil, fmt.Errorf("read rules: %w", err)
	}
	return rules, nil
}

// A ruleSet is the rules of one board.
type ruleSet struct {
	// active are in force, newest first.
	active []rule
	// changes are the times at which a rule starts or expires.
	changes []time.Time
}

func (v view) rulesFor(ctx context.Context, key boardKey) (ruleSet, error) {
	rules, err := findRules(ctx, v.tx, `kind <> $1 AND board IN ('', $2) AND channel IN ('', $3) AND ($3 = '' OR NOT site_only)
		AND (expires_at IS NULL OR expires_at > $4) ORDER BY id DESC`, takedown, key.Board, key.Channel, v.now)
	var set ruleSet
	for _, r := range rules {
		if r.StartsAt != nil && r.StartsAt.After(v.now) {
			set.changes = append(set.changes, *r.StartsAt)
			continue
		}
		set.active = append(set.active, r)
		if r.ExpiresAt != nil {
			set.changes = append(set.changes, *r.ExpiresAt)
		}
	}
	return set, err
}

// on returns the rules that name an article.
func (s ruleSet) on(article string) []rule {
	var rules []rule
	for _, r := range s.active {
		if r.ArticleID == article {
			rules = append(rules, r)
		}
	}
	return rules
}

// articles returns those named by rules of a kind. It is never nil, which in SQL would be null.
func (s ruleSet) articles(kind string) []string {
	ids := []string{}
	for _, r := range s.active {
		if r.Kind == kind {
			ids = append(ids, r.ArticleID)
		}
	}
	return ids
}

// boosts returns the boosted articles, and for each the product of its factors.
func (s ruleSet) boosts() (articles []string, factors []float64) {
	for _, r := range s.active {
		if r.Kind != boost {
			continue
		}
		if i := slices.Index(articles, r.ArticleID); i >= 0 {
			factors[i] = min(max(factors[i]*r.Factor, 1e-9), 1e9) // a score must stay finite
		} else {
			articles, factors = append(articles, r.ArticleID), append(factors, r.Factor)
		}
	}
	return articles, factors
}

func (s ruleSet) greatestFactor() float64 {
	_, factors := s.boosts()
	return slices.Max(append(factors, 1))
}

// perAuthor returns the strictest cap on authors, or 0.
func (s ruleSet) perAuthor() (limit int) {
	for _, r := range s.active {
		if r.Kind == authorCap && (limit == 0 || r.PerAuthor < limit) {
			limit = r.PerAuthor
		}
	}
	return limit
}
