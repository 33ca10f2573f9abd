package seen

import (
	"encoding/binary"
	"math/bits"
)

// A table is an open-addressed hash set of keys, each with the minute in which
// it was added. A Go map would take twice the memory, and could not drop what
// has expired while it grows.
//
// It is rebuilt at 80% full to be 63% full, so a live key takes 25 to 32 bytes.
type table struct {
	slots []slot
	used  int
}

type slot struct {
	key Key
	// minute is 0 in a slot that was never used.
	minute int32
}

// forgotten is a minute before any floor. It keeps a slot in its probe chain.
const forgotten = 1

// find returns the slot of key, or the empty one where it belongs.
func (t *table) find(key Key) *slot {
	// Keys are hashes already. Scaling keeps their order, so a rebuild writes sequentially.
	i, _ := bits.Mul64(binary.LittleEndian.Uint64(key[8:]), uint64(len(t.slots)))
	for {
		if s := &t.slots[i]; s.minute == 0 || s.key == key {
			return s
		}
		if i++; i == uint64(len(t.slots)) {
			i = 0
		}
	}
}

// add stores key, unless it is there from since or later, and reports whether
// it did. Keys from before floor may be dropped to make room.
func (t *table) add(key Key, minute, since, floor int32) bool {
	if t.used*5 >= len(t.slots)*4 {
		t.rebuild(floor)
	}
	s := t.find(key)
	switch {
	case s.minute == 0:
		t.used++
	case s.minute >= since:
		return false
	}
	*s = slot{key, minute}
	return true
}

func (t *table) forget(key Key) {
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
	t.slots = make([]slot, max(t.used*100/63, 32))
	for _, s := range old {
		if s.minute >= floor {
			*t.find(s.key) = s
		}
	}
}
