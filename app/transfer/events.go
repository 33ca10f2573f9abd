package transfer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hotboard/hotboard/app/transfer/table"
	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
)

const (
	eventsInBatch = 10_000
	// skipType is the type of rows to leave out.
	skipType = "skip"
)

var (
	eventFields         = []string{"type", "article_id", "at", "user_id", "id", "comment_id"}
	requiredEventFields = eventFields[:3]
	eventTypes          = []string{"view", "like", "unlike", "collect", "uncollect", "comment", "uncomment", "share"}
)

// Events is an import of past events.
type Events struct {
	Source
	Type      map[string]string `env:"-" mapsep:"," placeholder:"VALUE=TYPE" help:"Read a value in the type column as one of hotboard's types, or with VALUE=skip leave its rows out. Repeatable."`
	AddToLive bool              `env:"-" help:"None of these events were sent live, so count them also where live traffic was counted."`
}

type event struct {
	Type      string    `json:"type"`
	ArticleID string    `json:"article_id"`
	At        time.Time `json:"at"`
	UserID    string    `json:"user_id,omitempty"`
	ID        string    `json:"id,omitempty"`
	CommentID string    `json:"comment_id,omitempty"`
}

// progress is an import as the server tells of it.
type progress struct {
	State                                       string
	Received, Processed, Repeated, Live, Erased int64
	Unchanged, Undone                           int64
	Added                                       behaviorevent.Counts
}

// Import stages the whole file on the server, and only then has it counted.
// The import is named after the file's content, so the same command finds it again.
func (o Events) Import(ctx context.Context, c *Client, to Console) error {
	types, err := typesOf(o.Type)
	if err != nil {
		return err
	}
	s, err := o.open(c.zone, eventFields, len(requiredEventFields), to)
	if err != nil {
		return err
	}
	defer s.Close()
	hash, err := s.hash()
	if err != nil {
		return err
	}
	run := &eventImport{Client: c, path: "/v1/imports/" + s.fingerprint(hash, types, o.AddToLive), to: to}
	usedTypes := map[string]string{}
	reading := &pass[event]{
		label: "Reading", batchSize: eventsInBatch, dryRun: o.DryRun,
		convert: func(cells []table.Cell) (event, error) {
			return eventOf(&row{source: s, cells: cells}, types, usedTypes)
		},
		send: func(batch []event, offset int64, onlyCheck bool) error {
			return run.stage(ctx, batch, offset, onlyCheck)
		},
	}
	read := func() error {
		if err := reading.run(ctx, s); err != nil || reading.sent == 0 {
			return err
		}
		return c.declareReading(ctx, hash, s.settings(usedTypes), o.DryRun)
	}
	if o.DryRun {
		if err := read(); err != nil {
			return err
		}
		s.printNotes(true)
		reportDryRun(to, reading.sent, reading.skipped)
		return nil
	}

	if err := c.call(ctx, "PUT "+run.path, map[string]bool{"add_to_live": o.AddToLive}, &run.progress); err != nil {
		return err
	}
	if run.Received > 0 {
		to.printf("Resuming: the server has %s, and has processed %d.\n", amount(run.Received, "event"), run.Processed)
	}
	if err = read(); errors.As(err, new(*fileError)) || errors.Is(err, errReadOtherwise) {
		return errors.Join(err, c.call(ctx, "DELETE "+run.path, nil, nil))
	} else if err == nil {
		s.printNotes(false)
		err = run.count(ctx)
	}
	if err != nil {
		return fmt.Errorf("%w\nRun the same command again to go on", err)
	}
	run.report(reading.skipped)
	return errors.Join(c.call(ctx, "DELETE "+run.path, nil, nil), c.sync(ctx))
}

// typesOf returns the type of each value, in lower case, that the type column may hold.
func typesOf(mapping map[string]string) (map[string]string, error) {
	types := map[string]string{}
	for _, name := range eventTypes {
		types[name] = name
	}
	for value, name := range mapping {
		if name != skipType && !slices.Contains(eventTypes, name) {
			return nil, fmt.Errorf("--type: there is no type %q; the types are %s and %s", name, strings.Join(eventTypes, ", "), skipType)
		}
		types[strings.ToLower(value)] = name
	}
	return types, nil
}

// eventOf converts a row, and copies the entry of types that it used.
func eventOf(r *row, types, used map[string]string) (event, error) {
	value := strings.ToLower(strings.TrimSpace(r.text("type")))
	name, known := types[value]
	if name == skipType {
		return event{}, errSkip
	}
	if known {
		used[value] = name
	} else {
		r.require("type")
		r.refuse("type", errors.New("is not one of hotboard's types; map it with --type VALUE=TYPE, or leave it out with --type VALUE=skip"))
	}
	r.require("article_id", "at")
	e := event{
		Type: name, ArticleID: r.id("article_id"), At: r.time("at"),
		UserID: r.optionalID("user_id"), ID: r.optionalID("id"), CommentID: r.optionalID("comment_id"),
	}
	return e, r.err
}

// An eventImport is an import on the server.
type eventImport struct {
	*Client
	progress
	path string
	to   Console
}

func (run *eventImport) stage(ctx context.Context, batch []event, offset int64, onlyCheck bool) error {
	if offset+int64(len(batch)) <= run.Received {
		return nil // an earlier run staged it
	}
	return run.call(ctx, fmt.Sprintf("POST %s/events?offset=%d&dry_run=%t", run.path, offset, onlyCheck), map[string]any{"events": batch}, nil)
}

func (run *eventImport) count(ctx context.Context) error {
	bar := run.to.bar("Counting", 0)
	defer bar.Close()
	for run.State != "done" {
		if err := run.call(ctx, "POST "+run.path+"/steps", nil, &run.progress); err != nil {
			return err
		}
		bar.ChangeMax64(run.Received + 1)
		_ = bar.Set64(run.Processed) // a bar is not worth an import
	}
	return nil
}
