package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app/apptest"
)

// A boardStream reads Server-Sent Events.
type boardStream struct {
	t     *testing.T
	lines *bufio.Scanner
}

func openStream(t *testing.T, c apptest.Client, query string) boardStream {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.URL+"/v1/boards/hot/stream?"+query, nil)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+c.Key)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	t.Cleanup(func() { _ = response.Body.Close() })
	require.Equal(t, "text/event-stream", response.Header.Get("Content-Type"))
	return boardStream{t, bufio.NewScanner(response.Body)}
}

// next returns the rest of the next line that has a prefix, or "" at the end.
func (s boardStream) next(prefix string) string {
	for s.lines.Scan() {
		if rest, ok := strings.CutPrefix(s.lines.Text(), prefix); ok {
			return rest
		}
	}
	require.NoError(s.t, s.lines.Err())
	return ""
}

func (s boardStream) board() string {
	var board struct{ Items apptest.Items }
	require.NoError(s.t, json.Unmarshal([]byte(s.next("data: ")), &board))
	return board.Items.String()
}

func TestAStreamSendsTheBoardWhenItChangesOnAnyReplica(t *testing.T) {
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		h := startABC(t, shape)
		reading := h
		if shape != apptest.Embedded {
			reading = h.Start()
		}
		stream := openStream(t, reading.As("public"), "limit=2")
		assert.Equal(t, "a:9 b:6", stream.board())

		h.Send(apptest.Views("not on the board", 1, now)...)
		h.Send(apptest.Views("c", 9, now)...)
		assert.Equal(t, "c:30 a:9", stream.board())
		addRule(h.Client, M{"kind": "exclude", "article_id": "a"})
		assert.Equal(t, "c:30 b:6", stream.board())
		assert.Equal(t, "c:30 b:6", openStream(t, h.Client, "limit=2").board(), "after a reconnect")

		reading.Stop()
		assert.Empty(t, stream.next("data: "), "a shutdown ends it")
	})
}

func TestAQuietStreamHasHeartbeatsAndEndsWithItsKey(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("waits for a heartbeat")
	}
	h := apptest.Start(t, apptest.OwnDatabase)
	key := apptest.Decode[struct{ ID, Key string }](h.Must("POST /v1/keys", M{"name": "page", "role": "public"}))
	stream := openStream(t, h.WithKey(key.Key), "")
	assert.Equal(t, "heartbeat", stream.next(": "))
	h.Must("DELETE /v1/keys/"+key.ID, nil)
	assert.Empty(t, stream.next("data: "))
}

func TestAClientThatStopsReadingLosesItsStream(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("waits for a connection's buffers to fill")
	}
	h := apptest.Start(t, apptest.OwnDatabase, "--max-streams=1")
	var articles []M
	for i := range 100 {
		articles = append(articles, M{"id": fmt.Sprint(i), "title": "t", "metadata": M{"padding": strings.Repeat("x", 8000)}})
	}
	h.Must("POST /v1/articles", M{"articles": articles})
	h.Sync()
	openStream(t, h.Client, "limit=100")
	h.Refused(http.StatusServiceUnavailable, "GET /v1/boards/hot/stream", nil, "as many streams")

	apptest.Eventually(t, func(c *assert.CollectT) {
		h.Send(apptest.Views("0", 1, now)...)
		time.Sleep(500 * time.Millisecond) // only to spare the CPU
		assert.Contains(c, h.Must("GET /metrics", nil).Body, `route="GET /v1/boards/{board}/stream",status="200"`, "it is measured when it ends")
	})
	assert.Contains(t, openStream(t, h.Client, "limit=1").board(), "0:")
}

func TestReadsHaveETagsAndPublicOnesMayBeCached(t *testing.T) {
	t.Parallel()
	h := startABC(t, apptest.OwnDatabase)
	key, page := h.As("public").Key, h.WithKey("")
	for _, path := range []string{"/v1/boards/hot?", "/v1/feed?", "/v1/counts?article_id=a&"} {
		call := "GET " + path + "key=" + key
		h.Sync()
		first := page.Must(call, nil)
		assert.Equal(t, "public, max-age=2", first.Header.Get("Cache-Control"))
		assert.Equal(t, "*", first.Header.Get("Access-Control-Allow-Origin"))
		assert.Equal(t, "private, no-cache", h.Must("GET "+path, nil).Header.Get("Cache-Control"))

		tag := first.Header.Get("ETag")
		assert.Equal(t, http.StatusNotModified, page.Do(call, nil, "If-None-Match", tag).Status, path)
		h.Send(apptest.Views("a", 1, now)...)
		assert.Equal(t, http.StatusOK, page.Do(call, nil, "If-None-Match", tag).Status, path)
	}
}
