package bus

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/platform/audit"
	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/postgres"
)

// previewBytes is how much of each record a listing shows.
const previewBytes = 1024

// Routes adds the calls for dead letters, which only admins may see, since they hold readers' ids.
func (b *Bus) Routes(api *httpapi.API, cursors httpapi.Cursors) {
	const tag = "Dead letters"
	httpapi.Register(api, httpapi.Operation{
		ID: "list-dead-letters", Route: "GET /v1/dead-letters", Access: httpapi.Admins,
		Tag: tag, Summary: "List the records that could not be handled, newest first", Description: "Each is cut to its first 1,024 bytes.",
	}, func(ctx context.Context, in *deadLettersInput) (*httpapi.Reply[deadLetterPage], error) {
		return httpapi.Answer(b.listDeadLetters(ctx, cursors, in))
	})
	httpapi.Register(api, httpapi.Operation{
		ID: "get-dead-letter", Route: "GET /v1/dead-letters/{id}", Access: httpapi.Admins,
		Tag: tag, Summary: "Read a dead letter, whole",
	}, b.getDeadLetter)
	httpapi.Register(api, httpapi.Operation{
		ID: "replay-dead-letter", Route: "POST /v1/dead-letters/{id}/replay", Access: httpapi.Admins, Status: http.StatusAccepted,
		Tag: tag, Summary: "Hand a dead letter to its consumer again, as it is or corrected",
		Description: "The letter goes in the same step, so it counts once. If it fails again it becomes a new dead letter.",
	}, b.replayDeadLetter)
	httpapi.Register(api, httpapi.Operation{
		ID: "discard-dead-letter", Route: "DELETE /v1/dead-letters/{id}", Access: httpapi.Admins,
		Tag: tag, Summary: "Discard a dead letter",
	}, b.discardDeadLetter)
}

type deadLettersInput struct {
	httpapi.Page
	Topic httpapi.Text `query:"topic" maxLength:"250" example:"events"`
}

type deadLetterPage struct {
	Items      []DeadLetter `json:"items"`
	NextCursor string       `json:"next_cursor,omitempty"`
}

func (b *Bus) listDeadLetters(ctx context.Context, cursors httpapi.Cursors, in *deadLettersInput) (deadLetterPage, error) {
	const scope = "dead-letters"
	before := int64(math.MaxInt64)
	if err := cursors.Open(scope, in.Cursor, &before); err != nil {
		return deadLetterPage{}, err
	}
	letters, err := postgres.Select(ctx, b.db, (*DeadLetter).fields, `
		SELECT id, topic, lane, received_at, reason, length(payload), substr(payload, 1, $4) FROM platform.dead_letters
		WHERE id < $1 AND $2 IN ('', topic) ORDER BY id DESC LIMIT $3`, before, in.Topic, in.Limit+1, previewBytes)
	letters, next := httpapi.Cut(cursors, scope, in.Page, letters, func(d DeadLetter) any { return d.ID })
	for i := range letters {
		letters[i].setText()
	}
	return deadLetterPage{letters, next}, err
}

type deadLetterPath struct {
	ID int64 `path:"id"`
}

// oneDeadLetter runs a statement that yields the deadLetterColumns of the letter $1.
func oneDeadLetter(ctx context.Context, db postgres.Querier, sql string, id int64) (letter DeadLetter, err error) {
	switch err := db.QueryRow(ctx, sql, id).Scan(letter.fields()...); {
	case errors.Is(err, pgx.ErrNoRows):
		return letter, httpapi.Errorf(http.StatusNotFound, "no dead letter has that id; it may have been replayed or discarded")
	case err != nil:
		return letter, fmt.Errorf("read a dead letter: %w", err)
	}
	letter.setText()
	return letter, nil
}

func (b *Bus) getDeadLetter(ctx context.Context, in *deadLetterPath) (*httpapi.Reply[DeadLetter], error) {
	return httpapi.Answer(oneDeadLetter(ctx, b.db, `SELECT `+deadLetterColumns+` FROM platform.dead_letters WHERE id = $1`, in.ID))
}

// takeDeadLetter deletes a letter and passes it to use, in one audited transaction.
func (b *Bus) takeDeadLetter(ctx context.Context, id int64, action string, use func(pgx.Tx, DeadLetter) error) error {
	return pgx.BeginFunc(ctx, b.db, func(tx pgx.Tx) error {
		letter, err := oneDeadLetter(ctx, tx, `DELETE FROM platform.dead_letters WHERE id = $1 RETURNING `+deadLetterColumns, id)
		if err != nil {
			return err
		}
		if err := use(tx, letter); err != nil {
			return err
		}
		return audit.Record(ctx, tx, b.queue.now(), action, map[string]any{"id": id, "topic": letter.Topic})
	})
}

func (b *Bus) discardDeadLetter(ctx context.Context, in *deadLetterPath) (*struct{}, error) {
	return nil, b.takeDeadLetter(ctx, in.ID, "dead_letter.discarded", func(pgx.Tx, DeadLetter) error { return nil })
}

type deadLetterCorrection struct {
	Text string `json:"text,omitempty" doc:"A corrected record to replay in its place. Only for the topics that other programs write." example:"{\"type\":\"view\",\"article_id\":\"a1\"}"`
}

type replayInput struct {
	ID   int64 `path:"id"`
	Body *deadLetterCorrection
}

func (b *Bus) replayDeadLetter(ctx context.Context, in *replayInput) (*struct{}, error) {
	return nil, b.takeDeadLetter(ctx, in.ID, "dead_letter.replayed", func(tx pgx.Tx, letter DeadLetter) error {
		s := b.subscriptionOf(letter.Topic)
		if s == nil {
			return httpapi.Errorf(http.StatusConflict, "with its present settings this server does not read the topic %s", letter.Topic)
		}
		if in.Body != nil && in.Body.Text != "" {
			if !s.topic.Foreign {
				return httpapi.Invalid("body.text", "a record of %s is hotboard's own, and can only be replayed as it is", letter.Topic)
			}
			letter.Payload = []byte(in.Body.Text)
		}
		// It keeps its time, so that an event without one of its own counts when it first came.
		return b.queue.insertAt(ctx, tx, letter.Topic, letter.ReceivedAt, []Outgoing{{letter.lane % b.lanesOf(s.topic), letter.Payload}})
	})
}
