package postgres

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Range is the ids above After, up to and including Through, by bytes.
type Range struct{ After, Through string }

// lastID sorts after any id of up to 512 bytes.
var lastID = strings.Repeat(string(utf8.MaxRune), 129)

// EveryNth returns every nth of the ids that a query selects.
func EveryNth(ctx context.Context, db Querier, ids string, n int) ([]string, error) {
	return Select(ctx, db, Value[string],
		`SELECT id FROM (SELECT id, row_number() OVER (ORDER BY id) FROM (`+ids+`) ids (id)) numbered WHERE row_number % $1 = 0`, n)
}

// Ranges returns ranges that together hold every id once, cut at the given ids.
func Ranges(cuts []string) []Range {
	var ranges []Range
	after := ""
	for _, through := range append(slices.Compact(slices.Sorted(slices.Values(cuts))), lastID) {
		ranges, after = append(ranges, Range{after, through}), through
	}
	return ranges
}
