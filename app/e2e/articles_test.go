package e2e

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app/apptest"
)

func TestAnArticleIsReplacedButKeepsItsDateAndStatus(t *testing.T) {
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		h := apptest.Start(t, shape)
		created := h.Do("PUT /v1/articles/a%2Fb", `{"title":"夜行列车","channel":7,"status":"down","url":"/a","author":"desk","tags":["x"],"metadata":{"n":9007199254740993}}`)
		assert.Equal(t, http.StatusCreated, created.Status)
		assert.JSONEq(t, `{"id":"a/b","title":"夜行列车","channel":"7","published_at":"2046-03-14T12:00:00Z","status":"down",`+
			`"url":"/a","author":"desk","tags":["x"],"metadata":{"n":9007199254740993}}`, created.Body)
		assert.Equal(t, created.Body, h.Must("GET /v1/articles/a%2Fb", nil).Body)

		h.Clock.Advance(day)
		edited := h.Do("PUT /v1/articles/a%2Fb", M{"title": "Edited"})
		assert.Equal(t, http.StatusOK, edited.Status)
		assert.JSONEq(t, `{"id":"a/b","title":"Edited","published_at":"2046-03-14T12:00:00Z","status":"down"}`, edited.Body)

		assert.Equal(t, http.StatusNoContent, h.Do("DELETE /v1/articles/a%2Fb", nil).Status)
		h.Refused(http.StatusNotFound, "GET /v1/articles/a%2Fb", nil)
	})
}

func TestAnyPathCanBeAnIDAndAURL(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.OwnDatabase)
	for _, id := range []string{"/", "//", "/50%-off", "/\uFFFD😀"} {
		h.Publish(id, M{"url": "/a" + id})
		h.Send(apptest.Views(id, 1, now)...)
		assert.Equal(t, id+":3", h.Board("hot").String())
		assert.Equal(t, Counts{Views: 1}, h.Stats(id).Total)
		h.Must("DELETE /v1/articles/"+url.PathEscape(id), nil)
	}
}

// tablesWith returns the tables of the site's database in which a text occurs.
func tablesWith(t *testing.T, site *apptest.Site, text string) (tables []string) {
	t.Helper()
	err := site.DB().QueryRow(t.Context(), `
		SELECT array_agg(name) FROM (SELECT format('%I.%I', schemaname, tablename) FROM pg_tables WHERE schemaname !~ '^(pg_|information)') tables (name),
			LATERAL (SELECT query_to_xml(format('SELECT t::text FROM %s t', name), false, false, '')::text) dump (content)
		WHERE strpos(content, $1) > 0 OR strpos(content, encode(convert_to($1, 'UTF8'), 'hex')) > 0`, text).Scan(&tables)
	require.NoError(t, err)
	return tables
}

func TestDeletingAnArticleLeavesItsFieldsInNoTable(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.OwnDatabase)
	h.Publish("a", M{"title": "retracted", "channel": "news", "author": "retracted", "tags": []string{"retracted"}})
	h.Send(apptest.Views("a", 1, now)...)
	runJob(t, h.Client, "snapshot")
	require.NotEmpty(t, tablesWith(t, h.Site, "retracted"))

	h.Must("DELETE /v1/articles/a", nil)
	h.Sync()
	assert.Empty(t, tablesWith(t, h.Site, "retracted"))
}

// pages follows next_cursor from a path that has a query, and returns all the items.
func pages[T any](c apptest.Client, path string) (items []T) {
	for cursor := ""; ; {
		page := apptest.Get[struct {
			Items      []T
			NextCursor string `json:"next_cursor"`
		}](c, path+"&cursor="+cursor)
		if items, cursor = append(items, page.Items...), page.NextCursor; cursor == "" {
			return items
		}
	}
}

func TestArticlesAndChannelsAreListed(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.OwnDatabase)
	h.Publish("c", M{"channel": "sport", "title": "Cup Final"})
	result := h.Must("POST /v1/articles", M{"articles": []M{
		{"id": "b", "title": "100%", "channel": "news", "status": "down"}, {"id": "a", "title": "t", "channel": "news"}, {"id": "c", "title": "Cup Final", "channel": "sport"},
	}})
	assert.JSONEq(t, `{"created":2,"updated":1}`, result.Body)

	type named struct{ ID string }
	for query, want := range map[string][]named{
		"": {{"a"}, {"b"}, {"c"}}, "channel=news": {{"a"}, {"b"}}, "status=down": {{"b"}}, "title=final": {{"c"}}, "title=%25": {{"b"}},
	} {
		assert.Equal(t, want, pages[named](h.Client, "/v1/articles?limit=1&"+query), query)
	}
	assert.Equal(t, []M{{"id": "news", "articles": 2.0}, {"id": "sport", "articles": 1.0}}, pages[M](h.Client, "/v1/channels?limit=1"))
}

func TestABadArticleIsNamedAndItsBatchStoresNothing(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.OwnDatabase)
	for article, cause := range map[string]string{
		`{"id":"b"}`:                                                   "title",
		`{"id":"a","title":"again"}`:                                   "articles[1].id: repeats the id of articles[0]",
		`{"id":1e18,"title":"t"}`:                                      "articles[1].id",
		`{"id":true,"title":"t"}`:                                      "articles[1].id: must be a string",
		`{"id":"b","title":"t","url":"java%script:x"}`:                 "articles[1].url",
		`{"id":"b","title":"\u0000"}`:                                  "articles[1].title: must not contain a NUL",
		`{"id":"b","title":"t","status":"draft"}`:                      "articles[1].status",
		`{"id":"b","title":"t","url":"javascript:alert(1)"}`:           "articles[1].url",
		`{"id":"b","title":"t","published_at":"0001-01-01T00:00:00Z"}`: "articles[1].published_at",
		`{"id":"b","title":"t","chanel":"news"}`:                       "articles[1].chanel: unknown field",
	} {
		h.Refused(http.StatusUnprocessableEntity, "POST /v1/articles", `{"articles":[{"id":"a","title":"good"},`+article+`]}`, cause)
	}
	h.Refused(http.StatusNotFound, "GET /v1/articles/a", nil)
}
