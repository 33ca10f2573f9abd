package load

import (
	"context"
	"net/http"
	"net/url"
	"strings"
)

// Register registers w's articles and waits until they are listed.
func (c Client) Register(ctx context.Context, w *Workload) error {
	for from := 0; from < w.Spec.Articles; from += 1000 {
		var articles []Article
		for n := from; n < min(from+1000, w.Spec.Articles); n++ {
			articles = append(articles, w.Article(n))
		}
		if err := c.register(ctx, articles...); err != nil {
			return err
		}
	}
	return c.Sync(ctx)
}

// register never abandons a request, which could then take effect after its articles were deleted.
func (c Client) register(ctx context.Context, articles ...Article) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return c.Call(context.WithoutCancel(ctx), http.MethodPost, "/v1/articles", map[string]any{"articles": articles}, nil)
}

// deleteArticles deletes w's articles and its probe's, and waits until they are off the boards.
func (c Client) deleteArticles(ctx context.Context, w *Workload, connections int) error {
	ids := []string{w.probeID()}
	for n := range w.Spec.Articles {
		ids = append(ids, w.articleID(uint32(n)))
	}
	requests := make(Requests, len(ids))
	for i, id := range ids {
		var err error
		if requests[i], err = c.encode(http.MethodDelete, "/v1/articles/"+id, nil); err != nil {
			return err
		}
	}
	if _, err := c.Send(ctx, Pace{Connections: connections}, requests); err != nil {
		return err
	}
	return c.Sync(ctx)
}

// Totals returns the lifetime counts of every article whose id begins with prefix.
func (c Client) Totals(ctx context.Context, prefix string) (map[string]Counts, error) {
	totals := map[string]Counts{}
	query := url.Values{"limit": {"1000"}}
	for {
		var page struct {
			Items []struct {
				ID    string `json:"article_id"`
				Total Counts `json:"total"`
			} `json:"items"`
			NextCursor string `json:"next_cursor"`
			More       bool   `json:"more"`
		}
		if err := c.Call(ctx, http.MethodGet, "/v1/stats/changes?"+query.Encode(), nil, &page); err != nil {
			return nil, err
		}
		for _, item := range page.Items {
			if strings.HasPrefix(item.ID, prefix) {
				totals[item.ID] = item.Total
			}
		}
		if !page.More {
			return totals, nil
		}
		query.Set("cursor", page.NextCursor)
	}
}
