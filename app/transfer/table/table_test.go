package table_test

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/hotboard/hotboard/app/transfer/table"
)

var names = []string{"article_id", "title", "id"}

// read returns each row as its cells between bars, and the first fault.
func read(file string, mapping map[string]string) (rows []string, err error) {
	fields, err := table.NewFields(names, 1, mapping)
	if err != nil {
		return nil, err
	}
	r, err := table.NewReader(strings.NewReader(file), fields)
	for err == nil {
		var row table.Row
		if row, err = r.Next(); err == nil {
			rows = append(rows, fmt.Sprintf("%s|%s|%s", row.Cells[0].Text, row.Cells[1].Text, row.Cells[2].Text))
		}
	}
	if errors.Is(err, io.EOF) && !strings.Contains(err.Error(), ":") {
		err = nil
	}
	return rows, err
}

func gzipped(text string) string {
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return file.String()
}

func TestFilesAsPeopleSaveThemGiveTheCleanResult(t *testing.T) {
	t.Parallel()
	const clean = "article_id,title\n1302977754114826241,\"Trains, \"\"again\"\"\"\n007,Café\n"
	const tabs = "article_id\tid\ttitle\n1302977754114826241\t\tTrains, \"again\"\n007\t\\N\tCafé\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(tabs)
	require.NoError(t, err)
	for name, file := range map[string]string{
		"clean":              clean,
		"gzip":               gzipped(clean),
		"BOM":                "\uFEFF" + clean,
		"CRLF":               strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                 strings.ReplaceAll("Report\n"+clean, "\n", "\r"),
		"no last line end":   strings.TrimSpace(clean),
		"blank rows":         strings.ReplaceAll(clean, "\n", "\n\n  \n,\n"),
		"title":              "The \"best\" articles, by title; March\nExported,2026-03-01,by,someone\n\n" + clean,
		"title like a field": "Title,Report\n" + clean,
		"header in words":    strings.Replace(clean, "article_id,title", " Article ID ,TITLE,", 1),
		"semicolons":         "sep=;\ntitle;note;articleId\n\"Trains, \"\"again\"\"\";a,b;1302977754114826241;\nCafé;;007;\n",
		"spaces":             "article_id, title\n1302977754114826241 , \"Trains, \"\"again\"\"\"\n 007, Café \n",
		"a database's TSV":   tabs,
		"UTF-16":             utf16,
		"NDJSON with CR":     `{"article_id":"1302977754114826241","title":"Trains, \"again\""}` + "\r" + `{"article_id":"007","title":"Café"}`,
		"NDJSON":             "\uFEFF" + `{"article_id":1302977754114826241,"title":"Trains, \"again\""}` + "\r\n \n" + `{"Title":"Café","x":[{}],"id":null,"articleId":"007"}`,
	} {
		rows, err := read(file, nil)
		require.NoError(t, err, name)
		assert.Equal(t, []string{`1302977754114826241|Trains, "again"|`, "007|Café|"}, rows, name)
	}
}

func TestFaultsNameTheirLineAndCause(t *testing.T) {
	t.Parallel()
	const header = "Report\n\narticle_id,title\n"
	long := gzipped(header + strings.Repeat("a,b\n", 100_000))
	for want, file := range map[string]string{
		"the file is empty":                                      " \n",
		"save its table as CSV":                                  "PK\x03\x04",
		"the file is one JSON array":                             `[{"article_id": 1}]`,
		`no column "article_id" among "post", "name"`:            "post;name\n1;a\n",
		`no column "article_id" among "post"`:                    `{"post": 1}`,
		`line 1: two columns are named "Article ID"`:             "article_id,Article ID\n1,2\n",
		"line 6: the header has 2 cells, and this row 3":         header + "1,\"two\nlines\"\n2,Trains, again\n",
		"line 4: the header has 2 cells, and this row only 1":    header + "1",
		`line 4: extraneous or missing "`:                        header + "1,\"open\n2,b\n",
		"line 2: a cell opens with a quote that only a later":    "article_id\ttitle\n1\t\"Hot news\n2\t12\"\n",
		"line 4: the header has 2 cells, and this row 3":         "article_id\ttitle\n1\t\"a\nb\"\n2\tb\tc\n",
		"line 3: the row is longer than 1 MiB":                   "article_id\ttitle\n1\ta\n2\t" + strings.Repeat("a", 3*table.MaxRowBytes),
		"line 4: the text is not UTF-8":                          header + "1,Caf\xe9\n",
		"line 1: the text is not UTF-8":                          "{\"article_id\": \"Caf\xe9\"}",
		"line 4: the row is longer than 1 MiB":                   header + "1,\"open\n" + strings.Repeat("2,b\n", table.MaxRowBytes),
		"line 2: the row is longer than 1 MiB":                   "{}\n{" + strings.Repeat(" ", table.MaxRowBytes) + "}",
		"line 3: is not one JSON object":                         "{}\n\n{} {}",
		"line 1: article_id is given twice":                      `{"article_id": 1, "articleId": 2}`,
		"the file breaks off after line 100003: unexpected EOF":  long[:len(long)-4],
		"line 5: the header has 2 cells, and this row only 1":    header + "1,a\nTotal\n",
		"line 5: the row is longer than 1 MiB; is a closing quo": header + "1,a\n2," + strings.Repeat("a", table.MaxRowBytes),
	} {
		_, err := read(file, nil)
		require.ErrorContains(t, err, want)
	}
}

