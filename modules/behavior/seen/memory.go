// Package seen remembers which event ids and view slots a lane has counted.
//
// The truth is in PostgreSQL, as one packed row of keys for each window. A
// Memory is a cache of those rows that checks itself at the start of every
// window, so it is right after a rollback, a crash, a restored backup, or a
// spell in which another replica had the lane.
package seen

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/zeebo/xxh3"
)

// A Key is a 128-bit hash. Keys are stored: the function can never change.
type Key [16]byte

// KeyOf returns the key of some unambiguously joined parts.
func KeyOf(joined []byte) Key { return xxh3.Hash128(joined).Bytes() }

const (
	// bytesPerKey is the most that a key takes, with the garbage collector's share.
	bytesPerKey = 32
	// shards keeps each rebuild of a table short, and its second copy small.
	shards = 64
	// settle is how many minutes with events must pass before the clock is
	// trusted to expire keys. After an outage, that lets a relay catch up with
	// resends that were received long ago.
	settle = 10
)

// Limits say how long keys are remembered.
type Limits struct {
	// Horizon is how long, between receipt times.
	Horizon time.Duration
	// Past Budget bytes the oldest keys go sooner, but none younger than Minimum.
	Budget  int64
	Minimum time.Duration
}

// A Memory holds the keys of one lane.
type Memory struct {
	lane   int
	limits Limits

	// mu matters only when a window outlives its database session, and so its lock on the lane.
	mu sync.Mutex
	contents
}

type contents struct {
	tables [shards]table
	// spans counts the keys by the minute in which they were added, in order.
	spans []span
	// floor is the first minute whose keys still count.
	floor int32
	// version is that of the newest stored row that the tables hold.
	version int64
	// pending are the keys of the last window. They are in the tables, though
	// only the next window learns whether they were committed.
	pending batch
	// warmth keeps the compiler from dropping the loads of Sieve.Warm.
	warmth int32
}

type span struct {
	minute int32
	keys   int64
}

// A batch is the new keys of one window.
type batch struct {
	version int64
	minute  int32
	keys    []byte
}

func (b batch) each(visit func(Key)) {
	for key := range slices.Chunk(b.keys, len(Key{})) {
		visit(Key(key))
	}
}

// New returns the memory of a lane. It loads its keys with its first window.
func New(lane int, limits Limits) *Memory {
	m := &Memory{lane: lane, limits: limits}
	m.reset()
	return m
}

func (m *Memory) reset() {
	m.contents = contents{floor: forgotten + 1}
	for i := range m.tables {
		m.tables[i].rebuild(m.floor)
	}
}

func (m *Memory) table(key Key) *table { return &m.tables[key[0]%shards] }

// load adds a stored batch to the tables.
func (m *Memory) load(b batch) {
	b.each(func(key Key) { m.table(key).add(slotOf(key, b.minute), math.MaxInt32, m.floor) })
	m.committed(b)
}

func (m *Memory) committed(b batch) {
	m.version = b.version
	i, found := slices.BinarySearchFunc(m.spans, b.minute, func(s span, minute int32) int { return cmp.Compare(s.minute, minute) })
	if !found {
		m.spans = slices.Insert(m.spans, i, span{minute: b.minute})
	}
	m.spans[i].keys += int64(len(b.keys) / len(Key{}))
}

// resolve keeps the pending keys if their row is the newest stored. Otherwise
// it drops them; if they were committed after all, loading brings them back.
func (m *Memory) resolve(newest int64) {
	if len(m.pending.keys) > 0 && m.pending.version == newest {
		m.committed(m.pending)
	} else {
		m.pending.each(func(key Key) { m.table(key).forget(slotOf(key, 0)) })
	}
	m.pending.keys = nil
}

// expire raises the floor, given the oldest receipt time of the events about
// to be counted, and reports whether it moved.
func (m *Memory) expire(oldest time.Time) bool {
	if len(m.spans) < settle {
		return false
	}
	now := min(minuteOf(oldest), m.spans[len(m.spans)-settle].minute)
	var bytes int64
	for _, s := range m.spans {
		bytes += s.keys * bytesPerKey
	}
	before := m.floor
	for {
		first := m.spans[0]
		age := time.Duration(now-first.minute-1) * time.Minute
		if age < m.limits.Minimum || (age < m.limits.Horizon && bytes <= m.limits.Budget) {
			return m.floor != before
		}
		m.floor, m.spans, bytes = first.minute+1, m.spans[1:], bytes-first.keys*bytesPerKey
	}
}

func minuteOf(t time.Time) int32 { return int32(t.Unix() / 60) }
