package behavior

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/maypok86/otter/v2"

	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/postgres"
)

type trendingQuery struct {
	Rank     int    `json:"rank" example:"1"`
	Query    string `json:"query" example:"night trains"`
	Searches int64  `json:"searches" example:"48"`
	Readers  int64  `json:"readers" doc:"Distinct readers." example:"41"`
}

type queryBoard struct {
	Items []trendingQuery `json:"items"`
}

type trendingInput struct {
	Period string `query:"period" enum:"1h,24h,7d" default:"24h" doc:"This quarter hour, and that long before it."`
	Limit  int    `query:"limit" default:"30" minimum:"1" maximum:"100"`
}

var quartersIn = map[string]int32{"1h": 4, "24h": 96, "7d": 7 * 96}

func (m *Module) getTrendingQueries(ctx context.Context, in *trendingInput) (*httpapi.Reply[queryBoard], error) {
	key := queryBoardKey{first: behaviorevent.QuarterOf(m.now()) - quartersIn[in.Period], epoch: m.queries.epoch.Load()}
	if httpapi.CallerOf(ctx).Role == httpapi.RolePublic {
		key.minReaders = m.settings.MinReaders
	}
	items, err := m.queries.cache.Get(ctx, key, m.queries)
	return httpapi.Answer(queryBoard{items[:min(len(items), in.Limit)]}, err)
}

// queryBoards counts queries for all who ask within a second.
type queryBoards struct {
	db    *pgxpool.Pool
	cache *otter.Cache[queryBoardKey, []trendingQuery]
	// epoch sets aside all that was cached, or is being counted, before it changed.
	epoch atomic.Int64
}

type queryBoardKey struct {
	first      int32 // quarter hour
	minReaders int
	epoch      int64
}

func newQueryBoards(db *pgxpool.Pool) *queryBoards {
	return &queryBoards{db: db, cache: otter.Must(&otter.Options[queryBoardKey, []trendingQuery]{
		MaximumSize: 64, ExpiryCalculator: otter.ExpiryWriting[queryBoardKey, []trendingQuery](time.Second),
	})}
}

// Load implements otter.Loader.
func (b *queryBoards) Load(ctx context.Context, key queryBoardKey) ([]trendingQuery, error) {
	// Others may be waiting for this count, so it outlives the request that began it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
	defer cancel()
	items, err := postgres.Select(ctx, b.db, func(q *trendingQuery) []any { return []any{&q.Query, &q.Searches, &q.Readers} }, `
		SELECT normalized, sum(searches)::bigint AS searches, count(*) FILTER (WHERE reader <> '') AS readers
		FROM (SELECT normalized, reader, count(*) AS searches FROM behavior.searches WHERE at >= $1 GROUP BY normalized, reader) by_reader
		GROUP BY normalized HAVING count(*) FILTER (WHERE reader <> '') >= $2
		ORDER BY searches DESC, readers DESC, normalized LIMIT 100`, behaviorevent.QuarterStart(key.first), key.minReaders)
	if err != nil {
		return nil, fmt.Errorf("count queries: %w", err)
	}
	for i := range items {
		items[i].Rank = i + 1
	}
	return items, nil
}

// Reload implements otter.Loader.
func (b *queryBoards) Reload(ctx context.Context, key queryBoardKey, _ []trendingQuery) ([]trendingQuery, error) {
	return b.Load(ctx, key)
}
