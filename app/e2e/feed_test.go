package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app/apptest"
)

type feedPage struct {
	Items       apptest.Items
	NextCursor  string `json:"next_cursor"`
	NewerCursor string `json:"newer_cursor"`
}

func feed(c apptest.Client, query, cursor string) feedPage {
	return apptest.Get[feedPage](c, "/v1/feed?"+query+"&cursor="+cursor)
}

// walkFeed returns the ids from a cursor to the end.
func walkFeed(c apptest.Client, query, cursor string) []string {
	for ids := []string{}; ; {
		page := feed(c, query, cursor)
		for _, item := range page.Items {
			ids = append(ids, item.Article.ID)
		}
		if cursor = page.NextCursor; cursor == "" {
			return ids
		}
	}
}

func TestAWalkKeepsTheOrderOfItsFirstPage(t *testing.T) {
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		h := apptest.Start(t, shape)
		for i, id := range []string{"A", "B", "C", "D"} {
			h.Publish(id)
			h.Send(apptest.Views(id, 4-i, now)...)
		}
		first := feed(h.Client, "limit=2", "")
		require.Equal(t, "A:12 B:9", first.Items.String())

		h.Send(apptest.Views("D", 100, now)...)
		second := feed(h.Client, "limit=2", first.NextCursor)
		assert.Equal(t, "C:6 D:3", second.Items.String())
		assert.Equal(t, 4, second.Items[1].Rank)
		assert.Empty(t, second.NextCursor)
	})
}

func TestOldArticlesOfOneSecondFollowEachOnce(t *testing.T) {
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		h := apptest.Start(t, shape)
		for _, id := range []string{"b", "c", "a"} {
			h.Publish(id, M{"published_at": noon.Add(-6 * day)})
		}
		h.Publish("0-older", M{"published_at": noon.Add(-7 * day)})
		h.Send(apptest.Views("c", 1, now)...)
		assert.Empty(t, h.Board("hot"))
		assert.Equal(t, "a b", feed(h.Client, "limit=2", "").Items.String(), "with neither rank nor score")
		assert.Equal(t, []string{"a", "b", "c", "0-older"}, walkFeed(h.Client, "limit=2", ""))
		assert.Equal(t, []string{"c", "a", "b", "0-older"}, walkFeed(h.Client, "limit=2&board=trending", ""))
	})
}

func TestAWalkGoesOnAtAnotherReplicaWithoutWhatWentDown(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.Full)
	var (
		articles []M
		ids      []string
	)
	for i := range 80 {
		ids = append(ids, fmt.Sprintf("a%02d", i))
		articles = append(articles, M{"id": ids[i], "title": "t", "channel": "news", "published_at": noon.Add(-time.Duration(i/3) * time.Minute)})
	}
	h.Must("POST /v1/articles", M{"articles": articles})
	h.Publish("elsewhere")
	h.Sync()
	const query = "channel=news&limit=7"
	first := feed(h.Client, query, "")

	h.Publish("a10", M{"channel": "news", "status": "down"})
	h.Must("DELETE /v1/articles/a50", nil)
	h.Publish("backdated", M{"channel": "news", "published_at": yesterday})
	h.Send(apptest.Views("a79", 9, now)...)
	other := h.Start()
	assert.Equal(t, slices.Concat(ids[7:10], ids[11:50], ids[51:]), walkFeed(other.Client, query, first.NextCursor))
	assert.Equal(t, "backdated", feed(other.Client, query, first.NewerCursor).Items.String())
}

func TestPullToRefreshHasNoGapAndNoRepeat(t *testing.T) {
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		h := apptest.Start(t, shape)
		h.Publish("seen")
		h.Publish("embargoed", M{"published_at": noon.Add(time.Minute)})
		h.Publish("restored", M{"published_at": yesterday, "status": "down"})
		h.Sync()
		cursor := feed(h.Client, "", "").NewerCursor
		pull := func() string {
			h.Sync()
			page := feed(h.Client, "limit=2", cursor)
			cursor = page.NewerCursor
			return page.Items.String()
		}
		assert.Empty(t, pull())

		h.Clock.Advance(2 * time.Minute)
		h.Publish("seen", M{"title": "Only corrected"})
		h.Publish("restored", M{"status": "published"})
		h.Publish("fresh")
		assert.Equal(t, "embargoed restored", pull())
		h.Publish("backdated", M{"published_at": noon.Add(-9 * day)})
		assert.Equal(t, "fresh", pull())
		assert.Equal(t, "backdated", pull())
		assert.Empty(t, pull())
	})
}

func TestAMoveIsNewOnlyToTheChannelsFeed(t *testing.T) {
	t.Parallel()
	h := startABC(t, apptest.OwnDatabase)
	site, sport := feed(h.Client, "limit=1", ""), feed(h.Client, "channel=sport", "")
	h.Publish("a", M{"channel": "sport"})
	h.Publish("c", M{"channel": "sport"})
	addRule(h.Client, M{"kind": "exclude", "article_id": "b"})
	h.Sync()
	assert.Equal(t, []string{"b", "c"}, walkFeed(h.Client, "", site.NextCursor))
	assert.NotContains(t, h.Must("GET /v1/feed?cursor="+site.NextCursor, nil).Body, "exclude")
	assert.Empty(t, feed(h.Client, "", site.NewerCursor).Items)
	assert.Equal(t, "a c", feed(h.Client, "channel=sport", sport.NewerCursor).Items.String())
}

func TestForgedAndExpiredCursorsAreRefused(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.OwnDatabase)
	h.Publish("a")
	h.Publish("b")
	h.Sync()
	cursor := feed(h.Client, "limit=1", "").NextCursor
	for _, query := range []string{"cursor=x", "cursor=" + cursor[4:], "channel=other&cursor=" + cursor} {
		h.Refused(http.StatusUnprocessableEntity, "GET /v1/feed?"+query, nil, "query.cursor")
	}
	h.Clock.Advance(day + time.Second)
	h.Refused(http.StatusGone, "GET /v1/feed?cursor="+cursor, nil, "expired")
}
