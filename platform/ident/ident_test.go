package ident

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCheck(t *testing.T) {
	t.Parallel()
	for id, want := range map[string]error{
		"a": nil, "a/b ?c": nil, "夜行列车": nil, "👩‍💻": nil, strings.Repeat("é", 256): nil,
		"": errEmpty, strings.Repeat("é", 256) + "a": errLong, "\xff": errUTF8, "a\xc3": errUTF8,
		"a\x00": errControl, "a\n": errControl, "\x7f": errControl, "\u0085": errControl,
	} {
		assert.Equal(t, want, Check([]byte(id)), "%q", id)
	}
}

func TestAnIntegerKeepsItsDigits(t *testing.T) {
	t.Parallel()
	var ids []ID
	require.NoError(t, json.Unmarshal([]byte(`[1302977754114826241, -9223372036854775809, 0, "007", "a\u00e9", null]`), &ids))
	assert.Equal(t, []ID{"1302977754114826241", "-9223372036854775809", "0", "007", "aé", ""}, ids)
}

func TestOtherValuesAreNotIDs(t *testing.T) {
	t.Parallel()
	for _, value := range []string{"1.0", "1.3E+18", "1e3", "true", "[]", `{"id": 1}`} {
		var id ID
		require.NoError(t, json.Unmarshal([]byte(value), &id))
		assert.Equal(t, ErrType, id.Check(), value)
	}
}

// FuzzCheck holds the quick path for ASCII to the rule as it is stated.
func FuzzCheck(f *testing.F) {
	for _, seed := range []string{"", "a", "~\x7f", "é\x00", "\xc2\x85", "\xed\xa0\x80"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, id string) {
		good := len(id) >= 1 && len(id) <= MaxBytes && utf8.ValidString(id) && !strings.ContainsFunc(id, unicode.IsControl)
		assert.Equal(t, good, Check([]byte(id)) == nil)
	})
}
