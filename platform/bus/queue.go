package bus

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hotboard/hotboard/platform/postgres"
)

const (
	notifyChannel = "hotboard_queue"
	// pollEvery covers notifications that a broken connection swallowed.
	pollEvery = 2 * time.Second
	// retryEvery is the pause after a failed read or a nack.
	retryEvery = 250 * time.Millisecond
	// readTimeout ends a read whose connection has gone silent.
	readTimeout = 20 * time.Second
)

// A queue keeps records in a table until their consumer deletes them.
type queue struct {
	db     *pgxpool.Pool
	now    func() time.Time
	logger *slog.Logger

	mu    sync.Mutex
	bells map[string]chan struct{} // by bellName; each wakes the reader of a lane
}

func newQueue(db *pgxpool.Pool, now func() time.Time, logger *slog.Logger) *queue {
	return &queue{db: db, now: now, logger: logger, bells: map[string]chan struct{}{}}
}

// insert stores all the records or none, and wakes their readers at the commit.
func (q *queue) insert(ctx context.Context, db postgres.Querier, topic string, records []Outgoing) error {
	return q.insertAt(ctx, db, topic, q.now(), records)
}

func (q *queue) insertAt(ctx context.Context, db postgres.Querier, topic string, at time.Time, records []Outgoing) error {
	if len(records) == 0 {
		return nil
	}
	_, err := db.Exec(ctx, `
		WITH queued AS (
			INSERT INTO platform.queue (topic, at, span, lane, payload)
			SELECT $3, $4, $6, * FROM unnest($1::int[], $2::bytea[])
			RETURNING topic, lane
		)
		SELECT pg_notify($5, topic || '/' || lane) FROM queued GROUP BY topic, lane`,
		append(postgres.Columns(records, func(r Outgoing) []any { return []any{r.Lane, r.Value} }), topic, at, notifyChannel, spanOf(ctx))...)
	if err != nil {
		return fmt.Errorf("queue records for %s: %w", topic, err)
	}
	return nil
}

// read returns the oldest window of a lane, or nil. It takes no row locks,
// since the handler deletes these rows on another connection.
func (q *queue) read(ctx context.Context, topic string, lane int, p *pace) (w windowBuffer, more bool, err error) {
	const maxRecords = 4096
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	rows, _ := q.db.Query(ctx, `
		SELECT id, at, span, payload FROM (
			SELECT id, at, span, payload, sum(length(payload)) OVER (ORDER BY id) - length(payload) AS before
			FROM platform.queue WHERE topic = $1 AND lane = $2 ORDER BY id LIMIT $3
		) oldest WHERE before < $4 ORDER BY id`, topic, lane, maxRecords, p.limit)
	var (
		id, count     int64
		at            time.Time
		span, payload pgtype.DriverBytes
	)
	w = p.begin(lane, "", 0)
	_, err = pgx.ForEachRow(rows, []any{&id, &at, &span, &payload}, func() error {
		w, count = p.room(w.addSpan(span), payload).addRecord(id, at, payload), count+1
		return nil
	})
	if err != nil || count == 0 {
		p.recycle(w)
		return nil, false, err
	}
	return w, p.full(w) || count == maxRecords, nil
}

// Queued returns the records of a topic that wait in a database.
func Queued(ctx context.Context, db postgres.Querier, topic Topic) ([][]byte, error) {
	records, err := postgres.Select(ctx, db, postgres.Value[[]byte], `SELECT payload FROM platform.queue WHERE topic = $1 ORDER BY id`, topic.Name)
	if err != nil {
		return nil, fmt.Errorf("read the queue of %s: %w", topic.Name, err)
	}
	return records, nil
}

// claimQueued deletes a window's rows. Those that were still there are new.
func claimQueued(ctx context.Context, tx pgx.Tx, topic Topic, w window) ([]Record, error) {
	ids := make([]int64, len(w.records))
	for i, record := range w.records {
		ids[i] = record.Offset
	}
	deleted, err := postgres.Select(ctx, tx, postgres.Value[int64],
		`DELETE FROM platform.queue WHERE topic = $1 AND lane = $2 AND id = ANY($3) RETURNING id`, topic.Name, w.lane, ids)
	if err != nil {
		return nil, fmt.Errorf("take records from the queue: %w", err)
	}
	slices.Sort(deleted)
	return slices.DeleteFunc(w.records, func(record Record) bool {
		_, isNew := slices.BinarySearch(deleted, record.Offset)
		return !isNew
	}), nil
}

func bellName(topic string, lane int) string { return fmt.Sprintf("%s/%d", topic, lane) }

func (q *queue) bell(name string) chan struct{} {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.bells[name] == nil {
		q.bells[name] = make(chan struct{}, 1)
	}
	return q.bells[name]
}

func (q *queue) ring(name string) {
	select {
	case q.bell(name) <- struct{}{}:
	default: // it is ringing already
	}
}

// listen rings the bell of every lane that has records, until ctx ends.
func (q *queue) listen(ctx context.Context) {
	for {
		err := q.listenOnce(ctx)
		if !sleep(ctx, retryEvery) {
			return
		}
		q.logger.DebugContext(ctx, "listening to the queue again", "error", err)
	}
}

func (q *queue) listenOnce(ctx context.Context) error {
	conn, err := pgx.ConnectConfig(ctx, q.db.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	for {
		if err := q.poll(ctx, conn); err != nil {
			return err
		}
		waitCtx, cancel := context.WithTimeout(ctx, pollEvery)
		for {
			notification, err := conn.WaitForNotification(waitCtx)
			if err != nil {
				break // if the connection broke, the next poll says so
			}
			q.ring(notification.Payload)
		}
		cancel()
	}
}

// poll makes sure that conn listens, and then looks for what it may have missed.
func (q *queue) poll(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	if _, err := conn.Exec(ctx, "LISTEN "+notifyChannel); err != nil {
		return err
	}
	// This hops from lane to lane along the index, so a backlog costs nothing.
	waiting, err := postgres.Select(ctx, conn, postgres.Value[string], `
		WITH RECURSIVE lanes AS (
			(SELECT topic, lane FROM platform.queue ORDER BY topic, lane LIMIT 1)
			UNION ALL
			SELECT following.* FROM lanes, LATERAL (
				SELECT topic, lane FROM platform.queue WHERE (topic, lane) > (lanes.topic, lanes.lane) ORDER BY topic, lane LIMIT 1
			) following
		)
		SELECT topic || '/' || lane FROM lanes`)
	for _, name := range waiting {
		q.ring(name)
	}
	return err
}
