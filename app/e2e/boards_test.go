package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app/apptest"
)

func TestOnlyTodaysPointsAreTripled(t *testing.T) {
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		h := apptest.Start(t, shape)
		h.Publish("X")
		h.Publish("Y")
		h.Publish("quiet")
		h.Send(slices.Concat(apptest.Views("X", 100, yesterday), apptest.Views("Y", 40, yesterday), apptest.Views("Y", 1, now))...)
		assert.Equal(t, "X:100 Y:43 quiet:0", h.Board("hot").String())

		h.Clock.Advance(12 * time.Hour)
		apptest.Eventually(t, func(c *assert.CollectT) {
			assert.Equal(c, "X:100 Y:41 quiet:0", h.Board("hot").String(), "midnight needs no event, job or sync")
		})
	})
}

func TestAnUndoIsTakenFromWhereItWasAdded(t *testing.T) {
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		h := apptest.Start(t, shape)
		h.Publish("Y")
		h.Send(Event{Type: "like", ArticleID: "Y", At: yesterday}.ByReaders(20)...)
		assert.Equal(t, "Y:60", h.Board("hot").String())

		h.Send(Event{Type: "unlike", ArticleID: "Y", UserID: "reader-0"})
		assert.Equal(t, "Y:57", h.Board("hot").String())
		assert.Equal(t, apptest.Stats{Total: Counts{Likes: 19}, Yesterday: Counts{Likes: 19}}, h.Stats("Y"))
		assert.Equal(t, "Y:3.5625", h.Board("trending").String(), "57 points, four half-lives ago")
	})
}

func TestTheThirtyFirstEntersWhenTheThirtiethFalls(t *testing.T) {
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		h := apptest.Start(t, shape)
		var likes []Event
		for rank := 1; rank <= 31; rank++ {
			id := fmt.Sprint("no", rank)
			h.Publish(id)
			likes = append(likes, Event{Type: "like", ArticleID: id}.ByReaders(40-rank)...)
		}
		h.Send(likes...)
		assert.Equal(t, "no30:90", h.Board("hot")[29:].String())

		h.Send(Event{Type: "unlike", ArticleID: "no30"}.ByReaders(2)...)
		assert.Equal(t, "no31:81", h.Board("hot")[29:].String())
	})
}

func TestTiesGoByDateAndThenByTheBytesOfTheID(t *testing.T) {
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		h := apptest.Start(t, shape)
		h.Publish("0-older", M{"published_at": yesterday})
		for _, id := range []string{"é", "a", "B", "9", "10"} {
			h.Publish(id)
		}
		h.Sync()
		assert.Equal(t, "10:0 9:0 B:0 a:0 é:0 0-older:0", h.Board("hot").String())
	})
}

// everywhere returns the ids on each board and in the feed, for a query such as "channel=a".
func everywhere(h apptest.Client, query string) map[string][]string {
	found := map[string][]string{}
	for name, path := range map[string]string{
		"hot": "boards/hot?", "trending": "boards/trending?", "top": "boards/top?period=all&", "feed": "feed?",
	} {
		for _, item := range apptest.Get[struct{ Items apptest.Items }](h, "/v1/"+path+query).Items {
			found[name] = append(found[name], item.Article.ID)
		}
	}
	return found
}

func onAll(ids ...string) map[string][]string {
	return map[string][]string{"hot": ids, "trending": ids, "top": ids, "feed": ids}
}

func TestOnlyListedArticlesAppear(t *testing.T) {
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		h := apptest.Start(t, shape)
		for _, id := range []string{"shown", "down", "deleted"} {
			h.Publish(id)
		}
		h.Publish("from2099", M{"published_at": "2099-01-01T00:00:00Z"})
		h.Publish("embargoed", M{"published_at": noon.Add(10 * time.Second)})
		h.Send(apptest.Views("down", 50, now)...)
		require.Equal(t, "down", h.Board("hot")[0].Article.ID)

		h.Publish("down", M{"status": "down"})
		h.Publish("down", M{"title": "Corrected, with no status"})
		h.Must("DELETE /v1/articles/deleted", nil)
		for i, id := range []string{"shown", "down", "deleted", "from2099", "embargoed", "unregistered"} {
			h.Send(apptest.Views(id, 1+i, now)...)
		}
		assert.Equal(t, onAll("shown"), everywhere(h.Client, ""))
		assert.EqualValues(t, 3, h.Stats("deleted").Total.Views)
		assert.EqualValues(t, 6, h.Stats("unregistered").Total.Views)

		h.Clock.Advance(10 * time.Second)
		apptest.Eventually(t, func(c *assert.CollectT) { assert.Equal(c, onAll("embargoed", "shown"), everywhere(h.Client, "")) })

		h.Publish("unregistered")
		h.Sync()
		assert.Equal(t, "unregistered:18", h.Board("hot?limit=1").String(), "its earlier events count")
	})
}

