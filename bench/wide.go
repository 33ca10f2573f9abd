package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/hotboard/hotboard/bench/load"
)

// history is how far back the events reach, unless they are untimed.
const history = 30 * 24 * time.Hour

// An operation is one thing to time on a loaded hotboard. The counts are checked afterwards,
// so it must note in the site what it does to them.
type operation struct {
	name    string
	times   int
	prepare step // if set, it comes before each run, off the clock
	run     step
}

// A step does an operation for the nth time, counting from 0.
type step func(ctx context.Context, s *site, n int) error

// site is a hotboard that has counted the whole workload.
type site struct {
	contender
	trial    *trial
	workload *load.Workload
	cursor   string // how far the feed has been walked
	reader   string // the one last picked
	shares   int64  // of changedArticle, beyond the workload's
}

// boardPages are timed twice: from the cache, and made anew.
var boardPages = []string{
	"/v1/boards/hot",
	"/v1/boards/hot?limit=100",
	"/v1/boards/hot?channel=c1",
	"/v1/boards/trending",
	"/v1/boards/trending?channel=c1",
	"/v1/boards/top?period=1h",
	"/v1/boards/top?period=24h",
	"/v1/boards/top?period=today",
	"/v1/boards/top?period=yesterday",
	"/v1/boards/top?period=week",
	"/v1/boards/top?period=month",
	"/v1/boards/top?period=all",
	"/v1/boards/top?period=week&by=likes&channel=c1",
	"/v1/feed",
	"/v1/feed?board=trending&channel=c1",
}

var operations = []operation{
	{name: "The feed's next page of 100, up to 500 deep", times: 500, run: walkFeed},
	get("/v1/stats"),
	get("/v1/articles/a0"),
	get("/v1/articles/a0/stats"),
	get("/v1/stats/series?interval=hour"),
	get("/v1/stats/series?channel=c1"),
	get("/v1/articles/a0/stats/series"),
	get("/v1/stats/changes?limit=1000"),
	get("/v1/counts?article_id=a0&article_id=a1&article_id=a2"),
	get("/v1/articles?title=no+such+title"),
	get("/v1/channels"),
	{name: "List a reader's collection", times: 20, prepare: pickReader, run: readCollection},
	get("/v1/boards/hot/articles/a0"),
	{name: "Explain the least popular article", times: 3, run: func(ctx context.Context, s *site, _ int) error {
		return s.api.Call(ctx, http.MethodGet, fmt.Sprint("/v1/boards/hot/articles/a", s.workload.Spec.Articles-1), nil, nil)
	}},
	{name: "Preview new weights", times: 3, run: write(http.MethodPost, "/v1/boards/hot/preview", map[string]any{"weights": map[string]int{"likes": 9}})},
	{name: "Change the formula, until `hot` follows", times: 4, run: changeFormula("today_multiplier", "hot", 3)},
	{name: "Change the half-life, until `trending` follows", times: 2, run: changeFormula("half_life_hours", "trending", 6)},
	{name: "Recompute every score", times: 1, run: runJob("recompute")},
	{name: "Record every board", times: 1, run: runJob("snapshot")},
	{name: "Erase a reader", times: 3, prepare: pickReaderToErase, run: eraseReader},
	{name: "`POST /v1/sync`", times: 10, run: func(ctx context.Context, s *site, _ int) error { return s.api.Sync(ctx) }},
	{name: "Register an article, until visible", times: 10, run: write(http.MethodPut, "/v1/articles/new%d", map[string]string{"title": "New"})},
	{name: "Take it down, until visible", times: 10, run: write(http.MethodPut, "/v1/articles/new%d", map[string]string{"title": "New", "status": "down"})},
	{name: "Delete it, until visible", times: 10, run: write(http.MethodDelete, "/v1/articles/new%d", nil)},
	{name: "Edit 1,000 articles, until visible", times: 5, run: editArticles},
	{name: "Stop, start and serve a board", times: 2, run: restart},
}

// timeOperations reports each operation's median and its first time. That finds caches cold,
// except for the site's hot board, which is read while the site loads.
func timeOperations(ctx context.Context, r *rig, w *load.Workload) ([]figure, error) {
	w.Stretch(history)
	var boards []operation
	for _, path := range boardPages {
		read := get(path)
		boards = append(boards,
			operation{name: read.name + ", cached", times: read.times, run: read.run},
			operation{name: read.name + ", after a change", times: 5, prepare: changeCounts, run: read.run})
	}
	return inTrial(r, func(t *trial) ([]figure, error) {
		c, err := r.setup.start(ctx, t, w)
		if err != nil {
			return nil, err
		}
		rate, err := batches.flatOut(ctx, c, w, w.Events)
		if err != nil {
			return nil, err
		}
		figures := []figure{{work: "Loading the site, events/s", ours: rate}}
		s := &site{contender: c, trial: t, workload: w}
		for _, op := range slices.Concat(boards, operations) {
			timings, err := op.time(ctx, s)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", op.name, err)
			}
			figures = append(figures, figure{op.name + ", ms", millis(timings.Percentile(50)), "its first time", millis(timings[0]), target{}})
		}
		model := w.Model(len(w.Events))
		model.AddShares(changedArticle, s.shares)
		return figures, check(ctx, apiResults{c.api, "top?period=all"}, w, model)
	})
}

func (op operation) time(ctx context.Context, s *site) (load.Timings, error) {
	timings := make(load.Timings, op.times)
	for n := range timings {
		if op.prepare != nil {
			if err := op.prepare(ctx, s, n); err != nil {
				return nil, err
			}
		}
		start := time.Now()
		if err := op.run(ctx, s, n); err != nil {
			return nil, err
		}
		timings[n] = time.Since(start)
	}
	return timings, nil
}
