package bus

import (
	"bytes"
	"context"

	"github.com/jackc/pgx/v5"
)

// outboxOf returns the queue in which staged records wait for Kafka.
func outboxOf(topic Topic) Topic { return Topic{Name: "outbox." + topic.Name, Ordered: topic.Ordered} }

// forwarder moves a topic's staged records to Kafka. They leave the outbox
// only after Kafka has them, so a crash in between sends them again.
func forwarder(b *Bus, topic Topic) Consumer[Record] {
	return RecordConsumer(outboxOf(topic), func(ctx context.Context, _ pgx.Tx, lane int, staged []Record) error {
		records := make([]Outgoing, len(staged))
		for i, record := range staged {
			// A publish that timed out may still hold its bytes when the window's are reused.
			records[i] = Outgoing{lane, bytes.Clone(record.Value)}
		}
		return b.kafka.publish(ctx, topic, records)
	})
}
