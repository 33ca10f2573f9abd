package behavior

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/platform/postgres"
)

// A keyedSearch has the key that its resends share, or nil if it has no id.
type keyedSearch struct {
	search
	key []byte
}

// merge makes one search of each and its resends, since one statement cannot both insert a row and update it.
func (m *Module) merge(searches []search) (merged []keyedSearch) {
	index := map[readerHash]int{}
	for _, s := range searches {
		if s.ID == "" {
			merged = append(merged, keyedSearch{search: s})
			continue
		}
		// Clients may number each reader's searches from 1, so the id alone would join strangers.
		key := m.hashReader([]byte(s.UserID + "\x00" + s.ID + "\x00" + s.Normalized))
		i, resent := index[key]
		if !resent {
			index[key], merged = len(merged), append(merged, keyedSearch{s, key[:16]})
			continue
		}
		if merged[i].Clicked = cmp.Or(s.Clicked, merged[i].Clicked); len(merged[i].Results) == 0 {
			merged[i].Results = s.Results
		}
	}
	return merged
}

func (m *Module) storeSearches(ctx context.Context, tx pgx.Tx, _ int, searches []search) error {
	if err := awaitErasures(ctx, tx); err != nil {
		return err
	}
	merged := m.merge(searches)
	erased, err := erasedBefore(ctx, m, tx, merged, func(s keyedSearch) ([]byte, int64) { return []byte(s.UserID), s.At.UnixMicro() })
	if err != nil {
		return err
	}
	// A resend without a time of its own would pass for a new search.
	late := slices.DeleteFunc(slices.Clone(merged), func(s keyedSearch) bool { return s.key == nil || !erased(s) })
	err = postgres.Write(ctx, tx, `INSERT INTO behavior.erased_searches SELECT unnest($1::bytea[]), $2 ON CONFLICT DO NOTHING`,
		late, func(s keyedSearch) []any { return []any{s.key} }, m.now())
	if err != nil {
		return fmt.Errorf("remember erased searches: %w", err)
	}
	err = postgres.Write(ctx, tx, `
		INSERT INTO behavior.searches AS old (id, at, reader, query, normalized, results, clicked, key)
		SELECT * FROM unnest($1::text[], $2::timestamptz[], $3::text[], $4::text[], $5::text[], $6::jsonb[], $7::text[], $8::bytea[])
			AS given (id, at, reader, query, normalized, results, clicked, key)
		WHERE NOT EXISTS (SELECT FROM behavior.erased_searches e WHERE e.key = given.key)
		ON CONFLICT (key) WHERE key IS NOT NULL DO UPDATE
		SET clicked = coalesce(nullif(excluded.clicked, ''), old.clicked), results = coalesce(nullif(old.results, '[]'), excluded.results)`,
		slices.DeleteFunc(merged, erased), func(s keyedSearch) []any {
			return []any{s.ID, s.At, s.UserID, s.Query, s.Normalized, s.Results, s.Clicked, s.key}
		})
	if err != nil {
		return fmt.Errorf("store searches: %w", err)
	}
	return nil
}

func findSearches(ctx context.Context, db postgres.Querier, condition string, args ...any) ([]search, error) {
	return postgres.Select(ctx, db,
		func(s *search) []any {
			return []any{&s.serial, &s.ID, &s.At, &s.UserID, &s.Query, &s.Normalized, &s.Results, &s.Clicked}
		},
		`SELECT serial, id, at, reader, query, normalized, results, clicked FROM behavior.searches WHERE `+condition, args...)
}
