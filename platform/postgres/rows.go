package postgres

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

// Columns turns rows into one array for each column: the arguments of a
// set-based statement over unnest($1, $2, ...). rows must not be empty.
func Columns[T any](rows []T, values func(T) []any) []any {
	var columns []pgtype.FlatArray[any]
	for i, row := range rows {
		for c, value := range values(row) {
			if i == 0 {
				columns = append(columns, make(pgtype.FlatArray[any], len(rows)))
			}
			columns[c][i] = value
		}
	}
	args := make([]any, len(columns))
	for c, column := range columns {
		args[c] = column
	}
	return args
}

// Select returns the rows of a query, each scanned into the pointers that
// fields gives for a new T. The result is never nil, so it encodes as [].
func Select[T any](ctx context.Context, db Querier, fields func(*T) []any, sql string, args ...any) ([]T, error) {
	rows, err := db.Query(ctx, sql, args...)
	if err != nil {
		return nil, err
	}
	var row, zero T
	all := []T{}
	_, err = pgx.ForEachRow(rows, fields(&row), func() error {
		all, row = append(all, row), zero
		return nil
	})
	return all, err
}

// Value is the fields function of Select for a query with one column.
func Value[T any](value *T) []any { return []any{value} }

// Write runs a set-based statement whose arguments are the Columns of rows,
// then args. Without rows it does nothing.
func Write[T any](ctx context.Context, db Querier, sql string, rows []T, values func(T) []any, args ...any) error {
	if len(rows) == 0 {
		return nil
	}
	_, err := db.Exec(ctx, sql, append(Columns(rows, values), args...)...)
	return err
}

// Copy inserts rows that are sure to be new. table has its schema, and columns commas between them.
func Copy[T any](ctx context.Context, tx pgx.Tx, table, columns string, rows []T, values func(T) []any) error {
	if len(rows) == 0 {
		return nil
	}
	_, err := tx.CopyFrom(ctx, strings.Split(table, "."), strings.Split(columns, ", "),
		pgx.CopyFromSlice(len(rows), func(i int) ([]any, error) { return values(rows[i]), nil }))
	return err
}

// Prune deletes the rows of table that meet a condition, a few at a time so
// that no lock is held for long, and returns how many there were.
func Prune(ctx context.Context, db Querier, table, condition string, args ...any) (deleted int64, err error) {
	const batch = 10_000
	sql := fmt.Sprintf(`DELETE FROM %[1]s WHERE ctid = ANY (ARRAY (SELECT ctid FROM %[1]s WHERE %[2]s LIMIT %[3]d))`, table, condition, batch)
	for {
		tag, err := db.Exec(ctx, sql, args...)
		if err != nil {
			return deleted, fmt.Errorf("prune %s: %w", table, err)
		}
		if deleted += tag.RowsAffected(); tag.RowsAffected() < batch {
			return deleted, nil
		}
	}
}
