package behavior

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/danielgtaylor/huma/v2"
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

func (m *Module) getTrendingQueries(ctx context.Context, in *trendingInput) (*huma.StreamResponse, error) {
	key := queryBoardKey{first: behaviorevent.QuarterOf(m.now()) - quartersIn[in.Period], epoch: m.queries.epoch.Load()}
	if httpapi.CallerOf(ctx).Role == httpapi.RolePublic {
		key.minReaders = m.settings.MinReaders
	}
	board, err := m.queries.cache.Get(ctx, key, otter.LoaderFunc[queryBoardKey, countedQueries](m.queries.count))
	return httpapi.Cacheable(queryBoard{board.items[:min(len(board.items), in.Limit)]}, err)
}

// queryBoards shares each count of queries among all who ask for a while.
type queryBoards struct {
	db    *pgxpool.Pool
	cache *otter.Cache[queryBoardKey, countedQueries]
	// epoch sets aside all that was cached, or is being counted, before it changed.
	epoch atomic.Int64
}

type queryBoardKey struct {
	first      int32 // quarter hour
	minReaders int
	epoch      int64
}

type countedQueries struct {
	items []trendingQuery
	took  time.Duration
}

func newQueryBoards(db *pgxpool.Pool) *queryBoards {
	// However often a board is asked for, counting it takes at most a fiftieth of a core.
	lasts := func(e otter.Entry[queryBoardKey, countedQueries]) time.Duration {
		return max(50*e.Value.took, time.Second)
	}
	return &queryBoards{db: db, cache: otter.Must(&otter.Options[queryBoardKey, countedQueries]{
		MaximumSize: 64, ExpiryCalculator: otter.ExpiryWritingFunc(lasts),
	})}
}

// count ranks queries by their readers, so that no reader lifts one alone. Each anonymous search stands for one.
func (b *queryBoards) count(ctx context.Context, key queryBoardKey) (countedQueries, error) {
	began := time.Now()
	// Others may be waiting for this count, so it outlives the request that began it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
	defer cancel()
	items, err := postgres.Select(ctx, b.db, func(q *trendingQuery) []any { return []any{&q.Query, &q.Searches, &q.Readers} }, `
		SELECT normalized, sum(searches)::bigint AS searches, count(*) FILTER (WHERE reader <> '') AS readers
		FROM (SELECT normalized, reader, count(*) AS searches FROM behavior.searches WHERE at >= $1 GROUP BY normalized, reader) by_reader
		GROUP BY normalized HAVING count(*) FILTER (WHERE reader <> '') >= $2
		ORDER BY sum(CASE WHEN reader = '' THEN searches ELSE 1 END) DESC, searches DESC, normalized LIMIT 100`,
		behaviorevent.QuarterStart(key.first), key.minReaders)
	if err != nil {
		return countedQueries{}, fmt.Errorf("count queries: %w", err)
	}
	for i := range items {
		items[i].Rank = i + 1
	}
	return countedQueries{items, time.Since(began)}, nil
}
