package dashboard_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"

	"github.com/hotboard/hotboard/app/apptest"
)

// publisher serves a page on an origin of its own, under a strict policy, with
// the script tag of a hotboard. The tag's key allows only some origins, by default the page's.
func publisher(t *testing.T, h *apptest.Replica, hotboard, tag, body string, origins ...string) (url string) {
	t.Helper()
	server := httptest.NewUnstartedServer(nil)
	if origins == nil {
		origins = []string{"http://" + server.Listener.Addr().String()}
	}
	key := apptest.Decode[struct{ Key string }](h.Must("POST /v1/keys", M{"name": "pages", "role": "public", "origins": origins})).Key
	server.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", fmt.Sprintf(
			"default-src 'none'; img-src data:; script-src %s/; connect-src %[1]s/; require-trusted-types-for 'script'", hotboard))
		w.Header().Set("Referrer-Policy", "no-referrer")
		fmt.Fprintf(w, `<!doctype html><link rel="icon" href="data:,">
			<script async src="%s/hotboard.js" data-key="%s" %s></script>%s`, hotboard, key, tag, body)
	})
	server.Start()
	t.Cleanup(server.Close)
	return server.URL
}

func awaitViews(t *testing.T, h *apptest.Replica, article string, want int64) {
	t.Helper()
	apptest.Eventually(t, func(c *assert.CollectT) { assert.Equal(c, want, h.Stats(article).Total.Views, article) })
}

func TestOneTagReportsTheView(t *testing.T) {
	t.Parallel()
	h := newsSite(t)
	b := newBrowser(t)
	b.open(publisher(t, h, h.URL, `data-article="comet"`, ""))
	awaitViews(t, h, "comet", 21)

	b.do(chromedp.Reload())
	b.holds(`performance.getEntriesByType("resource").some(({ name }) => name.includes("/v1/events"))`)
	b.setHidden(true)
	b.run(`hotboard.view("bridge").then(() => { window.reported = true })`)
	h.Sync()
	assert.EqualValues(t, 21, h.Stats("comet").Total.Views, "a reload is the same reader")
	assert.EqualValues(t, 30, h.Stats("bridge").Total.Views, "a hidden page has not been seen")
	b.setHidden(false)
	b.holds("window.reported")
	awaitViews(t, h, "bridge", 31)
	b.holds(`document.cookie === "" && localStorage.length + sessionStorage.length === 0`)
}

func TestTheElementPollsABoard(t *testing.T) {
	t.Parallel()
	h := newsSite(t)
	p := newProxy(t, h)
	b := newBrowser(t)
	page := publisher(t, h, p.url, "", `<hot-board id="all" refresh="2">Loading</hot-board>
		<hot-board id="others" channel="city" exclude="bridge"></hot-board><hot-board id="none" channel="none"></hot-board>`)
	b.open(page)
	b.shows("#all li", "Bridge", "Comet", "Derby")
	b.shows("#others li", "Derby")
	b.holds(`document.querySelector("#none[empty]")`)
	b.holds(`[...all.querySelectorAll("a")].map((a) => a.href).join() === "https://news.example/bridge,` + page + `/comet,"`)

	b.press(kb.Tab)
	b.run(`all.addEventListener("board", ({ detail }) => { window.best = detail.items[0].score })`)
	h.Publish(awkwardID, M{"title": markup})
	h.Send(apptest.Views(awkwardID, 100, now)...)
	b.shows("#all li", markup, "Bridge", "Comet", "Derby")
	b.holds("window.best === 300")
	b.focusIsOn("Bridge")
	assert.Zero(t, p.streams.Load())

	b.run(`all.setAttribute("board", "top"); all.setAttribute("by", "likes")`)
	b.shows("#all li", "Derby")
}

func TestTheElementStreamsIfAsked(t *testing.T) {
	t.Parallel()
	h := newsSite(t)
	p := newProxy(t, h)
	b := newBrowser(t)
	b.open(publisher(t, h, p.url, "", `<hot-board stream limit="2" refresh="2"></hot-board>`))
	b.shows("li", "Bridge", "Comet")
	p.awaitStreams(t, 1)
	h.Send(apptest.Views("derby", 100, now)...)
	b.shows("li", "Derby", "Bridge")

	b.tolerate("net::ERR_")
	h.Stop()
	h = h.Start()
	h.Send(apptest.Views("comet", 200, now)...)
	p.target.Store(h)
	b.shows("li", "Comet", "Derby")

	b.run(`document.querySelector("hot-board").remove()`)
	p.awaitStreams(t, 0)
}

func TestARefusedPageKeepsItsOwnContent(t *testing.T) {
	t.Parallel()
	h := newsSite(t)
	b := newBrowser(t)
	b.tolerate("status of 403", "CORS", "net::ERR_FAILED")
	b.open(publisher(t, h, h.URL, `data-article="comet"`, "<hot-board>Our picks</hot-board>", "https://news.example"))
	b.logs("hotboard: ")
	b.holds(`performance.getEntriesByType("resource").filter(({ name }) => name.includes("/v1/")).length === 2`)
	b.shows("hot-board", "Our picks")
	h.Sync()
	assert.EqualValues(t, 20, h.Stats("comet").Total.Views)
}
