package article

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/modules/article/articleevent"
	"github.com/hotboard/hotboard/platform/bus"
	"github.com/hotboard/hotboard/platform/postgres"
)

const articleColumns = `a.id, a.title, a.channel, a.published_at, a.status, a.url, a.author, a.tags, a.metadata`

func articleFields(a *articleevent.Article) []any {
	return []any{&a.ID, &a.Title, &a.Channel, &a.PublishedAt, &a.Status, &a.URL, &a.Author, &a.Tags, (*[]byte)(&a.Metadata)}
}

// nextVersion makes tx the only change to the catalogue until it ends.
func nextVersion(ctx context.Context, tx postgres.Querier) (version int64, err error) {
	err = tx.QueryRow(ctx, `UPDATE article.catalogue SET version = platform.next_version(version) RETURNING version`).Scan(&version)
	if err != nil {
		return 0, fmt.Errorf("lock the catalogue: %w", err)
	}
	return version, nil
}

func changesOf(articles []articleevent.Article, version int64) []articleevent.Change {
	changes := make([]articleevent.Change, len(articles))
	for i := range articles {
		changes[i] = articleevent.Change{ID: articles[i].ID, Version: version, Article: &articles[i]}
	}
	return changes
}

func (m *Module) announce(ctx context.Context, tx pgx.Tx, changes []articleevent.Change) error {
	records, err := bus.PackJSON(0, changes)
	if err != nil {
		return err
	}
	return m.Bus.Stage(ctx, tx, changesTopic, records)
}

// kept is a field of the draft d, or of the article old if d says to keep it.
func kept(field string) string {
	return fmt.Sprintf(`CASE WHEN strpos(d.keep, '%[1]s') > 0 AND old.id IS NOT NULL THEN old.%[1]s ELSE d.%[1]s END AS %[1]s`, field)
}

// save stores at least one draft, and returns the articles and how many are new.
func (m *Module) save(ctx context.Context, drafts []draft) (articles []articleevent.Article, created int, err error) {
	columns := postgres.Columns(drafts, func(d draft) []any {
		return []any{
			string(d.ID), string(d.Title), string(d.Channel), d.PublishedAt, string(d.Status), string(d.URL), string(d.Author), d.Tags, d.Metadata.text,
			strings.Join(d.Keep, " "),
		}
	})
	err = pgx.BeginFunc(ctx, m.DB, func(tx pgx.Tx) error {
		version, err := nextVersion(ctx, tx)
		if err != nil {
			return err
		}
		articles, err = postgres.Select(ctx, tx, func(a *articleevent.Article) []any { return append(articleFields(a), &created) }, `
			WITH drafts AS (
				SELECT d.id, d.title, `+kept("channel")+`, coalesce(d.published_at, old.published_at, $11) AS published_at,
					coalesce(nullif(d.status, ''), old.status, switch.status, 'published') AS status,
					`+kept("url")+`, `+kept("author")+`, `+kept("tags")+`, `+kept("metadata")+`, old.id IS NULL AS created
				FROM unnest($1::text[], $2::text[], $3::text[], $4::timestamptz[], $5::text[], $6::text[], $7::text[], $8::jsonb[], $9::json[], $10::text[])
					AS d (id, title, channel, published_at, status, url, author, tags, metadata, keep)
				LEFT JOIN article.articles old ON old.id = d.id
				LEFT JOIN article.switches switch ON switch.id = d.id
			), switched AS (
				INSERT INTO article.switches AS old SELECT id, status, $11 FROM unnest($1::text[], $5::text[]) AS d (id, status) WHERE status = 'down'
				ON CONFLICT (id) DO UPDATE SET status = excluded.status, at = greatest(old.at, excluded.at)
			)
			INSERT INTO article.articles AS a SELECT `+articleColumns+` FROM drafts a
			ON CONFLICT (id) DO UPDATE SET title = excluded.title, channel = excluded.channel, published_at = excluded.published_at,
				status = excluded.status, url = excluded.url, author = excluded.author, tags = excluded.tags, metadata = excluded.metadata
			RETURNING `+articleColumns+`, (SELECT count(*) FROM drafts WHERE created)`,
			append(columns, m.Now())...)
		if err != nil {
			return fmt.Errorf("store articles: %w", err)
		}
		return m.announce(ctx, tx, changesOf(articles, version))
	})
	return articles, created, err
}

func (m *Module) remove(ctx context.Context, id string) error {
	return pgx.BeginFunc(ctx, m.DB, func(tx pgx.Tx) error {
		version, err := nextVersion(ctx, tx)
		if err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `WITH switch AS (DELETE FROM article.switches WHERE id = $1) DELETE FROM article.articles WHERE id = $1`, id)
		if err != nil {
			return fmt.Errorf("delete an article: %w", err)
		}
		return m.announce(ctx, tx, []articleevent.Change{{ID: id, Version: version}})
	})
}

func (m *Module) find(ctx context.Context, condition string, args ...any) ([]articleevent.Article, error) {
	articles, err := postgres.Select(ctx, m.DB, articleFields, `SELECT `+articleColumns+` FROM article.articles a WHERE `+condition, args...)
	if err != nil {
		return nil, fmt.Errorf("read articles: %w", err)
	}
	return articles, nil
}

// IDsIn returns the ids of a channel's articles.
func (m *Module) IDsIn(ctx context.Context, channel string) ([]string, error) {
	return postgres.Select(ctx, m.DB, postgres.Value[string], `SELECT id FROM article.articles WHERE channel = $1`, channel)
}

// Split returns every nth id, in order, to divide a pass over the catalogue.
func (m *Module) Split(ctx context.Context, n int) ([]string, error) {
	return postgres.EveryNth(ctx, m.DB, `SELECT id FROM article.articles`, n)
}

// Articles returns the articles in a range of ids, as they are at version or later.
func (m *Module) Articles(ctx context.Context, ids postgres.Range) (articles []articleevent.Article, version int64, err error) {
	if version, err = nextVersion(ctx, m.DB); err != nil {
		return nil, 0, err
	}
	articles, err = m.find(ctx, `id > $1 AND id <= $2`, ids.After, ids.Through)
	return articles, version, err
}
