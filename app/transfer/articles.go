package transfer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hotboard/hotboard/app/transfer/table"
	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
	"github.com/hotboard/hotboard/platform/httpapi"
)

const (
	articlesInBatch = 1000
	asOfField       = "counts_as_of"
)

var (
	articleFields         = []string{"id", "title", "published_at", "channel", "status", "url", "author", "tags", "metadata"}
	requiredArticleFields = articleFields[:3]
	erasableFields        = []string{"channel", "url", "author", "tags", "metadata"}
	countFields           = strings.Split(behaviorevent.EachSignal("#"), ", ")
	// countedArticleFields are those of articles that bring their counts.
	countedArticleFields = slices.Concat(articleFields, countFields, []string{asOfField})

	errNoAsOf = errors.New("the row has counts; say when they were taken with --counts-as-of TIME or a column " + asOfField)
)

// Articles is an import of a catalogue.
type Articles struct {
	Source
	CountsAsOf string `env:"-" placeholder:"TIME" help:"When the counts in the file were taken, for rows without counts_as_of."`
}

type article struct {
	ID          string          `json:"id"`
	Title       string          `json:"title"`
	PublishedAt time.Time       `json:"published_at"`
	Channel     string          `json:"channel,omitempty"`
	Status      string          `json:"status,omitempty"`
	URL         string          `json:"url,omitempty"`
	Author      string          `json:"author,omitempty"`
	Tags        any             `json:"tags,omitempty"`
	Metadata    json.RawMessage `json:"metadata,omitempty"`
	// Keep has the erasable fields that the row says nothing about.
	Keep []string `json:"keep,omitempty"`

	counts map[string]int64
	asOf   time.Time
}

// Import has the server check the whole file, and only then stores it.
func (o Articles) Import(ctx context.Context, c *Client, to Console) error {
	s, err := o.open(c.zone, countedArticleFields, len(requiredArticleFields), to)
	if err != nil {
		return err
	}
	defer s.Close()
	asOf, err := o.asOf(ctx, c, s.times)
	if err != nil {
		return err
	}
	var stored catalogueImport
	reading := pass[article]{
		label: "Checking", batchSize: articlesInBatch, dryRun: true,
		convert: func(cells []table.Cell) (article, error) { return articleOf(&row{source: s, cells: cells}, asOf) },
		key:     func(a article) string { return a.ID },
		send:    func(batch []article, _ int64, onlyCheck bool) error { return stored.send(ctx, c, batch, onlyCheck) },
	}
	storing := reading
	storing.label, storing.dryRun = "Storing", false

	if err := reading.run(ctx, s); err != nil {
		return err
	}
	s.printNotes(true)
	if o.DryRun {
		to.printf("Dry run: no faults in %s. Nothing was stored.\n", amount(reading.sent, "article"))
		return nil
	}
	if err = storing.run(ctx, s); errors.As(err, new(*fileError)) {
		err = errors.New("the file changed while it was stored")
	}
	if err != nil {
		return fmt.Errorf("%w\nRun the same command again to store the rest", err)
	}
	to.printf("Stored %s: %d new, %d updated, %d with counts.\n", amount(storing.sent, "article"), stored.created, stored.updated, stored.counted)
	return c.sync(ctx)
}

// asOf returns the time of --counts-as-of, which the server checks by its own clock.
func (o Articles) asOf(ctx context.Context, c *Client, times *timeParser) (time.Time, error) {
	if o.CountsAsOf == "" {
		return time.Time{}, nil
	}
	asOf, err := times.parse(o.CountsAsOf)
	times.usedOrder = "" // the file may write its dates in another way
	if err != nil {
		return asOf, fmt.Errorf("--counts-as-of: %q %w", o.CountsAsOf, err)
	}
	err = c.call(ctx, "POST /v1/baselines?dry_run=true", map[string]any{"baselines": []map[string]any{{"article_id": "any", "as_of": asOf}}}, nil)
	if problem, ok := errors.AsType[*httpapi.Problem](err); ok && len(problem.Errors) > 0 {
		return asOf, fmt.Errorf("--counts-as-of: %q %s", o.CountsAsOf, problem.Errors[0].Message)
	}
	return asOf, err
}

func articleOf(r *row, asOf time.Time) (article, error) {
	r.require(requiredArticleFields...)
	a := article{
		ID: r.id("id"), Title: r.text("title"), PublishedAt: r.time("published_at"), Channel: r.id("channel"),
		Status: strings.ToLower(r.text("status")), URL: r.text("url"), Author: r.text("author"),
		Tags: r.list("tags"), Metadata: r.json("metadata", "{", `must be a JSON object, such as {"words": 640}`),
		counts: map[string]int64{}, asOf: r.time(asOfField),
	}
	if a.asOf.IsZero() {
		a.asOf = asOf
	}
	for _, field := range erasableFields {
		if r.cell(field).Kind == table.Absent {
			a.Keep = append(a.Keep, field)
		}
	}
	for _, field := range countFields {
		if count := r.count(field); count != nil {
			a.counts[field] = *count
		}
	}
	if r.err == nil && len(a.counts) > 0 && a.asOf.IsZero() {
		return a, errNoAsOf
	}
	return a, r.err
}

// A catalogueImport counts the articles that were stored.
type catalogueImport struct{ created, updated, counted int }

func (run *catalogueImport) send(ctx context.Context, c *Client, batch []article, onlyCheck bool) error {
	query := fmt.Sprintf("?dry_run=%t", onlyCheck)
	var result struct{ Created, Updated int }
	if err := c.call(ctx, "POST /v1/articles"+query, map[string]any{"articles": batch}, &result); err != nil {
		return err
	}
	run.created, run.updated = run.created+result.Created, run.updated+result.Updated

	// A row without counts gets a baseline that states none, so that the server's indexes stay those of the batch.
	baselines, counted := make([]map[string]any, len(batch)), 0
	for i, a := range batch {
		baselines[i] = map[string]any{"article_id": a.ID, "as_of": time.Unix(0, 0).UTC()}
		if len(a.counts) > 0 {
			baselines[i]["as_of"] = a.asOf
			counted++
		}
		for field, count := range a.counts {
			baselines[i][field] = count
		}
	}
	if counted == 0 {
		return nil
	}
	if !onlyCheck {
		run.counted += counted
	}
	return c.call(ctx, "POST /v1/baselines"+query, map[string]any{"baselines": baselines}, nil)
}
