package bus

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/jackc/pgx/v5"
)

// A Consumer turns the records of a topic into items, and applies each item
// exactly once, in the order of its lane.
type Consumer[T any] struct {
	Topic Topic
	// Gather is the least time between two windows of a lane that are not
	// full. With zero, a window is whatever has arrived.
	Gather time.Duration
	// Folds says that a large window costs far less than the same records in
	// small ones. Its windows may then be larger, and it gathers for longer while
	// this replica works off a backlog in Kafka.
	Folds bool
	// Decode appends a record's items. If it fails, the record becomes a dead
	// letter and its window goes on.
	Decode func(items []T, record Record) ([]T, error)
	// Split, if set, takes an item apart, so that only a part at fault becomes a dead letter.
	Split func(item T) []T
	// Encode returns a record that holds one item, for the dead letters.
	Encode func(item T) []byte
	Apply  ApplyFunc[T]
}

// An ApplyFunc handles at least one item of a lane in tx, which also marks
// them done. Calls for one lane never overlap, on any replica. It must neither
// change items nor keep them or their records' bytes, and must expect tx to roll back even after it succeeded.
//
// An error is retried for as long as it takes, unless the data caused it or
// the function panicked: then the items at fault, alone, become dead letters.
type ApplyFunc[T any] func(ctx context.Context, tx pgx.Tx, lane int, items []T) error

// RecordConsumer returns a consumer whose items are the records themselves.
func RecordConsumer(topic Topic, apply ApplyFunc[Record]) Consumer[Record] {
	return Consumer[Record]{
		Topic: topic, Apply: apply,
		Decode: func(records []Record, record Record) ([]Record, error) { return append(records, record), nil },
		Encode: func(record Record) []byte { return record.Value },
	}
}

// A subscription is a consumer without its item type.
type subscription struct {
	topic     Topic
	fromKafka bool
	// publishes says that it may wait for Kafka inside its transaction, as forwarders and relays do.
	publishes bool
	pace      *pace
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
		forward := forwarder(b, c.Topic).subscription(b, false)
		forward.publishes = true
		b.subscribe(forward)
	}
	s := c.subscription(b, b.kafka != nil)
	s.publishes = c.Topic.Foreign
	b.subscribe(s)
}

func (b *Bus) subscribe(s *subscription) {
	b.subscriptions = append(b.subscriptions, s)
	b.metrics.dead.WithLabelValues(s.topic.Name) // from 0, so that the first one shows as an increase
	handle := func(msg *message.Message) error { return b.handle(msg, s, false) }
	// With Kafka the queue is still read: it holds replayed dead letters, and
	// whatever was accepted before Kafka was switched on.
	b.router.AddConsumerHandler("queue:"+s.topic.Name, s.topic.Name, queueSubscriber{b.queue, b.lanesOf(s.topic), s.pace}, handle)
	if s.fromKafka {
		b.router.AddConsumerHandler("kafka:"+s.topic.Name, s.topic.Name, b.kafka.subscriber(s.topic, s.pace), handle)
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

func (c Consumer[T]) subscription(b *Bus, fromKafka bool) *subscription {
	// A window's items can take megabytes, so their slice is reused.
	spare := sync.Pool{New: func() any { return new([]T) }}
	handle := func(ctx context.Context, tx pgx.Tx, lane int, records []Record, sift bool) error {
		buffer := spare.Get().(*[]T)
		items := c.decode(tx, slices.Grow(*buffer, len(records)), records)
		defer func() {
			clear(items)
			*buffer = items[:0]
			spare.Put(buffer)
		}()

		switch {
		case len(items) == 0:
			return nil
		case sift:
			return c.sift(ctx, tx, lane, items, func(item T, reason error) {
				Reject(tx, Record{Time: records[len(records)-1].Time, Value: c.Encode(item)}, reason)
			})
		}
		return c.Apply(ctx, tx, lane, items)
	}
	return &subscription{topic: c.Topic, fromKafka: fromKafka, handle: handle, pace: newPace(c.Gather, c.Folds, b.lanes, b.backlog)}
}

// decode appends the items of records, and rejects those records that have none to give.
func (c Consumer[T]) decode(tx pgx.Tx, items []T, records []Record) []T {
	for len(records) > 0 {
		err := catch(func() error {
			for ; len(records) > 0; records = records[1:] {
				if isProbe(c.Topic, records[0]) {
					continue
				}
				more, err := c.Decode(items, records[0])
				if err != nil {
					return err
				}
				items = more
			}
			return nil
		})
		if err != nil {
			Reject(tx, records[0], err)
			records = records[1:]
		}
	}
	return items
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
		if c.Split != nil {
			if parts := c.Split(items[0]); len(parts) > 1 {
				return c.sift(ctx, tx, lane, parts, refuse)
			}
		}
		refuse(items[0], err)
		return nil
	default:
		if err := c.sift(ctx, tx, lane, items[:half], refuse); err != nil {
			return err
		}
		return c.sift(ctx, tx, lane, items[half:], refuse)
	}
}
