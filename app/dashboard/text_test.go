package dashboard_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app/apptest"
)

const (
	markup = `<img src=x onerror="document.title='ran'"></a><script>document.title='ran'</script>`
	// awkwardID has all that means something in a path, a query or a fragment.
	awkwardID = `a/../b?c=d&key=e#f %2F+"<é>`
)

func TestWhatUsersWriteStaysText(t *testing.T) {
	t.Parallel()
	h := start(t, apptest.OwnDatabase)
	h.Publish(awkwardID, M{"title": markup, "channel": "<b>" + awkwardID, "author": markup, "tags": []string{markup}, "url": "https://news.example/\"onclick=\"x"})
	h.Must("POST /v1/searches", M{"searches": []M{{"query": markup}}})
	editor := h.WithKey(apptest.Decode[struct{ Key string }](h.Must("POST /v1/keys", M{"name": markup, "role": "editor"})).Key)
	editor.Must("POST /v1/rules", M{"kind": "boost", "factor": 2, "article_id": awkwardID, "note": markup})
	h.Send(apptest.Views(awkwardID, 7, now)...)

	b := signedIn(t, h.Client)
	b.fill("channel", "<b>"+awkwardID)
	b.shows(".tiles")
	b.click(markup)
	b.shows("h1", markup)
	b.says(".tiles", "Views today 7")
	b.holds(`document.querySelector("a.button").href === "https://news.example/%22onclick=%22x"`)
	for _, page := range []string{"Boards", "Articles", "Searches", "Rules", "Formula", "Activity", "Keys"} {
		b.click(page)
		b.shows("h1", page)
		b.says("main", "<img src=x")
		b.shows("main img, main script")
	}

	b.run(`try { document.body.innerHTML = "<b>" } catch { window.refused = true }`)
	b.holds("window.refused")
	b.logs("TrustedHTML")
}

func TestOnlyWebAddressesBecomeLinks(t *testing.T) {
	t.Parallel()
	const url = "javascript:document.title='ran'"
	h := newsSite(t)
	// The API refuses such a URL. The browser's side must not rely on that.
	for _, statement := range []string{
		`UPDATE article.articles SET url = $1`,
		`UPDATE hotness.articles SET document = jsonb_set(document::jsonb, '{url}', to_jsonb($1::text))::json`,
	} {
		_, err := h.DB().Exec(t.Context(), statement, url)
		require.NoError(t, err)
	}
	require.Contains(t, h.Must("GET /v1/boards/hot", nil).Body, "javascript:")

	b := signedIn(t, h.Client)
	b.click("Bridge")
	b.shows(".page-head code", url)
	b.shows("a[href^=javascript]")

	b.open(publisher(t, h, h.URL, "", "<hot-board></hot-board>"))
	b.shows("li", "Bridge", "Comet", "Derby")
	b.shows("a[href]")
}

func TestAnIDOfDotsIsNotTakenForAPath(t *testing.T) {
	t.Parallel()
	b := signedIn(t, newsSite(t).Client)
	b.run(`location.hash = "/article?id=.."`)
	b.says("main", "A browser cannot ask for the id “..”")
	b.shows("[aria-busy]")
	b.shows(".tiles") // which would be those of the whole site
}
