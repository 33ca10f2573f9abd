package load

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// Client calls one hotboard.
type Client struct {
	URL string // as in http://127.0.0.1:8080
	Key string
}

// StatusError is an answer other than a success.
type StatusError struct {
	Code int
	Body string
}

func (e *StatusError) Error() string { return fmt.Sprintf("status %d: %s", e.Code, e.Body) }

func statusError(res *http.Response) error {
	if res.StatusCode < http.StatusMultipleChoices {
		return nil
	}
	body, _ := io.ReadAll(io.LimitReader(res.Body, 1000)) // the status matters more than its text
	return &StatusError{Code: res.StatusCode, Body: strings.TrimSpace(string(body))}
}

func (c Client) request(ctx context.Context, method, path string, body io.Reader) (*http.Request, error) {
	req, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(c.URL, "/")+path, body)
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", method, path, err)
	}
	req.Header.Set("Authorization", "Bearer "+c.Key)
	req.Header.Set("Content-Type", "application/json")
	return req, nil
}

// Open sends in as JSON, unless it is nil, and returns the body of a successful answer.
func (c Client) Open(ctx context.Context, method, path string, in any) (io.ReadCloser, error) {
	var body bytes.Buffer
	if in != nil {
		if err := json.NewEncoder(&body).Encode(in); err != nil {
			return nil, fmt.Errorf("%s %s: %w", method, path, err)
		}
	}
	req, err := c.request(ctx, method, path, &body)
	if err != nil {
		return nil, err
	}
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err // it names the method and the URL
	}
	if err := statusError(res); err != nil {
		return nil, errors.Join(fmt.Errorf("%s %s: %w", method, path, err), res.Body.Close())
	}
	return res.Body, nil
}

// Call is Open, with the answer decoded into out unless that is nil.
func (c Client) Call(ctx context.Context, method, path string, in, out any) error {
	body, err := c.Open(ctx, method, path, in)
	if err != nil {
		return err
	}
	defer body.Close()
	answer, err := io.ReadAll(body)
	if err == nil && out != nil {
		err = json.Unmarshal(answer, out)
	}
	if err != nil {
		return fmt.Errorf("%s %s: read the answer: %w", method, path, err)
	}
	return nil
}

// Sync returns once every write accepted so far shows in reads, however long that takes.
func (c Client) Sync(ctx context.Context) error {
	for {
		err := c.Call(ctx, http.MethodPost, "/v1/sync", nil, nil)
		if status, ok := errors.AsType[*StatusError](err); !ok || status.Code != http.StatusGatewayTimeout {
			return err
		}
	}
}

// Item is an article's place on a board.
type Item struct {
	Article Article `json:"article"`
	Counts  Counts  `json:"counts"`
}

// Board returns the items of a board such as "hot" or "top?period=all", in a channel unless that is empty.
func (c Client) Board(ctx context.Context, name, channel string) ([]Item, error) {
	path, query, _ := strings.Cut("/v1/boards/"+name, "?")
	if channel != "" {
		query = strings.TrimPrefix(query+"&channel="+channel, "&")
	}
	var board struct {
		Items []Item `json:"items"`
	}
	err := c.Call(ctx, http.MethodGet, strings.TrimSuffix(path+"?"+query, "?"), nil, &board)
	return board.Items, err
}
