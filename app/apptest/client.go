package apptest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// M is a JSON object.
type M = map[string]any

// A Client calls the API as a user's program would. Its types are its own, so
// that a change to the wire format fails a test.
type Client struct {
	URL, Key string

	t    *testing.T
	http *http.Client
}

// NewClient returns a client whose failures fail t.
func NewClient(t *testing.T, url, key string) Client {
	t.Helper()
	// Without keep-alive no idle connection holds up a shutdown.
	return Client{URL: url, Key: key, t: t, http: &http.Client{Timeout: time.Minute, Transport: &http.Transport{DisableKeepAlives: true}}}
}

// WithKey returns a client with another key.
func (c Client) WithKey(key string) Client {
	c.Key = key
	return c
}

// As returns a client with a new key of a role.
func (c Client) As(role string) Client {
	c.t.Helper()
	return c.WithKey(Decode[struct{ Key string }](c.Must("POST /v1/keys", M{"name": role + " key", "role": role})).Key)
}

// A Response is an answer that has been read.
type Response struct {
	Status int
	Header http.Header
	Body   string

	t *testing.T
}

// Try makes a call such as "GET /v1/stats". A body that is not a string is
// encoded as JSON. headers are names and values in turn.
func (c Client) Try(call string, body any, headers ...string) (Response, error) {
	text, isText := body.(string)
	if !isText && body != nil {
		encoded, err := json.Marshal(body)
		if err != nil {
			return Response{}, err
		}
		text = string(encoded)
	}
	method, path, _ := strings.Cut(call, " ")
	request, err := http.NewRequestWithContext(context.Background(), method, c.URL+path, strings.NewReader(text))
	if err != nil {
		return Response{}, err
	}
	if c.Key != "" {
		request.Header.Set("Authorization", "Bearer "+c.Key)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := c.http.Do(request)
	if err != nil {
		return Response{}, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	return Response{response.StatusCode, response.Header, string(bytes.TrimSpace(answer)), c.t}, err
}

// Do is Try for a call that must get an answer.
func (c Client) Do(call string, body any, headers ...string) Response {
	c.t.Helper()
	response, err := c.Try(call, body, headers...)
	require.NoError(c.t, err, call)
	return response
}

// Must is Do for a call that must succeed.
func (c Client) Must(call string, body any) Response {
	c.t.Helper()
	response := c.Do(call, body)
	require.Less(c.t, response.Status, http.StatusMultipleChoices, "%s: %s", call, response.Body)
	return response
}

// Refused checks that a call fails with a status, and that the problem has each of some texts.
func (c Client) Refused(status int, call string, body any, texts ...string) {
	c.t.Helper()
	response := c.Do(call, body)
	require.Equal(c.t, status, response.Status, "%s: %s", call, response.Body)
	require.Equal(c.t, "application/problem+json", response.Header.Get("Content-Type"))
	for _, text := range texts {
		require.Contains(c.t, response.Body, text, call)
	}
}

// Decode returns the body of a response.
func Decode[T any](r Response) (value T) {
	r.t.Helper()
	require.NoError(r.t, json.Unmarshal([]byte(r.Body), &value), r.Body)
	return value
}

// Get returns the decoded answer to a path.
func Get[T any](c Client, path string) T {
	c.t.Helper()
	return Decode[T](c.Must("GET "+path, nil))
}

// Sync waits until all earlier writes, and the clock's present time, show in reads.
func (c Client) Sync() {
	c.t.Helper()
	c.Must("POST /v1/sync", nil)
}

// Publish registers an article with some fields, titled after its id unless they say otherwise.
func (c Client) Publish(id string, fields ...M) {
	c.t.Helper()
	body := M{"title": "Title of " + id}
	for _, more := range fields {
		maps.Copy(body, more)
	}
	c.Must("PUT /v1/articles/"+url.PathEscape(id), body)
}

// An Event is one to send.
type Event struct {
	Type      string    `json:"type"`
	ArticleID string    `json:"article_id"`
	UserID    string    `json:"user_id,omitempty"`
	ID        string    `json:"id,omitempty"`
	CommentID string    `json:"comment_id,omitempty"`
	At        time.Time `json:"at,omitzero"`
}

// ByReaders returns the event as made by each of n readers, named reader-0 and up.
func (e Event) ByReaders(n int) []Event {
	events := make([]Event, n)
	for i := range events {
		events[i] = e
		events[i].UserID = fmt.Sprintf("reader-%d", i)
	}
	return events
}

// Views returns n anonymous views of an article at a time, or now if that is zero.
func Views(article string, n int, at time.Time) []Event {
	return slices.Repeat([]Event{{Type: "view", ArticleID: article, At: at}}, n)
}

// Send sends events in one request, and waits until they show.
func (c Client) Send(events ...Event) {
	c.t.Helper()
	c.Must("POST /v1/events", M{"events": events})
	c.Sync()
}

// Counts are an article's or the site's.
type Counts struct{ Views, Likes, Comments, Collections, Shares int64 }

// Stats are the counts of three periods.
type Stats struct{ Total, Today, Yesterday Counts }

// Stats returns an article's statistics, or with "" the site's.
func (c Client) Stats(article string) Stats {
	c.t.Helper()
	if article == "" {
		return Get[Stats](c, "/v1/stats")
	}
	return Get[Stats](c, "/v1/articles/"+url.PathEscape(article)+"/stats")
}

// An Item is an article on a board or in a feed.
type Item struct {
	Rank    int
	Score   *float64
	Article struct{ ID, Title, Channel string }
	Counts  Counts
}

// Items are in order.
type Items []Item

// String gives ids and scores, such as "a:3 b:1 c".
func (items Items) String() string {
	words := make([]string, len(items))
	for i, item := range items {
		if words[i] = item.Article.ID; item.Score != nil {
			words[i] += ":" + strconv.FormatFloat(*item.Score, 'f', -1, 64)
		}
	}
	return strings.Join(words, " ")
}

// Board returns the items of a board such as "hot" or "top?period=week".
func (c Client) Board(board string) Items {
	c.t.Helper()
	return Get[struct{ Items Items }](c, "/v1/boards/"+board).Items
}
