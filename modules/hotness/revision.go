package hotness

import (
	"context"
	"fmt"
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

// edit runs a change that came through the API. It shows in this replica's next read.
func (m *Module) edit(ctx context.Context, change func(tx pgx.Tx, revision int64) error) error {
	var revision int64
	defer func() {
		// An edit that cannot reach the database must not cost the last boards.
		if revision != 0 {
			m.boards.invalidate()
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
