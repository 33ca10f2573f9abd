package hotness

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/modules/article/articleevent"
	"github.com/hotboard/hotboard/platform/postgres"
)

// A listing is what hotness.articles holds of the catalogue.
type listing struct {
	articleevent.Article
	version  int64
	document json.RawMessage // nil if deleted
}

func listingOf(change articleevent.Change) (listing, error) {
	if change.Article == nil {
		return listing{Article: articleevent.Article{ID: change.ID}, version: change.Version}, nil
	}
	document, err := json.Marshal(change.Article)
	if err != nil {
		return listing{}, fmt.Errorf("encode an article: %w", err)
	}
	l := listing{*change.Article, change.Version, document}
	if len(l.Tags) == 0 {
		l.Tags = nil // as after a trip through JSON, or a recomputation would see drift
	}
	return l, nil
}

func (l listing) values() []any {
	return []any{l.ID, l.version, l.Status == articleevent.Published, l.PublishedAt, l.Channel, l.Author, l.Tags, l.document}
}

// listingRows is the newest of the listings given for each article.
const listingRows = `(
	SELECT DISTINCT ON (id) * FROM unnest($1::text[], $2::bigint[], $3::bool[], $4::timestamptz[], $5::text[], $6::text[], $7::jsonb[], $8::json[])
		AS given (id, version, published, published_at, channel, author, tags, document)
	ORDER BY id, version DESC)`

// applyChanges brings the copy of the catalogue up to date.
func (m *Module) applyChanges(ctx context.Context, tx pgx.Tx, _ int, changes []articleevent.Change) error {
	_, err := m.storeListings(ctx, tx, changes, `true`)
	return err
}

// storeListings applies the changes that meet a condition on the stored row a
// and the change excluded, and returns how many did.
func (m *Module) storeListings(ctx context.Context, tx pgx.Tx, changes []articleevent.Change, condition string) (int64, error) {
	listings := make([]listing, len(changes))
	for i, change := range changes {
		var err error
		if listings[i], err = listingOf(change); err != nil {
			return 0, err
		}
	}
	revision, err := revise(ctx, tx)
	if err != nil {
		return 0, err
	}
	// An article appears when it comes up or has its embargo cut short.
	tag, err := tx.Exec(ctx, `
		INSERT INTO hotness.articles AS a (id, version, published, published_at, channel, author, tags, document, appeared)
		SELECT *, $9 FROM `+listingRows+` newest
		ON CONFLICT (id) DO UPDATE SET version = excluded.version, published = excluded.published, published_at = excluded.published_at,
			channel = excluded.channel, author = excluded.author, tags = excluded.tags, document = excluded.document,
			appeared = CASE WHEN NOT a.published OR a.published_at > $10 THEN $9 ELSE a.appeared END,
			moved = CASE WHEN a.channel <> excluded.channel THEN $9 ELSE a.moved END
		WHERE a.version <= excluded.version AND `+condition,
		append(postgres.Columns(listings, listing.values), revision, m.Now())...)
	if err != nil {
		return 0, fmt.Errorf("store articles: %w", err)
	}
	return tag.RowsAffected(), nil
}
