package httpapi

import (
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func noteOfSize(size int) string {
	return `{"text":"` + strings.Repeat("x", size-len(`{"text":""}`)) + `"}`
}

func TestABodyPastItsLimitIsRefused(t *testing.T) {
	t.Parallel()
	api := newTestAPI(t, succeed)
	for role, limit := range map[Role]int{RoleWrite: defaultMaxBody, RolePublic: maxPublicBody} {
		assert.Equal(t, http.StatusNoContent, postNote(api, role, noteOfSize(limit)).Code)

		declared := strings.NewReader(noteOfSize(limit + 1))
		assertProblem(t, post(api, role, "/notes", declared), http.StatusRequestEntityTooLarge, tooLarge(int64(limit)).Detail)
		assert.Equal(t, limit+1, declared.Len(), "not a byte of it is read")

		ofUnknownLength := iotest.HalfReader(declared)
		assertProblem(t, post(api, role, "/notes", ofUnknownLength), http.StatusRequestEntityTooLarge, tooLarge(int64(limit)).Detail)
	}
}

// occupy returns an API on which n requests are stuck until release is called.
func occupy(t *testing.T, n int, role Role, body string) (api *API, release func()) {
	t.Helper()
	seats, entered, open := make(chan struct{}, n), make(chan struct{}), make(chan struct{})
	api = newTestAPI(t, func() error {
		select {
		case seats <- struct{}{}:
			entered <- struct{}{}
			<-open
		default:
		}
		return nil
	})
	var stuck sync.WaitGroup
	for range n {
		stuck.Go(func() { assert.Equal(t, http.StatusNoContent, postNote(api, role, body).Code) })
		<-entered
	}
	return api, func() {
		close(open)
		stuck.Wait()
	}
}

func TestOverloadIsRefusedAndSparesTheOtherKeys(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		stuck       int
		role, other Role
		body, text  string
	}{
		"public calls":  {publicCalls, RolePublic, RoleWrite, `{}`, "too many calls"},
		"private calls": {privateCalls, RoleWrite, RolePublic, `{}`, "too many calls"},
		"public bodies": {publicMemory / (maxPublicBody * costOfByte), RolePublic, RoleWrite, noteOfSize(maxPublicBody - costOfValue/costOfByte), "too many request bodies"},
		// Each is reckoned at more than the whole budget, and must get in all the same.
		"private bodies": {2, RoleWrite, RolePublic, `{"text":"` + strings.Repeat(",", 600_000) + `"}`, "too many request bodies"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			api, release := occupy(t, c.stuck, c.role, c.body)
			assertProblem(t, postNote(api, c.role, `{}`), http.StatusServiceUnavailable, c.text)
			assert.Equal(t, http.StatusNoContent, postNote(api, c.other, `{}`).Code)

			release()
			assert.Equal(t, http.StatusNoContent, postNote(api, c.role, c.body).Code)
			assert.Zero(t, api.allowanceOf(&Caller{Role: c.role}).memory.used.Load())
		})
	}
}

func TestSurplusConnectionsAreToldToComeBack(t *testing.T) {
	t.Parallel()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	server := NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}), 1, slog.New(slog.DiscardHandler))
	go func() { _ = server.Serve(listener) }()
	defer server.Close()
	get := func(over *http.Transport, path string) (status int, retryAfter string) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+listener.Addr().String()+path, nil)
		require.NoError(t, err)
		response, err := over.RoundTrip(request)
		require.NoError(t, err)
		defer response.Body.Close()
		_, _ = io.Copy(io.Discard, response.Body)
		return response.StatusCode, response.Header.Get("Retry-After")
	}
	statusOf := func(over *http.Transport, path string) int {
		status, _ := get(over, path)
		return status
	}

	first, second := &http.Transport{MaxConnsPerHost: 1}, &http.Transport{DisableKeepAlives: true}
	require.Equal(t, http.StatusOK, statusOf(first, "/"))
	status, retryAfter := get(second, "/")
	assert.Equal(t, http.StatusServiceUnavailable, status)
	assert.Equal(t, "1", retryAfter)
	assert.Equal(t, http.StatusOK, statusOf(second, "/healthz"))
	assert.Equal(t, http.StatusOK, statusOf(first, "/"), "the first keeps its place")
	assert.Equal(t, http.StatusRequestHeaderFieldsTooLarge, statusOf(first, "/"+strings.Repeat("x", maxHeaderBytes+16<<10)))

	first.CloseIdleConnections()
	assert.Eventually(t, func() bool { return statusOf(second, "/") == http.StatusOK }, time.Minute, 10*time.Millisecond)
}
