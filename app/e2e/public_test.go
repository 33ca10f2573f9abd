package e2e

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app/apptest"
	"github.com/hotboard/hotboard/platform/testenv/servers"
)

const (
	firefox   = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
	safari    = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.5 Mobile/15E148 Safari/604.1"
	googlebot = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"

	behindProxy = "--trusted-proxies=127.0.0.1"
)

// beacon sends events as navigator.sendBeacon does: as plain text, with the key in the URL.
func beacon(public apptest.Client, events []Event, headers ...string) apptest.Response {
	headers = append([]string{"Content-Type", "text/plain;charset=UTF-8", "User-Agent", firefox}, headers...)
	return public.WithKey("").Do("POST /v1/events?key="+public.Key, M{"events": events}, headers...)
}

func TestAVisitorCountsOnceASlotOnAnyReplica(t *testing.T) {
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		h := apptest.Start(t, shape, behindProxy)
		h.Publish("a")
		h.Sync()
		public, view := h.As("public"), apptest.Views("a", 1, now)

		answer := beacon(public, view)
		assert.Equal(t, http.StatusAccepted, answer.Status)
		assert.JSONEq(t, `{"accepted": 1, "filtered": 0}`, answer.Body)
		assert.Equal(t, "*", answer.Header.Get("Access-Control-Allow-Origin"))
		assert.Empty(t, answer.Header.Get("Set-Cookie"))
		if shape != apptest.Embedded {
			public = h.Start().WithKey(public.Key)
		}
		beacon(public, view)
		h.Sync()
		assert.EqualValues(t, 1, h.Stats("a").Total.Views)

		beacon(public, view, "User-Agent", safari)
		beacon(public, view, "X-Forwarded-For", "203.0.113.7")
		beacon(public, view, "X-Forwarded-For", "198.51.100.1, 203.0.113.7") // the same, with a forged start
		h.Sync()
		assert.EqualValues(t, 3, h.Stats("a").Total.Views)

		h.Clock.Advance(30 * time.Minute)
		beacon(public, view)
		h.Sync()
		assert.EqualValues(t, 4, h.Stats("a").Total.Views)
	})
}

func TestAPublicKeyIsBelievedOnlyAboutTheArticle(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.OwnDatabase)
	h.Publish("a")
	h.Sync()
	public := h.As("public")

	claims := slices.Concat(
		Event{Type: "view", ArticleID: "a", ID: "taken", At: yesterday}.ByReaders(20), apptest.Views("a", 1, noon.Add(day)))
	for _, address := range []string{"203.0.113.1", "203.0.113.2"} {
		// In the header, the key is no stronger than in the URL.
		assert.JSONEq(t, `{"accepted": 21, "filtered": 0}`, public.Do("POST /v1/events", M{"events": claims}, "X-Forwarded-For", address).Body)
	}
	h.Sync()
	assert.Equal(t, apptest.Stats{Total: Counts{Views: 1}, Today: Counts{Views: 1}}, h.Stats("a"))

	h.Send(Event{Type: "view", ArticleID: "a", ID: "taken", UserID: "reader-0"})
	assert.EqualValues(t, 2, h.Stats("a").Total.Views, "a page cannot use up the site's ids or readers")

	h.Clock.Advance(time.Hour)
	for _, kind := range []string{"like", "unlike", "collect", "uncollect", "comment", "share"} {
		public.Refused(http.StatusForbidden, "POST /v1/events",
			M{"events": []Event{{Type: "view", ArticleID: "a"}, {Type: kind, ArticleID: "a", UserID: "u"}}}, "body.events[1].type", "only views")
	}
	h.Sync()
	assert.Equal(t, Counts{Views: 2}, h.Stats("a").Total)
}

func TestCrawlersAndUnlistedArticlesAreFiltered(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.OwnDatabase)
	h.Publish("listed")
	h.Publish("down", M{"status": "down"})
	h.Publish("embargoed", M{"published_at": noon.Add(day)})
	h.Sync()
	public := h.As("public")

	assert.JSONEq(t, `{"accepted": 0, "filtered": 50}`, beacon(public, apptest.Views("listed", 50, now), "User-Agent", googlebot).Body)
	var views []Event
	for _, id := range []string{"down", "listed", "embargoed", "unregistered"} {
		views = append(views, Event{Type: "view", ArticleID: id})
	}
	assert.JSONEq(t, `{"accepted": 1, "filtered": 3}`, beacon(public, views).Body)
	h.Sync()
	assert.Equal(t, Counts{Views: 1}, h.Stats("").Total)
	assert.Equal(t, Counts{Views: 1}, h.Stats("listed").Total)
	metrics := h.Must("GET /metrics", nil).Body
	assert.Contains(t, metrics, `events_filtered_total{reason="crawler"} 50`)
	assert.Contains(t, metrics, `events_filtered_total{reason="unlisted"} 3`)

	h.Publish("listed", M{"status": "down"})
	apptest.Eventually(t, func(c *assert.CollectT) {
		assert.JSONEq(c, `{"accepted": 0, "filtered": 4}`, beacon(public, views).Body)
	})
}

