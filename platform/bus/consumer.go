package bus

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/jackc/pgx/v5"
	"go.opentelemetry.io/otel/attribute"
)

// A Consumer turns the records of a topic into items, and applies each item
// exactly once, in the order of its lane.
type Consumer[T any] struct {
	Topic Topic
	// Gather is the least time between two windows of a lane that are not
	// full. With zero, a window is whatever has arrived.
	Gather time.Duration
	// Decode appends a record's items. If it fails, the record becomes a dead
	// letter and its window goes on.
	Decode func(items []T, record Record) ([]T, error)
	// Encode returns a record that holds one item, for the dead letters.
	Encode func(item T) []byte
	Apply  ApplyFunc[T]
}

// An ApplyFunc handles at least one item of a lane in tx, which also marks
// them done. Calls for one lane never overlap, on any replica. It must neither
// change items nor keep them, and must expect tx to roll back even after it succeeded.
//
// An error is retried for as long as it takes, unless the data caused it or
// the function panicked: then the items at fault, alone, become dead letters.
type ApplyFunc[T any] func(ctx context.Context, tx pgx.Tx, lane int, items []T) error

// A subscription is a consumer without its item type.
type subscription struct {
	topic     Topic
	fromKafka bool
	// handle applies new records; with sift, it isolates the items that fail.
	handle func(ctx context.Context, tx pgx.Tx, lane int, records []Record, sift bool) error
}

// Consume adds a consumer. Add consumers in the order in which data flows,
// because Sync waits for them in that order.
func Consume[T any](b *Bus, c Consumer[T]) {
	if b.kafka == nil && c.Topic.Foreign {
		return
	}
	if b.kafka != nil && !c.Topic.Foreign {
		b.subscribe(forwarder(b, c.Topic).subscription(b, false), 0)
	}
	b.subscribe(c.subscription(b, b.kafka != nil), c.Gather)
}

func (b *Bus) subscribe(s *subscription, gather time.Duration) {
	b.subscriptions = append(b.subscriptions, s)
	b.metrics.dead.WithLabelValues(s.topic.Name) // from 0, so that the first one shows as an increase
	handle := func(msg *message.Message) error { return b.handle(msg, s, false) }
	// With Kafka the queue is still read: it holds replayed dead letters, and
	// whatever was accepted before Kafka was switched on.
	b.router.AddConsumerHandler("queue:"+s.topic.Name, s.topic.Name, queueSubscriber{b.queue, b.lanesOf(s.topic), gather}, handle)
	if s.fromKafka {
		b.router.AddConsumerHandler("kafka:"+s.topic.Name, s.topic.Name, b.kafka.subscriber(s.topic, gather), handle)
	}
}

func (b *Bus) subscriptionOf(topic string) *subscription {
	for _, s := range b.subscriptions {
		if s.topic.Name == topic {
			return s
		}
	}
	return nil
}

// handle is the transaction of one window.
func (b *Bus) handle(msg *message.Message, s *subscription, sift bool) error {
	ctx, w := msg.Context(), readWindow(msg)
	ctx, end := b.Trace(ctx, "handle "+s.topic.Name, w.causes, attribute.Int("lane", w.lane), attribute.Int("records", len(w.records)))
	defer end()
	oldest := w.records[0].Time
	var err error
	if w.topicID != "" {
		err = b.kafka.checkTopic(ctx, s.topic, w)
	}
	if err == nil {
		err = transact(ctx, b.db, func(tx pgx.Tx) error {
			records, err := b.claim(ctx, tx, s.topic, w)
			if err != nil {
				return err
			}
			return s.handle(ctx, tx, w.lane, records, sift)
		})
	}
	if err == nil {
		b.metrics.delay.WithLabelValues(s.topic.Name).Observe(max(b.queue.now().Sub(oldest), 0).Seconds())
	}
	if errors.Is(err, errRewound) {
		b.logger.WarnContext(ctx, "the database is behind Kafka, or the topic is new; finding the position again", "topic", s.topic.Name, "lane", w.lane)
		b.kafka.rejoin(s.topic)
		return nil
	}
	return err
}

// claim locks the lane, marks the window done and returns its records that
// were not done before. A redelivered window has other bounds than the first
// time, so this goes record by record.
func (b *Bus) claim(ctx context.Context, tx pgx.Tx, topic Topic, w window) ([]Record, error) {
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtext($1), $2)`, "hotboard:"+topic.Name, w.lane); err != nil {
		return nil, fmt.Errorf("lock lane %d of %s: %w", w.lane, topic.Name, err)
	}
	if w.topicID == "" {
		return claimQueued(ctx, tx, topic, w)
	}
	return claimOffsets(ctx, tx, b.kafka.name(topic), w)
}

func (c Consumer[T]) subscription(b *Bus, fromKafka bool) *subscription {
	// A window's items can take tens of megabytes, so their slice is reused.
	spare := sync.Pool{New: func() any { return new([]T) }}
	handle := func(ctx context.Context, tx pgx.Tx, lane int, records []Record, sift bool) error {
		var dead []reject
		buffer := spare.Get().(*[]T)
		items := slices.Grow(*buffer, len(records))
		defer func() {
			clear(items)
			*buffer = items[:0]
			spare.Put(buffer)
		}()
		for _, record := range records {
			var more []T
			err := catch(func() (err error) {
				more, err = c.Decode(items, record)
				return err
			})
			if err != nil {
				dead = append(dead, reject{record.Time, record.Value, err})
				continue
			}
			items = more
		}

		var err error
		switch {
		case len(items) == 0:
		case sift:
			err = c.sift(ctx, tx, lane, items, func(item T, reason error) {
				dead = append(dead, reject{records[len(records)-1].Time, c.Encode(item), reason})
			})
		default:
			err = c.Apply(ctx, tx, lane, items)
		}
		if err != nil {
			return err
		}
		return b.bury(ctx, tx, c.Topic, lane, dead)
	}
	return &subscription{topic: c.Topic, fromKafka: fromKafka, handle: handle}
}

// sift applies items, halving under savepoints around those that can never succeed.
func (c Consumer[T]) sift(ctx context.Context, tx pgx.Tx, lane int, items []T, refuse func(T, error)) error {
	err := transact(ctx, tx, func(savepoint pgx.Tx) error {
		return catch(func() error { return c.Apply(ctx, savepoint, lane, items) })
	})
	switch half := len(items) / 2; {
	case !isPermanent(err):
		return err
	case half == 0:
		refuse(items[0], err)
		return nil
	default:
		if err := c.sift(ctx, tx, lane, items[:half], refuse); err != nil {
			return err
		}
		return c.sift(ctx, tx, lane, items[half:], refuse)
	}
}