func TestATSVCellIsQuotedOrTakenAsItStands(t *testing.T) {
	t.Parallel()
	for cell, want := range map[string]string{
		`"Hello" she said "no"`: `"Hello" she said "no"`, `"Hello" she said`: `"Hello" she said`, `"Open`: `"Open`, `12" vinyl`: `12" vinyl`,
		`"""Hello"" she said"`: `"Hello" she said`, "\"two\nlines\"": "two\nlines", "\"a\tb\"": "a\tb", `""`: "", "null": "",
	} {
		for _, end := range []string{"\n", "\r\n"} {
			rows, err := read("article_id\ttitle"+end+"1\t"+cell+end+"2\tb"+end+"3\t"+cell, nil)
			require.NoError(t, err, cell)
			assert.Equal(t, []string{"1|" + want + "|", "2|b|", "3|" + want + "|"}, rows)
		}
	}
	const many = table.MaxRowBytes / 2
	for _, row := range []string{"2\tbbbb\n", "2\t\"bbbb\"\r\n"} {
		rows, err := read("article_id\ttitle\n1\t\"Open\n"+strings.Repeat(row, many), nil)
		require.NoError(t, err)
		assert.Equal(t, []string{`1|"Open|`, "2|bbbb|"}, slices.Compact(slices.Clone(rows)))
		assert.Equal(t, many, len(rows)-1)
	}
}

func TestColumnsCanBeMapped(t *testing.T) {
	t.Parallel()
	const file = "id,title,name\n1,a,b\n"
	rows, err := read(file, map[string]string{"article_id": "ID", "title": "name"})
	require.NoError(t, err)
	assert.Equal(t, []string{"1|b|"}, rows, "the column id is not also the field id")

	rows, err = read(file, map[string]string{"article_id": "name", "id": ""})
	require.NoError(t, err)
	assert.Equal(t, []string{"b|a|"}, rows)

	_, err = read(file, map[string]string{"article_id": "id", "title": "heading"})
	require.ErrorContains(t, err, `there is no column "heading"`)
	_, err = read(file, map[string]string{"article": "id"})
	require.ErrorContains(t, err, `there is no field "article"`)
}

func written(t *testing.T, newWriter func(io.Writer, []string) table.Writer, text string) string {
	t.Helper()
	var file strings.Builder
	w := newWriter(&file, names)
	require.NoError(t, w.Write("a", text, int64(-1)))
	require.NoError(t, w.Flush())
	return file.String()
}

var (
	changedBySpreadsheets = []string{
		"=1+1", "+1", "-8845298781299428018", "@SUM(A1)", "\ta", " =1", "'=1", "＝1", "1302977754114826241", "007", "1.50", "1e5",
		"3/4", "SEPT2", "1-Mar", "12:30 pm", "2026-03-01", "50%", "$5", "(5)", "true", "#N/A", "NULL", "null", "space ",
	}
	leftAlone = []string{"Night trains", "42", "e1", "'Tis the season", "'80s music", "May", "a=b", "Market 5", "two\nlines", `"quoted", too`}
)

func TestTextStaysTextInASpreadsheet(t *testing.T) {
	t.Parallel()
	for prefix, texts := range map[string][]string{"'": changedBySpreadsheets, "": leftAlone} {
		for _, text := range texts {
			records, err := csv.NewReader(strings.NewReader(written(t, table.NewCSVWriter, text))).ReadAll()
			require.NoError(t, err)
			assert.Equal(t, [][]string{{"\uFEFFarticle_id", "title", "id"}, {"a", prefix + text, "-1"}}, records)
		}
	}
}

var formulasInside = []string{"Rates;=1+1;up", "a\t@b", "a\n-1", "a\r\n+1", `a;"=1`, "a; =1", "a;'=1", "=1;;=2", "1;-1", "\t=1"}

func TestNoSeparatorUncoversAFormula(t *testing.T) {
	t.Parallel()
	assert.Contains(t, written(t, table.NewCSVWriter, "Rates;=1+1;up"), `a,"Rates;'=1+1;up",`)
	assert.Contains(t, written(t, table.NewCSVWriter, "Rates;up"), `a,"Rates;up",`)
	for _, text := range formulasInside {
		assert.NotRegexp(t, `[;\t\r\n][" ]*[-=+@]`, written(t, table.NewCSVWriter, text))
	}
}

func FuzzWrittenTextIsReadBack(f *testing.F) {
	for _, text := range slices.Concat(changedBySpreadsheets, leftAlone, formulasInside) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || len(text) > table.MaxRowBytes/8 {
			return
		}
		rows, err := read(written(t, table.NewNDJSONWriter, text), nil)
		require.NoError(t, err)
		assert.Equal(t, []string{"a|" + text + "|-1"}, rows)

		rows, err = read(written(t, table.NewCSVWriter, text), nil)
		require.NoError(t, err)
		assert.Equal(t, []string{"a|" + strings.ReplaceAll(text, "\r\n", "\n") + "|-1"}, rows)
	})
}
