// Package hotness ranks articles: boards, feeds, and the controls over both.
//
// It keeps its own copy of the catalogue (catalogue.go) and of the counts
// (rescore.go), fed by the other modules' events. One query (ranking.go) holds
// the rules of listing and order for every board; scoring.go says what each
// board scores. A finished board is shared through Redis and kept as encoded
// bytes (cache.go).
package hotness

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hotboard/hotboard/modules/article/articleevent"
	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
	"github.com/hotboard/hotboard/platform/bus"
	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/postgres"
	"github.com/hotboard/hotboard/platform/rediscache"
)

var (
	changesTopic    = bus.Topic{Name: articleevent.ChangesTopic, Retention: articleevent.ChangesRetention, Ordered: true}
	aggregatesTopic = bus.Topic{Name: behaviorevent.AggregatesTopic, Retention: behaviorevent.AggregatesRetention}
)

// Settings are the choices that a site makes at start.
type Settings struct {
	Zone *time.Location
	// Formula holds until one is applied through the API.
	Formula                  Formula
	KeepHours, KeepSnapshots time.Duration
	MaxStreams               int
}

// Deps are what the module needs from outside.
type Deps struct {
	DB  *pgxpool.Pool
	Bus *bus.Bus
	// Redis may be nil.
	Redis     *rediscache.Cache
	Cursors   httpapi.Cursors
	Catalogue Catalogue
	Counter   Counter
	// RequestRecompute makes a recomputation start after tx commits.
	RequestRecompute func(ctx context.Context, tx pgx.Tx) error
	// Closing is closed when the server shuts down, and ends the streams.
	Closing <-chan struct{}
	Now     func() time.Time
	Logger  *slog.Logger
}

// A Module ranks articles.
type Module struct {
	settings Settings
	Deps

	boards   *cache
	verdicts *verdicts
	streams  atomic.Int64 // open now
}

// New returns the module.
func New(settings Settings, deps Deps) *Module {
	m := &Module{settings: settings, Deps: deps, verdicts: newVerdicts()}
	read := func(ctx context.Context) (int64, error) { return readRevision(ctx, deps.DB) }
	m.boards = newCache(&probe{read: read}, m.current, deps.Logger)
	return m
}

// Subscribe adds the module's consumers to the bus.
func (m *Module) Subscribe() {
	bus.Consume(m.Bus, bus.JSONConsumer(changesTopic, m.applyChanges))
	bus.Consume(m.Bus, bus.JSONConsumer(aggregatesTopic, m.rescore))
}

// Refresh makes later reads show all that has been committed.
func (m *Module) Refresh() { m.boards.invalidate() }

// Prune deletes what is past its retention, and returns the number of rows.
func (m *Module) Prune(ctx context.Context) (int64, error) {
	horizon := m.horizon(0)
	days, err1 := postgres.Prune(ctx, m.DB, "hotness.earlier_days", "period < $1", horizon.Day)
	quarters, err2 := postgres.Prune(ctx, m.DB, "hotness.earlier_quarters", "period < $1", horizon.Quarter)
	snapshots, err3 := postgres.Prune(ctx, m.DB, "hotness.snapshots", "at < $1", m.Now().Add(-m.settings.KeepSnapshots))
	// The audit log still tells of them.
	rules, err4 := postgres.Prune(ctx, m.DB, "hotness.rules", "expires_at < $1", m.Now().Add(-m.settings.KeepSnapshots))
	return days + quarters + snapshots + rules, errors.Join(err1, err2, err3, err4)
}

// horizon returns the oldest periods that are kept, as of some time from now.
func (m *Module) horizon(in time.Duration) behaviorevent.Horizon {
	now := m.Now().Add(in)
	return behaviorevent.Horizon{
		Day:     behaviorevent.DayOf(now, m.settings.Zone) - daysInMonth,
		Quarter: behaviorevent.QuarterOf(now.Add(-m.settings.KeepHours)),
	}
}