func TestAMovedArticleIsOnlyInItsNewChannel(t *testing.T) {
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		h := apptest.Start(t, shape)
		h.Publish("a", M{"channel": "old"})
		h.Send(apptest.Views("a", 1, now)...)
		require.Equal(t, onAll("a"), everywhere(h.Client, "channel=old"))

		h.Publish("a", M{"channel": 7})
		h.Sync()
		assert.Empty(t, everywhere(h.Client, "channel=old"))
		assert.Equal(t, onAll("a"), everywhere(h.Client, "channel=7"))
		assert.Equal(t, onAll("a"), everywhere(h.Client, ""))
	})
}

func TestAgeKeepsAnArticleOffHotAlone(t *testing.T) {
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		h := apptest.Start(t, shape)
		h.Publish("year-old", M{"published_at": noon.Add(-365 * day)})
		h.Publish("ageing", M{"published_at": noon.Add(-5*day + 10*time.Second)})
		h.Send(slices.Concat(apptest.Views("year-old", 500, now), apptest.Views("ageing", 900, noon.Add(-730*day)))...)
		assert.Equal(t, "ageing:900", h.Board("hot").String())
		assert.Equal(t, "year-old:500", h.Board("trending").String(), "imported views are not a trend")
		assert.Equal(t, "year-old:500", h.Board("top").String())
		assert.Equal(t, "ageing:900 year-old:500", h.Board("top?period=all").String())

		h.Clock.Advance(10 * time.Second)
		apptest.Eventually(t, func(c *assert.CollectT) { assert.Empty(c, h.Board("hot")) })
	})
}

func TestBoardsAreInRedisAndDoNotNeedIt(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.Full)
	h.Publish("a")
	h.Publish("b")
	h.Send(apptest.Views("b", 2, now)...)
	require.Equal(t, "b:6 a:0", h.Board("hot").String())

	options, err := redis.ParseURL(h.RedisURL)
	require.NoError(t, err)
	client := redis.NewClient(options)
	defer client.Close()
	var keys []string
	apptest.Eventually(t, func(c *assert.CollectT) {
		// On a busy machine a write to Redis may time out, so ask for new boards until one is there.
		h.Send(apptest.Views("other", 1, now)...)
		h.Board("hot")
		keys = client.Keys(t.Context(), h.Prefix+":*").Val()
		assert.Len(c, keys, 1)
	})
	assert.Equal(t, "b:6 a:0", h.Start().Board("hot").String(), "a second replica")

	require.NoError(t, client.Del(t.Context(), keys...).Err())
	assert.Equal(t, "b:6 a:0", h.Board("hot").String())
	assert.Equal(t, "b:6 a:0", h.Start().Board("hot").String(), "a replica that finds Redis flushed")
}

func TestBoardsRefuseNonsense(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.OwnDatabase)
	for query, cause := range map[string]string{
		"warm": "path.board", "hot?limit=0": "query.limit", "hot?limit=101": "query.limit", "hot?limit=x": "query.limit",
		"hot?chanel=a": "query.chanel: unknown parameter", "hot?channel=a&channel=b": "query.channel: must be given once",
		"hot?channel=%00": "query.channel: must not contain control", "hot?channel=%ff": "query.channel: must be valid UTF-8",
		"hot?exclude=%00": "query.exclude", "hot?channel=%zz": "invalid URL escape",
		"hot?period=week": "query.period", "top?period=year": "query.period", "top?by=clicks": "query.by",
	} {
		h.Refused(http.StatusUnprocessableEntity, "GET /v1/boards/"+query, nil, cause)
	}
}
