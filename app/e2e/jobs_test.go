package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app/apptest"
)

type jobRun struct {
	ID            int64
	Cause, Status string
	DueAt         time.Time `json:"due_at"`
	Shards        struct{ Total int }
	Result        map[string]int64
}

// runJob triggers a job, after any run in progress, and waits for it to succeed.
func runJob(t *testing.T, h apptest.Client, name string) (run jobRun) {
	t.Helper()
	runs := "/v1/jobs/" + name + "/runs"
	var started apptest.Response
	apptest.Eventually(t, func(c *assert.CollectT) {
		started = h.Do("POST "+runs, nil)
		assert.Equal(c, http.StatusAccepted, started.Status)
	})
	path := fmt.Sprint(runs, "/", apptest.Decode[jobRun](started).ID)
	apptest.Eventually(t, func(c *assert.CollectT) {
		run = apptest.Get[jobRun](h, path)
		assert.NotEqual(c, "running", run.Status)
	})
	require.Equal(t, "succeeded", run.Status)
	return run
}

func TestTheNightlyRecomputationRepairsAndReportsDrift(t *testing.T) {
	t.Parallel()
	site := apptest.NewSite(t, apptest.OwnDatabase, "--timezone=Asia/Shanghai")
	h := site.Start()
	site.Start()
	for i, id := range []string{"wrong", "missing", "wrong past", "wrong day", "hidden", "right"} {
		h.Publish(id)
		h.Send(slices.Concat(apptest.Views(id, 1+i, yesterday), apptest.Views(id, 1, now))...)
	}
	twoAM := noon.Add(6 * time.Hour)
	h.Clock.Set(twoAM.Add(-time.Microsecond))
	boards := func() (all []string) {
		h.Sync()
		for _, board := range []string{"hot", "top?period=week"} {
			all = append(all, h.Board(board).String())
		}
		return append(all, fmt.Sprintf("%.4f", *h.Board("trending")[3].Score))
	}
	want := boards()
	_, err := site.DB().Exec(t.Context(), `
		UPDATE hotness.scores SET likes = 99 WHERE article_id = 'wrong';
		DELETE FROM hotness.scores WHERE article_id = 'missing';
		UPDATE hotness.scores SET past_views = 50 WHERE article_id = 'wrong past';
		UPDATE hotness.earlier_days SET views = 0 WHERE article_id = 'wrong day';
		UPDATE hotness.articles SET published = false WHERE id = 'hidden';
		UPDATE hotness.state SET revision = revision + 1`)
	require.NoError(t, err)
	require.NotEqual(t, want, boards())

	h.Clock.Set(twoAM)
	var runs []jobRun
	apptest.Eventually(t, func(c *assert.CollectT) {
		runs = pages[jobRun](h.Client, "/v1/jobs/recompute/runs?")
		require.Len(c, runs, 1, "one run for two replicas")
		assert.Equal(c, "succeeded", runs[0].Status)
	})
	assert.True(t, twoAM.Equal(runs[0].DueAt))
	assert.Equal(t, map[string]int64{"articles": 6, "scores": 6, "repaired_articles": 1, "repaired_scores": 4}, runs[0].Result)
	assert.Equal(t, want, boards())
}

func TestRecomputingUnderLoadLosesNothingAndEmptiesNoBoard(t *testing.T) {
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		h := apptest.Start(t, shape)
		var views []Event
		for batch := range 2 {
			var articles []M
			for i := range 700 {
				id := fmt.Sprint(batch, "-", i)
				articles, views = append(articles, M{"id": id, "title": "t"}), append(views, apptest.Views(id, 1, now)...)
			}
			h.Must("POST /v1/articles", M{"articles": articles})
		}
		h.Send(views...)
		path := fmt.Sprint("/v1/jobs/recompute/runs/", apptest.Decode[jobRun](h.Must("POST /v1/jobs/recompute/runs", nil)).ID)
		sent, run := int64(1), jobRun{Status: "running"}
		for ; run.Status == "running"; sent++ {
			h.Send(views...)
			board := h.Board("hot")
			require.Len(t, board, 30)
			require.Equal(t, sent+1, board[29].Counts.Views)
			run = apptest.Get[jobRun](h.Client, path)
		}
		assert.Equal(t, 2, run.Shards.Total)
		assert.Equal(t, map[string]int64{"articles": 1400, "scores": 1400, "repaired_articles": 0, "repaired_scores": 0}, run.Result)
	})
}

func TestPruningKeepsTotalsAndDays(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.OwnDatabase)
	h.Publish("a")
	h.Must("POST /v1/searches", M{"searches": []M{{"query": "old"}}})
	h.Send(slices.Concat(apptest.Views("a", 2, yesterday), apptest.Views("a", 1, now))...)
	runJob(t, h.Client, "snapshot")

	h.Clock.Advance(91 * day)
	runJob(t, h.Client, "prune")
	assert.Empty(t, h.Must("GET /v1/searches?from=2046-01-01", nil).Body)
	h.Refused(http.StatusNotFound, "GET /v1/boards/hot/history?at=2046-03-15T00:00:00Z", nil)
	var quarters int
	require.NoError(t, h.DB().QueryRow(t.Context(), `SELECT count(*) FROM behavior.earlier_quarters`).Scan(&quarters))
	assert.Zero(t, quarters)
	assert.Equal(t, []int64{2, 1}, series(h.Client, "/v1/articles/a/stats/series?from=2046-03-13&to=2046-03-14"))
	assert.Equal(t, "a:3", h.Board("top?period=all").String())
	assert.Zero(t, runJob(t, h.Client, "recompute").Result["repaired_scores"], "pruning is not drift")
}
