package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/hotboard/hotboard/bench/load"
)

// An operation is one thing to time on a loaded hotboard. It must leave the counts and the order of
// the hot board as it found them, because they are checked afterwards.
type operation struct {
	name  string
	times int
	run   step
}

// A step does an operation for the nth time, counting from 0.
type step func(ctx context.Context, s *site, n int) error

// site is a hotboard that has counted the whole workload.
type site struct {
	contender
	trial    *trial
	workload *load.Workload
	cursor   string // how far the feed has been walked
}

var operations = []operation{
	get("/v1/boards/hot"),
	get("/v1/boards/hot?limit=100"),
	get("/v1/boards/hot?channel=c1"),
	get("/v1/boards/trending"),
	get("/v1/boards/trending?channel=c1"),
	get("/v1/boards/top?period=1h"),
	get("/v1/boards/top?period=24h"),
	get("/v1/boards/top?period=today"),
	get("/v1/boards/top?period=yesterday"),
	get("/v1/boards/top?period=week"),
	get("/v1/boards/top?period=month"),
	get("/v1/boards/top?period=all"),
	get("/v1/boards/top?period=week&by=likes&channel=c1"),
	get("/v1/feed"),
	get("/v1/feed?board=trending&channel=c1"),
	{"The feed's next page of 100, up to 500 deep", 500, walkFeed},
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
	get("/v1/readers/u1/collection"),
	get("/v1/boards/hot/articles/a0"),
	{"Explain the least popular article", 3, func(ctx context.Context, s *site, _ int) error {
		return s.api.Call(ctx, http.MethodGet, fmt.Sprint("/v1/boards/hot/articles/a", s.workload.Spec.Articles-1), nil, nil)
	}},
	{"Preview new weights", 3, write(http.MethodPost, "/v1/boards/hot/preview", map[string]any{"weights": map[string]int{"likes": 9}})},
	{"Change the formula, until `hot` follows", 4, changeFormula("today_multiplier", "hot", 3)},
	{"Change the half-life, until `trending` follows", 2, changeFormula("half_life_hours", "trending", 6)},
	{"Recompute every score", 1, runJob("recompute")},
	{"Record every board", 1, runJob("snapshot")},
	{"Erase a reader", 3, write(http.MethodDelete, "/v1/readers/nobody%d", nil)},
	{"`POST /v1/sync`", 10, func(ctx context.Context, s *site, _ int) error { return s.api.Sync(ctx) }},
	{"Register an article, until visible", 10, write(http.MethodPut, "/v1/articles/new%d", map[string]string{"title": "New"})},
	{"Take it down, until visible", 10, write(http.MethodPut, "/v1/articles/new%d", map[string]string{"title": "New", "status": "down"})},
	{"Delete it, until visible", 10, write(http.MethodDelete, "/v1/articles/new%d", nil)},
	{"Edit 1,000 articles, until visible", 5, editArticles},
	{"Stop, start and serve a board", 2, restart},
}

// timeOperations reports each operation's first time, which finds caches cold, and its median.
func timeOperations(ctx context.Context, r *rig, w *load.Workload) ([]figure, error) {
	model := w.Model(len(w.Events))
	return withHotboard(ctx, r, w, &model, func(t *trial, c contender) ([]figure, error) {
		rate, err := batches.flatOut(ctx, c, w, w.Events)
		if err != nil {
			return nil, err
		}
		figures := []figure{{work: "Loading the site, events/s", ours: rate}}
		s := &site{contender: c, trial: t, workload: w}
		for _, op := range operations {
			timings := make(load.Timings, op.times)
			for n := range timings {
				start := time.Now()
				if err := op.run(ctx, s, n); err != nil {
					return nil, fmt.Errorf("%s: %w", op.name, err)
				}
				timings[n] = time.Since(start)
			}
			figures = append(figures, figure{op.name + ", ms", millis(timings.Percentile(50)), "its first time", millis(timings[0]), target{}})
		}
		return figures, nil
	})
}

func get(path string) operation {
	return operation{"`GET " + path + "`", 20, func(ctx context.Context, s *site, _ int) error {
		return s.api.Call(ctx, http.MethodGet, path, nil, nil)
	}}
}

// write sends body to a path, with n in place of its %d, and waits until the change shows.
func write(method, path string, body any) step {
	return func(ctx context.Context, s *site, n int) error {
		if err := s.api.Call(ctx, method, strings.ReplaceAll(path, "%d", strconv.Itoa(n)), body, nil); err != nil {
			return err
		}
		return s.api.Sync(ctx)
	}
}

// walkFeed reads the next page, or the first again after the last.
func walkFeed(ctx context.Context, s *site, _ int) error {
	query := url.Values{"limit": {"100"}}
	if s.cursor != "" {
		query.Set("cursor", s.cursor)
	}
	var page struct {
		NextCursor string `json:"next_cursor"`
	}
	err := s.api.Call(ctx, http.MethodGet, "/v1/feed?"+query.Encode(), nil, &page)
	s.cursor = page.NextCursor
	return err
}

func editArticles(ctx context.Context, s *site, n int) error {
	articles := make([]load.Article, min(1000, s.workload.Spec.Articles))
	for i := range articles {
		articles[i] = s.workload.Article(i)
		articles[i].Title += fmt.Sprint(", edit ", n)
	}
	return write(http.MethodPost, "/v1/articles", map[string]any{"articles": articles})(ctx, s, n)
}

// changeFormula goes away from a field's default and back in turn, so it must run an even number of times.
func changeFormula(field, board string, usual int) step {
	return func(ctx context.Context, s *site, n int) error {
		if err := s.api.Call(ctx, http.MethodPatch, "/v1/formula", map[string]int{field: usual + 1 - n%2}, nil); err != nil {
			return err
		}
		return s.api.Call(ctx, http.MethodGet, "/v1/boards/"+board, nil, nil)
	}
}

// runJob includes the wait for any run that is under way.
func runJob(name string) step {
	return func(ctx context.Context, s *site, _ int) error {
		var run struct {
			ID            int64
			Status, Error string
		}
		runs := "/v1/jobs/" + name + "/runs"
		err := s.await(ctx, func() error {
			if run.ID == 0 {
				if err := s.api.Call(ctx, http.MethodPost, runs, nil, &run); err != nil {
					return err
				}
			}
			if err := s.api.Call(ctx, http.MethodGet, fmt.Sprint(runs, "/", run.ID), nil, &run); err != nil || run.Status != "running" {
				return err
			}
			return errors.New("still running")
		})
		if err == nil && run.Status != "succeeded" {
			err = errors.New(run.Error)
		}
		return err
	}
}

func restart(ctx context.Context, s *site, _ int) (err error) {
	s.stop()
	if s.process, err = s.trial.start(ctx, s.cmd.Env, s.cmd.Path, s.cmd.Args[1:]...); err != nil {
		return err
	}
	if err := s.awaitReady(ctx, s.api); err != nil {
		return err
	}
	_, err = currentBoard(ctx, s)
	return err
}
