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

type explanation struct {
	Rank   int
	Absent string
	Score  float64
	Parts  []struct{ Amount, Score float64 }
	Rules  []struct{ Kind string }
}

// startABC returns a site whose hot board is a:9 b:6 c:3, all by one author in the channel news.
func startABC(t *testing.T, shape Shape) *apptest.Replica {
	t.Helper()
	h := apptest.Start(t, shape)
	for _, id := range []string{"a", "b", "c"} {
		h.Publish(id, M{"author": "desk", "channel": "news", "tags": []string{"tag-" + id}})
	}
	h.Send(slices.Concat(apptest.Views("a", 3, now), apptest.Views("b", 2, now), apptest.Views("c", 1, now))...)
	return h
}

// addRule returns the call that lifts the rule.
func addRule(c apptest.Client, rule M) string {
	return fmt.Sprint("DELETE /v1/rules/", apptest.Decode[struct{ ID int64 }](c.Must("POST /v1/rules", rule)).ID)
}

func TestRulesSteerBoardsAndTheFeedButNotCounts(t *testing.T) {
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		h := startABC(t, shape)
		editor := h.As("editor")
		for want, rule := range map[string]M{
			"a:9 c:3 b:6":   {"kind": "pin", "article_id": "c", "position": 2},
			"c:30 a:9 b:6":  {"kind": "boost", "article_id": "c", "factor": 10},
			"b:6 a:4.5 c:3": {"kind": "boost", "article_id": "a", "factor": 0.5},
			"b:6 c:3 a":     {"kind": "exclude", "article_id": "a", "board": "hot"},
			"a:9 b c":       {"kind": "author_cap", "per_author": 1},
			"a:9 c:3":       {"kind": "takedown", "article_id": "b"},
			"a:9 b:6 c:3":   {"kind": "exclude", "article_id": "a", "channel": "news"},
		} {
			lift := addRule(editor, rule)
			assert.Equal(t, want, feed(h.Client, "", "").Items.String(), rule)
			editor.Must(lift, nil)
		}
		assert.Equal(t, Counts{Views: 6}, h.Stats("").Total)

		log := pages[M](editor, "/v1/audit?limit=5")
		assert.Len(t, log, 15)
		assert.Subset(t, log[0], M{"action": "rule.lifted", "key_name": "editor key"})
	})
}

func TestARuleStartsAndExpiresByItself(t *testing.T) {
	t.Parallel()
	h := startABC(t, apptest.OwnDatabase)
	addRule(h.Client, M{"kind": "pin", "article_id": "c", "position": 1, "note": "private", "starts_at": noon.Add(time.Second), "expires_at": noon.Add(2 * time.Second)})
	public := h.As("public")
	for _, want := range []string{"a:9 b:6 c:3", "c:3 a:9 b:6", "a:9 b:6 c:3"} {
		apptest.Eventually(t, func(c *assert.CollectT) { assert.Equal(c, want, public.Board("hot").String()) })
		if body := public.Must("GET /v1/boards/hot", nil).Body; want[0] == 'c' {
			assert.Contains(t, body, `"rules":[{"kind":"pin","position":1}]`)
			assert.NotContains(t, body, "private")
		}
		h.Clock.Advance(time.Second)
	}
}

func TestATakedownBeatsAPinAndTheCMS(t *testing.T) {
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		h := startABC(t, shape)
		lift := addRule(h.Client, M{"kind": "takedown", "article_id": "c"})
		addRule(h.Client, M{"kind": "pin", "article_id": "c", "position": 1})
		h.Must("DELETE /v1/articles/c", nil)
		h.Publish("c", M{"status": "published"})
		runJob(t, h.Client, "recompute")
		h.Sync()
		assert.Equal(t, onAll("a", "b"), everywhere(h.Client, ""))

		h.Must(lift, nil)
		assert.Equal(t, onAll("c", "a", "b"), everywhere(h.Client, ""))
	})
}

