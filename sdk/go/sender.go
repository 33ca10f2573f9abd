package hotboard

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"
	"unicode/utf8"
)

const (
	batchSize = 1000
	// linger is how long a batch that is not full waits for more.
	linger     = 200 * time.Millisecond
	maxIDBytes = 512
)

// Why [Sender.Send] turns an event away.
var (
	ErrFull   = errors.New("hotboard: the sender is full")
	ErrClosed = errors.New("hotboard: the sender is closed")
	ErrBadID  = fmt.Errorf("hotboard: an id must be valid UTF-8 of at most %d bytes", maxIDBytes)
)

// SenderOptions are the choices of a [Sender]. The zero value is a good one.
type SenderOptions struct {
	// Capacity is the most events that wait or are on their way; by default 100,000.
	Capacity int
	// OnError gets every event that is given up, once, and why. By default they
	// are logged with slog. It may be called concurrently, and must not call Flush or Close.
	OnError func(events []Event, err error)
}

// A Sender delivers events in the background, in batches and in order. Each is
// counted once or given to OnError. It is safe for concurrent use.
type Sender struct {
	client  *Client
	options SenderOptions
	abort   context.CancelCauseFunc
	wake    chan struct{}

	mu sync.Mutex
	// queue begins with the batch that is on its way.
	queue []Event
	// settled is how many events have left the queue, and wanted how many a Flush waits for.
	settled, wanted int
	// progress is closed, and replaced, when settled grows.
	progress chan struct{}
	lost     int
	closed   bool
}

// NewSender starts a sender. Close it before the program ends.
func (c *Client) NewSender(options SenderOptions) *Sender {
	options.Capacity = cmp.Or(options.Capacity, 100_000)
	if options.OnError == nil {
		options.OnError = func(events []Event, err error) {
			slog.Error("hotboard: gave up on events", "count", len(events), "error", err)
		}
	}
	ctx, abort := context.WithCancelCause(context.Background())
	s := &Sender{client: c, options: options, abort: abort, wake: make(chan struct{}, 1), progress: make(chan struct{})}
	go s.run(ctx)
	return s
}

// Send queues an event and reports whether it could. It never waits for the
// server. An event without an ID or a time gets them now, and keeps them in every try.
func (s *Sender) Send(event Event) bool {
	if event.ID == "" {
		event.ID = rand.Text()
	}
	if event.At.IsZero() {
		event.At = time.Now()
	}
	err := s.enqueue(event)
	if err != nil {
		s.giveUp([]Event{event}, err)
	}
	return err == nil
}

func (s *Sender) enqueue(event Event) error {
	for _, id := range []string{event.ArticleID, event.UserID, event.ID, event.CommentID} {
		// The server could not catch these: JSON would alter the one, and the other could fill all memory.
		if !utf8.ValidString(id) || len(id) > maxIDBytes {
			return ErrBadID
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.closed:
		return ErrClosed
	case len(s.queue) >= s.options.Capacity:
		return ErrFull
	}
	if s.queue = append(s.queue, event); len(s.queue) == 1 || len(s.queue) == batchSize {
		s.nudge()
	}
	return nil
}

// Flush waits until every event sent before it is stored or given up, or until ctx ends.
func (s *Sender) Flush(ctx context.Context) error {
	s.mu.Lock()
	wanted := s.settled + len(s.queue)
	s.wanted = wanted
	s.nudge()
	for s.settled < wanted {
		progress := s.progress
		s.mu.Unlock()
		select {
		case <-progress:
		case <-ctx.Done():
			return ctx.Err()
		}
		s.mu.Lock()
	}
	s.mu.Unlock()
	return nil
}

// Close takes no more events and delivers those that wait. When ctx ends it
// gives up on the rest. It returns an error if the sender ever gave up on an event.
func (s *Sender) Close(ctx context.Context) error {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	if err := s.Flush(ctx); err != nil {
		s.abort(fmt.Errorf("%w: %w", ErrClosed, err))
		_ = s.Flush(context.WithoutCancel(ctx)) // every delivery now fails at once
	}
	s.abort(ErrClosed)

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lost > 0 {
		return fmt.Errorf("hotboard: gave up on %d events", s.lost)
	}
	return nil
}

func (s *Sender) nudge() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *Sender) run(ctx context.Context) {
	for {
		batch := s.gather(ctx)
		if len(batch) == 0 {
			return
		}
		s.deliver(ctx, batch, time.Now().Round(0).Add(retryFor)) // by the wall clock, which runs on through a suspend

		s.mu.Lock()
		s.queue = s.queue[len(batch):]
		s.settled += len(batch)
		close(s.progress)
		s.progress = make(chan struct{})
		s.mu.Unlock()
	}
}

// gather waits until a batch is due. It returns none only when ctx has ended and the queue is empty.
func (s *Sender) gather(ctx context.Context) []Event {
	var lingered <-chan time.Time
	for due := false; ; {
		s.mu.Lock()
		size := min(len(s.queue), batchSize)
		batch := s.queue[:size:size]
		due = due || size == batchSize || s.settled < s.wanted
		s.mu.Unlock()
		if due {
			return batch
		}
		if size > 0 && lingered == nil {
			lingered = time.After(linger)
		}
		select {
		case <-s.wake:
		case <-lingered:
			due = true
		case <-ctx.Done():
			due = true
		}
	}
}

func (s *Sender) giveUp(events []Event, err error) {
	s.mu.Lock()
	s.lost += len(events)
	s.mu.Unlock()
	s.options.OnError(events, err)
}
