package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/hotboard/hotboard/app/apptest"
)

func TestHistoryMovementAndPeaks(t *testing.T) {
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		h := startABC(t, shape)
		runJob(t, h.Client, "snapshot")
		h.Publish("b", M{"status": "down"})
		h.Publish("d")
		h.Send(apptest.Views("c", 9, now)...)

		h.Clock.Advance(time.Hour)
		apptest.Eventually(t, func(c *assert.CollectT) {
			assert.JSONEq(c, `{"items":[
				{"board":"hot","rank":1,"at":"2046-03-14T13:00:00Z"},{"board":"hot","channel":"news","rank":1,"at":"2046-03-14T13:00:00Z"},
				{"board":"trending","rank":1,"at":"2046-03-14T13:00:00Z"},{"board":"trending","channel":"news","rank":1,"at":"2046-03-14T13:00:00Z"}]}`,
				h.Must("GET /v1/articles/c/peaks", nil).Body, "the schedule takes the next snapshot")
		})
		h.Sync()
		type moved struct {
			Movement int
			New      bool
		}
		assert.Equal(t, []moved{{2, false}, {-1, false}, {0, true}}, apptest.Get[struct{ Items []moved }](h.Client, "/v1/boards/hot").Items)

		public := h.As("public")
		const past = "/history?channel=news&at=2046-03-14T12:30:00Z"
		assert.Equal(t, "a:3  c:1", public.Board("trending"+past).String())
		assert.Contains(t, public.Must("GET /v1/boards/hot"+past, nil).Body, `{"rank":2,"unlisted":true}`)
		public.Refused(http.StatusNotFound, "GET /v1/boards/hot/history?at=2046-03-14T11:00:00Z", nil)
		assert.Equal(t, "public, max-age=2", public.Must("GET /v1/boards/hot"+past, nil).Header.Get("Cache-Control"))
	})
}

func TestHistoryShowsThatAChannelHasEmptied(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.OwnDatabase)
	for _, channel := range []string{"news", "sport"} {
		h.Publish("a", M{"channel": channel})
		h.Sync()
		h.Clock.Advance(time.Second)
		runJob(t, h.Client, "snapshot")
	}
	assert.Equal(t, "a:0", h.Board("hot/history?channel=news&at=2046-03-14T12:00:01Z").String())
	assert.Empty(t, h.Board("hot/history?channel=news&at=2046-03-14T12:00:02Z"))
}
