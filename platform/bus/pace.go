package bus

import (
	"sync"
	"time"
)

const (
	// A window closes early at windowBytes, which bounds memory whatever the
	// backlog. The lanes of a folding consumer divide foldingBytes among them.
	windowBytes  = 4 << 20
	foldingBytes = 256 << 20

	// A partition is behind if it has this many records to go, and the one being read is this old.
	behindRecords = 10_000
	behindAge     = time.Second
	// patience is the longest that a folding consumer gathers while another is behind.
	patience = 10 * time.Second
)

// A pace says when a subscription's windows close, and holds their spare buffers.
type pace struct {
	gather  time.Duration
	folds   bool
	limit   int // of a window, in bytes
	backlog *backlog
	spare   sync.Pool // of *windowBuffer
	strain  strain
}

func newPace(gather time.Duration, folds bool, lanes int, backlog *backlog) *pace {
	p := &pace{gather: gather, folds: folds, limit: windowBytes, backlog: backlog}
	if folds {
		p.limit = foldingBytes / max(lanes, 4)
	}
	return p
}

// interval returns the least time from the start of one window of a lane to the next.
func (p *pace) interval(began time.Time) time.Duration {
	return max(p.gather, p.strain.restsUntil().Sub(began))
}

// handled notes a window that was handled from began until now.
func (p *pace) handled(began time.Time) {
	if p.folds {
		p.strain.add(began, p.gather)
	}
}

func (p *pace) full(w windowBuffer) bool { return len(w) >= p.limit }

// room returns w with room for a record. A window that has outgrown most others
// gets all that it may need at once: pages cost nothing until they are written.
func (p *pace) room(w windowBuffer, value []byte) windowBuffer {
	if need := len(w) + frameHead + len(value); need > cap(w) {
		size := 2 * need
		if size > windowBytes {
			size = max(need, p.limit+2*MaxRecordBytes)
		}
		return append(make(windowBuffer, 0, size), w...)
	}
	return w
}

// patient reports whether a window that began at some time should go on
// gathering. While a backlog pours in, counts are stale anyway, and the sooner
// it is gone the better.
func (p *pace) patient(began time.Time) bool {
	return p.folds && time.Since(began) < patience && p.backlog.exists()
}

func (p *pace) begin(lane int, topicID string, from int64) windowBuffer {
	var w windowBuffer
	if spare, ok := p.spare.Get().(*windowBuffer); ok {
		w = (*spare)[:0]
	}
	return w.add(int64(lane), from, []byte(topicID))
}

// recycle takes back a window that will not be delivered again.
func (p *pace) recycle(w windowBuffer) { p.spare.Put(&w) }

// A backlog knows which of the partitions that this replica reads are behind.
type backlog struct {
	mu sync.Mutex
	// behind has the time at which each was last seen to be. A partition that
	// has gone silent or moved away drops out by itself.
	behind map[any]time.Time
}

func (b *backlog) report(partition any, recordsLeft int64, written time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if recordsLeft > behindRecords && time.Since(written) > behindAge {
		b.behind[partition] = time.Now()
	} else {
		delete(b.behind, partition)
	}
}

func (b *backlog) exists() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	for partition, at := range b.behind {
		if time.Since(at) > behindAge {
			delete(b.behind, partition)
		}
	}
	return len(b.behind) > 0
}
