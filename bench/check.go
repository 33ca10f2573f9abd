package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/hotboard/hotboard/bench/load"
)

const (
	boardSize  = 30
	sampleSize = 100
)

// results is what a contender has made of the events so far.
type results interface {
	total(ctx context.Context) (load.Counts, error)
	article(ctx context.Context, id string) (load.Counts, error)
	hot(ctx context.Context) ([]string, error) // the ids on the site's board
}

// check compares the site's total, the board, and the counts of the board's articles and of a random
// sample of others with the model.
func check(ctx context.Context, r results, m load.Model) error {
	if err := checkTotal(ctx, r, m); err != nil {
		return err
	}
	ids, err := r.hot(ctx)
	if err != nil {
		return fmt.Errorf("read the board: %w", err)
	}
	if err := checkBoard(ids, leadingPoints(m), m); err != nil {
		return err
	}
	for id := range m.Articles {
		if ids = append(ids, id); len(ids) >= boardSize+sampleSize {
			break
		}
	}
	for _, id := range ids {
		got, err := r.article(ctx, id)
		if err != nil {
			return err
		}
		if want := m.Articles[id]; got != want {
			return fmt.Errorf("article %s has %+v, want %+v", id, got, want)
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