func TestPublicViewsAreLimitedByEventAndAddress(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.OwnDatabase, behindProxy, "--view-dedupe=0")
	h.Publish("a")
	h.Sync()
	public := h.As("public")
	from := func(address string, n int) apptest.Response {
		return beacon(public, apptest.Views("a", n, now), "X-Forwarded-For", address)
	}

	assert.Contains(t, from("2001:db8::1", 1001).Body, "at most 1000 events")
	assert.Equal(t, http.StatusAccepted, from("2001:db8::1", 1000).Status)
	refusal := from("2001:db8::2", 250)
	assert.Equal(t, http.StatusTooManyRequests, refusal.Status, "one /64 is one address")
	assert.Equal(t, "3", refusal.Header.Get("Retry-After"))
	assert.Equal(t, http.StatusAccepted, from("203.0.113.7", 1).Status)

	h.Clock.Advance(3 * time.Second)
	assert.Equal(t, http.StatusAccepted, from("2001:db8::2", 250).Status)
	h.Send(apptest.Views("a", 2000, now)...) // the site's own key has no such limit
	assert.EqualValues(t, 3251, h.Stats("a").Total.Views)
}

func TestStatusWarnsOfAProxyThatIsNotTrusted(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.OwnDatabase, "--client-address-header=CF-Connecting-IP", "--trusted-proxies=10.0.0.0/8")
	public := h.As("public")
	beacon(public, apptest.Views("a", 1, now))
	assert.NotContains(t, h.Must("GET /v1/status", nil).Body, "HOTBOARD_TRUSTED_PROXIES")

	beacon(public, apptest.Views("a", 1, now), "CF-Connecting-IP", "203.0.113.7")
	assert.Contains(t, h.Must("GET /v1/status", nil).Body, "CF-Connecting-IP from an address that HOTBOARD_TRUSTED_PROXIES does not list")
}

func TestAKeyWorksOnlyOnItsOrigins(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.OwnDatabase)
	issued := apptest.Decode[struct {
		Key     string
		Origins []string
	}](h.Must("POST /v1/keys", M{"name": "page", "role": "public", "origins": []string{"https://News.Example:443/", "http://localhost:3000"}}))
	assert.Equal(t, []string{"https://news.example", "http://localhost:3000"}, issued.Origins)
	public := h.WithKey(issued.Key)

	for origin, allowed := range map[string]bool{
		"https://news.example": true, "http://localhost:3000": true,
		"http://news.example": false, "https://news.example.evil.example": false, "http://localhost": false, "null": false,
	} {
		assert.Equal(t, allowed, beacon(public, apptest.Views("a", 1, now), "Origin", origin).Status != http.StatusForbidden, origin)
		assert.Equal(t, allowed, public.Do("GET /v1/boards/hot", nil, "Origin", origin).Status != http.StatusForbidden, origin)
	}
	assert.Equal(t, http.StatusForbidden, beacon(public, apptest.Views("a", 1, now)).Status)
	assert.Equal(t, "Authorization, Origin", public.Must("GET /v1/boards/hot", nil).Header.Get("Vary"))

	for _, origin := range []string{"news.example", "*", "https://*.example", "https://news.example/today", "https://\x00", ""} {
		h.Refused(http.StatusUnprocessableEntity, "POST /v1/keys", M{"name": "page", "role": "public", "origins": []string{origin}}, "body.origins[0]")
	}
	h.Refused(http.StatusUnprocessableEntity, "POST /v1/keys", M{"name": "page", "role": "write", "origins": issued.Origins}, "only for a public key")
}

func TestADaysSaltIsDestroyed(t *testing.T) {
	t.Parallel()
	// In a slot of 30 days, only a new salt can make a visitor count again.
	h := apptest.Start(t, apptest.OwnDatabase, "--view-dedupe=30d")
	h.Publish("a")
	h.Sync()
	public := h.As("public")
	for range 3 {
		beacon(public, apptest.Views("a", 2, now))
		h.Clock.Advance(day)
	}
	h.Sync()
	assert.EqualValues(t, 3, h.Stats("a").Total.Views)

	var days string
	require.NoError(t, h.DB().QueryRow(t.Context(), `SELECT string_agg(day::text, ' ' ORDER BY day) FROM platform.salts`).Scan(&days))
	assert.Equal(t, "2046-03-16 2046-03-17", days)
}

func TestPublicViewsOutlastTheDatabase(t *testing.T) {
	t.Parallel()
	site := apptest.NewSite(t, apptest.Full)
	db := private(t, servers.StartPostgres, servers.Options{})
	site.DatabaseURL = db.URL()
	h := site.Start()
	h.Publish("known")
	h.Publish("unasked")
	h.Publish("down", M{"status": "down"})
	h.Sync()
	public := h.As("public")
	views := slices.Concat(apptest.Views("known", 1, now), apptest.Views("down", 1, now))
	require.JSONEq(t, `{"accepted": 1, "filtered": 1}`, beacon(public, views).Body)

	require.NoError(t, db.Stop())
	views = append(views, Event{Type: "view", ArticleID: "unasked"})
	for range 3 { // past the salts that were fetched ahead
		h.Clock.Advance(day)
		assert.JSONEq(t, `{"accepted": 2, "filtered": 1}`, beacon(public, views).Body)
	}

	require.NoError(t, db.Restart(t.Context()))
	apptest.Eventually(t, func(c *assert.CollectT) { assert.Equal(c, http.StatusNoContent, h.Do("POST /v1/sync", nil).Status) })
	assert.EqualValues(t, 4, h.Stats("known").Total.Views)
	assert.EqualValues(t, 3, h.Stats("unasked").Total.Views)
}

// private starts a server that only this test uses.
func private(t *testing.T, start servers.StartFunc, options servers.Options) *servers.Server {
	t.Helper()
	server, err := start(t.Context(), options)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, server.Close()) })
	return server
}
