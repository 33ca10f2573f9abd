package behavior

import (
	"errors"
	"math"

	"github.com/hotboard/hotboard/platform/bus"
)

// A batch is a lane's record that has been checked. Its events stay packed
// until they are counted, since unpacked they take three times the memory.
type batch struct {
	source string
	// first is the position from which the events count on.
	first int64
	count int
	body  []byte
	// oldest is the earliest time of receipt.
	oldest int64
}

var errDamaged = errors.New("not a packed record of events: only hotboard may write to this topic")

func decodeBatch(batches []batch, record bus.Record) ([]batch, error) {
	r := reader{record: record.Value}
	if r.byte() != recordFormat {
		return nil, errDamaged
	}
	b := batch{source: string(r.bytes()), first: r.varint(), count: int(r.varint()), oldest: math.MaxInt64}
	if b.body = r.rest(); b.count < 0 || b.count > len(b.body) {
		return nil, errDamaged
	}
	var e event
	for range b.count {
		if r.event(&e); r.failed || !e.valid() {
			return nil, errDamaged
		}
		b.oldest = min(b.oldest, e.received)
	}
	if r.failed || len(r.rest()) > 0 {
		return nil, errDamaged
	}
	return append(batches, b), nil
}

// events yields each event in turn, at the same address.
func (b batch) events(yield func(*event) bool) {
	r, e := reader{record: b.body}, event{source: b.source, position: b.first - 1}
	for range b.count {
		if r.event(&e); !yield(&e) {
			return
		}
	}
}

// split returns a batch for each event.
func (b batch) split() []batch {
	var singles []batch
	for e := range b.events {
		singles = append(singles, batch{b.source, e.position, 1, appendEvent(nil, e, 0), e.received})
	}
	return singles
}

// encode returns the batch as a dead letter. It has no source, since its lane
// may have passed its position by the time it is replayed.
func (b batch) encode() []byte { return append(header("", 0, b.count), b.body...) }

// decodeRecord appends the events of a lane's record.
func decodeRecord(events []event, record bus.Record) ([]event, error) {
	batches, err := decodeBatch(nil, record)
	if err != nil {
		return nil, err
	}
	for e := range batches[0].events {
		events = append(events, *e)
	}
	return events, nil
}
