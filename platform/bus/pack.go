package bus

import (
	"bytes"
	"fmt"

	"github.com/goccy/go-json"
)

// PackJSON returns records for one lane that are JSON arrays of the items.
func PackJSON[T any](lane int, items []T) ([]Outgoing, error) {
	var (
		records []Outgoing
		record  *bytes.Buffer
		encoder *json.Encoder
	)
	for i := range items {
		if record == nil {
			record = bytes.NewBufferString("[")
			encoder = json.NewEncoder(record)
		}
		if err := encoder.Encode(&items[i]); err != nil {
			return nil, fmt.Errorf("encode a record: %w", err)
		}
		// The encoder ends an item with a newline, whose place the punctuation takes.
		end := &record.Bytes()[record.Len()-1]
		*end = ','
		if record.Len() >= MaxRecordBytes || i == len(items)-1 {
			*end = ']'
			records, record = append(records, Outgoing{lane, record.Bytes()}), nil
		}
	}
	return records, nil
}

// JSONConsumer returns a consumer of the records of PackJSON.
func JSONConsumer[T any](topic Topic, apply ApplyFunc[T]) Consumer[T] {
	return Consumer[T]{
		Topic: topic, Apply: apply,
		Decode: func(items []T, record Record) ([]T, error) {
			var more []T
			err := json.Unmarshal(record.Value, &more)
			return append(items, more...), err
		},
		Encode: func(item T) []byte {
			value, _ := json.Marshal([]T{item}) // it was decoded from JSON
			return value
		},
	}
}
