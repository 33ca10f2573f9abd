// Package keys issues, stores and recognises API keys.
package keys

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/postgres"
)

const (
	// refreshEvery bounds how long a key revoked on another replica still works here.
	refreshEvery = time.Second
	// missesEvery bounds the database reads that unknown keys can cause.
	missesEvery = 20 * time.Millisecond
	loadTimeout = 3 * time.Second
)

// A secret is 130 random bits, so a fast hash is enough to protect it.
type hash = [sha256.Size]byte

// A Ring holds every valid key in memory, so that a request costs no database
// read and known keys keep working while the database is down.
type Ring struct {
	db     *pgxpool.Pool
	now    func() time.Time
	logger *slog.Logger
	// adminKey is the key from the settings, or empty. It is never stored.
	adminKey string

	loading chan struct{} // holds a token while a load runs
	loaded  atomic.Pointer[snapshot]
}

type snapshot struct {
	callers map[hash]*httpapi.Caller
	began   time.Time
}

// Open loads the stored keys. adminKey, if not empty, is one more.
func Open(ctx context.Context, db *pgxpool.Pool, adminKey string, now func() time.Time, logger *slog.Logger) (*Ring, error) {
	r := &Ring{db: db, now: now, logger: logger, adminKey: adminKey, loading: make(chan struct{}, 1)}
	return r, r.Refresh(ctx)
}

// Authenticate is an httpapi.Authenticator.
func (r *Ring) Authenticate(ctx context.Context, secret string) (*httpapi.Caller, error) {
	sum := sha256.Sum256([]byte(secret))
	if caller := r.loaded.Load().callers[sum]; caller != nil {
		return caller, nil
	}
	// Another replica may have made the key a moment ago.
	if err := r.load(ctx, missesEvery); err != nil {
		return nil, err
	}
	return r.loaded.Load().callers[sum], nil
}

// Refresh makes every change committed before the call take effect here.
func (r *Ring) Refresh(ctx context.Context) error { return r.load(ctx, 0) }

// Run keeps the ring current until ctx ends.
func (r *Ring) Run(ctx context.Context) error {
	for tick := time.Tick(refreshEvery); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-tick:
			if err := r.Refresh(ctx); err != nil {
				r.logger.DebugContext(ctx, "keeping the known keys", "error", err)
			}
		}
	}
}

// load returns once a read that began after the call has ended. Callers that
// wait together share one read, which begins at least gap after the last.
func (r *Ring) load(ctx context.Context, gap time.Duration) error {
	asked := time.Now()
	ctx, cancel := context.WithTimeout(ctx, loadTimeout)
	defer cancel()
	select {
	case r.loading <- struct{}{}:
		defer func() { <-r.loading }()
	case <-ctx.Done():
		return fmt.Errorf("load keys: %w", ctx.Err())
	}
	if last := r.loaded.Load(); last != nil {
		if last.began.After(asked) {
			return nil
		}
		time.Sleep(time.Until(last.began.Add(gap)))
	}

	type row struct {
		hash   []byte
		caller httpapi.Caller
	}
	next := &snapshot{callers: map[hash]*httpapi.Caller{}, began: time.Now()}
	rows, err := postgres.Select(ctx, r.db,
		func(k *row) []any {
			return []any{&k.hash, &k.caller.KeyID, &k.caller.Name, &k.caller.Role, &k.caller.Origins}
		},
		`SELECT hash, id, name, role, origins FROM platform.keys WHERE revoked_at IS NULL`)
	if err != nil {
		return fmt.Errorf("load keys: %w", err)
	}
	for _, k := range rows {
		next.callers[hash(k.hash)] = &k.caller
	}
	if r.adminKey != "" {
		next.callers[sha256.Sum256([]byte(r.adminKey))] = &httpapi.Caller{KeyID: "settings", Name: "HOTBOARD_ADMIN_KEY", Role: httpapi.RoleAdmin}
	}
	for sum, caller := range next.callers {
		caller.Valid = func() bool { return r.loaded.Load().callers[sum] != nil }
	}
	r.loaded.Store(next)
	return nil
}
