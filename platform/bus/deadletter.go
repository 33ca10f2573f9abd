package bus

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/platform/postgres"
)

// A DeadLetter is a record that its consumer could not handle.
type DeadLetter struct {
	ID         int64     `json:"id"`
	Topic      string    `json:"topic" example:"events"`
	ReceivedAt time.Time `json:"received_at"`
	Reason     string    `json:"reason" example:"article_id: is required"`
	Bytes      int       `json:"bytes" doc:"The size of the whole record."`
	Payload    []byte    `json:"payload" doc:"The record, in base64."`
	Text       string    `json:"text" doc:"The record, with U+FFFD for what is not UTF-8." example:"{}"`

	lane int
}

const deadLetterColumns = `id, topic, lane, received_at, reason, length(payload), payload`

func (d *DeadLetter) fields() []any {
	return []any{&d.ID, &d.Topic, &d.lane, &d.ReceivedAt, &d.Reason, &d.Bytes, &d.Payload}
}

func (d *DeadLetter) setText() { d.Text = strings.ToValidUTF8(string(d.Payload), "\uFFFD") }

// A reject is about to become a dead letter.
type reject struct {
	received time.Time
	payload  []byte
	reason   error
}

// bury stores what was rejected in a transaction.
func (b *Bus) bury(ctx context.Context, tx pgx.Tx, topic Topic, lane int) error {
	dead := tx.(*hookedTx).dead
	if len(dead) == 0 {
		return nil
	}
	columns := postgres.Columns(dead, func(d reject) []any {
		// A reason may quote the record, which must not keep the letter from
		// being stored, or its lane would stop for good.
		reason := strings.ToValidUTF8(strings.ReplaceAll(fmt.Sprintf("%.4000s", d.reason), "\x00", ""), "?")
		return []any{d.received, reason, d.payload}
	})
	_, err := tx.Exec(ctx, `
		INSERT INTO platform.dead_letters (topic, lane, stored_at, received_at, reason, payload)
		SELECT $4, $5, $6, received, reason, coalesce(payload, '')
		FROM unnest($1::timestamptz[], $2::text[], $3::bytea[]) AS dead (received, reason, payload)`,
		append(columns, topic.Name, lane, b.queue.now())...)
	if err != nil {
		return fmt.Errorf("store dead letters: %w", err)
	}
	AfterCommit(tx, func() {
		b.metrics.dead.WithLabelValues(topic.Name).Add(float64(len(dead)))
		b.logger.WarnContext(ctx, "records became dead letters", "topic", topic.Name, "lane", lane, "count", len(dead))
	})
	return nil
}

// FindDeadLetters returns the dead letters that match.
func FindDeadLetters(ctx context.Context, db postgres.Querier, match func(DeadLetter) bool) ([]DeadLetter, error) {
	var letter DeadLetter
	found := []DeadLetter{}
	rows, _ := db.Query(ctx, `SELECT `+deadLetterColumns+` FROM platform.dead_letters ORDER BY id`)
	_, err := pgx.ForEachRow(rows, letter.fields(), func() error {
		if match(letter) {
			letter.setText()
			found = append(found, letter)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("search dead letters: %w", err)
	}
	return found, nil
}

// DiscardDeadLetters deletes the dead letters that match.
func DiscardDeadLetters(ctx context.Context, db postgres.Querier, match func(DeadLetter) bool) error {
	found, err := FindDeadLetters(ctx, db, match)
	if err != nil {
		return err
	}
	return postgres.Write(ctx, db, `DELETE FROM platform.dead_letters WHERE id = ANY($1::bigint[])`, found, func(d DeadLetter) []any { return []any{d.ID} })
}

// CountDeadLetters returns how many dead letters there are.
func CountDeadLetters(ctx context.Context, db postgres.Querier) (count int64, err error) {
	if err := db.QueryRow(ctx, `SELECT count(*) FROM platform.dead_letters`).Scan(&count); err != nil {
		return 0, fmt.Errorf("count dead letters: %w", err)
	}
	return count, nil
}

// PruneDeadLetters deletes the dead letters stored before a time.
func PruneDeadLetters(ctx context.Context, db postgres.Querier, before time.Time) (int64, error) {
	return postgres.Prune(ctx, db, "platform.dead_letters", "stored_at < $1", before)
}
