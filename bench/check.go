package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/hotboard/hotboard/bench/load"
)

const boardSize = 30

// results is what a contender has made of the events so far.
type results interface {
	Sync(ctx context.Context) error // waits until the boards show all that is counted
	total(ctx context.Context) (load.Counts, error)
	articles(ctx context.Context) (map[string]load.Counts, error)
	board(ctx context.Context, channel string) ([]string, error) // its ids; the site's if channel is empty
}

// check compares the site's total, every article's counts, the site's board and one channel's with the model.
func check(ctx context.Context, r results, w *load.Workload, m load.Model) error {
	if err := r.Sync(ctx); err != nil {
		return err
	}
	if err := checkTotal(ctx, r, m); err != nil {
		return err
	}
	got, err := r.articles(ctx)
	if err != nil {
		return err
	}
	if err := m.Compare(got); err != nil {
		return err
	}
	channel := w.Article(1 % w.Spec.Articles).Channel
	part := load.Model{Articles: map[string]load.Counts{}}
	for n := range w.Spec.Articles {
		if a := w.Article(n); a.Channel == channel && m.Articles[a.ID].Points() > 0 {
			part.Articles[a.ID] = m.Articles[a.ID]
		}
	}
	for channel, m := range map[string]load.Model{"": m, channel: part} {
		ids, err := r.board(ctx, channel)
		if err == nil {
			err = checkBoard(ids, leadingPoints(m), m)
		}
		if err != nil {
			return fmt.Errorf("board of channel %q: %w", channel, err)
		}
	}
	return nil
}

func checkTotal(ctx context.Context, r results, m load.Model) error {
	got, err := r.total(ctx)
	if err == nil && got != m.Total {
		return fmt.Errorf("the site has %+v, want %+v", got, m.Total)
	}
	return err
}

// checkBoard compares points and not ids, because only hotboard has a rule for ties.
func checkBoard(ids []string, want []int64, m load.Model) error {
	var got []int64
	for _, id := range ids[:min(len(ids), len(want))] {
		got = append(got, m.Articles[id].Points())
	}
	if !slices.Equal(got, want) {
		return fmt.Errorf("the board's articles %v should have the points %v, not %v", ids, want, got)
	}
	return nil
}

// leadingPoints returns the points of the articles that belong on the board, highest first.
func leadingPoints(m load.Model) []int64 {
	var points []int64
	for _, c := range m.Articles {
		points = append(points, c.Points())
	}
	slices.Sort(points)
	slices.Reverse(points)
	return points[:min(len(points), boardSize)]
}
