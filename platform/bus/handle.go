package bus

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/jackc/pgx/v5"
	"go.opentelemetry.io/otel/attribute"
)

const (
	triedKey = "tried"
	// retryBytes is the size of the pieces in which a window is tried again.
	retryBytes = 1 << 20
)

// handle applies a window in one transaction. After a failure it takes a piece
// at a time, so that a window too large for its timeout still comes to an end.
func (b *Bus) handle(msg *message.Message, s *subscription, sift bool) error {
	w := readWindow(msg, b.queue.now())
	ctx, end := b.Trace(msg.Context(), "handle "+s.topic.Name, w.causes, attribute.Int("lane", w.lane), attribute.Int("records", len(w.records)))
	defer end()
	oldest, pieces := w.records[0].Time, []window{w}
	if msg.Metadata.Get(triedKey) != "" {
		pieces = w.pieces(retryBytes)
	}
	msg.Metadata.Set(triedKey, "yes")

	began := time.Now()
	for _, piece := range pieces {
		switch err := b.apply(ctx, s, piece, sift); {
		case errors.Is(err, errRewound):
			b.logger.WarnContext(ctx, "the database is behind Kafka, or the topic is new; finding the position again", "topic", s.topic.Name, "lane", w.lane)
			b.kafka.rejoin(s.topic)
			return nil
		case err != nil:
			return err
		}
	}
	b.metrics.delay.WithLabelValues(s.topic.Name).Observe(b.queue.now().Sub(oldest).Seconds())
	s.pace.handled(began)
	s.pace.recycle(windowBuffer(msg.Payload))
	return nil
}

// apply locks the lane, marks a window done and hands over its records that
// were not done before. A redelivered window has other bounds than the first
// time, so this goes record by record.
func (b *Bus) apply(ctx context.Context, s *subscription, w window, sift bool) error {
	claim := func(tx pgx.Tx) ([][]Record, error) {
		records, err := claimQueued(ctx, tx, s.topic, w)
		return [][]Record{records}, err
	}
	if w.topicID != "" {
		if err := b.kafka.checkTopic(ctx, s.topic, w); err != nil {
			return err
		}
		claim = func(tx pgx.Tx) ([][]Record, error) { return claimOffsets(ctx, tx, b.kafka.name(s.topic), w) }
	}
	if s.publishes {
		if err := b.publishers.Acquire(ctx, 1); err != nil {
			return err
		}
		defer b.publishers.Release(1)
	}
	return transact(ctx, b.db, func(tx pgx.Tx) error {
		if err := lockLane(ctx, tx, s.topic, w.lane); err != nil {
			return err
		}
		runs, err := claim(tx)
		if err != nil {
			return err
		}
		for _, records := range runs {
			if err := s.handle(ctx, tx, w.lane, records, sift); err != nil {
				return err
			}
		}
		return b.bury(ctx, tx, s.topic, w.lane)
	})
}

// lockLane keeps a topic's consumer away from a lane until tx ends.
func lockLane(ctx context.Context, tx pgx.Tx, topic Topic, lane int) error {
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtext($1), $2)`, "hotboard:"+topic.Name, lane); err != nil {
		return fmt.Errorf("lock lane %d of %s: %w", lane, topic.Name, err)
	}
	return nil
}
