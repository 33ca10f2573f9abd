package dashboard_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/hotboard/hotboard/app/apptest"
)

func TestMain(m *testing.M) { apptest.Main(m) }

type (
	M     = apptest.M
	Event = apptest.Event
)

const titles = ".board .title"

// now stands for an event's time of receipt.
var now time.Time

// start runs an empty site. Its clock stands at the present, where the browser's is.
func start(t *testing.T, shape apptest.Shape) *apptest.Replica {
	t.Helper()
	site := apptest.NewSite(t, shape)
	site.Clock.Set(time.Now())
	return site.Start()
}

// newsSite runs a site whose hot board is Bridge 90, Comet 60, Derby 39.
func newsSite(t *testing.T) *apptest.Replica {
	t.Helper()
	h := start(t, apptest.OwnDatabase)
	h.Publish("bridge", M{"title": "Bridge", "channel": "city", "url": "https://news.example/bridge"})
	h.Publish("comet", M{"title": "Comet", "channel": "science", "url": "/comet"})
	h.Publish("derby", M{"title": "Derby", "channel": "city"})
	h.Send(slices.Concat(
		apptest.Views("bridge", 30, now), apptest.Views("comet", 20, now), apptest.Views("derby", 10, now),
		Event{Type: "like", ArticleID: "derby"}.ByReaders(1),
	)...)
	return h
}

// signedIn opens the dashboard with a client's key.
func signedIn(t *testing.T, c apptest.Client) *browser {
	t.Helper()
	b := newBrowser(t)
	b.open(c.URL + "/#key=" + c.Key)
	b.shows("h1", "Boards")
	return b
}

// A proxy serves a hotboard below a path, and counts the streams that are open.
type proxy struct {
	url     string
	target  atomic.Pointer[apptest.Replica]
	streams atomic.Int64
}

func newProxy(t *testing.T, h *apptest.Replica) *proxy {
	t.Helper()
	p := new(proxy)
	p.target.Store(h)
	forward := http.StripPrefix("/hot", &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			target, _ := url.Parse(p.target.Load().URL)
			r.SetURL(target)
		},
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.NotContains(t, r.RequestURI+r.Referer(), apptest.AdminKey)
		if strings.HasSuffix(r.URL.Path, "/stream") {
			p.streams.Add(1)
			defer p.streams.Add(-1)
		}
		forward.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	p.url = server.URL + "/hot"
	return p
}

func (p *proxy) awaitStreams(t *testing.T, want int64) {
	t.Helper()
	apptest.Eventually(t, func(c *assert.CollectT) { assert.Equal(c, want, p.streams.Load(), "open streams") })
}
