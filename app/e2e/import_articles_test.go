package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hotboard/hotboard/app"
	"github.com/hotboard/hotboard/app/apptest"
)

func TestAnImportKeepsTheFieldsThatItsFileLacks(t *testing.T) {
	t.Parallel()
	h, term := startTerminal(t)
	writer := terminal{t, h.As("write")}
	rows := []string{"id,title,published_at"}
	for _, id := range []string{"a", "..", "/", "news/1?x=%20 é"} {
		h.Must("POST /v1/articles", M{"articles": []M{{
			"id": id, "title": "Old", "channel": "travel", "status": "down", "url": "/a", "author": "Desk", "tags": []string{"rail"},
			"metadata": json.RawMessage(`{"n":1302977754114826241}`),
		}}})
		rows = append(rows, fmt.Sprintf("%s,New,2046-03-14T12:00:00Z", id))
	}
	before := term.run("export", "articles")
	writer.run("import", "articles", term.file(rows...))
	assert.Equal(t, strings.ReplaceAll(before, "Old", "New"), term.run("export", "articles"))

	assert.Equal(t, "Stored 1 article: 0 new, 1 updated, 0 with counts.\n",
		writer.run("import", "articles", term.file("id,title,published_at,url,metadata", "a,New,2046-01-01,,")))
	writer.run("import", "articles", term.file(
		`{"id": "a", "title": "New", "published_at": "2046-01-01", "author": null}`,
		`{"id": "b", "title": "New", "published_at": "2046-01-01", "channel": "food"}`,
	))
	assert.Equal(t, M{"id": "a", "title": "New", "published_at": "2046-01-01T00:00:00Z", "status": "down", "channel": "travel", "tags": []any{"rail"}},
		apptest.Get[M](h.Client, "/v1/articles/a"), "an empty cell and a null erase")
}

func TestAnAdminKeyNeedsADatabase(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	var out, notes strings.Builder
	assert.Equal(t, 1, app.Main([]string{"admin-key", "--database-url=", "--data-dir=" + dir}, &out, &notes))
	assert.Contains(t, notes.String(), "there is no database in "+dir)
	assert.NoDirExists(t, dir+"/postgres")
}
