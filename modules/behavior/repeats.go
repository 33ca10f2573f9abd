package behavior

import (
	"encoding/binary"

	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
	"github.com/hotboard/hotboard/modules/behavior/seen"
)

// chunkSize is how many events are looked up together. See seen.Sieve.Warm.
const chunkSize = 64

// A repeatFilter drops resent events, and a reader's further views in one slot.
type repeatFilter struct {
	seen.Sieve
	slot  int64 // microseconds
	parts []byte
	keys  []seen.Key
}

func (f *repeatFilter) hasSlot(e *event) bool {
	return e.action == occur && e.signal == behaviorevent.Views && len(e.reader) > 0 && f.slot > 0
}

// firsts yields the events that are not repeats.
func (f *repeatFilter) firsts(events []event) func(yield func(*event) bool) {
	return func(yield func(*event) bool) {
		f.keys = f.keys[:0]
		for i := range events {
			f.addKeys(&events[i])
		}
		f.Warm(f.keys)
		for i, keys := 0, f.keys; i < len(events); i++ {
			var first bool
			if first, keys = f.isFirst(&events[i], keys); first && !yield(&events[i]) {
				return
			}
		}
	}
}

func (f *repeatFilter) addKeys(e *event) {
	if len(e.id) > 0 {
		f.parts = append(appendBytes(append(f.parts[:0], 'i'), e.article), e.id...)
		f.keys = append(f.keys, seen.KeyOf(f.parts))
	}
	if f.hasSlot(e) {
		f.parts = binary.AppendVarint(appendBytes(appendBytes(append(f.parts[:0], 'v'), e.article), e.reader), e.at/f.slot)
		f.keys = append(f.keys, seen.KeyOf(f.parts))
	}
}

// isFirst takes the event's keys off the front of keys.
//
// A view with a time of its own falls into the same slot when it is resent, so
// its id is only looked for, which halves the memory. A state gives no such
// cover: equal times go by arrival, so a resent like would undo an unlike.
func (f *repeatFilter) isFirst(e *event, keys []seen.Key) (first bool, rest []seen.Key) {
	first, hasSlot := true, f.hasSlot(e)
	if len(e.id) > 0 {
		if hasSlot && e.at < e.received {
			first = !f.Has(keys[0], e.received)
		} else {
			first = f.Add(keys[0], e.received)
		}
		keys = keys[1:]
	}
	if hasSlot {
		first, keys = first && f.Add(keys[0], e.received), keys[1:]
	}
	return first, keys
}
