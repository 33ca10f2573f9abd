package load

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func serve(t *testing.T, handler http.HandlerFunc) Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return Client{URL: server.URL, Key: "key"}
}

func TestSendDeliversEachEventThroughRefusalsAndHangUps(t *testing.T) {
	t.Parallel()
	var calls, accepted atomic.Int64
	client := serve(t, func(w http.ResponseWriter, r *http.Request) {
		var body struct{ Events []json.RawMessage }
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&body))
		assert.Equal(t, "Bearer key", r.Header.Get("Authorization"))
		switch calls.Add(1) % 3 {
		case 0:
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		case 1:
			w.Header().Set("Connection", "close")
		}
		accepted.Add(int64(len(body.Events)))
	})
	w, err := Generate(Spec{Shape: "zipf", Articles: 10, Readers: 10, Events: 205}, noon)
	require.NoError(t, err)
	requests, err := client.Batches(w, w.Events, 10)
	require.NoError(t, err)

	timings, err := client.Send(t.Context(), Pace{Connections: 4}, requests)
	require.NoError(t, err)
	assert.Len(t, timings, 21)
	assert.EqualValues(t, 205, accepted.Load())
}

func TestRunWritesNothingOnBadOptionsOrAWrongKey(t *testing.T) {
	t.Parallel()
	client := serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, http.MethodGet, r.Method)
		http.Error(w, "unknown key", http.StatusUnauthorized)
	})
	for want, spoil := range map[string]func(*Options){
		"url:":         func(o *Options) { o.URL = "me:secret@hotboard" },
		"batch:":       func(o *Options) { o.Batch = 10_001 },
		"shape:":       func(o *Options) { o.Shape = "round" },
		"articles":     func(o *Options) { o.Articles = -1 },
		"view-dedupe:": func(o *Options) { o.ViewDedupe = -1 },
		"unknown key":  func(*Options) {},
	} {
		o := Options{URL: client.URL, Shape: "zipf", Articles: 1, Readers: 1, Events: 10, Batch: 1, Connections: 1}
		spoil(&o)
		var out bytes.Buffer
		err := Run(t.Context(), &out, o, func(string) error { return nil })
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "secret")
		assert.Empty(t, out.String())
	}
}

func TestPercentile(t *testing.T) {
	t.Parallel()
	timings := Timings{4, 1, 3, 2}
	assert.EqualValues(t, 2, timings.Percentile(50))
	assert.EqualValues(t, 4, timings.Percentile(99))
}
