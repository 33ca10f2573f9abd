package seen

import "time"

// A Sieve is a lane's memory during one window. Its methods take the time at
// which the key's event was received, in Unix microseconds.
type Sieve struct{ memory *Memory }

// since returns the first minute whose keys count for an event.
func (s Sieve) since(received int64) int32 {
	return max(int32((received-s.memory.limits.Horizon.Microseconds())/time.Minute.Microseconds()), s.memory.floor)
}

// Has reports whether a key is remembered.
func (s Sieve) Has(key Key, received int64) bool {
	return s.memory.table(key).find(slotOf(key, 0)).minute >= s.since(received)
}

// Add remembers a key, and reports whether it is new.
func (s Sieve) Add(key Key, received int64) bool {
	m := s.memory
	if !m.table(key).add(slotOf(key, m.pending.minute), s.since(received), m.floor) {
		return false
	}
	m.pending.keys = append(m.pending.keys, key[:]...)
	return true
}

// Warm brings the slots of some keys into the processor's cache. A lookup
// spends most of its time waiting for memory, and here those waits overlap.
func (s Sieve) Warm(keys []Key) {
	var sum int32
	for _, key := range keys {
		t := s.memory.table(key)
		sum += t.slots[t.home(slotOf(key, 0))].minute
	}
	s.memory.warmth = sum
}
