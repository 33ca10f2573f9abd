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
func forwarder(b *Bus, topic Topic) Consumer[[]byte] {
	return Consumer[[]byte]{
		Topic: outboxOf(topic),
		// A publish that timed out may still hold its bytes when the window's are reused.
		Decode: func(values [][]byte, record Record) ([][]byte, error) {
			return append(values, bytes.Clone(record.Value)), nil
		},
		Encode: func(value []byte) []byte { return value },
		Apply: func(ctx context.Context, _ pgx.Tx, lane int, values [][]byte) error {
			records := make([]Outgoing, len(values))
			for i, value := range values {
				records[i] = Outgoing{lane, value}
			}
			return b.kafka.publish(ctx, topic, records)
		},
	}
}
