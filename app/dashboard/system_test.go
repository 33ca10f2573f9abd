package dashboard_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app/apptest"
)

func TestDeadLettersAreCorrectedOrDiscarded(t *testing.T) {
	t.Parallel()
	h := start(t, apptest.Full)
	_, err := h.DB().Exec(t.Context(), `
		INSERT INTO platform.dead_letters (topic, lane, received_at, stored_at, reason, payload)
		VALUES ('events', 0, $1, $1, 'article_id: is required', $2), ('events', 0, $1, $1, 'not JSON', 'junk')`,
		h.Clock.Now(), []byte(`{"type":"view"`+strings.Repeat(" ", 2000)+`}`))
	require.NoError(t, err)

	b := signedIn(t, h.Client)
	b.click("Pipeline")
	b.shows("[aria-label=Health] li", "PostgreSQL Up", "Kafka Up", "Redis Up", "2 dead letters")
	b.says("[aria-label=Stages]", "behavior.events Caught up")

	b.click("Discard: letter 2")
	b.confirm("Discard it")
	b.shows("[aria-label='Dead letters'] .title", "article_id: is required")
	b.click("Inspect: letter 1")
	b.holds(`document.querySelector("textarea")?.value.length === 2015`)
	b.fill("text", `{"type":"view","article_id":"mended"}`)
	b.confirm("Replay")
	b.says("main", "No dead letters")
	apptest.Eventually(t, func(c *assert.CollectT) { assert.EqualValues(c, 1, h.Stats("mended").Total.Views) })
}

func TestJobsAreRunPausedAndRescheduled(t *testing.T) {
	t.Parallel()
	b := signedIn(t, newsSite(t).Client)
	b.click("Jobs")
	b.click("Run now: prune")
	b.fill("job", "prune")
	b.says("[aria-label=Runs] tbody", "Succeeded Manual")

	b.click("Pause: prune")
	b.says("[aria-label=Schedules]", "Prune Succeeded Paused")
	b.click("Resume: prune")

	b.tolerate("status of 422")
	b.click("Schedule: prune")
	b.fill("cron", "often")
	b.click("Save")
	b.says("dialog [role=alert]", "cron")
	b.holds(`document.querySelector("[name=cron]").value === "often"`)
	b.fill("cron", "5 4 * * *")
	b.confirm("Save")
	b.says("[aria-label=Schedules]", "5 4 * * *")
}

func TestKeysAreMadeShownOnceAndRevoked(t *testing.T) {
	t.Parallel()
	h := newsSite(t)
	b := signedIn(t, h.Client)
	b.click("Keys")
	b.click("New key")
	b.fill("name", "Pages")
	b.fill("origins", "https://news.example, https://m.news.example")
	b.click("Make the key")
	var key string
	until(b, func(_ *assert.CollectT, got string) { key = got }, `() => document.querySelector("[name=secret]").value`)
	b.says("dialog", `src="`+h.URL+`/hotboard.js"`, `data-key="`+key+`"`)
	b.confirm("Close")
	b.says("tbody", "Pages", "https://news.example", "https://m.news.example", "Public")
	assert.Equal(t, http.StatusOK, h.WithKey(key).Do("GET /v1/boards/hot", nil, "Origin", "https://news.example").Status)

	b.click("Revoke: Pages")
	b.confirm("Revoke the key")
	b.says("tbody", "Revoked")
	h.WithKey(key).Refused(http.StatusUnauthorized, "GET /v1/boards/hot", nil)

	b.click("New key")
	b.fill("name", "Night desk")
	b.fill("origins", "https://typed.before.the.role.example")
	b.fill("role", "editor")
	b.click("Make the key")
	b.says("tbody", "Night desk Editor")
}
