package httpapi

import (
	"bytes"
	"io"
	"net/http"
	"sync/atomic"
)

// A budget is an amount of something that requests in flight share.
type budget struct {
	limit int64
	used  atomic.Int64
}

// take reserves n, unless that would pass the limit.
func (b *budget) take(n int64) bool {
	if b.used.Add(n) > b.limit {
		b.give(n)
		return false
	}
	return true
}

func (b *budget) give(n int64) { b.used.Add(-n) }

// An allowance is what one class of keys may have in flight. Anyone can get
// hold of a public key, so those have their own, and cannot use up the site's.
type allowance struct {
	// calls are those that may queue for the database.
	calls budget
	// memory is for request bodies, and what they are decoded into.
	memory budget
}

func newAllowance(calls, memory int64) *allowance {
	return &allowance{calls: budget{limit: calls}, memory: budget{limit: memory}}
}

func (a *API) allowanceOf(caller *Caller) *allowance {
	if caller == nil || caller.Role == RolePublic {
		return a.public
	}
	return a.private
}

var (
	errBusy   = Unavailable("too many calls are in progress; try again", nil)
	errMemory = Unavailable("too many request bodies are in progress; nothing was stored, try again", nil)
)

// What a body is reckoned to cost in memory.
const (
	// costOfByte covers a buffer that grows by doubling, and a copy.
	costOfByte = 4
	// costOfValue covers what Huma makes of a JSON value, or of a fault in it.
	costOfValue = 512
)

// A meteredBody charges a budget for bytes as they arrive. Going by
// Content-Length would let a client reserve memory by promising a body.
type meteredBody struct {
	io.ReadCloser
	memory *budget
	// decoded says that Huma decodes the body, and not the handler.
	decoded bool
	answer  http.Header
	charged int64
}

func (m *meteredBody) Read(p []byte) (int, error) {
	n, err := m.ReadCloser.Read(p)
	cost := n * costOfByte
	if m.decoded {
		cost += costOfValue * (bytes.Count(p[:n], []byte{','}) + bytes.Count(p[:n], []byte{':'}))
	}
	// The reckoning errs high, and must not keep out for ever a body within its limits.
	charge := min(int64(cost), m.memory.limit/2-m.charged)
	if !m.memory.take(charge) {
		m.answer.Set("Retry-After", "1") // Huma sends no headers with a failure to read
		return 0, errMemory
	}
	m.charged += charge
	return n, err
}

func (m *meteredBody) release() { m.memory.give(m.charged) }
