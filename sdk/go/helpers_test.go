package hotboard_test

import (
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"os"
	"reflect"
	"strings"
	"testing"

	hotboard "github.com/hotboard/hotboard/sdk/go"
)

// A network stands between a client and the real server.
type network func(*http.Request) (*http.Response, error)

func (n network) RoundTrip(r *http.Request) (*http.Response, error) { return n(r) }

var direct network = http.DefaultTransport.RoundTrip

func connect(t *testing.T, via network) *hotboard.Client {
	t.Helper()
	if os.Getenv("HOTBOARD_URL") == "" {
		t.Fatal("these tests write to the server at HOTBOARD_URL: run make test-sdk")
	}
	return &hotboard.Client{URL: os.Getenv("HOTBOARD_URL"), Key: os.Getenv("HOTBOARD_KEY"), HTTP: &http.Client{Transport: via}}
}

// proxyPage is an answer that did not come from hotboard.
func proxyPage(status int, header http.Header) (*http.Response, error) {
	return &http.Response{StatusCode: status, Header: header, Body: io.NopCloser(strings.NewReader("<html>"))}, nil
}

// unique keeps a test's articles and channels apart.
func unique() string { return rand.Text() }

func counts(t *testing.T, article string) hotboard.Counts {
	t.Helper()
	client := connect(t, direct)
	ok(t, client.Sync(t.Context()))
	stats, err := client.GetArticleStats(t.Context(), article)
	ok(t, err)
	return stats.Total
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if !reflect.DeepEqual(want, got) {
		t.Fatalf("want %+v, got %+v", want, got)
	}
}

func refused(t *testing.T, status int64, err error) *hotboard.Error {
	t.Helper()
	var refusal *hotboard.Error
	if !errors.As(err, &refusal) || refusal.Status != status {
		t.Fatalf("want a %d, got %v", status, err)
	}
	return refusal
}
