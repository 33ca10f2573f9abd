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

func get(path string) operation {
	return operation{name: "`GET " + path + "`", times: 20, run: func(ctx context.Context, s *site, _ int) error {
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

// changedArticle is in channel c1, whose boards are timed.
const changedArticle = "a1"

// changeCounts puts every board that is timed out of date, yesterday's too.
func changeCounts(ctx context.Context, s *site, n int) error {
	events := []map[string]any{
		{"type": "share", "article_id": changedArticle},
		{"type": "share", "article_id": changedArticle, "at": time.Now().Add(-24 * time.Hour)},
	}
	s.shares += int64(len(events))
	return write(http.MethodPost, "/v1/events", map[string]any{"events": events})(ctx, s, n)
}

func pickReader(_ context.Context, s *site, _ int) error {
	if s.reader = s.workload.Collector(); s.reader == "" {
		return errors.New("too few readers have collected an article")
	}
	return nil
}

func readCollection(ctx context.Context, s *site, _ int) error {
	return s.api.Call(ctx, http.MethodGet, "/v1/readers/"+s.reader+"/collection", nil, nil)
}

func pickReaderToErase(ctx context.Context, s *site, n int) error {
	err := pickReader(ctx, s, n)
	s.workload.Erase(s.reader)
	return err
}

func eraseReader(ctx context.Context, s *site, n int) error {
	return write(http.MethodDelete, "/v1/readers/"+s.reader, nil)(ctx, s, n)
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
