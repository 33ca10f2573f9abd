package bus

import (
	"sync"
	"time"
)

// Both are in windows.
const (
	// maxDebt is how far handling may fall behind its pace before it rests.
	maxDebt = 4
	rest    = 8
)

// A strain notices that windows keep taking longer to handle than to gather.
// The pace cannot be kept then, and one long window costs far less than many
// short ones. Each rest has to be earned anew, so they end with the overload.
type strain struct {
	mu    sync.Mutex
	debt  time.Duration
	until time.Time
}

func (s *strain) restsUntil() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.until
}

func (s *strain) add(began time.Time, gather time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if began.Before(s.until.Add(gather)) {
		return // a long window is slow for a reason
	}
	// One stall, however long, is no overload.
	s.debt = max(s.debt+min(time.Since(began)-gather, gather/2), 0)
	if s.debt > maxDebt*gather {
		s.debt, s.until = 0, time.Now().Add(rest*gather)
	}
}
