package transfer

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app/transfer/table"
)

func TestTimesAsProgramsWriteThem(t *testing.T) {
	t.Parallel()
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	for want, texts := range map[string][]string{
		"2026-01-31T13:30:00Z": {
			"2026-01-31T13:30:00Z", "2026-01-31T19:00:00+05:30", "2026-01-31 13:30:00Z", "2026-01-31t13:30z", "2026-01-31 14:30:00+01",
			"2026-01-31 08:30:00 -0500", "2026-01-31 13:30:00 UTC", "2026-01-31 13:30:00 +0000 UTC", "Sat, 31 Jan 2026 13:30:00 GMT",
			"2026-01-31 14:30:00", "2026-01-31T14:30", "2026/1/31 14:30", "31.01.2026 14:30", "31/01/2026 14:30:00", "1/31/2026 2:30 PM",
			"Jan 31, 2026, 2:30\u202fpm", "31 January 2026 14:30",
			"1769866200", "1769866200.0", "1769866200000", "1769866200000000", "1769866200000000000",
		},
		"2026-01-31T13:30:00.25Z": {"1769866200.25", "1769866200250", "2026-01-31 14:30:00.250", "2026-01-31 14:30:00.25+01"},
		"2026-07-06T22:00:00Z":    {"2026-07-07", "07/07/2026"},
		"1999-12-31T00:00:00Z":    {"946598400", "946598400000"},
	} {
		for _, text := range texts {
			got, err := (&timeParser{zone: berlin}).parse(text)
			require.NoError(t, err, text)
			assert.Equal(t, want, got.Format(time.RFC3339Nano), text)
		}
	}
}

func TestADateIsNeverGuessed(t *testing.T) {
	t.Parallel()
	for want, texts := range map[error][]string{
		errAmbiguous: {"01/02/2026", "1.2.2026 08:30", "12-11-2026"},
		errCompact:   {"202603011030", "2026030110", "260301103000", "130320261030", "2026030110300000"},
		errNumber:    {"010320261030", "46053", "46053.5625", "20260131", "20260131133000", "0", ".", "17698662000000000000000"},
		errTime:      {"01/02/26", "2026-02-30", "31/13/2026", "2026-01-31 25:00", "2026-01-31 08:30 EST", "1.77E+09", "0000-00-00 00:00:00", "-1", "soon"},
	} {
		for _, text := range texts {
			_, err := (&timeParser{zone: time.UTC}).parse(text)
			require.ErrorIs(t, err, want, text)
		}
	}
	for order, want := range map[string]time.Month{"dmy": time.February, "mdy": time.January} {
		got, err := (&timeParser{zone: time.UTC, order: order}).parse("01/02/2026")
		require.NoError(t, err)
		assert.Equal(t, want, got.Month())
	}
	_, err := (&timeParser{zone: time.UTC, order: "mdy"}).parse("31/01/2026")
	require.ErrorIs(t, err, errTime)
}

func TestAFileHasOneOrderOfDayAndMonth(t *testing.T) {
	t.Parallel()
	p := timeParser{zone: time.UTC}
	for _, text := range []string{"03/03/2026", "13/02/2026", "2026-02-14", "14.02.2026"} {
		_, err := p.parse(text)
		require.NoError(t, err, text)
	}
	_, err := p.parse("02/14/2026")
	require.ErrorIs(t, err, errMixed)
}

func TestUnixTimeThatLooksLikeADateCanBeDeclared(t *testing.T) {
	t.Parallel()
	got, err := (&timeParser{zone: time.UTC, order: "unix"}).parse("2026030110")
	require.NoError(t, err)
	assert.EqualValues(t, 2026030110, got.Unix())
}

func TestTagsAsDatabasesWriteThem(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]any{
		"rail, night": []string{"rail", "night"}, "{rail,night}": []string{"rail", "night"}, "{}": nil,
		`{"night, train",NULL,"a \"b\""}`: []string{"night, train", `a "b"`},
	} {
		r := rowOf(table.Cell{Text: text})
		assert.Equal(t, want, r.list("field"), text)
		require.NoError(t, r.err, text)
	}
	for _, text := range []string{"{rail,night", `{"a": 1}`, "{a},b"} {
		r := rowOf(table.Cell{Text: text})
		r.list("field")
		require.ErrorContains(t, r.err, "must be an array", text)
	}
}

func rowOf(cell table.Cell) *row {
	return &row{source: &source{fields: []table.Field{{Name: "field"}}}, cells: []table.Cell{cell}}
}

func TestAnIDThatWasANumberIsRefused(t *testing.T) {
	t.Parallel()
	for text, refused := range map[string]bool{
		"1.3E+18": true, "-8,84530E+18": true, "1E+18": true, "1.3e18": true, "42.0": true,
		"1302977754114826241": false, "007": false, "12e34567": false, "2401.12345": false,
	} {
		r := rowOf(table.Cell{Text: text})
		assert.Equal(t, text, r.id("field"))
		assert.Equal(t, refused, r.err != nil, text)

		r = rowOf(table.Cell{Text: text, Kind: table.Exact})
		r.id("field")
		require.NoError(t, r.err, "marked as text, %s is taken", text)
	}
	r := rowOf(table.Cell{Text: "1e18", Kind: table.Number})
	r.id("field")
	require.ErrorContains(t, r.err, "turned into a number")
}

func TestCountsAsSpreadsheetsWriteThem(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"1204", "1204.0", "1.2040E+03", "1204,00", "1,204", "1.204", "1 204", "1\u00a0204"} {
		r := rowOf(table.Cell{Text: text})
		assert.EqualValues(t, 1204, *r.count("field"), text)
		require.NoError(t, r.err, text)
	}
	for _, text := range []string{"12.000", "12.5", "-1", "1.2E+06", "1.25e1", "1,20", "1,204.567", "n/a", "99999999999999999999"} {
		r := rowOf(table.Cell{Text: text})
		r.count("field")
		require.ErrorContains(t, r.err, "must be a count", text)
	}
}
