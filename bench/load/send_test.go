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
	for want, o := range map[string]Options{
		"url:":        {URL: "hotboard"},
		"batch:":      {URL: client.URL, Batch: 10_001},
		"shape:":      {URL: client.URL, Shape: "round"},
		"articles":    {URL: client.URL, Articles: -1},
		"unknown key": {URL: client.URL, Events: 10},
	} {
		var out bytes.Buffer
		require.ErrorContains(t, Run(t.Context(), &out, o), want)
		assert.Empty(t, out.String())
	}
}

func TestPercentile(t *testing.T) {
	t.Parallel()
	timings := Timings{4, 1, 3, 2}
	assert.EqualValues(t, 2, timings.Percentile(50))
	assert.EqualValues(t, 4, timings.Percentile(99))
}
