package postgres

import (
	"context"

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
