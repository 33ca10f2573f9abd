package bus

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// A hookedTx is a window's transaction, or a savepoint in it.
type hookedTx struct {
	pgx.Tx
	afterCommit []func()
	dead        []reject
}

// AfterCommit makes call run once the transaction given to an ApplyFunc has
// committed. If the commit's outcome is unknown, it does not run.
func AfterCommit(tx pgx.Tx, call func()) {
	hooked := tx.(*hookedTx)
	hooked.afterCommit = append(hooked.afterCommit, call)
}

// Reject makes a dead letter of a record, in the transaction given to an ApplyFunc.
func Reject(tx pgx.Tx, record Record, reason error) {
	hooked := tx.(*hookedTx)
	hooked.dead = append(hooked.dead, reject{record.Time, record.Value, reason})
}

type beginner interface {
	Begin(context.Context) (pgx.Tx, error)
}

// transact runs work in a transaction of db, or in a savepoint if db is one already.
func transact(ctx context.Context, db beginner, work func(pgx.Tx) error) error {
	hooked := new(hookedTx)
	err := pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error {
		hooked.Tx = tx
		return work(hooked)
	})
	if err != nil {
		return err
	}
	if outer, nested := db.(*hookedTx); nested {
		outer.afterCommit, outer.dead = append(outer.afterCommit, hooked.afterCommit...), append(outer.dead, hooked.dead...)
		return nil
	}
	for _, call := range hooked.afterCommit {
		call()
	}
	return nil
}
