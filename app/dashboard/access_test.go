package dashboard_test

import (
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/hotboard/hotboard/app/apptest"
)

func TestSigningInAndOut(t *testing.T) {
	t.Parallel()
	h := newsSite(t)
	b := newBrowser(t)
	b.tolerate("status of 401", "status of 403")
	b.open(h.URL)
	for _, refused := range [][2]string{{"wrong ключ", "That key is unknown"}, {h.As("public").Key, "That is a public key"}} {
		b.holds(`document.activeElement.name === "key"`)
		b.fill("key", refused[0])
		b.press(kb.Enter)
		b.says("[role=alert]", refused[1])
		b.holds("sessionStorage.length + localStorage.length === 0")
	}

	b.fill("key", " "+h.Key+" ")
	b.click("Stay signed in on this device")
	b.click("Open the dashboard")
	b.shows(titles, "Bridge", "Comet", "Derby")
	b.run("sessionStorage.clear()") // as a new tab has it
	b.do(chromedp.Reload())
	b.click("Sign out")
	b.shows("h1", "Sign in")
	b.holds("sessionStorage.length + localStorage.length === 0")
}

func TestALinkSignsInUntilItsKeyIsRevoked(t *testing.T) {
	t.Parallel()
	h := newsSite(t)
	editor := h.As("editor")
	b := signedIn(t, editor)
	b.holds(`location.hash === "" && localStorage.length === 0`)
	b.holds(`navigation.entries().every(({ url }) => !url.includes("key"))`)

	b.tolerate("status of 401")
	h.Must("DELETE /v1/keys/"+apptest.Get[struct{ ID string }](editor, "/v1/me").ID, nil)
	b.says("[role=alert]", "has been revoked")

	b.run(`location.hash = "key=` + h.Key + `"`)
	b.shows(".account strong", "Admin")
	b.holds(`location.hash === ""`)
}

// A call that the role may not make would show in the console, and fail this.
func TestEachRoleSeesOnlyWhatItMayDo(t *testing.T) {
	t.Parallel()
	h := newsSite(t)
	snapshot(t, h)
	h.Must("PATCH /v1/formula", M{"half_life_hours": 5})
	audience := []string{"Boards", "Articles", "Statistics", "Searches", "History"}
	editorial := []string{"Rules", "Formula", "Activity", "Pipeline", "Jobs"}
	for role, want := range map[string]struct{ pages, buttons []string }{
		"write":  {slices.Concat(audience, []string{"Pipeline"}), nil},
		"editor": {slices.Concat(audience, editorial), []string{"Add a rule", "Cap authors"}},
		"admin":  {slices.Concat(audience, editorial, []string{"Keys"}), []string{"Add a rule", "Cap authors", "Apply", "Restore", "Run now", "New key"}},
	} {
		t.Run(role, func(t *testing.T) {
			t.Parallel()
			b := signedIn(t, h.As(role))
			b.tolerate("/history?") // there is no board of an hour ago
			b.shows("nav a", want.pages...)
			b.run("window.buttons = new Set()")
			for _, page := range slices.Concat([]string{"Bridge"}, want.pages) {
				b.click(page)
				b.shows("h1", page)
				b.shows("[aria-busy]")
				b.run(`for (const e of document.querySelectorAll("main button")) buttons.add(e.textContent)`)
			}
			for _, button := range []string{"Add a rule", "Cap authors", "Apply", "Restore", "Run now", "New key"} {
				b.holds(map[bool]string{false: "!"}[slices.Contains(want.buttons, button)] + `buttons.has("` + button + `")`)
			}
			if role != "admin" {
				b.run(`location.hash = "/keys"`)
				b.says("main", "Your key may not open this page")
			}
		})
	}
}
