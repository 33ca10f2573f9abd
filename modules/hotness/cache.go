package hotness

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"
)

const (
	// checkEvery is how often a board in demand is checked against the database.
	checkEvery = 100 * time.Millisecond
	// A board that is slow to make is checked less often, so that it takes at
	// most a quarter of a core; but at least every slowestCheck.
	restFactor   = 4
	slowestCheck = 5 * time.Second
	// grace is how long past its check a board is served while the check runs.
	grace = 400 * time.Millisecond
	// patience is how long a check may take before the last board is served instead.
	patience = 2 * time.Second

	checkTimeout     = 30 * time.Second
	concurrentChecks = 4
	maxCachedBoards  = 4096
)

// A cache keeps the boards that are in demand. Reading one is what has it
// checked, so a board that nobody reads costs nothing, and no lost message can
// leave one out of date.
type cache struct {
	current func(ctx context.Context, key boardKey, last *board) (b *board, asOf time.Time, err error)
	logger  *slog.Logger
	slots   *otter.Cache[boardKey, *slot]
	turns   chan struct{}
	// epoch rises when what was checked before may no longer be served.
	epoch atomic.Int64
}

type slot struct {
	last atomic.Pointer[check] // that succeeded

	mu      sync.Mutex
	running *check
	failing bool
}

// A check is one look at the database. Its results are set when done is closed.
type check struct {
	epoch int64
	began time.Time
	done  chan struct{}

	*board
	asOf time.Time
	rest time.Duration
	err  error
}

func newCache(current func(context.Context, boardKey, *board) (*board, time.Time, error), logger *slog.Logger) *cache {
	return &cache{
		current: current, logger: logger, turns: make(chan struct{}, concurrentChecks),
		slots: otter.Must(&otter.Options[boardKey, *slot]{MaximumSize: maxCachedBoards}),
	}
}

func (c *cache) invalidate() { c.epoch.Add(1) }

// get returns a board that was right a moment ago. If the database does not
// answer, it returns the last one, whose asOf tells its age.
func (c *cache) get(ctx context.Context, key boardKey) (*check, error) {
	s, _ := c.slots.ComputeIfAbsent(key, func() (*slot, bool) { return new(slot), false })
	epoch, last := c.epoch.Load(), s.last.Load()
	if last == nil || last.epoch < epoch {
		return c.await(ctx, key, s, epoch)
	}
	age := time.Since(last.began)
	if age < last.rest {
		return last, nil
	}
	next := c.start(key, s)
	if age < last.rest+grace {
		return last, nil
	}
	select {
	case <-next.done:
		if next.err == nil {
			return next, nil
		}
	case <-time.After(time.Until(next.began.Add(patience + last.rest))):
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	return last, nil
}

// await returns the result of a check that began in epoch or later.
func (c *cache) await(ctx context.Context, key boardKey, s *slot, epoch int64) (*check, error) {
	for {
		next := c.start(key, s)
		select {
		case <-next.done:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if next.epoch >= epoch {
			return next, next.err
		}
	}
}

// start returns the slot's running check, beginning one if there is none.
func (c *cache) start(key boardKey, s *slot) *check {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running == nil {
		s.running = &check{epoch: c.epoch.Load(), began: time.Now(), done: make(chan struct{})}
		go c.run(key, s, s.running)
	}
	return s.running
}

func (c *cache) run(key boardKey, s *slot, next *check) {
	// It belongs to no request, since any of those that wait for it may give up.
	ctx, cancel := context.WithTimeout(context.Background(), checkTimeout)
	defer cancel()
	var last *board
	if previous := s.last.Load(); previous != nil {
		last = previous.board
	}
	select {
	case c.turns <- struct{}{}:
		next.board, next.asOf, next.err = c.current(ctx, key, last)
		<-c.turns
	case <-ctx.Done():
		next.err = ctx.Err()
	}
	next.rest = min(max(restFactor*time.Since(next.began), checkEvery), slowestCheck)

	s.mu.Lock()
	defer s.mu.Unlock()
	if next.err == nil {
		s.last.Store(next)
	} else if last != nil && !s.failing {
		c.logger.WarnContext(ctx, "cannot check a board; serving the last one", "board", key.Board, "error", next.err)
	}
	s.running, s.failing = nil, next.err != nil
	close(next.done)
}
