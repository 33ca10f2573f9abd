package chaos

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hotboard/hotboard/app/apptest"
)

// fromTheFuture leaves the mark of a migration that this hotboard does not have.
const fromTheFuture = `INSERT INTO platform.migrations (version_id, is_applied) VALUES (9999, true)`

func TestASecondProcessOnOneFolderIsRefused(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.Embedded)
	fails(t, h.Site, "is in use by another hotboard", "serve", "--listen=127.0.0.1:0")
	h.Send(apptest.Views("a", 1, now)...)
	assert.EqualValues(t, 1, h.Stats("a").Total.Views)
}

func TestAnOlderBinaryRefusesANewerSchemaUntilItsBackupIsRestored(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.Embedded)
	h.Send(apptest.Views("a", 1, now)...)
	file := t.TempDir() + "/before-the-upgrade.dump"
	succeeds(t, h.Site, "backup", file)
	execute(t, connect(t, h.Site), fromTheFuture)
	h.Stop()

	fails(t, h.Site, "the schema is version 9999", "serve", "--listen=127.0.0.1:0")
	succeeds(t, h.Site, "restore", "--replace", file)
	assert.EqualValues(t, 1, h.Start().Stats("a").Total.Views)
}

func TestANewTimeZoneAppliesFromThenOn(t *testing.T) {
	t.Parallel()
	site := apptest.NewSite(t, apptest.OwnDatabase)
	h := site.Start("--timezone=UTC") // noon on the 14th
	h.Publish("a")
	h.Send(append(apptest.Views("a", 10, now), Event{Type: "like", ArticleID: "a", UserID: "reader"})...)
	h.Stop()

	h = site.Start("--timezone=Pacific/Auckland") // 01:00 on the 15th
	h.Send(append(apptest.Views("a", 2, now), Event{Type: "unlike", ArticleID: "a", UserID: "reader"})...)
	assert.Equal(t, apptest.Stats{Total: Counts{Views: 12}, Today: Counts{Views: 2}, Yesterday: Counts{Views: 10}}, h.Stats("a"))
	assert.Equal(t, "a:16", h.Board("hot").String())
	h.Stop()

	h = site.Start("--timezone=UTC") // two views now bear tomorrow's date
	h.Send(apptest.Views("a", 1, now)...)
	assert.Equal(t, apptest.Stats{Total: Counts{Views: 13}, Today: Counts{Views: 11}}, h.Stats("a"))

	site.Clock.Advance(day)
	h.Sync()
	assert.Equal(t, "a:17", h.Board("hot").String())
}
