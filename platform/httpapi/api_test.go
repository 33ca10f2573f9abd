package httpapi

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type note struct {
	Text  Text   `json:"text,omitempty"`
	Items []item `json:"items,omitempty"`
}

type item struct {
	Text Text `json:"text,omitempty"`
}

// newTestAPI serves POST /notes through handle. A key is the name of its role.
func newTestAPI(tb testing.TB, handle func() error) *API {
	tb.Helper()
	proxies, err := NewProxies("X-Forwarded-For", nil)
	require.NoError(tb, err)
	api := New(Config{
		Proxies: proxies, Logger: slog.New(slog.DiscardHandler),
		Authenticate: func(_ context.Context, secret string) (*Caller, error) { return &Caller{Role: Role(secret)}, nil },
	})
	Register(api, Operation{ID: "note", Route: "POST /notes", Access: AnyKey}, func(context.Context, *struct {
		Page
		Body note
	},
	) (*struct{}, error) {
		return nil, handle()
	})
	return api
}

func succeed() error { return nil }

func post(api *API, role Role, path string, body io.Reader) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(context.Background(), http.MethodPost, path, body)
	request.Header.Set("Authorization", "Bearer "+string(role))
	answer := httptest.NewRecorder()
	api.ServeHTTP(answer, request)
	return answer
}

func postNote(api *API, role Role, body string) *httptest.ResponseRecorder {
	return post(api, role, "/notes", strings.NewReader(body))
}

func assertProblem(t *testing.T, answer *httptest.ResponseRecorder, status int, text string) {
	t.Helper()
	assert.Equal(t, status, answer.Code, text)
	assert.Equal(t, problemType, answer.Header().Get("Content-Type"))
	assert.Contains(t, answer.Body.String(), text)
	assert.Equal(t, status == http.StatusServiceUnavailable, answer.Header().Get("Retry-After") != "")
}

func TestBadRequestsAreRefusedByName(t *testing.T) {
	t.Parallel()
	api := newTestAPI(t, succeed)
	for _, c := range []struct {
		path, body string
		status     int
		text       string
	}{
		{"/notes?limt=1", `{}`, 422, "query.limt: unknown parameter"},
		{"/notes?limit=1&limit=2", `{}`, 422, "query.limit: must be given once"},
		{"/notes", `{"Text": "a"}`, 422, "body.Text: unknown field"},
		{"/notes", `{"items": [{"text": "a\u0000"}]}`, 422, "body.items[0].text: must not contain a NUL"},
		{"/notes", "{\"text\": \"\xff\"}", 400, "text: invalid UTF-8"},
		{"/notes", `{"text": "cut \ud83d"}`, 400, "text: invalid surrogate pair"},
		{"/notes", `{"text": "a", "text": null}`, 400, "text: duplicate object member name"},
		{"/notes", `{"items": [1, 1e999]}`, 400, "items[1]: is too large a number"},
		{"/notes", `{"text": `, 400, "text: unexpected EOF"},
		{"/notes", strings.Repeat("[", 33), 400, "must nest at most 32 deep"},
		{"/notes", `{"items": [` + strings.Repeat("{},", maxValues) + `{}]}`, 400, "must hold at most 250000 values"},
		{"/nowhere", `{}`, 404, "there is no call POST /nowhere"},
		{"/openapi.json", `{}`, 405, "there is no call POST /openapi.json"},
	} {
		assertProblem(t, post(api, RoleWrite, c.path, strings.NewReader(c.body)), c.status, c.text)
	}
}

func TestPunctuationInTextIsNotStructure(t *testing.T) {
	t.Parallel()
	assert.Equal(t, http.StatusNoContent, postNote(newTestAPI(t, succeed), RoleWrite, `{"text": "\\\"`+strings.Repeat("[,", maxValues)+`"}`).Code)
}

func TestAProblemStaysSmall(t *testing.T) {
	t.Parallel()
	fault := `{"` + strings.Repeat("x", 1000) + `": 1}`
	answer := postNote(newTestAPI(t, succeed), RoleWrite, `{"items": [`+strings.Repeat(fault+",", 500)+fault+`]}`)
	assert.Equal(t, MaxFaults, strings.Count(answer.Body.String(), `"location"`))
	assert.Less(t, answer.Body.Len(), 8<<10)
}

func TestAClientSeesOnlyProblems(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		err    error
		status int
		text   string
	}{
		{errors.New("secret"), 500, "the server's log has the cause"},
		{&pgconn.PgError{Code: "57P01", Message: "secret"}, 503, "the database is unavailable"},
		{Unavailable("later", errors.New("secret")), 503, "later"},
	} {
		answer := postNote(newTestAPI(t, func() error { return c.err }), RoleWrite, `{}`)
		assertProblem(t, answer, c.status, c.text)
		assert.NotContains(t, answer.Body.String(), "secret")
	}
}

// FuzzBody checks that any body gets an answer for a client, and gives its memory back.
func FuzzBody(f *testing.F) {
	for _, seed := range []string{`{}`, `{"text": "a\"[", "items": [{}, null]}`, `]]]{`, `"\`, `{"text": 1e999}`} {
		f.Add(seed)
	}
	api := newTestAPI(f, succeed)
	f.Fuzz(func(t *testing.T, body string) {
		assert.Less(t, postNote(api, RoleWrite, body).Code, http.StatusInternalServerError)
		assert.Zero(t, api.private.memory.used.Load())
	})
}
