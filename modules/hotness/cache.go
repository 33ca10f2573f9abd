package hotness

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/hotboard/hotboard/platform/httpapi"
)

const (
	// checkEvery is how often a board in demand is checked against the database.
	checkEvery = 100 * time.Millisecond
	// A board that is slow to make is checked less often, so that it takes at
	// most half of a core; but at least every slowestCheck.
	restFactor   = 2
	slowestCheck = 5 * time.Second
	// grace is how long a board is served after its check should have ended.
	grace = 400 * time.Millisecond

	checkTimeout    = 30 * time.Second
	maxCachedBoards = 4096
)

var errTooManyBoards = httpapi.Unavailable("too many boards are waiting to be made; try again", nil)

// A cache keeps the boards that are in demand. Reading one is what has it
// checked, so a board that nobody reads costs nothing, and no lost message can
// leave one out of date.
type cache struct {
	probe   *probe
	current currentFunc
	logger  *slog.Logger
	slots   *otter.Cache[boardKey, *slot]
	// Boards that are asked for the first time wait apart, so that a crawler
	// going through tags cannot hold up those that are in demand.
	known, unknown *line
	// epoch rises when a read must wait for a new check. A board from before
	// edited is not even served in an outage, since it may show a takedown.
	epoch, edited atomic.Int64
}

type currentFunc func(ctx context.Context, key boardKey, revision int64, last *board) (b *board, asOf time.Time, err error)

// A line bounds the checks that run, and those that wait to.
type line struct{ places, turns chan struct{} }

func newLine(places, turns int) *line {
	return &line{make(chan struct{}, places), make(chan struct{}, turns)}
}

func (l *line) do(ctx context.Context, work func() error) error {
	select {
	case l.places <- struct{}{}:
		defer func() { <-l.places }()
	default:
		return errTooManyBoards
	}
	select {
	case l.turns <- struct{}{}:
		defer func() { <-l.turns }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	}
}

type slot struct {
	last    atomic.Pointer[check] // that succeeded
	failing atomic.Bool

	mu      sync.Mutex
	running *check
}

// A check is one look at the database. Its results are set when done is closed.
type check struct {
	epoch int64
	began time.Time
	done  chan struct{}

	*board
	asOf time.Time
	took time.Duration
	err  error
}

func (c *check) rest() time.Duration { return min(max(restFactor*c.took, checkEvery), slowestCheck) }

func newCache(probe *probe, current currentFunc, logger *slog.Logger) *cache {
	return &cache{
		probe: probe, current: current, logger: logger, known: newLine(maxCachedBoards, 4), unknown: newLine(1024, 2),
		slots: otter.Must(&otter.Options[boardKey, *slot]{MaximumSize: maxCachedBoards}),
	}
}

func (c *cache) invalidate() { c.epoch.Add(1) }

// discard is invalidate for an editor's change.
func (c *cache) discard() { c.edited.Store(c.epoch.Add(1)) }

// get returns a board that was right a moment ago. If the database does not
// answer, it returns the last one, whose asOf tells its age.
func (c *cache) get(ctx context.Context, key boardKey) (*check, error) {
	s, _ := c.slots.ComputeIfAbsent(key, func() (*slot, bool) { return new(slot), false })
	epoch, last := c.epoch.Load(), s.last.Load()
	if last != nil && last.epoch >= epoch {
		age := time.Since(last.began)
		if age < last.rest() {
			return last, nil
		}
		// In an outage only the first readers wait to learn of it.
		if c.start(key, s); age < last.rest()+last.took+grace || (s.failing.Load() && c.probe.failing.Load()) {
			return last, nil
		}
	}
	next, err := c.await(ctx, key, s, epoch)
	if err != nil && ctx.Err() == nil && last != nil && last.epoch >= c.edited.Load() {
		return last, nil
	}
	return next, err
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
	line, last := c.unknown, (*board)(nil)
	if previous := s.last.Load(); previous != nil {
		line, last = c.known, previous.board
	}
	revision, err := c.probe.revision(next.began)
	if err == nil {
		err = line.do(ctx, func() (err error) {
			next.board, next.asOf, err = c.current(ctx, key, revision, last)
			return err
		})
	}
	next.took, next.err = time.Since(next.began), err

	s.mu.Lock()
	defer s.mu.Unlock()
	if wasFailing := s.failing.Swap(err != nil); err == nil {
		s.last.Store(next)
	} else if last != nil && !wasFailing {
		c.logger.WarnContext(ctx, "cannot check a board; serving the last one", "board", key.Board, "error", err)
	}
	s.running = nil
	close(next.done)
}
