package httpapi

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestACursorOpensOnlyWhereItWasSealed(t *testing.T) {
	t.Parallel()
	cursors := Cursors{Secret: "one"}
	token := cursors.Seal("feed/a", int64(1302977754114826241))
	var position int64
	require.NoError(t, cursors.Open("feed/a", token, &position))
	assert.EqualValues(t, 1302977754114826241, position)

	require.ErrorContains(t, cursors.Open("feed/b", token, &position), "query.cursor")
	require.ErrorContains(t, Cursors{Secret: "two"}.Open("feed/a", token, &position), "query.cursor")
	for end := 1; end < len(token); end++ {
		require.ErrorContains(t, cursors.Open("feed/a", token[:end], &position), "query.cursor")
	}
}

func TestCutEndsAPageOnlyIfMoreFollows(t *testing.T) {
	t.Parallel()
	cursors, itself := Cursors{Secret: "one"}, func(n int) any { return n }
	rows, next := Cut(cursors, "s", Page{Limit: 2}, []int{7, 8}, itself)
	assert.Equal(t, []int{7, 8}, rows)
	assert.Empty(t, next)

	rows, next = Cut(cursors, "s", Page{Limit: 2}, []int{7, 8, 9}, itself)
	assert.Equal(t, []int{7, 8}, rows)
	assert.Equal(t, cursors.Seal("s", 8), next)
}

// FuzzCursor checks that no edit of a cursor, or of its scope, opens to anything else.
func FuzzCursor(f *testing.F) {
	cursors := Cursors{Secret: "one"}
	f.Add("feed", cursors.Seal("feed", 41))
	f.Add(`feed"4`, "AAAA")
	f.Fuzz(func(t *testing.T, scope, token string) {
		var position int
		if token != "" && cursors.Open(scope, token, &position) == nil {
			assert.Equal(t, "feed", scope)
			assert.Equal(t, 41, position)
		}
	})
}
