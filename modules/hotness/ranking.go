package hotness

import (
	"context"
	"fmt"
	"maps"
	"math"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
	"github.com/hotboard/hotboard/platform/postgres"
)

// A requirement is something that an article a must meet to be on a board.
type requirement struct {
	// failure is what an explanation says when it does not.
	failure, sql string
}

// listingRules say when an article may be shown at all, at @now.
var listingRules = []requirement{
	{"taken_down", `NOT a.held`},
	{"down", `a.published`},
	{"embargoed", `a.published_at <= @now`},
}

var listed = allOf(listingRules)

// scopeRules say when an article belongs to a board of @channel and @tag.
var scopeRules = []requirement{
	{"other_channel", `(@channel::text = '' OR a.channel = @channel)`},
	{"not_tagged", `(@tag::text = '' OR a.tags @> @tags::jsonb)`},
}

// inScope holds for the articles that a board or feed may show.
var inScope = listed + ` AND ` + allOf(scopeRules)

func allOf(requirements []requirement) string {
	conditions := make([]string, len(requirements))
	for i, r := range requirements {
		conditions[i] = r.sql
	}
	return strings.Join(conditions, " AND ")
}

func (v view) scopeArgs(key boardKey) pgx.NamedArgs {
	return pgx.NamedArgs{"now": v.now, "channel": key.Channel, "tag": key.Tag, "tags": []string{key.Tag}}
}

// order is that of every board. Scores are rounded to 2^-27 first, so that the
// order in which fractions were added up cannot break a tie.
const order = `round(score * 134217728) DESC, published_at DESC, id`

// A ranking is one board at one moment, ready to be queried.
type ranking struct {
	view
	scoring
	key   boardKey
	rules ruleSet
}

func (v view) ranking(ctx context.Context, key boardKey) (*ranking, error) {
	s, err := v.scoring(ctx, key)
	if err != nil {
		return nil, err
	}
	r := &ranking{view: v, scoring: s, key: key}
	if r.rules, err = v.rulesFor(ctx, key); err != nil {
		return nil, err
	}
	maps.Copy(r.args, v.scopeArgs(key))
	r.args["boosted"], r.args["factors"] = r.rules.boosts()
	r.args["excluded"], r.args["per_author"] = r.rules.articles(exclude), r.rules.perAuthor()
	r.args["pinned"] = r.rules.articles(pin)
	for _, signal := range behaviorevent.Signals {
		r.args["weight_"+signal.String()] = s.weights[signal]
	}
	return r, nil
}

const notExcluded = `a.id <> ALL (@excluded::text[])`

// scored is a table of the articles that meet a condition, with their amounts, points and score.
func (r *ranking) scored(condition string) string {
	// OFFSET 0 keeps PostgreSQL from working out an amount again wherever it is used.
	return `(
		SELECT *, points * factor AS score FROM (
			SELECT *, ` + every("+", "# * @weight_#::float8") + ` AS points FROM (
				SELECT a.serial, a.id, a.author, a.published_at, coalesce(boost.factor, 1) AS factor, ` + each("("+r.amount+")::float8 AS #") + `
				FROM hotness.articles a
				LEFT JOIN hotness.scores s ON s.article_id = a.id
				LEFT JOIN unnest(@boosted::text[], @factors::float8[]) AS boost (id, factor) ON boost.id = a.id` + r.join + `
				WHERE ` + condition + ` OFFSET 0
			) amounts
		) weighted
	) scored`
}

// earned is a table of the articles that earn a place by their score, leaving
// out those below a floor.
func (r *ranking) earned(f floor) string {
	condition := inScope + ` AND ` + notExcluded + ` AND a.id <> ALL (@pinned::text[]) AND ` + r.young + ` AND ` + r.active
	if f.Tier != anyTier {
		condition += ` AND s.` + r.tier + ` >= @floor_tier`
	}
	if f.Points > 0 && r.ceiling != "" {
		condition += ` AND s.article_id IS NOT NULL AND ` + every("+", r.ceiling+" * @weight_#::float8") + ` >= @floor_points`
	}
	r.args["floor_tier"], r.args["floor_points"] = f.Tier, f.Points
	if r.rules.perAuthor() == 0 {
		return `(SELECT * FROM ` + r.scored(condition) + ` WHERE ` + r.enough + `) earned`
	}
	return `(
		SELECT * FROM (
			SELECT *, row_number() OVER (PARTITION BY author ORDER BY ` + order + `) AS nth FROM ` + r.scored(condition) + ` WHERE ` + r.enough + `
		) by_author WHERE author = '' OR nth <= @per_author
	) earned`
}

// A place is an article on a board.
type place struct {
	serial int64
	id     string
	score  float64
}

func (p *place) fields() []any { return []any{&p.serial, &p.id, &p.score} }

// best returns the first n places, pins included. guess is the floor that the
// last call returned, or nil; it affects only the speed.
//
// Only the articles above a floor are scored. If the last of those that make
// it could not be reached from below, that is the whole board's top.
func (r *ranking) best(ctx context.Context, n int, guess *floor) (places []place, f floor, err error) {
	if guess != nil && r.tier != "" {
		f = *guess
	} else if f, err = r.guessFloor(ctx); err != nil {
		return nil, f, err
	}
	r.args["limit"] = n
	for f.Tier = max(f.Tier, r.lowest); ; {
		places, err = postgres.Select(ctx, r.tx, (*place).fields,
			`SELECT serial, id, score FROM `+r.earned(f)+` ORDER BY `+order+` LIMIT @limit`, r.args)
		if err != nil {
			return nil, f, fmt.Errorf("rank %s: %w", r.key.Board, err)
		}
		needed := r.floorFor(0)
		if len(places) == n {
			needed = r.floorFor(places[n-1].score)
		}
		proven := f.Tier <= needed.Tier && f.Points <= needed.Points
		if f = needed; proven {
			break
		}
	}
	pins, err := r.pins(ctx)
	places = withPins(places, pins)
	return places[:min(n, len(places))], f, err
}

// tidy drops the digits that are only the noise of floating point.
func tidy(score float64) float64 {
	if score != math.Trunc(score) {
		score, _ = strconv.ParseFloat(strconv.FormatFloat(score, 'g', 12, 64), 64)
	}
	return score
}
