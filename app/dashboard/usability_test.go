package dashboard_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/hotboard/hotboard/app/apptest"
)

func (b *browser) focusIsOn(name string) {
	b.t.Helper()
	b.holds(`(document.activeElement.ariaLabel ?? document.activeElement.textContent) === "` + name + `"`)
}

func TestTheKeyboardIsEnough(t *testing.T) {
	t.Parallel()
	h := newsSite(t)
	b := signedIn(t, h.Client)
	b.shows(titles, "Bridge", "Comet", "Derby")
	b.press(kb.Tab)
	b.focusIsOn("Skip to the content")
	b.press(kb.Enter + strings.Repeat(kb.Tab, 3))
	b.focusIsOn("Trending")
	b.press(kb.Enter)
	b.shows(".tabs [aria-current]", "Trending")
	b.focusIsOn("Trending")
	b.shows(titles, "Bridge", "Comet", "Derby")

	b.press(strings.Repeat(kb.Tab, 8))
	b.focusIsOn("Add a rule: Derby")
	h.Send(apptest.Views("derby", 100, now)...)
	b.shows(titles, "Derby", "Bridge", "Comet")
	b.focusIsOn("Add a rule: Derby")

	b.press(kb.Enter)
	b.says("dialog", "Derby")
	b.press(kb.Escape)
	b.shows("dialog")
	b.focusIsOn("Add a rule: Derby")
	b.press(kb.Enter + kb.ArrowRight)
	b.says("dialog", "Factor")
	b.press(strings.Repeat(kb.Tab, 3) + "0.01" + kb.Enter)
	b.shows(titles, "Bridge", "Comet", "Derby")
	b.focusIsOn("Add a rule: Derby")

	b.press(kb.Tab + kb.Tab)
	b.focusIsOn("views by hour")
	b.press(kb.Home)
	b.says(".readout", "0 views · ")
	b.press(kb.End)
	b.holds(`/^(60|160) views · /.test(document.activeElement.ariaValueText)`)
}

func TestTheThemeIsRemembered(t *testing.T) {
	t.Parallel()
	const background = "getComputedStyle(document.body).backgroundColor"
	b := signedIn(t, start(t, apptest.OwnDatabase).Client)
	b.run("sessionStorage.first = " + background)
	b.click("Switch between light and dark")
	b.do(chromedp.Reload())
	b.shows("h1", "Boards")
	b.holds("sessionStorage.first !== " + background)
	b.click("Switch between light and dark")
	b.holds("sessionStorage.first === " + background)
}

func TestNoPageIsWiderThanAPhone(t *testing.T) {
	t.Parallel()
	h := newsSite(t)
	long := strings.Repeat("W", 100)
	h.Publish(long, M{"title": long, "channel": long, "author": long, "tags": []string{long}, "url": "/" + long})
	h.Must("POST /v1/rules", M{"kind": "pin", "position": 1, "article_id": long, "note": long})
	h.Must("POST /v1/keys", M{"name": long, "role": "write"})
	h.Sync()
	b := signedIn(t, h.Client)
	b.tolerate("/history?")
	b.do(chromedp.EmulateViewport(360, 740))
	for _, page := range []string{long, "Boards", "Articles", "Statistics", "Searches", "History", "Rules", "Formula", "Activity", "Pipeline", "Jobs", "Keys"} {
		b.click(page)
		b.shows("h1", page)
		b.shows("[aria-busy]")
		b.holds("document.documentElement.scrollWidth <= innerWidth /* " + page + " */")
	}
}
