// Package transfer moves articles, past events and statistics between files
// and a server, through its API.
//
// It turns what a file says into what the API takes. The rules for valid
// articles and events stay on the server, whose complaints it traces to lines.
package transfer

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/hotboard/hotboard/platform/httpapi"
)

const (
	// attempts, a second apart, see a transfer through a server's restart.
	attempts = 60
	// callTimeout leaves time to delete a large import.
	callTimeout = 10 * time.Minute
)

var passing = []int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}

// A Client calls one server. Every call that it makes is safe to repeat.
type Client struct {
	url, key string
	http     *http.Client
	// zone is the site's.
	zone *time.Location
}

// Connect returns a client once the server has answered it. A wrong address or key fails at once.
func Connect(ctx context.Context, url, key string) (*Client, error) {
	c := &Client{url: strings.TrimSuffix(url, "/"), key: key, http: &http.Client{
		Timeout: callTimeout,
		// A redirect would turn a POST into a GET, which succeeds and stores nothing.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	var series struct{ Zone string }
	err := c.try(ctx, "GET /v1/stats/series", nil, &series)
	if err == nil {
		c.zone, err = time.LoadLocation(series.Zone)
	}
	if err != nil {
		return nil, fmt.Errorf("reach hotboard with HOTBOARD_URL and HOTBOARD_KEY: %w", err)
	}
	return c, nil
}

// call makes a call such as "GET /v1/stats", again if the failure may pass. body and answer may be nil.
func (c *Client) call(ctx context.Context, call string, body, answer any) error {
	var encoded bytes.Buffer
	if body != nil {
		encoder := json.NewEncoder(&encoded)
		encoder.SetEscapeHTML(false) // metadata is stored, and measured, as it is sent
		if err := encoder.Encode(body); err != nil {
			return fmt.Errorf("encode a request: %w", err)
		}
	}
	for attempt := 1; ; attempt++ {
		err := c.try(ctx, call, encoded.Bytes(), answer)
		problem, answered := errors.AsType[*httpapi.Problem](err)
		if err == nil || attempt == attempts || (answered && !slices.Contains(passing, problem.Status)) {
			return err
		}
		select {
		case <-ctx.Done():
			return errors.New("interrupted")
		case <-time.After(time.Second):
		}
	}
}

func (c *Client) try(ctx context.Context, call string, body []byte, answer any) error {
	method, path, _ := strings.Cut(call, " ")
	request, err := http.NewRequestWithContext(ctx, method, c.url+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.key)
	request.Header.Set("Content-Type", httpapi.JSON)
	response, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return err
	case response.StatusCode >= http.StatusMultipleChoices:
		problem := httpapi.Errorf(response.StatusCode, "%s answered %s", request.URL.Redacted(), response.Status)
		_ = json.Unmarshal(text, problem) // a proxy's answer is not one of ours
		return problem
	case answer == nil:
		return nil
	}
	return json.Unmarshal(text, answer)
}

// sync waits until what was imported shows on boards.
func (c *Client) sync(ctx context.Context) error {
	if err := c.call(ctx, "POST /v1/sync", nil, nil); err != nil {
		return fmt.Errorf("all is stored, but boards may not show it yet: %w", err)
	}
	return nil
}
