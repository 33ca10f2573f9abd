package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app/apptest"
)

func TestSearchesAreExportedInOrderWithTheirClicks(t *testing.T) {
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		h := apptest.Start(t, shape)
		search := M{"id": "s1", "query": " Night  Trains", "user_id": 7, "results": []any{"a", 2}}
		h.Must("POST /v1/searches", M{"searches": []M{search, {"query": "earlier", "at": noon.Add(-time.Hour)}, {"query": "too early", "at": yesterday}}})
		h.Sync()
		search["clicked"] = 2
		h.Must("POST /v1/searches", M{"searches": []M{search}})
		h.Refused(http.StatusUnprocessableEntity, "POST /v1/searches", M{"searches": []M{{"query": "lost"}, {"query": " "}}}, "searches[1].query")
		h.Sync()

		export := h.Must("GET /v1/searches?from=2046-03-14", nil)
		assert.Equal(t, "application/x-ndjson", export.Header.Get("Content-Type"))
		lines := strings.Split(export.Body, "\n")
		require.Len(t, lines, 2)
		assert.JSONEq(t, `{"at":"2046-03-14T11:00:00Z","query":"earlier","normalized":"earlier","results":[]}`, lines[0])
		assert.JSONEq(t, `{"id":"s1","at":"2046-03-14T12:00:00Z","user_id":"7","query":" Night  Trains","normalized":"night trains","results":["a","2"],"clicked":"2"}`, lines[1])
	})
}

func TestOnlyAReadersOwnResendJoinsASearch(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.OwnDatabase)
	for _, search := range []M{{"user_id": "a", "clicked": "x"}, {"user_id": "b", "clicked": "y"}, {"user_id": "a", "results": []string{"x"}}} {
		search["id"], search["query"] = 1, "q"
		h.Must("POST /v1/searches", M{"searches": []M{search}})
		h.Sync()
	}
	const shared = `{"id":"1","at":"2046-03-14T12:00:00Z","user_id":%q,"query":"q","normalized":"q","results":%s,"clicked":%q}`
	assert.Equal(t, []string{fmt.Sprintf(shared, "a", `["x"]`, "x"), fmt.Sprintf(shared, "b", `[]`, "y")},
		strings.Split(h.Must("GET /v1/searches?from=2046-03-14", nil).Body, "\n"))
}

func TestEqualQueriesAreGroupedAndRankedByTheirReaders(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.OwnDatabase)
	searches := slices.Repeat([]M{{"query": "你好，世界", "user_id": "spammer"}}, 100)
	for i, query := range []string{"ΟΔΟΣ ＪＡＶＡ８", "οδος ja\u200bva8"} {
		searches = append(searches, M{"query": query, "user_id": i})
	}
	h.Must("POST /v1/searches", M{"searches": searches})
	h.Refused(http.StatusUnprocessableEntity, "POST /v1/searches", M{"searches": []M{{"query": "\u200b"}}}, "must not be blank")
	h.Sync()
	board := h.Must("GET /v1/searches/trending", nil)
	assert.JSONEq(t, `{"items":[{"rank":1,"query":"οδος java8","searches":2,"readers":2},{"rank":2,"query":"你好，世界","searches":100,"readers":1}]}`, board.Body)
	assert.Equal(t, http.StatusNotModified, h.Do("GET /v1/searches/trending", nil, "If-None-Match", board.Header.Get("ETag")).Status)
}

func TestThePublicSeesOnlyQueriesOfFiveReaders(t *testing.T) {
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		h := apptest.Start(t, shape)
		var searches []M
		for i, query := range []string{"黑马 Java", "黑马\u3000JAVA", " 黑马  java ", "黑马\tjava", "黑马 java", "黑马 java"} {
			searches = append(searches, M{"query": query, "user_id": fmt.Sprint("r", i%5)}, M{"query": "my rash", "user_id": fmt.Sprint("r", i%4)},
				M{"query": "my rash"}, M{"query": "old news", "user_id": fmt.Sprint("r", i), "at": noon.Add(-2 * time.Hour)})
		}
		h.Must("POST /v1/searches", M{"searches": searches})
		h.Sync()
		type query struct {
			Query             string
			Searches, Readers int
		}
		trending := func(c apptest.Client, period string) []query {
			return apptest.Get[struct{ Items []query }](c, "/v1/searches/trending?period="+period).Items
		}
		public := h.As("public")
		assert.Equal(t, []query{{"my rash", 12, 4}, {"黑马 java", 6, 5}}, trending(h.Client, "1h"))
		assert.Equal(t, []query{{"黑马 java", 6, 5}}, trending(public, "1h"))
		assert.Equal(t, []query{{"old news", 6, 6}, {"黑马 java", 6, 5}}, trending(public, "24h"))
	})
}
