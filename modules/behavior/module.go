// Package behavior takes in what readers do and keeps exact counts of it.
//
// An event is checked (parse.go), packed and made durable on its article's
// lane (intake.go, relay.go), and counted with the rest of its window in one
// transaction (window.go). The new counts go out as behaviorevent.Aggregate.
package behavior

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
	"github.com/hotboard/hotboard/modules/behavior/seen"
	"github.com/hotboard/hotboard/platform/bus"
	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/postgres"
	"github.com/hotboard/hotboard/platform/salt"
)

const eventsRetention = 7 * 24 * time.Hour

var (
	// producersTopic takes one event a record from any program.
	producersTopic = bus.Topic{Name: "events", Retention: eventsRetention, Foreign: true}
	// lanesTopic is private: packed events, each on its article's lane.
	lanesTopic      = bus.Topic{Name: "behavior.events", Retention: eventsRetention}
	searchesTopic   = bus.Topic{Name: "behavior.searches", Retention: eventsRetention}
	aggregatesTopic = bus.Topic{Name: behaviorevent.AggregatesTopic, Retention: behaviorevent.AggregatesRetention}
)

// Settings are the rules of counting that a site may choose.
type Settings struct {
	Zone *time.Location
	// Window is the longest that events are gathered before they are counted.
	Window time.Duration
	// ViewDedupe is the slot in which a reader's views of an article count once; 0 counts each.
	ViewDedupe time.Duration
	// Remember is how long ids and view slots are remembered, within MemoryBudget bytes.
	Remember     time.Duration
	MemoryBudget int64
	// MinReaders must have made a query before a public key sees it.
	MinReaders              int
	KeepHours, KeepSearches time.Duration
	// PublicRate is how many views a second one address may send with a public key.
	PublicRate int
	// Heima switches on the counting topic of heima-leadnews.
	Heima bool
}

// Channels knows where articles belong.
type Channels interface {
	IDsIn(ctx context.Context, channel string) ([]string, error)
}

// Deps are what the module needs from outside.
type Deps struct {
	DB       *pgxpool.Pool
	Bus      *bus.Bus
	Cursors  httpapi.Cursors
	Channels Channels
	Listing  Listing
	Salts    *salt.Daily
	// Sync returns once all that was accepted before the call shows in reads.
	Sync    func(context.Context) error
	Now     func() time.Time
	Metrics prometheus.Registerer
}

// A Module counts events and answers for the counts.
type Module struct {
	settings Settings
	db       *pgxpool.Pool
	bus      *bus.Bus
	cursors  httpapi.Cursors
	channels Channels
	listing  Listing
	salts    *salt.Daily
	sync     func(context.Context) error
	now      func() time.Time

	metrics  metrics
	intake   *intake
	throttle *throttle
	memories []*seen.Memory // by lane
	queries  *queryBoards
}

// New returns the module.
func New(settings Settings, deps Deps) *Module {
	m := &Module{
		settings: settings, db: deps.DB, bus: deps.Bus, cursors: deps.Cursors, channels: deps.Channels, sync: deps.Sync, now: deps.Now,
		listing: deps.Listing, salts: deps.Salts, throttle: newThrottle(settings.PublicRate),
		metrics: newMetrics(deps.Metrics), queries: newQueryBoards(deps.DB),
	}
	m.intake = newIntake(deps.Bus, m.metrics.posted)
	limits := seen.Limits{
		Horizon: max(settings.Remember, settings.ViewDedupe),
		Minimum: max(time.Hour, settings.ViewDedupe),
		Budget:  settings.MemoryBudget / int64(m.bus.Lanes()),
	}
	for lane := range m.bus.Lanes() {
		m.memories = append(m.memories, seen.New(lane, limits))
	}
	return m
}

// Subscribe adds the module's consumers to the bus.
func (m *Module) Subscribe() {
	bus.Consume(m.bus, m.relay(producersTopic, parseRecord))
	if m.settings.Heima {
		bus.Consume(m.bus, m.relay(heimaTopic, parseHeima))
	}
	bus.Consume(m.bus, bus.Consumer[batch]{
		Topic: lanesTopic, Gather: m.settings.Window, Folds: true, Decode: decodeBatch, Split: batch.split, Encode: batch.encode, Apply: m.count,
	})
	bus.Consume(m.bus, bus.Consumer[search]{Topic: searchesTopic, Gather: m.settings.Window, Decode: decodeSearch, Encode: encodeSearch, Apply: m.storeSearches})
}

// Refresh makes later reads show all that has been committed.
func (m *Module) Refresh() { m.queries.epoch.Add(1) }

// Prune deletes what is past its retention, and returns the number of rows.
// Totals and daily counts are kept for ever.
func (m *Module) Prune(ctx context.Context) (int64, error) {
	now := m.now()
	quarters, err1 := postgres.Prune(ctx, m.db, "behavior.earlier_quarters", "period < $1", behaviorevent.QuarterOf(now.Add(-m.settings.KeepHours)))
	searches, err2 := postgres.Prune(ctx, m.db, "behavior.searches", "at < $1", now.Add(-m.settings.KeepSearches))
	// A source that has been silent for this long has nothing left to send again.
	sources, err3 := postgres.Prune(ctx, m.db, "behavior.sources", "heard_at < $1", now.Add(-10*eventsRetention))
	imports, err4 := m.pruneImports(ctx)
	keys, err5 := postgres.Prune(ctx, m.db, "behavior.erased_searches", "erased_at < $1", now.Add(-max(m.settings.Remember, eventsRetention)))
	return quarters + searches + sources + imports + keys, errors.Join(err1, err2, err3, err4, err5)
}
