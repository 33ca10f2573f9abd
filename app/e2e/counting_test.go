package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app/apptest"
)

func TestCountingRules(t *testing.T) {
	by := func(reader, kind string, ago time.Duration) Event {
		return Event{Type: kind, UserID: reader, At: noon.Add(-ago)}
	}
	with := func(id string, e Event) Event {
		e.ID = id
		return e
	}
	// Each inner list is sent, and counted, before the next.
	cases := map[string]struct {
		windows [][]Event
		want    Counts
	}{
		"a window ends between likes": {[][]Event{{by("a", "like", 0), by("b", "like", 0)}, {by("c", "like", 0)}}, Counts{Likes: 3}},
		"unliking what is not liked":  {[][]Event{{by("a", "like", 0), by("b", "like", 0), by("c", "unlike", 0)}, {by("c", "unlike", 0)}}, Counts{Likes: 2}},
		"a hundred reloads":           {[][]Event{slices.Repeat([]Event{by("a", "view", 0)}, 100), {{Type: "view", UserID: "a"}}}, Counts{Views: 1}},
		"slots follow the clock":      {[][]Event{{by("a", "view", time.Second), by("a", "view", 0), by("a", "view", 30*time.Minute)}}, Counts{Views: 2}},
		"anonymous views and shares":  {[][]Event{{{Type: "view"}, {Type: "view"}, by("a", "share", 0), by("a", "share", 0)}}, Counts{Views: 2, Shares: 2}},
		"an older event is ignored":   {[][]Event{{by("a", "uncollect", 0)}, {by("a", "collect", time.Second)}}, Counts{}},
		"equal times go by arrival":   {[][]Event{{by("a", "unlike", 0), by("a", "like", 0), by("b", "like", 0), by("b", "unlike", 0)}}, Counts{Likes: 1}},
		"a resend counts once":        {[][]Event{{{Type: "share", ID: "1"}, {Type: "share", ID: "1"}}, {{Type: "share", ID: "1"}}}, Counts{Shares: 1}},
		"a resend undoes no unlike": {
			[][]Event{{with("1", by("a", "like", 0)), with("2", by("a", "unlike", 0))}, {with("1", by("a", "like", 0))}}, Counts{},
		},
		"a resend that has gained a time": {
			[][]Event{{{Type: "view", UserID: "a", ID: "1"}}, {with("1", by("a", "view", time.Hour))}}, Counts{Views: 1},
		},
		"comments": {[][]Event{{
			{Type: "comment"},
			{Type: "comment"},
			{Type: "comment", CommentID: "1"},
			{Type: "comment", CommentID: "1"},
			{Type: "comment", CommentID: "2"},
			{Type: "uncomment", CommentID: "2"},
		}}, Counts{Comments: 3}},
	}
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		h := apptest.Start(t, shape)
		for name, c := range cases {
			for _, window := range c.windows {
				window = slices.Clone(window)
				for i := range window {
					window[i].ArticleID = name
				}
				h.Send(window...)
			}
			assert.Equal(t, c.want, h.Stats(name).Total, name)
		}
	})
}

func TestOneLikeSentToTwoReplicasAtOnceCountsOnce(t *testing.T) {
	t.Parallel()
	for _, shape := range []Shape{apptest.OwnDatabase, apptest.Full} {
		t.Run(string(shape), func(t *testing.T) {
			t.Parallel()
			site := apptest.NewSite(t, shape)
			replicas := []*apptest.Replica{site.Start(), site.Start()}
			for round := range 10 {
				id := fmt.Sprint(round)
				events := M{"events": []Event{{Type: "like", ArticleID: "a", UserID: id}, {Type: "share", ArticleID: "a", ID: id}}}
				var sends sync.WaitGroup
				for i := range 3 {
					sends.Go(func() {
						response, err := replicas[i%2].Try("POST /v1/events", events)
						assert.NoError(t, err) //nolint:testifylint // not the test's goroutine
						assert.Equal(t, http.StatusAccepted, response.Status)
					})
				}
				sends.Wait()
			}
			replicas[0].Sync()
			assert.Equal(t, Counts{Likes: 10, Shares: 10}, replicas[1].Stats("a").Total)
		})
	}
}

func TestIDsAreRememberedAcrossARestartAndAnOutage(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.Embedded)
	events := []Event{{Type: "share", ArticleID: "a", ID: "1"}, {Type: "view", ArticleID: "a", UserID: "r", At: noon}}
	h.Send(events...)
	h.Stop()
	h.Clock.Advance(23 * time.Hour)
	h = h.Start()
	h.Send(events...)
	assert.Equal(t, Counts{Views: 1, Shares: 1}, h.Stats("a").Total)

	h.Clock.Advance(2 * time.Hour)
	h.Send(events[0])
	assert.EqualValues(t, 2, h.Stats("a").Total.Shares, "after a day the id is forgotten")
}

func TestWithoutASlotEveryViewCountsAndIDsStillHold(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.OwnDatabase, "--view-dedupe=0")
	view := Event{Type: "view", ArticleID: "a", UserID: "r", At: yesterday}
	resent := view
	resent.ID = "1"
	h.Send(view, view, resent, resent)
	assert.EqualValues(t, 3, h.Stats("a").Total.Views)
}

