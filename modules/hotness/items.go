package hotness

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/modules/article/articleevent"
	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
	"github.com/hotboard/hotboard/platform/postgres"
)

// An item is an article on a board or in a feed.
type item struct {
	Rank     int                  `json:"rank,omitempty" doc:"From 1. Absent, with the score, past the ranked part of a feed." example:"1"`
	Score    *float64             `json:"score,omitempty" example:"4821"`
	Article  document             `json:"article"`
	Counts   behaviorevent.Counts `json:"counts" doc:"Over the article's whole life."`
	Rules    []Effect             `json:"rules,omitempty" doc:"The editorial rules at work on it."`
	Movement *int                 `json:"movement,omitempty" doc:"Places gained since an hour ago, on hot and trending."`
	New      bool                 `json:"new,omitempty" doc:"It was not in the top 100 an hour ago."`

	serial      int64
	id          string
	publishedAt time.Time
}

// pin returns the position of its newest pin, or 0.
func (it item) pin() int {
	if i := slices.IndexFunc(it.Rules, func(e Effect) bool { return e.Kind == pin }); i >= 0 {
		return it.Rules[i].Position
	}
	return 0
}

// A document is an encoded article.
type document []byte

func (d document) MarshalJSON() ([]byte, error) { return json.RawMessage(d).MarshalJSON() }

func (document) Schema(registry huma.Registry) *huma.Schema {
	return registry.Schema(reflect.TypeFor[articleevent.Article](), true, "")
}

// findItems returns the articles a that a table holds, without rank or score.
func (v view) findItems(ctx context.Context, table, order string, args any) ([]item, error) {
	items, err := postgres.Select(ctx, v.tx,
		func(i *item) []any {
			return i.Counts.AppendFields(&i.serial, &i.id, &i.publishedAt, (*[]byte)(&i.Article))
		}, `
		SELECT a.serial, a.id, a.published_at, a.document, `+each(lifetime)+`
		FROM (`+table+`) a LEFT JOIN hotness.scores s ON s.article_id = a.id ORDER BY `+order, args)
	if err != nil {
		return nil, fmt.Errorf("read items: %w", err)
	}
	return items, nil
}

// rankedItems returns the items of the articles that had some scores, the
// first at rank from+1. It leaves out those that fail a condition.
func (v view) rankedItems(ctx context.Context, s standing, from int, condition string, args pgx.NamedArgs) ([]item, error) {
	args["serials"] = s.Serials[from:]
	items, err := v.findItems(ctx, `SELECT * FROM hotness.articles a WHERE serial = ANY (@serials::bigint[]) AND `+condition,
		`array_position(@serials::bigint[], a.serial)`, args)
	for i := range items {
		n := slices.Index(s.Serials, items[i].serial)
		items[i].Rank, items[i].Score = n+1, &s.Scores[n]
	}
	return items, err
}

// A standing is the order of a board, reduced to what a cursor or a snapshot keeps.
type standing struct {
	Serials []int64   `json:"a"`
	Scores  []float64 `json:"s"`
}

func standingOf(places []place) standing {
	s := standing{make([]int64, len(places)), make([]float64, len(places))}
	for i, p := range places {
		s.Serials[i], s.Scores[i] = p.serial, tidy(p.score)
	}
	return s
}

// items returns a board's places as clients see them.
func (r *ranking) items(ctx context.Context, s standing) ([]item, error) {
	items, err := r.rankedItems(ctx, s, 0, `true`, pgx.NamedArgs{})
	if err != nil {
		return nil, err
	}
	return items, r.annotate(ctx, r.key, r.rules, items)
}

// annotate adds to ranked items the rules at work on them, and their movement.
func (v view) annotate(ctx context.Context, key boardKey, rules ruleSet, items []item) error {
	earlier, err := v.anHourAgo(ctx, key)
	for i := range items {
		it := &items[i]
		for _, r := range rules.on(it.id) {
			if r.Kind != exclude { // which came after the first page of a feed, and does nothing here
				it.Rules = append(it.Rules, r.Effect)
			}
		}
		if earlier == nil {
			continue
		}
		if n := slices.Index(earlier.Serials, it.serial); n >= 0 {
			it.Movement = new(n + 1 - it.Rank)
		} else {
			it.New = true
		}
	}
	return err
}

// top returns the first n items of a board.
func (v view) top(ctx context.Context, key boardKey, n int) ([]item, error) {
	r, err := v.ranking(ctx, key)
	if err != nil {
		return nil, err
	}
	places, _, err := r.best(ctx, n, nil)
	if err != nil {
		return nil, err
	}
	return r.items(ctx, standingOf(places))
}
