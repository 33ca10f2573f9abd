package behavior

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/platform/bus"
	"github.com/hotboard/hotboard/platform/ident"
)

// A badRecord is another program's, and cannot be counted.
type badRecord struct {
	bus.Record
	reason error
}

// reject makes dead letters of bad records, except those that name a reader who has since been erased.
func (m *Module) reject(ctx context.Context, tx pgx.Tx, records []badRecord) error {
	type mention struct {
		record int
		reader string
	}
	var mentions []mention
	for i, record := range records {
		for _, reader := range readersIn(record.Value) {
			mentions = append(mentions, mention{i, reader})
		}
	}
	if len(mentions) > 0 {
		if err := awaitErasures(ctx, tx); err != nil {
			return err
		}
	}
	erased, err := erasedBefore(ctx, m, tx, mentions, func(n mention) ([]byte, int64) { return []byte(n.reader), records[n.record].Time.UnixMicro() })
	dropped := map[int]bool{}
	for _, n := range mentions {
		dropped[n.record] = dropped[n.record] || erased(n)
	}
	for i, record := range records {
		if !dropped[i] {
			bus.Reject(tx, record.Record, record.reason)
		}
	}
	return err
}

// readerField finds a reader in a dead letter, whose JSON may be broken or have the field misspelt.
var readerField = regexp.MustCompile(`(?i)"(?:user|reader|u)(?:[_-]?id)?"\s*:\s*("(?:[^"\\]|\\.)*"|-?\d+)`)

func mentioning(reader string) func(bus.DeadLetter) bool {
	return func(letter bus.DeadLetter) bool { return slices.Contains(readersIn(letter.Payload), reader) }
}

func readersIn(value []byte) (readers []string) {
	if events, err := decodeRecord(nil, bus.Record{Value: value}); err == nil {
		for _, e := range events {
			readers = append(readers, string(e.reader))
		}
		return readers
	}
	for _, match := range readerField.FindAllSubmatch(value, -1) {
		var id ident.ID
		if json.Unmarshal(match[1], &id) == nil {
			readers = append(readers, string(id))
		}
	}
	return readers
}
