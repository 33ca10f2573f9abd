package e2e

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/hotboard/hotboard/app/apptest"
)

func TestAFormulaIsPreviewedAppliedEverywhereAndRestored(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.Full)
	other := h.Start()
	h.Publish("viewed")
	h.Publish("liked")
	h.Send(slices.Concat(apptest.Views("viewed", 8, noon.Add(-6*time.Hour)), apptest.Views("viewed", 1, now), Event{Type: "like", ArticleID: "liked"}.ByReaders(1))...)
	const before, after = "viewed:5 liked:3", "liked:4 viewed:3"
	change := M{"weights": M{"likes": 4}, "half_life_hours": 3}

	preview := apptest.Decode[struct{ Present, Proposed apptest.Items }](h.Must("POST /v1/boards/trending/preview", change))
	assert.Equal(t, []string{before, after}, []string{preview.Present.String(), preview.Proposed.String()})
	assert.Equal(t, before, other.Board("trending").String())

	h.Must("PATCH /v1/formula", change)
	assert.Equal(t, after, h.Board("trending").String())
	apptest.Eventually(t, func(c *assert.CollectT) { assert.Equal(c, after, other.Board("trending").String()) })
	runJob(t, h.Client, "recompute")
	h.Stop()
	other.Stop()
	h = h.Start()
	assert.Equal(t, after, h.Board("trending").String())

	h.Refused(http.StatusNotFound, "POST /v1/formula/versions/7/restore", nil)
	h.Must("POST /v1/formula/versions/0/restore", nil)
	assert.Equal(t, before, h.Board("trending").String())
	assert.Equal(t, []struct{ Version int }{{2}, {1}, {0}}, pages[struct{ Version int }](h.Client, "/v1/formula/versions?limit=1"))
}

func TestTrendingStaysFiniteAndExactAfterYears(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.OwnDatabase)
	h.Publish("a")
	h.Send(Event{Type: "like", ArticleID: "a"}.ByReaders(1000)...)
	h.Clock.Advance(20 * 365 * day)
	h.Sync()
	assert.Empty(t, h.Board("trending"))
	h.Send(append(Event{Type: "unlike", ArticleID: "a"}.ByReaders(1000), apptest.Views("a", 2, now)...)...)
	assert.Equal(t, "a:2", h.Board("trending").String())
}