func TestLargeNumericIDsStayExact(t *testing.T) {
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		h := apptest.Start(t, shape)
		h.Must("POST /v1/articles", `{"articles":[{"id":1302977754114826241,"title":"a"},{"id":1302977754114826242,"title":"b"},{"id":-7,"title":"c"}]}`)
		h.Must("POST /v1/events", `{"events":[{"type":"like","article_id":1302977754114826242,"user_id":-9007199254740993}]}`)
		h.Send(Event{Type: "like", ArticleID: "1302977754114826242", UserID: "-9007199254740993"})
		assert.Equal(t, "1302977754114826242:9 -7:0 1302977754114826241:0", h.Board("hot").String())
	})
}

func TestDaysAreThoseOfTheSite(t *testing.T) {
	t.Parallel()
	at := func(text string) time.Time {
		parsed, err := time.Parse(time.RFC3339, text)
		require.NoError(t, err)
		return parsed
	}
	views := func(times ...string) (events []Event) {
		for _, text := range times {
			events = append(events, apptest.Views("a", 1, at(text))...)
		}
		return events
	}

	site := apptest.NewSite(t, apptest.OwnDatabase, "--timezone=Asia/Kolkata")
	db := site.DB()
	_, err := db.Exec(t.Context(), `ALTER DATABASE "`+db.Config().Database+`" SET timezone = 'Asia/Shanghai'`)
	require.NoError(t, err)
	site.Clock.Set(at("2046-03-14T19:00:00Z"))
	kolkata := site.Start()
	kolkata.Send(views("2046-03-14T18:29:00Z", "2046-03-14T18:31:00Z")...)
	assert.Equal(t, apptest.Stats{Total: Counts{Views: 2}, Today: Counts{Views: 1}, Yesterday: Counts{Views: 1}}, kolkata.Stats("a"))

	site = apptest.NewSite(t, apptest.OwnDatabase, "--timezone=Europe/Berlin")
	site.Clock.Set(at("2026-10-25T22:45:00Z"))
	berlin := site.Start()
	berlin.Send(views("2026-10-24T22:00:00Z", "2026-10-25T00:30:00Z", "2026-10-25T01:30:00Z", "2026-10-25T22:30:00Z")...)
	assert.Equal(t, apptest.Stats{Total: Counts{Views: 4}, Today: Counts{Views: 4}}, berlin.Stats(""))
	hours := series(berlin.Client, "/v1/stats/series?interval=hour&from=2026-10-25&to=2026-10-25")
	assert.Equal(t, slices.Concat([]int64{1, 0, 1, 1}, make([]int64, 20), []int64{1}), hours, "a day of 25 hours")
}

func TestABadEventIsNamedAndItsBatchStoresNothing(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.OwnDatabase)
	for event, cause := range map[string]string{
		`{"type":"click","article_id":"a"}`:                               "events[1].type: must be view",
		`{"type":"view"}`:                                                 "events[1].article_id: is required",
		`{"type":"view","article_id":""}`:                                 "events[1].article_id: must not be empty",
		`{"type":"view","article_id":1.3e18}`:                             "events[1].article_id: must be a string, or an integer",
		`{"type":"view","article_id":"a\u0000"}`:                          "events[1].article_id: must not contain control",
		`{"type":"view","article_id":"` + "\xff" + `"}`:                   "events[1].article_id: must be valid UTF-8",
		`{"type":"view","article_id":"` + strings.Repeat("a", 513) + `"}`: "events[1].article_id: must be at most 512 bytes",
		`{"type":"like","article_id":"a"}`:                                "events[1].user_id: is required",
		`{"type":"uncomment","article_id":"a"}`:                           "events[1].comment_id: is required",
		`{"type":"view","article_id":"a","at":"yesterday"}`:               "events[1].at: must be an RFC 3339 time",
		`{"type":"view","article_id":"a","at":"1969-12-31T23:59:59Z"}`:    "events[1].at: must not be before 1970",
		`{"type":"view","article_id":"a","at":"2046-03-14T12:05:01Z"}`:    "events[1].at: must not be more than 5 minutes ahead",
		`{"type":"view","article_id":"a","userId":"r"}`:                   "events[1].userId: unknown field",
		`{"type":"like","article_id":"a","user_id":"r\ud83d"}`:            "events[1].user_id: must not have half of a surrogate pair",
		`{"type":"view","article_id":"a","article_id":"b"}`:               "events[1].article_id: must be given once",
		`7`: "events[1]: must be an object",
	} {
		h.Refused(http.StatusUnprocessableEntity, "POST /v1/events", `{"events":[{"type":"view","article_id":"good"},`+event+`]}`, cause)
	}
	h.Refused(http.StatusBadRequest, "POST /v1/events", `{"events":[{"type":"view","article_id":"good"}`, "not valid JSON")
	h.Refused(http.StatusBadRequest, "POST /v1/events", `{"events":[{"type":"view","article_id":007}]}`, "not valid JSON: events[0]: ")
	h.Refused(http.StatusUnprocessableEntity, "POST /v1/events", M{"events": apptest.Views("a", 10_001, now)}, "at most 10000")
	h.Sync()
	assert.Zero(t, h.Stats(""))

	h.Send(apptest.Views("a", 10_000, time.Unix(0, 0))...)
	assert.Equal(t, apptest.Stats{Total: Counts{Views: 10_000}}, h.Stats(""), "a full batch, from 1970")
}
