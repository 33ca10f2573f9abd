package transfer

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/hotboard/hotboard/platform/httpapi"
)

var errReadOtherwise = errors.New("nothing was imported")

// A setting is a choice that decided which events a file's rows became.
type setting struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// settings returns those that mattered in a file that has been read. types has the values whose rows became events.
func (s *source) settings(types map[string]string) []setting {
	var settings []setting
	for i, column := range s.columns {
		settings = append(settings, setting{"--column " + s.fields[i].Name, column})
	}
	for value, name := range types {
		settings = append(settings, setting{"--type " + value, name})
	}
	if s.times.usedZone {
		settings = append(settings, setting{"--zone", s.times.zone.String()})
	}
	if s.times.usedOrder != "" {
		settings = append(settings, setting{"--dates", s.times.usedOrder})
	}
	return settings
}

// declareReading tells the server how a file was read, and fails if an earlier import read it otherwise.
func (c *Client) declareReading(ctx context.Context, hash string, settings []setting, onlyCheck bool) error {
	err := c.call(ctx, fmt.Sprintf("PUT /v1/imported-files/%s?dry_run=%t", hash, onlyCheck), map[string]any{"settings": settings}, nil)
	if problem, ok := errors.AsType[*httpapi.Problem](err); ok && problem.Status == http.StatusConflict {
		return fmt.Errorf("%w: %w", errReadOtherwise, err)
	}
	return err
}
