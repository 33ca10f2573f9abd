package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hotboard/hotboard/bench/load"
)

func TestRowsJudgeTheMedians(t *testing.T) {
	var figures []figure
	for _, v := range []float64{9000, 1000, 2000} {
		figures = append(figures,
			figure{"Rate", v, "Direct", 1000, target{atLeast: 3}},
			figure{work: "Lag", ours: v, target: target{atMost: 2000}},
			figure{"Alone", 0, "Direct", v, target{atMost: 0.5}})
	}
	var rows []string
	for _, f := range medians(figures) {
		rows = append(rows, f.row())
	}
	assert.Equal(t, []string{
		"| Rate | 2,000 | Direct | 1,000 | 2.00× | ≥ 3× | **no** |",
		"| Lag | 2,000 |  |  |  | ≤ 2000 | yes |",
		"| Alone |  | Direct | 2,000 |  | ≤ 0.5× |  |",
	}, rows)
}

func TestCheckBoardAllowsOnlyTiesToDiffer(t *testing.T) {
	m := load.Model{Articles: map[string]load.Counts{"a": {Likes: 2}, "b": {Views: 3}, "c": {Likes: 1}}}
	for board, right := range map[[3]string]bool{
		{"a", "b", "c"}: true, {"a", "c", "b"}: true, {"b", "a", "c"}: false, {"a", "b", "x"}: false,
	} {
		assert.Equal(t, right, checkBoard(board[:], leadingPoints(m), m) == nil, board)
	}
}
