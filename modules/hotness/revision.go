package hotness

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/platform/postgres"
)

// revise marks every board as out of date when tx commits, and returns the new
// revision. It holds a lock until then, so revisions are in the order of commits.
func revise(ctx context.Context, tx pgx.Tx) (revision int64, err error) {
	if err := tx.QueryRow(ctx, `UPDATE hotness.state SET revision = platform.next_version(revision) RETURNING revision`).Scan(&revision); err != nil {
		return 0, fmt.Errorf("take a revision: %w", err)
	}
	return revision, nil
}

func readRevision(ctx context.Context, db postgres.Querier) (revision int64, err error) {
	if err := db.QueryRow(ctx, `SELECT revision FROM hotness.state`).Scan(&revision); err != nil {
		return 0, fmt.Errorf("read the revision: %w", err)
	}
	return revision, nil
}

// probeTimeout is how soon a silent database is found out.
const probeTimeout = 3 * time.Second

// A probe reads the revision for all the boards that are being checked.
type probe struct {
	read    func(context.Context) (int64, error)
	failing atomic.Bool

	mu    sync.Mutex
	began time.Time
	value int64
	err   error
}

// revision returns the result of a read that began after since.
func (p *probe) revision(since time.Time) (int64, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.began.After(since) { // equal times do not say which came first
		ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
		defer cancel()
		p.began = time.Now()
		p.value, p.err = p.read(ctx)
		p.failing.Store(p.err != nil)
	}
	return p.value, p.err
}

// edit runs a change that came through the API. It shows in this replica's next read.
func (m *Module) edit(ctx context.Context, change func(tx pgx.Tx, revision int64) error) error {
	var revision int64
	defer func() {
		// An edit that cannot reach the database must not cost the last boards.
		if revision != 0 {
			m.boards.discard()
		}
	}()
	return pgx.BeginFunc(ctx, m.DB, func(tx pgx.Tx) (err error) {
		if revision, err = revise(ctx, tx); err != nil {
			return err
		}
		return change(tx, revision)
	})
}

// A view is one moment of everything that a ranking depends on. A board is
// made within one, so it can never mix two formulas.
type view struct {
	tx       pgx.Tx
	now      time.Time
	zone     *time.Location
	revision int64
	formula  Formula
}

func (m *Module) look(ctx context.Context, read func(view) error) error {
	return postgres.Snapshot(ctx, m.DB, func(tx pgx.Tx) (err error) {
		v := view{tx: tx, zone: m.settings.Zone}
		if v.revision, err = readRevision(ctx, tx); err != nil {
			return err
		}
		// After the snapshot began, so that an article registered "now" within it is not under embargo.
		v.now = m.Now().UTC().Truncate(time.Microsecond)
		inForce, err := m.formulaInForce(ctx, tx)
		if err != nil {
			return err
		}
		v.formula = inForce.Formula
		return read(v)
	})
}
