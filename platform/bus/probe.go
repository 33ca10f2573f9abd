package bus

import (
	"bytes"
	"context"
)

// probeMark begins the records of a probe. No format of hotboard's begins so.
var probeMark = []byte("\xffprobe")

// Probe checks that every lane of a topic takes writes, with records that its
// consumer never sees. They add up to about size bytes, since a full disk has
// room left for small ones.
func (b *Bus) Probe(ctx context.Context, topic Topic, size int) error {
	records := make([]Outgoing, b.lanesOf(topic))
	value := make([]byte, len(probeMark)+min(size/len(records), MaxRecordBytes))
	copy(value, probeMark)
	for lane := range records {
		records[lane] = Outgoing{lane, value}
	}
	return b.Publish(ctx, topic, records)
}

func isProbe(topic Topic, record Record) bool {
	return !topic.Foreign && bytes.HasPrefix(record.Value, probeMark)
}
