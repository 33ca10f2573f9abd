package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/hotboard/hotboard/app/apptest"
)

// importBaseline registers the article a with counts of views and likes, which may be empty.
func (term terminal) importBaseline(asOf time.Time, views, likes string) {
	term.t.Helper()
	term.run("import", "articles", "--counts-as-of="+asOf.Format(time.RFC3339),
		term.file("id,title,published_at,views,likes", fmt.Sprintf("a,Title,2046-03-12,%s,%s", views, likes)))
}

func TestABaselineEntersTotalsOnlyAndIsReplaced(t *testing.T) {
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		h := apptest.Start(t, shape)
		term := terminal{t, h.Client}
		asOf := noon.Add(time.Minute)
		h.Clock.Set(asOf)
		term.importBaseline(asOf, "100", "10")
		assert.Equal(t, apptest.Stats{Total: Counts{Views: 100, Likes: 10}}, h.Stats("a"))
		assert.Equal(t, h.Stats("a"), h.Stats(""))
		assert.Equal(t, "a:130", h.Board("hot").String())
		assert.Empty(t, h.Board("trending"))
		assert.Empty(t, h.Board("top?period=month"))
		assert.Empty(t, term.run("export", "days", "--format=ndjson"))

		h.Send(apptest.Views("a", 5, now)...)
		term.importBaseline(asOf, "90", "")
		assert.Equal(t, apptest.Stats{Total: Counts{Views: 95, Likes: 10}, Today: Counts{Views: 5}}, h.Stats("a"))

		h.Clock.Advance(time.Hour)
		h.Send(apptest.Views("a", 2, now)...)
		term.importBaseline(noon.Add(time.Hour), "200", "0")
		assert.Equal(t, apptest.Stats{Total: Counts{Views: 202}, Today: Counts{Views: 7}}, h.Stats("a"), "a later baseline holds the 5 views")
		assert.Equal(t, "a:216", h.Board("hot").String())
		assert.Zero(t, runJob(t, h.Client, "recompute").Result["repaired_scores"])
	})
}

func TestHistoryBeforeABaselineFillsDaysAndRaisesNoTotal(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		asOf         time.Time
		historyFirst bool
	}{
		"baseline first":                {yesterday.Add(time.Minute), false},
		"history first":                 {yesterday.Add(15 * time.Minute), true},
		"history first, hours are gone": {noon.Add(-60*day - 12*time.Hour), true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h, term := startTerminal(t)
			before := test.asOf.Add(-time.Second)
			rows := []string{
				past("view", "a", "", before), past("view", "a", "", before), past("like", "a", "ana", before), past("share", "a", "", before),
				past("view", "a", "", test.asOf), past("like", "a", "bo", test.asOf),
			}
			if test.historyFirst {
				term.importEvents(rows...)
			}
			term.importBaseline(test.asOf, "100", "10")
			term.importEvents(rows...)
			assert.Equal(t, Counts{Views: 101, Likes: 11, Shares: 1}, h.Stats("a").Total, "shares have no baseline")
			var days Counts
			for _, p := range apptest.Get[struct{ Points []struct{ Counts Counts } }](h.Client, "/v1/stats/series?from=2046-01-01").Points {
				days.Views, days.Likes = days.Views+p.Counts.Views, days.Likes+p.Counts.Likes
			}
			assert.Equal(t, Counts{Views: 3, Likes: 2}, days)

			h.Send(Event{Type: "like", ArticleID: "a", UserID: "ana"}, Event{Type: "unlike", ArticleID: "a", UserID: "unknown"})
			assert.EqualValues(t, 11, h.Stats("a").Total.Likes)
			h.Send(Event{Type: "unlike", ArticleID: "a", UserID: "ana"})
			assert.EqualValues(t, 10, h.Stats("a").Total.Likes, "a like within the baseline can be taken back")
		})
	}
}

func TestHistoryTakesBackALikeWithinTheBaseline(t *testing.T) {
	t.Parallel()
	h, term := startTerminal(t)
	term.importBaseline(yesterday, "", "10")
	term.importEvents(
		past("like", "a", "ana", noon.Add(-3*day)), past("unlike", "a", "ana", noon.Add(-time.Hour)),
		past("like", "a", "bo", noon.Add(-3*day)), past("unlike", "a", "bo", noon.Add(-2*day)),
	)
	assert.Equal(t, apptest.Stats{Total: Counts{Likes: 9}}, h.Stats("a"))
}

func TestAnUnlikeBeforeItsLikeIsImportedLeavesTheBaseline(t *testing.T) {
	t.Parallel()
	h, term := startTerminal(t)
	term.importBaseline(yesterday, "", "10")
	h.Send(Event{Type: "unlike", ArticleID: "a", UserID: "ana"})
	assert.Contains(t, term.importEvents(past("like", "a", "ana", noon.Add(-3*day))), "Left out 1 that changed nothing")
	assert.EqualValues(t, 10, h.Stats("a").Total.Likes)
}

func TestAFutureBaselineIsBlamedOnWhatSetIt(t *testing.T) {
	t.Parallel()
	_, term := startTerminal(t)
	file := term.file("id,title,published_at,views,counts_as_of", "a,Title,2046-01-01,1,2047-01-01")
	assert.Contains(t, term.fail("import", "articles", file, "--counts-as-of=2047-01-01"), `--counts-as-of: "2047-01-01" `)
	assert.Contains(t, term.fail("import", "articles", file), "line 2: counts_as_of: ")
}
