package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/modules/article"
	"github.com/hotboard/hotboard/modules/behavior"
	"github.com/hotboard/hotboard/modules/hotness"
	"github.com/hotboard/hotboard/platform/bus"
	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/jobs"
	"github.com/hotboard/hotboard/platform/keys"
	"github.com/hotboard/hotboard/platform/postgres"
	"github.com/hotboard/hotboard/platform/rediscache"
	"github.com/hotboard/hotboard/platform/salt"
	"github.com/hotboard/hotboard/platform/telemetry"
)

// An App is one whole hotboard server.
type App struct {
	// FirstKey is the admin key that this start made, if it made one.
	FirstKey string

	settings Settings
	zone     *time.Location
	now      func() time.Time
	logger   *slog.Logger

	listener  net.Listener
	proxies   *httpapi.Proxies
	telemetry *telemetry.Telemetry
	db        database
	bus       *bus.Bus
	redis     *rediscache.Cache // nil without Redis
	cursors   httpapi.Cursors
	keys      *keys.Ring
	salts     *salt.Daily
	jobs      *jobs.Scheduler

	article  *article.Module
	behavior *behavior.Module
	hotness  *hotness.Module

	// closing is closed when the shutdown begins.
	closing chan struct{}
	closers []func() error
}

// New connects to everything that the settings name, migrates the database and
// takes the address to serve on. Run must follow. now is the business clock.
func New(ctx context.Context, settings Settings, now func() time.Time, logger *slog.Logger) (*App, error) {
	if err := settings.check(); err != nil {
		return nil, err
	}
	a := &App{settings: settings, now: now, logger: logger, closing: make(chan struct{})}
	a.zone, _ = settings.zone() // checked above
	for _, step := range []func(context.Context) error{a.listen, a.connect, a.wire, a.prepare} {
		if err := step(ctx); err != nil {
			return nil, errors.Join(err, a.close())
		}
	}
	return a, nil
}

// connect opens the platform.
func (a *App) connect(ctx context.Context) error {
	s := a.settings
	var err error
	if a.telemetry, err = telemetry.Open(ctx, s.TraceURL, s.TraceShare); err != nil {
		return badSetting("trace-url", err)
	}
	a.closers = append(a.closers, a.telemetry.Close)

	db, err := s.open(ctx, a.logger)
	if err != nil {
		return err
	}
	a.db, a.closers = *db, append(a.closers, db.close)

	installation, err := postgres.Install(ctx, db, s.Lanes)
	if err != nil {
		return err
	}
	if installation.Lanes != s.Lanes {
		return badSetting("lanes", fmt.Errorf("this database was created with %d, which cannot change", installation.Lanes))
	}
	a.cursors = httpapi.Cursors{Secret: installation.Secret}

	if err := a.connectRedis(ctx, installation.ID); err != nil {
		return err
	}

	security, err := s.kafkaSecurity()
	if err != nil {
		return err
	}
	a.bus, err = bus.New(bus.Config{
		DB: db.Pool, Lanes: s.Lanes, Kafka: bus.KafkaConfig{Brokers: s.KafkaBrokers, Prefix: s.Prefix, Installation: installation.ID, Security: security},
		Now: a.now, Logger: a.logger, Telemetry: a.telemetry,
	})
	if err != nil {
		return badSetting("kafka-brokers", err)
	}
	a.closers = append(a.closers, a.bus.Close)

	a.salts = salt.Open(ctx, db.Pool, a.zone, a.now, a.logger)
	a.keys, err = keys.Open(ctx, db.Pool, s.AdminKey, a.now, a.logger)
	return err
}

func (a *App) connectRedis(ctx context.Context, installation string) error {
	s := a.settings
	if s.RedisURL == "" {
		return nil
	}
	roots, err := readRoots("redis-ca-file", s.RedisCAFile)
	if err != nil {
		return err
	}
	if a.redis, err = rediscache.Open(s.RedisURL, s.Prefix+":"+installation, roots, a.logger); err != nil {
		return badSetting("redis-url", err)
	}
	a.closers = append(a.closers, a.redis.Close)
	if err := a.redis.Check(ctx); err != nil {
		return badSetting("redis-url", err)
	}
	return nil
}

// wire makes the modules and introduces them to each other.
func (a *App) wire(context.Context) (err error) {
	s, db := a.settings, a.db.Pool
	a.article = &article.Module{DB: db, Bus: a.bus, Cursors: a.cursors, Now: a.now, Heima: s.Heima}
	a.behavior = behavior.New(behavior.Settings{
		Zone: a.zone, Window: s.Window.Duration, ViewDedupe: s.ViewDedupe.Duration,
		Remember: s.Remember.Duration, MemoryBudget: s.RememberMB << 20, MinReaders: s.SearchMinReaders,
		KeepHours: s.KeepHours.Duration, KeepSearches: s.KeepSearches.Duration, PublicRate: s.PublicRate, Heima: s.Heima,
	}, behavior.Deps{
		DB: db, Bus: a.bus, Cursors: a.cursors, Channels: a.article, Listing: listing{a}, Salts: a.salts,
		Sync: a.sync, Now: a.now, Metrics: a.telemetry.Metrics,
	})
	a.hotness = hotness.New(hotness.Settings{
		Zone: a.zone, Formula: s.formula(), KeepHours: s.KeepHours.Duration, KeepSnapshots: s.KeepSnapshots.Duration, MaxStreams: s.MaxStreams,
	}, hotness.Deps{
		DB: db, Bus: a.bus, Redis: a.redis, Cursors: a.cursors, Catalogue: a.article, Counter: a.behavior,
		RequestRecompute: func(ctx context.Context, tx pgx.Tx) error { return a.jobs.Request(ctx, tx, recomputeJob) },
		Closing:          a.closing, Now: a.now, Logger: a.logger,
	})

	// In the order in which data flows.
	a.article.Subscribe()
	a.behavior.Subscribe()
	a.hotness.Subscribe()

	if a.jobs, err = a.newScheduler(); err != nil {
		return err
	}
	telemetry.OnScrape(a.telemetry.Metrics, a.gauges)
	return nil
}

// listing looks hotness up late, since it and behavior each need the other.
type listing struct{ app *App }

func (l listing) Listed(ctx context.Context, ids []string) map[string]bool {
	return l.app.hotness.Listed(ctx, ids)
}

// prepare does what must be done before the first request.
func (a *App) prepare(ctx context.Context) (err error) {
	if err := a.bus.Prepare(ctx); err != nil {
		if _, taken := errors.AsType[*bus.TakenError](err); taken {
			return badSetting("prefix", err)
		}
		return badSetting("kafka-brokers", err)
	}
	if err := a.hotness.RecomputeIfStale(ctx); err != nil {
		return err
	}
	// Last, so that no failure can keep the key from being shown.
	a.FirstKey, err = a.keys.EnsureAdmin(ctx)
	return err
}

func (a *App) close() error {
	var errs []error
	for _, closer := range slices.Backward(a.closers) {
		errs = append(errs, closer())
	}
	return errors.Join(errs...)
}
