package seen

import (
	"encoding/binary"
	"math/bits"
)

// A table is an open-addressed hash set of keys, each with the minute in which
// it was added. A Go map would take twice the memory, and could not drop what
// has expired while it grows.
//
// It is rebuilt at 85% full to be 60% full, so a live key takes 19 to 27 bytes.
type table struct {
	slots []slot
	used  int
}

// A slot has 96 bits of its key, and the choice of table stands for 6 more.
// Among a billion keys, two are then taken for one with a chance of 1 in 10^13.
type slot struct {
	high uint64
	low  uint32
	// minute is 0 in a slot that was never used.
	minute int32
}

func slotOf(key Key, minute int32) slot {
	return slot{binary.LittleEndian.Uint64(key[8:]), binary.LittleEndian.Uint32(key[4:]), minute}
}

// forgotten is a minute before any floor. It keeps a slot in its probe chain.
const forgotten = 1

// home returns where the search for a key begins. Keys are hashes already.
// Scaling keeps their order, so a rebuild writes sequentially.
func (t *table) home(key slot) uint64 {
	i, _ := bits.Mul64(key.high, uint64(len(t.slots)))
	return i
}

// find returns the slot of key, or the empty one where it belongs.
func (t *table) find(key slot) *slot {
	for i := t.home(key); ; {
		if s := &t.slots[i]; s.minute == 0 || (s.high == key.high && s.low == key.low) {
			return s
		}
		if i++; i == uint64(len(t.slots)) {
			i = 0
		}
	}
}

// add stores key, unless it is there from since or later, and reports whether
// it did. Keys from before floor may be dropped to make room.
func (t *table) add(key slot, since, floor int32) bool {
	if t.used*100 >= len(t.slots)*85 {
		t.rebuild(floor)
	}
	s := t.find(key)
	switch {
	case s.minute == 0:
		t.used++
	case s.minute >= since:
		return false
	}
	*s = key
	return true
}

func (t *table) forget(key slot) {
	if s := t.find(key); s.minute != 0 {
		s.minute = forgotten
	}
}

func (t *table) rebuild(floor int32) {
	old := t.slots
	t.used = 0
	for i := range old {
		if old[i].minute >= floor {
			t.used++
		}
	}
	t.slots = make([]slot, max(t.used*100/60, 32))
	for _, s := range old {
		if s.minute >= floor {
			*t.find(s) = s
		}
	}
}
