package behavior

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/hotboard/hotboard/platform/bus"
)

const (
	// maxWaitingBytes bounds the events that wait for a flush, about half a million.
	maxWaitingBytes = 32 << 20
	flushTimeout    = 8 * time.Second
	// failingFor is how long a failed flush speaks for the next ones.
	failingFor = 5 * time.Second
)

var errOverloaded = errors.New("too many events are waiting to be stored")

// An intake makes events durable. Requests that arrive while a flush is in
// flight share the next one, so there is no timer and no idle wait.
type intake struct {
	bus      *bus.Bus
	accepted prometheus.Counter
	// source and position number this process's events, so that a record
	// which Kafka's client sends twice counts once. Only flushes use them.
	source   string
	position int64

	// failed is the last flush that did, or nil if a probe has passed since.
	failed atomic.Pointer[failure]

	mu       sync.Mutex
	next     *flush // being filled, or nil
	flushing bool
}

type failure struct {
	at    time.Time
	bytes int
}

type flush struct {
	*parcel
	causes bus.Causes
	done   chan struct{}
	err    error
}

func newIntake(b *bus.Bus, accepted prometheus.Counter) *intake {
	return &intake{bus: b, accepted: accepted, source: "intake/" + rand.Text()[:12]}
}

// accept returns once the parcel is durable. After an error it may be stored all the same.
func (in *intake) accept(ctx context.Context, p *parcel) error {
	if p.bytes == 0 {
		return nil
	}
	f, err := in.join(ctx, p)
	if err != nil {
		return err
	}
	select {
	case <-f.done:
		return f.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (in *intake) join(ctx context.Context, p *parcel) (*flush, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	switch {
	case in.next == nil:
		in.next = &flush{parcel: p, done: make(chan struct{})}
	case in.next.bytes+p.bytes > maxWaitingBytes:
		return nil, errOverloaded
	default:
		in.next.merge(p)
	}
	in.next.causes.Add(ctx)
	if !in.flushing {
		in.flushing = true
		go in.drain() //nolint:gosec // a flush outlives the request that began it
	}
	return in.next, nil
}

// drain flushes until nothing waits. It belongs to no request, since any of them may give up.
func (in *intake) drain() {
	for f := in.take(); f != nil; f = in.take() {
		ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
		ctx, end := in.bus.Trace(ctx, "store events", f.causes)
		f.err = in.bus.Publish(ctx, lanesTopic, f.records(in.source, in.position))
		end()
		cancel()
		if f.err == nil {
			in.accepted.Add(float64(f.events))
		} else {
			in.failed.Store(&failure{time.Now(), f.bytes})
		}
		in.position += int64(f.bytes) // an event takes more than a byte
		close(f.done)
	}
}

func (in *intake) take() *flush {
	in.mu.Lock()
	defer in.mu.Unlock()
	f := in.next
	in.next, in.flushing = nil, f != nil
	return f
}

// IntakeWorks reports whether events can be stored, as far as flushes tell. A
// replica that says no may get no more events to try with, so it probes.
func (m *Module) IntakeWorks(ctx context.Context) bool {
	failed := &m.intake.failed
	last := failed.Load()
	if last == nil {
		return true
	}
	// Counting as failed meanwhile keeps probes few, however often this is called.
	probed := &failure{time.Now(), last.bytes}
	return time.Since(last.at) >= failingFor && failed.CompareAndSwap(last, probed) &&
		m.bus.Probe(ctx, lanesTopic, last.bytes) == nil && failed.CompareAndSwap(probed, nil)
}
