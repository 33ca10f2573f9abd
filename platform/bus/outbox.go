package bus

import (
	"bytes"
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

const outboxPrefix = "outbox."

// outboxOf returns the queue in which staged records wait for Kafka.
func outboxOf(topic Topic) Topic {
	return Topic{Name: outboxPrefix + topic.Name, Ordered: topic.Ordered}
}

// forwarder moves a topic's staged records to Kafka. They leave the outbox
// only after Kafka has them, so a crash in between sends them again.
func forwarder(b *Bus, topic Topic) Consumer[Record] {
	return RecordConsumer(outboxOf(topic), func(ctx context.Context, _ pgx.Tx, lane int, staged []Record) error {
		records := make([]Outgoing, len(staged))
		for i, record := range staged {
			// A publish that timed out may still hold its bytes when the window's are reused.
			records[i] = Outgoing{lane, bytes.Clone(record.Value)}
		}
		return b.kafka.forward(ctx, topic, records)
	})
}

// emptyOutbox moves staged records to their own topics' queues. They keep their ids, and so their order.
func (b *Bus) emptyOutbox(ctx context.Context) error {
	_, err := b.db.Exec(ctx, `UPDATE platform.queue SET topic = substr(topic, length($1) + 1) WHERE starts_with(topic, $1)`, outboxPrefix)
	if err != nil {
		return fmt.Errorf("take back the records that waited for Kafka: %w", err)
	}
	return nil
}
