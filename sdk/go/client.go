// Package hotboard is the Go client of hotboard, which tells a content site
// what is hot right now.
//
// A [Client] has a method for every call of the API. On top of those, a
// [Sender] delivers events in the background, [Client.Feed] walks a feed and
// [Client.Watch] follows a board.
package hotboard

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"regexp"
	"strings"
	"time"
)

// callTimeout is longer than the server lets any call take, streams aside.
const callTimeout = time.Minute

// A Client calls one hotboard. It is safe for concurrent use.
//
// A call is made once. If the server refuses it, the error is an [*Error]. A
// field of a params struct that has its zero value is left to the server's default.
type Client struct {
	// URL is the server's address, such as http://127.0.0.1:8080.
	URL string
	Key string
	// HTTP is [http.DefaultClient] if nil. A Timeout in it would also cut streams short.
	HTTP *http.Client
}

type request struct {
	method, path string
	query        query
	// body is sent as it is if it is an io.Reader, and otherwise as JSON.
	body any
}

// open returns the body of a successful answer.
func (c *Client) open(ctx context.Context, r request) (io.ReadCloser, error) {
	body, raw := r.body.(io.Reader)
	if !raw && r.body != nil {
		text, err := json.Marshal(r.body)
		if err != nil {
			return nil, fmt.Errorf("hotboard: encode the request: %w", err)
		}
		body = bytes.NewReader(text)
	}
	req, err := http.NewRequestWithContext(ctx, r.method, strings.TrimRight(c.URL, "/")+r.path, body)
	if err != nil {
		return nil, fmt.Errorf("hotboard: %w", err)
	}
	req.URL.RawQuery = r.query.encode()
	req.Header.Set("Authorization", "Bearer "+c.Key)
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	// A redirect, as from http to https, would turn a POST or a DELETE into a GET that may well succeed.
	direct := *cmp.Or(c.HTTP, http.DefaultClient)
	direct.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	resp, err := direct.Do(req)
	if err != nil {
		return nil, fmt.Errorf("hotboard: %w", err)
	}
	if resp.StatusCode >= http.StatusMultipleChoices {
		defer resp.Body.Close()
		return nil, refusal(resp)
	}
	return resp.Body, nil
}

func fetch[T any](ctx context.Context, c *Client, r request) (*T, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	body, err := c.open(ctx, r)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	answer := new(T)
	if err := json.NewDecoder(body).Decode(answer); err != nil {
		return nil, fmt.Errorf("hotboard: read the answer to %s %s: %w", r.method, r.path, err)
	}
	return answer, nil
}

// do makes a call whose answer has no body.
func (c *Client) do(ctx context.Context, r request) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	body, err := c.open(ctx, r)
	if err != nil {
		return err
	}
	return body.Close()
}

var placeholder = regexp.MustCompile(`\{\w+\}`)

// fill puts values in the place of a path's {names}.
func fill(path string, values ...any) string {
	return placeholder.ReplaceAllStringFunc(path, func(string) string {
		segment := url.PathEscape(fmt.Sprint(values[0]))
		values = values[1:]
		return strings.ReplaceAll(segment, ".", "%2E") // or the id ".." would name another call
	})
}

type query map[string]any

func (q query) encode() string {
	values := url.Values{}
	for name, value := range q {
		if reflect.ValueOf(value).IsZero() {
			continue
		}
		switch value := value.(type) {
		case []string:
			values[name] = value
		case time.Time:
			values.Set(name, value.Format(time.RFC3339Nano))
		default:
			values.Set(name, fmt.Sprint(value))
		}
	}
	return values.Encode()
}
