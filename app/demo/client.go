package demo

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
)

type object = map[string]any

type client struct{ url, key string }

// call makes a call such as "POST /v1/events", and decodes its answer into answer unless that is nil.
func (c client) call(ctx context.Context, route string, body, answer any) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return fmt.Errorf("%s: %w", route, err)
	}
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(ctx, method, c.url+path, bytes.NewReader(encoded))
	if err != nil {
		return fmt.Errorf("%s: %w", route, err)
	}
	request.Header.Set("Authorization", "Bearer "+c.key)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return fmt.Errorf("%s: %w", route, err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", route, err)
	case response.StatusCode >= http.StatusMultipleChoices:
		return fmt.Errorf("%s: %s: %s", route, response.Status, text)
	case answer != nil:
		return json.Unmarshal(text, answer)
	}
	return nil
}

// send sends traffic, in batches as large as the API takes.
func (c client) send(ctx context.Context, t traffic) error {
	for batch := range slices.Chunk(t.events, 10_000) {
		if err := c.call(ctx, "POST /v1/events", object{"events": batch}, nil); err != nil {
			return err
		}
	}
	for batch := range slices.Chunk(t.searches, 1000) {
		if err := c.call(ctx, "POST /v1/searches", object{"searches": batch}, nil); err != nil {
			return err
		}
	}
	return nil
}
