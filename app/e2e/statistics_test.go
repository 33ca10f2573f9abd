package e2e

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/hotboard/hotboard/app/apptest"
)

// series returns the views of each period.
func series(c apptest.Client, path string) (views []int64) {
	for _, point := range apptest.Get[struct{ Points []struct{ Counts Counts } }](c, path).Points {
		views = append(views, point.Counts.Views)
	}
	return views
}

func TestSeriesHaveEveryPeriod(t *testing.T) {
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		h := apptest.Start(t, shape)
		h.Publish("a", M{"channel": "news"})
		h.Publish("b", M{"channel": "news"})
		h.Send(slices.Concat(
			apptest.Views("a", 1, now), apptest.Views("a", 2, noon.Add(-61*time.Minute)), apptest.Views("a", 4, noon.Add(-2*time.Hour)),
			apptest.Views("b", 8, noon.Add(-2*day)), apptest.Views("unregistered", 16, now))...)
		for path, want := range map[string][]int64{
			"/v1/articles/a/stats/series?interval=hour&from=2046-03-14T09:30:00Z": {0, 6, 0, 1},
			"/v1/articles/a/stats/series?from=2046-03-12":                         {0, 0, 7},
			"/v1/stats/series?from=2046-03-12&channel=news":                       {8, 0, 7},
			"/v1/stats/series?from=2046-03-12&channel=none":                       {0, 0, 0},
			"/v1/stats/series?from=2046-03-12&to=2046-03-15":                      {8, 0, 23, 0},
			"/v1/stats/series?interval=hour":                                      append(make([]int64, 21), 6, 0, 17),
		} {
			assert.Equal(t, want, series(h.Client, path), path)
		}
		for query, cause := range map[string]string{
			"from=14/03/2046": "query.from", "from=2046-03-15": "must not be after", "from=1990-01-01": "at most 4000 points",
			"interval=hour&from=2046-01-01": "hours are kept only from", "interval=week": "query.interval",
			"from=2016-01-22T23:00:00Z&to=2027-01-04T01:00:00Z": "at most 4000 points", "from=1969-06-01&to=1969-06-02": "years 1970",
			"from=2046-03-14T10:00:00+08:00": "%2B",
		} {
			h.Refused(http.StatusUnprocessableEntity, "GET /v1/stats/series?"+query, nil, cause)
		}
	})
}

type counted struct {
	ArticleID     string `json:"article_id"`
	Counts, Total Counts
}

func TestCountsOfManyArticlesHideUnlistedOnesFromThePublic(t *testing.T) {
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		h := apptest.Start(t, shape)
		h.Publish("a,b")
		h.Publish("down", M{"status": "down"})
		h.Send(slices.Concat(apptest.Views("a,b", 2, now), apptest.Views("down", 1, now))...)
		const path = "/v1/counts?article_id=down&article_id=a,b&article_id=none"
		all := []counted{{ArticleID: "down", Counts: Counts{Views: 1}}, {ArticleID: "a,b", Counts: Counts{Views: 2}}, {ArticleID: "none"}}
		assert.Equal(t, all, apptest.Get[struct{ Items []counted }](h.Client, path).Items)
		assert.Equal(t, all[1:2], apptest.Get[struct{ Items []counted }](h.As("public"), path).Items)
		h.Refused(http.StatusUnprocessableEntity, "GET "+path+"&article_id=", nil, "query.article_id: must not be empty")
		h.Refused(http.StatusUnprocessableEntity, "GET /v1/counts?article_id=%00", nil, "query.article_id[0]: must not contain")
	})
}

func TestACMSCanFollowChangedTotals(t *testing.T) {
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		h := apptest.Start(t, shape)
		cursor := ""
		follow := func() map[string]int64 {
			for views := map[string]int64{}; ; {
				page := apptest.Get[struct {
					Items      []counted
					NextCursor string `json:"next_cursor"`
					More       bool
				}](h.Client, "/v1/stats/changes?limit=2&cursor="+cursor)
				for _, item := range page.Items {
					views[item.ArticleID] += item.Total.Views
				}
				if cursor = page.NextCursor; !page.More {
					return views
				}
			}
		}
		var views []Event
		for _, id := range []string{"a", "b", "c", "d", "e", "f", "g"} {
			views = append(views, apptest.Views(id, 1, now)...)
		}
		h.Send(views...)
		assert.Equal(t, map[string]int64{"a": 1, "b": 1, "c": 1, "d": 1, "e": 1, "f": 1, "g": 1}, follow())
		assert.Empty(t, follow())
		h.Send(views[0], views[4], views[4])
		assert.Equal(t, map[string]int64{"a": 2, "e": 3}, follow())
	})
}

func TestFraudIsSubtractedOnceAndBoardsFollow(t *testing.T) {
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		h := apptest.Start(t, shape)
		hour := noon.Add(-6 * time.Hour)
		h.Publish("a")
		h.Send(slices.Concat(apptest.Views("a", 100, hour), apptest.Views("a", 1, now), Event{Type: "like", ArticleID: "a", At: hour}.ByReaders(2))...)
		const call = "POST /v1/articles/a/corrections"
		h.Refused(http.StatusUnprocessableEntity, call, M{"hour": hour, "subtract": M{"views": 101}}, "that hour has only 100")
		h.Refused(http.StatusUnprocessableEntity, call, M{"hour": hour.Add(time.Minute), "subtract": M{"views": 1}}, "body.hour")

		h.Refused(http.StatusUnprocessableEntity, call, M{"hour": noon.Add(-40 * day), "subtract": M{"views": 1}}, "hours are kept only from")

		for range 2 {
			h.Must(call, M{"id": "1", "hour": hour, "subtract": M{"views": 90, "likes": 2}, "reason": "click farm"})
		}
		h.Send(Event{Type: "unlike", ArticleID: "a", UserID: "reader-0"}, Event{Type: "like", ArticleID: "a", UserID: "honest"})
		assert.Equal(t, Counts{Views: 11, Likes: 1}, h.Stats("").Today)
		assert.Equal(t, "a:42", h.Board("hot").String())
		assert.Equal(t, "a:9", h.Board("trending").String())
		assert.Contains(t, h.Must("GET /v1/audit", nil).Body, "click farm")
	})
}

func TestErasingACorrectedSpammerKeepsTheHonestLikesOfThatHour(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.OwnDatabase)
	h.Publish("a")
	hour := noon.Add(-time.Hour)
	h.Send(Event{Type: "like", ArticleID: "a", UserID: "spammer", At: hour}, Event{Type: "like", ArticleID: "a", UserID: "honest", At: hour.Add(50 * time.Minute)})
	h.Must("POST /v1/articles/a/corrections", M{"hour": hour, "subtract": M{"likes": 1}})
	h.Must("DELETE /v1/readers/spammer", nil)
	assert.Equal(t, Counts{Likes: 1}, h.Stats("a").Total)
	h.Send(Event{Type: "unlike", ArticleID: "a", UserID: "honest"})
	assert.Zero(t, h.Stats("a").Total)
}
