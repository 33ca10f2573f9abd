package hotness

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/modules/article/articleevent"
	"github.com/hotboard/hotboard/platform/bus"
	"github.com/hotboard/hotboard/platform/postgres"
)

// Deletions returns the deletions of articles that a database without Kafka has
// applied or queued. An article may have been registered again since.
func Deletions(ctx context.Context, db postgres.Querier) ([]articleevent.Change, error) {
	deletions, err := postgres.Select(ctx, db, func(c *articleevent.Change) []any { return []any{&c.ID, &c.Version} },
		`SELECT id, version FROM hotness.articles WHERE document IS NULL AND version > 0`)
	if err != nil {
		return nil, fmt.Errorf("read deleted articles: %w", err)
	}
	waiting, err := bus.Queued(ctx, db, changesTopic)
	if err != nil {
		return nil, err
	}
	for _, record := range waiting {
		var changes []articleevent.Change
		if json.Unmarshal(record, &changes) != nil {
			continue // it would have become a dead letter
		}
		for _, change := range changes {
			if change.Article == nil {
				deletions = append(deletions, change)
			}
		}
	}
	return deletions, nil
}

// RepeatRemovals applies changes of the catalogue to a database restored from a
// backup, so that its first board shows them, and adds the takedown rules of
// newer that it lacks. It returns the number of those.
func (m *Module) RepeatRemovals(ctx context.Context, newer postgres.Querier, changes []articleevent.Change) (added int, err error) {
	rules, err := findRules(ctx, newer, `kind = $1 ORDER BY id`, takedown)
	if err != nil {
		return 0, err
	}
	err = m.edit(ctx, func(tx pgx.Tx, _ int64) error {
		if len(changes) > 0 {
			if err := m.applyChanges(ctx, tx, 0, changes); err != nil {
				return err
			}
		}
		for _, r := range rules {
			tag, err := tx.Exec(ctx, `
				WITH held AS (INSERT INTO hotness.articles (id, held) VALUES ($5, true) ON CONFLICT (id) DO UPDATE SET held = true)
				INSERT INTO hotness.rules (`+ruleColumns+`) SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13
				WHERE NOT EXISTS (SELECT FROM hotness.rules WHERE (kind, article_id, created_at) = ($1, $5, $11))`, r.fields()[1:]...)
			if err != nil {
				return fmt.Errorf("repeat a takedown: %w", err)
			}
			added += int(tag.RowsAffected())
		}
		return nil
	})
	return added, err
}
