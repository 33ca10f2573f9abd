package main

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/bench/load"
)

// soak spreads the events over a long time, and then looks at the tables that churn.
func soak(ctx context.Context, r *rig, w *load.Workload) ([]figure, error) {
	if r.setup != full {
		return nil, fmt.Errorf("-setup: must be %s", full)
	}
	model := w.Model(len(w.Events))
	return withHotboard(ctx, r, w, &model, func(_ *trial, c contender) ([]figure, error) {
		requests, err := c.api.Batches(w, w.Events, batches.size)
		if err != nil {
			return nil, err
		}
		rate := perSecond(len(w.Events), r.soak)
		pace := load.Pace{Connections: batches.connections, Rate: rate / float64(batches.size)}
		observed, err := c.api.Observe(ctx, pace, requests, c.api.SteadyReader("/v1/boards/hot"))
		if err != nil {
			return nil, err
		}
		sizes, err := tableSizes(ctx, c.database)
		return append(sizes, figure{fmt.Sprintf("Soak of %s, events/s", r.soak), perSecond(len(w.Events), observed.Took), "the intended pace", rate, target{}}), err
	})
}

// tableSizes compares each table, indexes included, with what is left of it when it is rewritten.
func tableSizes(ctx context.Context, url string) (figures []figure, err error) {
	db, err := pgx.Connect(ctx, url)
	if err != nil {
		return nil, err
	}
	defer db.Close(ctx)
	for _, table := range []string{
		"platform.queue", "behavior.seen", "behavior.states", "behavior.tallies", "behavior.earlier_quarters", "hotness.scores", "hotness.earlier_quarters",
	} {
		const megabytes = `SELECT pg_total_relation_size($1::text) / 1e6`
		f := figure{work: "`" + table + "` after the soak, MB", rival: "itself rewritten"}
		if err := db.QueryRow(ctx, megabytes, table).Scan(&f.ours); err != nil {
			return nil, err
		}
		if _, err := db.Exec(ctx, "VACUUM FULL "+table); err != nil {
			return nil, err
		}
		if err := db.QueryRow(ctx, megabytes, table).Scan(&f.theirs); err != nil {
			return nil, err
		}
		figures = append(figures, f)
	}
	return figures, nil
}
