package model

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app/apptest"
)

// CheckBoard fails unless the top 100 of a server's board are the model's, as of the server's own time.
func (s *Site) CheckBoard(t *testing.T, server apptest.Client, q Query) {
	t.Helper()
	got := apptest.Get[struct {
		AsOf  time.Time `json:"as_of"`
		Items apptest.Items
	}](server, "/v1/boards/"+q.Board+"?limit=100&"+q.Params())
	want := s.Board(q, got.AsOf)
	want = want[:min(len(want), 100)]
	explain := fmt.Sprintf("%+v at %s\nwant %v\ngot  %v", q, got.AsOf, want, got.Items)
	require.Len(t, got.Items, len(want), explain)
	for i, item := range got.Items {
		require.Equal(t, want[i].ID, item.Article.ID, explain)
		require.Equal(t, i+1, item.Rank, explain)
		require.InDelta(t, want[i].Score, *item.Score, 1e-9*(1+want[i].Score), explain)
		require.Equal(t, s.Stats(item.Article.ID, got.AsOf).Total, item.Counts, explain)
	}
}
