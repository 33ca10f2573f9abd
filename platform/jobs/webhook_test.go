package jobs

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/platform/httpapi"
)

func TestAFinalFailureIsAnnouncedUntilTheReceiverAcceptsIt(t *testing.T) {
	t.Parallel()
	type delivery struct {
		path, body string
		header     http.Header
	}
	deliveries := make(chan delivery, 100)
	statuses := []int{http.StatusInternalServerError, http.StatusTemporaryRedirect, http.StatusFound, http.StatusNoContent}
	var count atomic.Int64
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		deliveries <- delivery{r.URL.Path, string(body), r.Header}
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(statuses[min(int(count.Add(1)), len(statuses))-1])
	}))
	t.Cleanup(receiver.Close)

	s := newSite(t)
	s.cfg.WebhookURL, s.cfg.WebhookSecret = receiver.URL+"/hook", "hush"
	r := s.start(counting("good"), Job{Name: "bad", Cron: nightly, Run: func(context.Context, Shard) (Result, error) {
		return nil, errors.New("disk full")
	}})
	r.finish(r.trigger("good"))
	run := r.finish(r.trigger("bad"))
	shown := r.send(httpapi.RoleAdmin, fmt.Sprintf("GET /v1/jobs/bad/runs/%d", run.ID), "").Body

	for range statuses {
		got := receive(t, deliveries)
		assert.Equal(t, "/hook", got.path)
		assert.JSONEq(t, fmt.Sprintf(`{"type":"job.failed","run":%s}`, shown), got.body)
		assert.Equal(t, "1893456000", got.header.Get("Hotboard-Timestamp"))
		mac := hmac.New(sha256.New, []byte("hush"))
		mac.Write([]byte("1893456000." + got.body))
		assert.Equal(t, fmt.Sprintf("sha256=%x", mac.Sum(nil)), got.header.Get("Hotboard-Signature"))
	}
	await(t, "an empty queue", func() (empty bool) {
		require.NoError(t, s.db.QueryRow(t.Context(), `SELECT bool_and(state = 'completed') FROM river.river_job WHERE kind = 'webhook'`).Scan(&empty))
		return empty
	})
	assert.Empty(t, deliveries)
}

func TestAWebhookErrorDoesNotQuoteTheURL(t *testing.T) {
	t.Parallel()
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	t.Cleanup(receiver.Close)
	s := &Scheduler{cfg: Config{WebhookURL: receiver.URL + "/token123", WebhookSecret: "hush"}.withDefaults()}
	err := s.deliver(t.Context(), notice{})
	require.Error(t, err)
	assert.NotContains(t, err.Error(), "token123")
}