func TestBoardsAreNarrowedByTagAndLeaveOutTheArticleBeingRead(t *testing.T) {
	t.Parallel()
	h := startABC(t, apptest.OwnDatabase)
	assert.Equal(t, "b:2", h.Board("trending?tag=tag-b&channel=news").String())
	board := h.Board("hot?exclude=a&limit=2")
	assert.Equal(t, "b:6 c:3", board.String())
	assert.Equal(t, 1, board[0].Rank)
	addRule(h.Client, M{"kind": "pin", "article_id": "b", "position": 2})
	assert.Equal(t, "c:3 b:6", h.Board("hot?exclude=a").String(), "a pin keeps its position")
}

func TestAnExplanationGivesRankPartsOrTheReasonForAbsence(t *testing.T) {
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		h := startABC(t, shape)
		explain := func(id string) explanation { return apptest.Get[explanation](h.Client, "/v1/boards/hot/articles/"+id) }
		var articles []M
		for i := range 300 {
			articles = append(articles, M{"id": fmt.Sprintf("deep%03d", i), "title": "t"})
		}
		h.Must("POST /v1/articles", M{"articles": articles})
		h.Publish("down", M{"status": "down"})
		h.Publish("embargoed", M{"published_at": noon.Add(day)})
		h.Publish("too_old", M{"published_at": noon.Add(-6 * day)})
		h.Publish("capped", M{"author": "desk"})
		for id, kind := range map[string]string{"excluded": "exclude", "taken_down": "takedown"} {
			h.Publish(id)
			addRule(h.Client, M{"kind": kind, "article_id": id})
		}
		addRule(h.Client, M{"kind": "author_cap", "per_author": 3})
		addRule(h.Client, M{"kind": "boost", "article_id": "c", "factor": 2})
		h.Send(Event{Type: "like", ArticleID: "c", UserID: "r", At: yesterday})

		assert.Equal(t, explanation{
			Rank: 1, Score: 12, Parts: []struct{ Amount, Score float64 }{{3, 6}, {1, 6}, {}, {}, {}}, Rules: []struct{ Kind string }{{"boost"}},
		}, explain("c"))
		assert.Equal(t, 303, explain("deep299").Rank)
		for _, reason := range []string{"unregistered", "down", "embargoed", "too_old", "capped", "excluded", "taken_down"} {
			assert.Equal(t, reason, explain(reason).Absent)
		}
	})
}

func TestNonsenseRulesAndFormulasAreNamed(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.OwnDatabase)
	for body, cause := range map[string]string{
		`{"kind":"pin","article_id":"a","position":0}`:                            "body.position",
		`{"kind":"exclude","article_id":"a","channel":"c","site_only":true}`:      "body.site_only",
		`{"kind":"pin","position":1}`:                                             "body.article_id: is required",
		`{"kind":"boost","article_id":"a","factor":-1}`:                           "body.factor",
		`{"kind":"exclude","article_id":"a","factor":2}`:                          "body.factor: does not belong",
		`{"kind":"exclude","article_id":"a","board":"new"}`:                       "body.board",
		`{"kind":"exclude","article_id":"a","expires_at":"2000-01-01T00:00:00Z"}`: "body.expires_at",
	} {
		h.Refused(http.StatusUnprocessableEntity, "POST /v1/rules", body, cause)
	}
	for body, cause := range map[string]string{
		`{"half_life_hours":-1}`: "body.half_life_hours", `{"weights":{"likes":"NaN"}}`: "body.weights.likes", `{"today_multiplier":0}`: "body.today_multiplier",
		`{"weights":{"views":0,"likes":0,"comments":0,"collections":0,"shares":0}}`: "must not all be 0",
		`{"half_life_hours":null}`: "body.half_life_hours: must be from 0.25 to 48, not NaN", `{"weights":{}}`: "at least one number",
	} {
		h.Refused(http.StatusUnprocessableEntity, "PATCH /v1/formula", body, cause)
	}
	h.Refused(http.StatusBadRequest, "PATCH /v1/formula", `{"half_life_hours":NaN}`, "half_life_hours: invalid character")
	require.Empty(t, pages[M](h.Client, "/v1/audit?"))
}
