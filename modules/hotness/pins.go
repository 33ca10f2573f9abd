package hotness

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hotboard/hotboard/platform/postgres"
)

// A pinned article has its place by an editor's choice.
type pinned[T any] struct {
	place    T
	position int
}

// pins returns the pins that are in effect, in the order in which they take
// their places. A pin overrides age, score and the cap on authors, but not
// listing, the board's scope or an exclusion.
func (r *ranking) pins(ctx context.Context) ([]pinned[place], error) {
	if len(r.rules.articles(pin)) == 0 {
		return nil, nil
	}
	places, err := postgres.Select(ctx, r.tx, (*place).fields,
		`SELECT serial, id, score FROM `+r.scored(inScope+` AND `+notExcluded+` AND a.id = ANY (@pinned::text[])`), r.args)
	if err != nil {
		return nil, fmt.Errorf("score pinned articles: %w", err)
	}
	// Rules are newest first. The newest pin of an article holds, and the newest on a position gets it.
	var pins []pinned[place]
	for _, rule := range r.rules.active {
		if i := slices.IndexFunc(places, func(p place) bool { return p.id == rule.ArticleID }); rule.Kind == pin && i >= 0 {
			pins = append(pins, pinned[place]{places[i], rule.Position})
			places = slices.Delete(places, i, i+1)
		}
	}
	slices.SortStableFunc(pins, func(a, b pinned[place]) int { return cmp.Compare(a.position, b.position) })
	return pins, nil
}

// withPins puts pins among the earned places. A pin whose position is taken
// gets the next, and one past the end of the board goes last.
func withPins[T any](earned []T, pins []pinned[T]) []T {
	places := make([]T, 0, len(earned)+len(pins))
	for _, p := range pins {
		before := min(max(p.position-1-len(places), 0), len(earned))
		places, earned = append(append(places, earned[:before]...), p.place), earned[before:]
	}
	return append(places, earned...)
}
