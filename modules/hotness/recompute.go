package hotness

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/modules/article/articleevent"
	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
	"github.com/hotboard/hotboard/platform/jobs"
	"github.com/hotboard/hotboard/platform/postgres"
)

const articlesPerShard = 1000

// A Catalogue is the truth about articles.
type Catalogue interface {
	// Split returns every nth id.
	Split(ctx context.Context, n int) ([]string, error)
	// Articles returns a range as it is at version or later.
	Articles(ctx context.Context, ids postgres.Range) (articles []articleevent.Article, version int64, err error)
}

// A Counter is the truth about counts.
type Counter interface {
	// Split returns every nth id.
	Split(ctx context.Context, n int) ([]string, error)
	// Aggregates returns a range in the order of its ids, with all periods from
	// since on. They hold every change up to version, and none bears a lower one.
	Aggregates(ctx context.Context, ids postgres.Range, since behaviorevent.Horizon) (all []behaviorevent.Aggregate, version int64, err error)
}

// RecomputeShards divides all ids into shards for Recompute.
func (m *Module) RecomputeShards(ctx context.Context) ([]string, error) {
	registered, err1 := m.Catalogue.Split(ctx, articlesPerShard)
	counted, err2 := m.Counter.Split(ctx, articlesPerShard)
	if err := errors.Join(err1, err2); err != nil {
		return nil, fmt.Errorf("divide the articles: %w", err)
	}
	return shardKeys(postgres.Ranges(append(registered, counted...)))
}

// Recompute makes a shard's articles and scores equal to the truth, and counts
// those that were not.
//
// Repairs take the path of live changes, and bear the version at which the
// truth was read. So they never undo a newer update, and nothing is emptied.
func (m *Module) Recompute(ctx context.Context, shard jobs.Shard) (jobs.Result, error) {
	var ids postgres.Range
	if err := json.Unmarshal([]byte(shard.Key), &ids); err != nil {
		return nil, fmt.Errorf("read the shard's range: %w", err)
	}
	articles, catalogueVersion, err := m.Catalogue.Articles(ctx, ids)
	if err != nil {
		return nil, err
	}
	// Periods about to be pruned may already be gone on one side.
	since := m.horizon(2 * time.Hour)
	aggregates, countsVersion, err := m.Counter.Aggregates(ctx, ids, since)
	if err != nil {
		return nil, err
	}
	// What is still on its way here is not drift.
	if err := m.Bus.Sync(ctx); err != nil {
		return nil, err
	}

	result := jobs.Result{"articles": int64(len(articles)), "scores": int64(len(aggregates))}
	if result["repaired_articles"], err = m.repairArticles(ctx, ids, articles, catalogueVersion); err != nil {
		return nil, fmt.Errorf("repair articles: %w", err)
	}
	wrongCounts, err := m.repairScores(ctx, ids, aggregates, countsVersion, since)
	if err != nil {
		return nil, fmt.Errorf("repair scores: %w", err)
	}
	wrongPasts, err := m.repairPasts(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("repair faded scores: %w", err)
	}
	result["repaired_scores"] = int64(len(slices.Compact(slices.Sorted(slices.Values(append(wrongCounts, wrongPasts...))))))
	if result["repaired_articles"]+result["repaired_scores"] > 0 {
		m.Logger.WarnContext(ctx, "the recomputation repaired drift", "articles", result["repaired_articles"], "scores", result["repaired_scores"])
	}
	return result, nil
}

// RecomputeIfStale asks for a recomputation if the half-life setting has changed since the last start.
func (m *Module) RecomputeIfStale(ctx context.Context) error {
	return pgx.BeginFunc(ctx, m.DB, func(tx pgx.Tx) error {
		inForce, err := m.formulaInForce(ctx, tx)
		if err != nil {
			return err
		}
		if stale, err := hasOtherHalfLife(ctx, tx, inForce.Formula); !stale {
			return err
		}
		return m.RequestRecompute(ctx, tx)
	})
}

func (m *Module) repairArticles(ctx context.Context, ids postgres.Range, articles []articleevent.Article, version int64) (repaired int64, err error) {
	changes, known := make([]articleevent.Change, 0, len(articles)), make([]string, len(articles))
	for i := range articles {
		changes, known[i] = append(changes, articleevent.Change{ID: articles[i].ID, Version: version, Article: &articles[i]}), articles[i].ID
	}
	ghosts, err := postgres.Select(ctx, m.DB, func(c *articleevent.Change) []any { return []any{&c.ID, &c.Version} },
		`SELECT id, $4::bigint FROM hotness.articles WHERE id > $1 AND id <= $2 AND document IS NOT NULL AND id <> ALL ($3)`, ids.After, ids.Through, known, version)
	if changes = append(changes, ghosts...); err != nil || len(changes) == 0 {
		return 0, err
	}
	err = pgx.BeginFunc(ctx, m.DB, func(tx pgx.Tx) error {
		repaired, err = m.storeListings(ctx, tx, changes, `
			(a.published, a.published_at, a.channel, a.author, a.tags, a.document::text) IS DISTINCT FROM
			(excluded.published, excluded.published_at, excluded.channel, excluded.author, excluded.tags, excluded.document::text)`)
		return err
	})
	return repaired, err
}
