package transfer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"time"

	"github.com/hotboard/hotboard/app/transfer/table"
	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
)

// Export says what to write. Its tags make the command line.
type Export struct {
	What   string `arg:"" enum:"articles,stats,days" help:"articles (the catalogue), stats (each article's lifetime counts) or days (its counts by day)."`
	Format string `env:"-" enum:"csv,ndjson" default:"csv" help:"csv for a spreadsheet, or ndjson for a program."`
	Counts bool   `env:"-" help:"Give articles their lifetime counts, which an import takes as a baseline."`
}

type exportedArticle struct {
	ID, Title, Channel, Status, URL, Author string
	PublishedAt                             table.Date `json:"published_at"`
	Tags, Metadata                          json.RawMessage
}

type exportedCounts struct {
	ArticleID string `json:"article_id"`
	Date      table.Date
	Counts    behaviorevent.Counts
}

// Write writes the export, a page at a time.
func (o Export) Write(ctx context.Context, c *Client, out io.Writer) error {
	columns, write := articleFields, o.writeArticles
	switch {
	case o.What == "articles" && o.Counts:
		columns = countedArticleFields
	case o.Counts:
		return errors.New("--counts goes only with articles")
	case o.What == "stats":
		columns, write = slices.Concat([]string{"article_id"}, countFields), writeStats
	case o.What == "days":
		columns, write = slices.Concat([]string{"article_id", "date"}, countFields), writeDays
	}
	newWriter := table.NewCSVWriter
	if o.Format == "ndjson" {
		newWriter = table.NewNDJSONWriter
	}
	w := newWriter(out, columns)
	if err := write(ctx, c, w); err != nil {
		return err
	}
	return w.Flush()
}

func (o Export) writeArticles(ctx context.Context, c *Client, w table.Writer) error {
	takenDown, err := takedowns(ctx, c)
	if err != nil {
		return err
	}
	totals := &listing[exportedCounts]{client: c, path: "/v1/stats/articles?by=total&"}
	return each(ctx, c, "/v1/articles?", func(a exportedArticle) error {
		if takenDown[a.ID] {
			a.Status = "down" // the rule is not in the file, and another server must not list the article
		}
		values := []any{a.ID, a.Title, a.PublishedAt, a.Channel, a.Status, a.URL, a.Author, a.Tags, a.Metadata}
		if !o.Counts {
			return w.Write(values...)
		}
		// Both listings are in the order of the ids' bytes.
		var counts behaviorevent.Counts
		for ; totals.fill(ctx) && totals.Items[0].ArticleID <= a.ID; totals.Items = totals.Items[1:] {
			if totals.Items[0].ArticleID == a.ID {
				counts = totals.Items[0].Counts
			}
		}
		if totals.err != nil {
			return totals.err
		}
		return w.Write(append(counts.AppendValues(values...), table.Date(totals.readAt.UTC().Format(time.RFC3339Nano)))...)
	})
}

// takedowns returns the articles that editors have taken down.
func takedowns(ctx context.Context, c *Client) (map[string]bool, error) {
	type rule struct {
		Kind      string
		ArticleID string `json:"article_id"`
	}
	articles := map[string]bool{}
	err := each(ctx, c, "/v1/rules?", func(r rule) error {
		if r.Kind == "takedown" {
			articles[r.ArticleID] = true
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read which articles are taken down: %w", err)
	}
	return articles, nil
}

func writeStats(ctx context.Context, c *Client, w table.Writer) error {
	return each(ctx, c, "/v1/stats/articles?by=total&", func(e exportedCounts) error { return w.Write(e.Counts.AppendValues(e.ArticleID)...) })
}

func writeDays(ctx context.Context, c *Client, w table.Writer) error {
	return each(ctx, c, "/v1/stats/articles?by=day&", func(e exportedCounts) error { return w.Write(e.Counts.AppendValues(e.ArticleID, e.Date)...) })
}

// A listing is a walk through the pages of a call. Its path ends in ? or &.
type listing[T any] struct {
	client *Client
	path   string

	page[T]
	// readAt is when the page was read, and zero before the first.
	readAt time.Time
	err    error
}

type page[T any] struct {
	Items      []T
	NextCursor string `json:"next_cursor"`
}

// fill reads the next page if Items is used up, and reports whether there is an item.
func (l *listing[T]) fill(ctx context.Context) bool {
	if len(l.Items) == 0 && (l.readAt.IsZero() || l.NextCursor != "") {
		call := "GET " + l.path + "limit=1000&cursor=" + url.QueryEscape(l.NextCursor)
		l.page = page[T]{}
		l.err, l.readAt = l.client.call(ctx, call, nil, &l.page), time.Now()
	}
	return l.err == nil && len(l.Items) > 0
}

func each[T any](ctx context.Context, c *Client, path string, visit func(T) error) error {
	l := &listing[T]{client: c, path: path}
	for ; l.fill(ctx); l.Items = l.Items[1:] {
		if err := visit(l.Items[0]); err != nil {
			return err
		}
	}
	return l.err
}
