package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app/apptest"
)

func TestReaderStateAndCollection(t *testing.T) {
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		h := apptest.Start(t, shape)
		by := func(kind, article string, ago time.Duration) Event {
			return Event{Type: kind, ArticleID: article, UserID: "r", At: noon.Add(-ago)}
		}
		h.Send(by("like", "a", 0), by("collect", "b", day), by("collect", "c", 0), by("collect", "d", 0), by("collect", "a", day), by("uncollect", "a", 0),
			Event{Type: "like", ArticleID: "b", UserID: "someone else"})
		assert.JSONEq(t, `{"items":[
			{"article_id":"b","liked":false,"collected":true},{"article_id":"a","liked":true,"collected":false},{"article_id":"z","liked":false,"collected":false}]}`,
			h.Must("GET /v1/readers/r/state?article_id=b&article_id=a&article_id=z", nil).Body)
		assert.Equal(t, []counted{{ArticleID: "d"}, {ArticleID: "c"}, {ArticleID: "b"}}, pages[counted](h.Client, "/v1/readers/r/collection?limit=1"))
	})
}

func TestAnErasedReaderLeavesAndDoesNotComeBack(t *testing.T) {
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		h := apptest.Start(t, shape)
		h.Publish("a")
		events := []Event{
			{Type: "view", ArticleID: "a", UserID: "spammer", At: yesterday},
			{Type: "like", ArticleID: "a", UserID: "spammer", At: yesterday},
			{Type: "collect", ArticleID: "b", UserID: "spammer", At: yesterday},
			{Type: "comment", ArticleID: "a", UserID: "spammer", CommentID: "c1", At: yesterday},
			{Type: "like", ArticleID: "a", UserID: "honest", At: yesterday},
		}
		searches := M{"searches": []M{{"query": "pills", "user_id": "spammer", "at": yesterday}, {"query": "more pills", "user_id": "spammer", "id": 1}}}
		h.Must("POST /v1/searches", searches)
		h.Must("POST /v1/events", M{"events": events})
		type export struct{ Likes, Collections, Comments, Searches []M }
		held := apptest.Get[export](h.Client, "/v1/readers/spammer")
		require.Equal(t, []any{"a", "b", "c1", "pills"},
			[]any{held.Likes[0]["article_id"], held.Collections[0]["article_id"], held.Comments[0]["comment_id"], held.Searches[0]["query"]})

		h.Must("POST /v1/events", M{"events": []Event{{Type: "like", ArticleID: "in flight", UserID: "spammer"}}})
		h.Must("DELETE /v1/readers/spammer", nil)
		check := func() {
			assert.Equal(t, Counts{Views: 1, Likes: 1}, h.Stats("").Total)
			assert.Equal(t, "a:4", h.Board("hot").String())
			assert.Equal(t, export{[]M{}, []M{}, []M{}, []M{}}, apptest.Get[export](h.Client, "/v1/readers/spammer"))
		}
		check()
		h.Clock.Advance(time.Second)
		h.Must("POST /v1/searches", searches)
		h.Send(events...)
		check()
		if h.DatabaseURL != "" {
			assert.Empty(t, tablesWith(t, h.Site, "spammer"))
		}

		h.Send(Event{Type: "like", ArticleID: "a", UserID: "spammer"})
		assert.EqualValues(t, 2, h.Stats("a").Total.Likes, "what they do afterwards counts")
	})
}
