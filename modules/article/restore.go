package article

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hotboard/hotboard/modules/article/articleevent"
	"github.com/hotboard/hotboard/platform/postgres"
)

// RepeatRemovals deletes and takes down, in a database restored from a backup,
// the articles that newer has since. It returns the changes, unannounced, and
// how many of the backup's articles they touched.
//
// The catalogue keeps nothing of a deleted article, and one that it lacks may
// be from a later backup than its own, so deletions must be given.
func RepeatRemovals(ctx context.Context, restored, newer postgres.Querier, deletions []articleevent.Change, now time.Time) ([]articleevent.Change, int, error) {
	deletions, deleted, err := repeatDeletions(ctx, restored, newer, deletions)
	if err != nil {
		return nil, 0, fmt.Errorf("repeat deletions: %w", err)
	}
	takedowns, err := repeatTakedowns(ctx, restored, newer, now)
	if err != nil {
		return nil, 0, fmt.Errorf("repeat takedowns: %w", err)
	}
	return slices.Concat(deletions, takedowns), deleted + len(takedowns), nil
}

func repeatDeletions(ctx context.Context, restored, newer postgres.Querier, deletions []articleevent.Change) (_ []articleevent.Change, deleted int, _ error) {
	if len(deletions) == 0 {
		return nil, 0, nil
	}
	var backedUp int64
	if err := restored.QueryRow(ctx, `SELECT version FROM article.catalogue`).Scan(&backedUp); err != nil {
		return nil, 0, err
	}
	columns := func(c articleevent.Change) []any { return []any{c.ID, c.Version} }
	deletions, err := postgres.Select(ctx, newer, func(c *articleevent.Change) []any { return []any{&c.ID, &c.Version} }, `
		SELECT * FROM unnest($1::text[], $2::bigint[]) AS d (id, version)
		WHERE version > $3 AND NOT EXISTS (SELECT FROM article.articles a WHERE a.id = d.id)`,
		append(postgres.Columns(deletions, columns), backedUp)...)
	if err != nil || len(deletions) == 0 {
		return nil, 0, err
	}
	tag, err := restored.Exec(ctx, `WITH switch AS (DELETE FROM article.switches WHERE id = ANY($1)) DELETE FROM article.articles WHERE id = ANY($1)`,
		postgres.Columns(deletions, columns)[0])
	return deletions, int(tag.RowsAffected()), err
}

// repeatTakedowns leaves a switch for each article that the backup lacks, so
// that it is down when it is registered again or comes back with a later backup.
func repeatTakedowns(ctx context.Context, restored, newer postgres.Querier, now time.Time) ([]articleevent.Change, error) {
	ids, err1 := postgres.Select(ctx, newer, postgres.Value[string], `
		SELECT id FROM article.articles a FULL JOIN article.switches s USING (id) WHERE coalesce(a.status, s.status) = $1`, articleevent.Down)
	version, err2 := nextVersion(ctx, restored)
	if err := errors.Join(err1, err2); err != nil {
		return nil, err
	}
	articles, err := postgres.Select(ctx, restored, articleFields, `
		WITH switch AS (
			INSERT INTO article.switches (id, status, at) SELECT id, $2, $3 FROM unnest($1::text[]) AS down (id)
			WHERE NOT EXISTS (SELECT FROM article.articles a WHERE a.id = down.id)
			ON CONFLICT (id) DO UPDATE SET status = excluded.status, at = excluded.at
		)
		UPDATE article.articles a SET status = $2 WHERE id = ANY($1) AND status <> $2 RETURNING `+articleColumns, ids, articleevent.Down, now)
	return changesOf(articles, version), err
}
