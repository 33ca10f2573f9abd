package dashboard_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/hotboard/hotboard/app/apptest"
)

// snapshot records the boards, and stops the schedule from recording more.
func snapshot(t *testing.T, h *apptest.Replica) {
	t.Helper()
	type run struct {
		ID     int64
		Status string
	}
	h.Must("PATCH /v1/jobs/snapshot", M{"paused": true})
	started := apptest.Decode[run](h.Must("POST /v1/jobs/snapshot/runs", nil))
	apptest.Eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, "succeeded", apptest.Get[run](h.Client, fmt.Sprint("/v1/jobs/snapshot/runs/", started.ID)).Status)
	})
}

func TestTheBoardIsLive(t *testing.T) {
	t.Parallel()
	h := newsSite(t)
	b := signedIn(t, h.Client)
	b.shows(titles, "Bridge", "Comet", "Derby")
	b.shows(".board .score", "90", "60", "39")
	b.shows(".tiles .figure", "60", "1", "0", "0", "0")
	b.holds(`document.querySelectorAll(".board .sparkline").length === 3`)

	h.Send(apptest.Views("derby", 1000, now)...)
	b.shows(titles, "Derby", "Bridge", "Comet")
	b.shows(".board .score", "3,039", "90", "60")

	b.click("Live")
	h.Send(apptest.Views("comet", 2000, now)...)
	b.says(".tiles", "3,060")
	b.shows(titles, "Derby", "Bridge", "Comet")
	b.click("Paused")
	b.shows(titles, "Comet", "Derby", "Bridge")

	b.fill("channel", "city")
	b.shows(titles, "Derby", "Bridge")
	b.click("Top")
	b.fill("by", "likes")
	b.shows(titles, "Derby")
	b.fill("period", "yesterday")
	b.says("main", "Nothing is on this board yet")
	b.run("history.back()")
	b.shows(titles, "Derby")

	b.tolerate("status of 422")
	b.run(`location.hash = "/boards?board=tepid"`)
	b.says("main", "This board could not be loaded", "path.board")
}

func TestMovementAndHistory(t *testing.T) {
	t.Parallel()
	site := apptest.NewSite(t, apptest.OwnDatabase)
	site.Clock.Set(time.Now().Add(-90 * time.Minute))
	h := site.Start()
	h.Publish("early")
	h.Publish("late")
	h.Send(apptest.Views("early", 5, now)...)
	snapshot(t, h)
	h.Clock.Advance(90 * time.Minute)
	h.Publish("fresh")
	h.Send(apptest.Views("late", 50, now)...)

	b := signedIn(t, h.Client)
	b.shows(".board .place", "1 ▲1", "2 ▼1", "3 new")
	b.click("History")
	b.shows("[aria-label=Then] .title", "Title of early", "Title of late")
	b.shows("[aria-label=Now] .title", "Title of late", "Title of early", "Title of fresh")
	b.shows("[aria-label=Now] .place", "1 ▲1", "2 ▼1", "3 new")

	b.tolerate("status of 404")
	b.click("An hour earlier")
	b.says("main", "No board was recorded by that time")
	b.fill("at", h.Clock.Now().Format("2006-01-02T15:04"))
	b.click("Show")
	b.click("Title of early")
	b.says("[aria-label='Best ranks']", "No. 1 on Hot")
}

func TestAnEmptySiteSaysWhatToDo(t *testing.T) {
	t.Parallel()
	h := start(t, apptest.OwnDatabase)
	b := signedIn(t, h.Client)
	for page, advice := range map[string]string{
		"Articles": "No articles yet", "Statistics": "No channels yet", "Searches": "POST /v1/searches", "Rules": "No rules",
		"Formula": "Nothing is on this board", "Activity": "Nothing has been changed", "Pipeline": "No dead letters", "Keys": "No keys are stored",
	} {
		b.click(page)
		b.says(".empty", advice)
	}
	b.click("Boards")
	b.says("main pre", h.URL+"/v1/articles/hello")
	h.Publish("hello")
	b.shows(titles, "Title of hello")
}

func TestAnOutageIsShownAndOutlasted(t *testing.T) {
	t.Parallel()
	h := newsSite(t)
	p := newProxy(t, h)
	b := signedIn(t, apptest.NewClient(t, p.url, h.Key))
	b.shows(titles, "Bridge", "Comet", "Derby")
	b.says(".tiles", "60")

	b.tolerate("net::ERR_")
	h.Stop()
	b.says(".connection", "hotboard has not answered since")
	b.shows(".status", "Reconnecting")
	b.shows(titles, "Bridge", "Comet", "Derby")
	b.says(".tiles", "60")

	h = h.Start()
	h.Send(apptest.Views("comet", 100, now)...)
	p.target.Store(h)
	b.shows(titles, "Comet", "Bridge", "Derby")
	b.shows(".status", "Live")
	b.shows(".connection", "")
	b.says(".tiles", "160")
}

func TestOnlyAVisibleBoardHoldsAStream(t *testing.T) {
	t.Parallel()
	h := newsSite(t)
	p := newProxy(t, h)
	b := signedIn(t, apptest.NewClient(t, p.url, h.Key))
	p.awaitStreams(t, 1)
	b.setHidden(true)
	p.awaitStreams(t, 0)
	b.setHidden(false)
	p.awaitStreams(t, 1)
	b.click("Searches")
	p.awaitStreams(t, 0)
}
