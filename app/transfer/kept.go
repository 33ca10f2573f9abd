package transfer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/hotboard/hotboard/platform/httpapi"
)

// erasableFields are those that the server empties if a request omits them.
var erasableFields = []string{"channel", "url", "author", "tags", "metadata"}

// A keeper gives rows the stored values of the fields that they say nothing about.
type keeper struct {
	*Client
	// needless holds while the catalogue has only rows of this file, which all lack the same fields.
	needless bool
	first    *article
}

func newKeeper(ctx context.Context, c *Client) (*keeper, error) {
	var catalogue page[struct{}]
	err := c.call(ctx, "GET /v1/articles?limit=1", nil, &catalogue)
	return &keeper{Client: c, needless: len(catalogue.Items) == 0}, err
}

func (k *keeper) complete(ctx context.Context, batch []article) error {
	if k.first == nil {
		k.first = new(batch[0])
	}
	k.needless = k.needless && !slices.ContainsFunc(batch, func(a article) bool { return !slices.Equal(a.absent, k.first.absent) })
	if k.needless {
		return nil
	}
	calls, ctx := errgroup.WithContext(ctx)
	calls.SetLimit(connections)
	for i := range batch {
		if len(batch[i].absent) > 0 {
			calls.Go(func() error { return k.fill(ctx, &batch[i]) })
		}
	}
	return calls.Wait()
}

func (k *keeper) fill(ctx context.Context, a *article) error {
	var stored map[string]json.RawMessage
	// A path would lose the ids . and .. unless they are escaped.
	err := k.call(ctx, "GET /v1/articles/"+strings.ReplaceAll(url.PathEscape(a.ID), ".", "%2E"), nil, &stored)
	// Any other 404 is from a router or a proxy that could not pass the id on, and the article may exist.
	if problem, ok := errors.AsType[*httpapi.Problem](err); ok && problem.Status == http.StatusNotFound && strings.Contains(problem.Error(), "no article") {
		return nil
	} else if err != nil {
		return fmt.Errorf("read article %q, to keep the fields that the file lacks (%s): %w", a.ID, strings.Join(a.absent, ", "), err)
	}
	fields := map[string]any{"channel": &a.Channel, "url": &a.URL, "author": &a.Author, "tags": &a.Tags, "metadata": &a.Metadata}
	for _, name := range a.absent {
		if value, found := stored[name]; found {
			err = errors.Join(err, json.Unmarshal(value, fields[name]))
		}
	}
	return err
}
