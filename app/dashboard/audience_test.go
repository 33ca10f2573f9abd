package dashboard_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/hotboard/hotboard/app/apptest"
)

const explanation = "[aria-label='Why it ranks here']"

func TestAnArticlesPageExplainsItsRank(t *testing.T) {
	t.Parallel()
	h := newsSite(t)
	h.Send(apptest.Views("derby", 7, h.Clock.Now().Add(-72*time.Hour))...)
	b := signedIn(t, h.Client)
	b.click("Derby")
	b.shows("h1", "Derby")
	b.says(".tiles", "Views today 10 0 yesterday · 17 in all")
	b.says(explanation, "No. 3 with a score of 46", "Views 37 × 1 37", "Likes 3 × 3 9")

	b.shows(".chart .readout", "10 views by hour, UTC")
	b.click("30 days")
	b.shows(".chart .readout", "17 views by day, UTC")
	b.fill("count", "likes")
	b.shows(".chart .readout", "1 like by day, UTC")

	b.fill("channel", "city")
	b.says(explanation, "No. 2")
	b.fill("channel", "science")
	b.says(explanation, "It is not in this channel")

	b.tolerate("status of 404")
	b.run(`location.hash = "/article?id=1302977754114826241"`)
	b.shows("h1", "1302977754114826241")
	b.says(explanation, "It is not registered")
}

func TestTheCatalogueIsPagedAndSearched(t *testing.T) {
	t.Parallel()
	h := newsSite(t)
	var more []M
	for i := range 24 {
		more = append(more, M{"id": fmt.Sprintf("z%02d", i), "title": fmt.Sprint("Draft ", i), "status": "down"})
	}
	h.Must("POST /v1/articles", M{"articles": more})
	b := signedIn(t, h.Client)
	b.click("Articles")
	b.click("Next page")
	b.shows("td .title", "Draft 22", "Draft 23")
	b.click("Previous page")
	b.says("tbody", "Bridge")
	b.fill("status", "published")
	b.shows("td .title", "Bridge", "Comet", "Derby")
	b.fill("title", "erb")
	b.shows("td.number", "10", "1", "0", "0", "0")
	b.fill("title", "nothing")
	b.says("main", "No article matches")
}

func TestStatisticsAndSearches(t *testing.T) {
	t.Parallel()
	h := newsSite(t)
	h.Must("POST /v1/searches", M{"searches": []M{
		{"query": "comet", "user_id": "a"},
		{"query": "Comet", "user_id": "a"},
		{"query": "comet", "user_id": "b"},
		{"query": "tram", "user_id": "a", "at": h.Clock.Now().Add(-48 * time.Hour)},
	}})
	h.Sync()
	b := signedIn(t, h.Client)
	b.shows("[aria-label='Trending searches'] li", "comet 3")
	b.click("All searches")
	b.click("7 days")
	b.shows("tbody tr", "1 comet 3 2", "2 tram 1 1")

	b.click("Statistics")
	b.shows(".readout", "60 views by hour, UTC")
	b.shows("tbody tr", "city 2 40 1 0 0 0", "science 1 20 0 0 0 0")
	b.click("science")
	b.shows(".readout", "20 views by hour, UTC")
}
