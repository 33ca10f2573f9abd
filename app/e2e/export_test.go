package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/hotboard/hotboard/app/apptest"
)

func TestAnExportImportsAsItWas(t *testing.T) {
	t.Parallel()
	h, term := startTerminal(t)
	h.Publish("1302977754114826241", M{
		"title": `=HYPERLINK("https://news.example")`, "channel": "007", "status": "down", "url": "/a?b=c;=d", "author": "@desk",
		"tags": []string{"a,b", "1", "c;=1"}, "metadata": json.RawMessage(`{"n":1302977754114826241}`), "published_at": noon.Add(123 * time.Microsecond),
	})
	h.Publish("1.3E+18", M{"title": " Two\nlines, 热点 "})
	h.Publish("NULL", M{"title": "'Tis"})
	many, events := make([]M, 1000), apptest.Views("NULL", 3, yesterday) // more than a page
	for i := range many {
		many[i] = M{"id": fmt.Sprint("a", i), "title": "Title"}
		events = append(events, Event{Type: "share", ArticleID: fmt.Sprint("a", i)})
	}
	h.Must("POST /v1/articles", M{"articles": many})
	h.Send(events...)
	assert.Contains(t, term.run("export", "articles"), `'1302977754114826241,"'=HYPERLINK(""https://news.example"")",2046-03-14T12:00:00.000123Z,'007,down,`)

	for _, format := range []string{"--format=csv", "--format=ndjson"} {
		copied, copyTerm := startTerminal(t)
		assert.Equal(t, "Stored 1,003 articles: 1,003 new, 0 updated, 0 with counts.\n",
			copyTerm.run("import", "articles", term.file(term.run("export", "articles", format))))
		for _, id := range []string{"1302977754114826241", "1.3E+18", "NULL"} {
			assert.Equal(t, h.Must("GET /v1/articles/"+id, nil).Body, copied.Must("GET /v1/articles/"+id, nil).Body)
		}
		assert.Equal(t, term.run("export", "articles"), copyTerm.run("export", "articles"))

		copyTerm.run("import", "articles", term.file(term.run("export", "articles", "--counts", format)))
		assert.Equal(t, Counts{Views: 3, Shares: 1000}, copied.Stats("").Total)
		assert.Equal(t, term.run("export", "stats"), copyTerm.run("export", "stats"))
	}
}

func TestStatisticsAreExportedInAllAndByDay(t *testing.T) {
	t.Parallel()
	h, term := startTerminal(t)
	var events []Event
	for i := range 1002 { // more than a page
		events = append(events, Event{Type: "view", ArticleID: "-1", At: noon.Add(time.Duration(-i) * day)})
	}
	h.Send(append(events, Event{Type: "like", ArticleID: "b", UserID: "ana", At: yesterday})...)

	assert.Equal(t, "\uFEFFarticle_id,views,likes,comments,collections,shares\n'-1,1002,0,0,0,0\nb,0,1,0,0,0\n", term.run("export", "stats"))
	days := strings.Split(term.run("export", "days", "--format=ndjson"), "\n")
	assert.Equal(t, []string{
		`{"article_id":"-1","date":"2046-03-13","views":1,"likes":0,"comments":0,"collections":0,"shares":0}`,
		`{"article_id":"-1","date":"2046-03-14","views":1,"likes":0,"comments":0,"collections":0,"shares":0}`,
		`{"article_id":"b","date":"2046-03-13","views":0,"likes":1,"comments":0,"collections":0,"shares":0}`,
		"",
	}, days[1000:])
}

func TestTheLastRowOfAnArticleHolds(t *testing.T) {
	t.Parallel()
	h, term := startTerminal(t)
	term.run("import", "articles", term.file("id,title,published_at,tags", "a,First,2046-01-01,", `a,Second,2046-01-01,"rail, night"`))
	assert.Equal(t, M{"id": "a", "title": "Second", "published_at": "2046-01-01T00:00:00Z", "status": "published", "tags": []any{"rail", "night"}},
		apptest.Get[M](h.Client, "/v1/articles/a"))
}

func TestAnArticleUnderATakedownStaysDownOnAnotherServer(t *testing.T) {
	t.Parallel()
	h, term := startTerminal(t)
	h.Publish("a")
	h.Publish("b")
	h.Send(Event{Type: "view", ArticleID: "a"}, Event{Type: "view", ArticleID: "b"})
	h.Must("POST /v1/rules", M{"kind": "takedown", "article_id": "a"})
	h.Must("POST /v1/rules", M{"kind": "boost", "article_id": "b", "factor": 2})

	copied, copyTerm := startTerminal(t)
	copyTerm.run("import", "articles", term.file(terminal{t, h.As("editor")}.run("export", "articles", "--counts")))
	assert.Equal(t, "b:1", copied.Board("top?period=all&by=views").String())
	assert.Contains(t, terminal{t, h.As("write")}.fail("export", "articles"), "read which articles are taken down")
}
