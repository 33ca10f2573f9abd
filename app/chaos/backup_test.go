package chaos

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app/apptest"
	"github.com/hotboard/hotboard/platform/testenv/servers"
)

// succeeds runs a command on a site's data folder.
func succeeds(t *testing.T, site *apptest.Site, args ...string) string {
	t.Helper()
	out, err := hotboard(t, append(args, "--data-dir="+site.DataDir)...)
	require.NoError(t, err, out)
	return out
}

func fails(t *testing.T, site *apptest.Site, cause string, args ...string) {
	t.Helper()
	out, err := hotboard(t, append(args, "--data-dir="+site.DataDir)...)
	require.Error(t, err, out)
	assert.Contains(t, out, cause)
}

// leaveTraces has a reader like, collect, comment and search.
func leaveTraces(h apptest.Client, reader string) {
	h.Must("POST /v1/searches", M{"searches": []M{{"query": "trains", "user_id": reader}}})
	h.Send(
		Event{Type: "like", ArticleID: "a", UserID: reader},
		Event{Type: "collect", ArticleID: "b", UserID: reader},
		Event{Type: "comment", ArticleID: "a", UserID: reader, CommentID: "by-" + reader},
	)
}

func assertErased(t *testing.T, h apptest.Client, reader string) {
	t.Helper()
	assert.JSONEq(t, `{"user_id": "`+reader+`", "likes": [], "collections": [], "comments": [], "searches": [], "dead_letters": []}`,
		h.Must("GET /v1/readers/"+reader, nil).Body)
}

func TestARestoreKeepsReadersErasedAndKeysRevoked(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.Embedded)
	h.Publish("a")
	h.Publish("b")
	leaveTraces(h.Client, "stays")
	leaveTraces(h.Client, "leaves")
	execute(t, connect(t, h.Site), `INSERT INTO platform.dead_letters (topic, lane, received_at, stored_at, reason, payload)
		VALUES ('events', 0, now(), now(), 'type: is required', '{"user_id": "misspelt"}')`)
	execute(t, connect(t, h.Site), `INSERT INTO behavior.imported -- what an imported view leaves of its reader
		SELECT gen_random_uuid(), ('x' || encode(sha256((secret || 'imported')::bytea), 'hex'))::bit(64)::bigint FROM platform.installation`)
	kept, leaked := h.As("write"), apptest.Decode[struct{ ID, Key string }](h.Must("POST /v1/keys", M{"name": "leaked", "role": "write"}))
	file := filepath.Join(t.TempDir(), "monday.dump")
	succeeds(t, h.Site, "backup", file)

	h.Clock.Advance(time.Minute)
	h.Send(apptest.Views("a", 100, now)...)
	h.Must("DELETE /v1/readers/leaves", nil)
	h.Must("DELETE /v1/readers/misspelt", nil)
	h.Must("DELETE /v1/readers/imported", nil)
	h.Must("DELETE /v1/keys/"+leaked.ID, nil)
	h.Stop()
	assert.Contains(t, succeeds(t, h.Site, "restore", "--replace", file), "erasures 3, key revocations 1")

	h = h.Start()
	assertErased(t, h.Client, "leaves")
	assertErased(t, h.Client, "misspelt")
	assert.Zero(t, number(t, connect(t, h.Site), `SELECT count(*) FROM behavior.imported`))
	h.WithKey(leaked.Key).Refused(http.StatusUnauthorized, "GET /v1/stats", nil)
	h.WithKey(kept.Key).Send(Event{Type: "like", ArticleID: "a", UserID: "leaves", At: apptest.Noon}) // an old log, sent again
	assert.Equal(t, Counts{Likes: 1, Comments: 1, Collections: 1}, h.Stats("").Total)
	assert.Equal(t, "a:24 b:24", h.Board("hot").String())
}

// A major upgrade of PostgreSQL is this too: a new folder gets the newest version installed.
func TestABackupRestoresIntoANewFolder(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.Embedded)
	h.Publish("a")
	sent := []Event{{Type: "share", ArticleID: "a", ID: "1"}, {Type: "view", ArticleID: "a", UserID: "reader"}}
	h.Send(sent...)
	h.Stop()
	file := filepath.Join(t.TempDir(), "all.dump")
	succeeds(t, h.Site, "backup", file)
	info, err := os.Stat(file)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())

	require.NoError(t, os.WriteFile(filepath.Join(h.DataDir, "postgres", "PG_VERSION"), []byte("99\n"), 0o600))
	fails(t, h.Site, "made by PostgreSQL 99, which is not installed", "serve", "--listen=127.0.0.1:0")

	fresh := apptest.NewSite(t, apptest.Embedded)
	assert.Contains(t, succeeds(t, fresh, "restore", file), "repeat any later erasures")
	h = fresh.Start()
	h.Send(sent...)
	assert.Equal(t, "a:18", h.Board("hot").String(), "ids and view slots are remembered too")
}

func TestBackupAndRestoreRefuseWithoutHarm(t *testing.T) {
	t.Parallel()
	site, dir := apptest.NewSite(t, apptest.Embedded), t.TempDir()
	file, cut, newer := filepath.Join(dir, "good"), filepath.Join(dir, "cut"), filepath.Join(dir, "newer")
	fails(t, site, "find the database", "backup", file)

	h := site.Start()
	succeeds(t, site, "backup", file)
	execute(t, connect(t, site), fromTheFuture)
	succeeds(t, site, "backup", newer)
	execute(t, connect(t, site), `DELETE FROM platform.migrations WHERE version_id = 9999`)
	h.Send(apptest.Views("a", 7, now)...)
	fails(t, site, "exists already", "backup", file)
	fails(t, site, "use pg_dump", "backup", cut, "--database-url=postgres://127.0.0.1/site")
	fails(t, site, "in use by another hotboard", "restore", "--replace", file)
	h.Stop()

	whole, err := os.ReadFile(file)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(cut, whole[:len(whole)-100], 0o600))
	fails(t, site, "add --replace", "restore", file)
	fails(t, site, "nothing was changed", "restore", "--replace", cut)
	fails(t, site, "run a newer hotboard", "restore", "--replace", newer)
	assert.EqualValues(t, 7, site.Start().Stats("a").Total.Views)
}

// ownPostgres moves a site to an empty server, whose programs a test can run.
func ownPostgres(t *testing.T, site *apptest.Site) (run func(program string, args ...string)) {
	t.Helper()
	server := private(t, servers.StartPostgres, nil)
	site.DatabaseURL = server.URL()
	return func(program string, args ...string) {
		require.NoError(t, server.RunPostgresClient(t.Context(), program, append(args, "--dbname", server.URL())...))
	}
}

func TestMovingToTheFullShapeLosesNothing(t *testing.T) {
	t.Parallel()
	full := apptest.NewSite(t, apptest.Full)
	h := apptest.Start(t, apptest.Embedded)
	h.Publish("a")
	writer, first := h.As("write"), Event{Type: "share", ArticleID: "a", ID: "1"}
	h.Send(first)
	// The lock keeps these in the queue, accepted and not yet counted.
	execute(t, connect(t, h.Site), `BEGIN; LOCK behavior.tallies IN EXCLUSIVE MODE`)
	h.Must("POST /v1/events", M{"events": apptest.Views("a", 10, now)})
	h.Stop()
	file := filepath.Join(t.TempDir(), "move.dump")
	succeeds(t, h.Site, "backup", file)

	ownPostgres(t, full)("pg_restore", "--single-transaction", "--no-owner", file)
	require.NotZero(t, number(t, full.DB(), `SELECT count(*) FROM platform.queue WHERE topic = 'behavior.events'`))
	moved := full.Start().WithKey(writer.Key)
	moved.Send(first, Event{Type: "view", ArticleID: "a"})
	assert.Equal(t, Counts{Views: 11, Shares: 1}, moved.Stats("a").Total)
	assert.Equal(t, "a:48", moved.Board("hot").String())
}

func TestKafkaReplaysIntoARestoredDatabase(t *testing.T) {
	t.Parallel()
	site := apptest.NewSite(t, apptest.Full)
	dump, o := ownPostgres(t, site), newOperator(t, site)
	h := site.Start()
	h.Publish("a")
	h.Publish("b")
	leaveTraces(h.Client, "stays")
	leaveTraces(h.Client, "leaves")
	file := filepath.Join(t.TempDir(), "monday.dump")
	dump("pg_dump", "--format=custom", "--file", file)

	for range 3 {
		site.Clock.Advance(6 * time.Hour)
		h.Send(apptest.Views("a", 10, now)...)
	}
	o.produceViews("b", 8)
	awaitViews(t, h, "b", 8)
	leaveTraces(h.Client, "came-and-left")
	h.Must("DELETE /v1/readers/leaves", nil)
	h.Must("DELETE /v1/readers/came-and-left", nil)
	stats, hot, trending := h.Stats(""), h.Board("hot"), h.Board("trending")
	require.Equal(t, Counts{Views: 38, Likes: 1, Comments: 1, Collections: 1}, stats.Total)
	h.Stop()

	ownPostgres(t, site)("pg_restore", "--single-transaction", "--no-owner", file)
	h = site.Start()
	awaitRelay(t, site, o.client)
	h.Sync()
	recompute(t, h.Client)
	assert.Equal(t, stats, h.Stats(""))
	assert.Equal(t, hot, h.Board("hot"))
	assert.Equal(t, trending, h.Board("trending"))
	assertErased(t, h.Client, "leaves")
	assertErased(t, h.Client, "came-and-left")
}

// This is a failover to a standby that was behind. The replica's memory of ids is then ahead of its database.
func TestARunningReplicaNoticesThatItsDatabaseWentBack(t *testing.T) {
	t.Parallel()
	site := apptest.NewSite(t, apptest.Full)
	dump := ownPostgres(t, site)
	network := interpose(t, &site.DatabaseURL)
	h := site.Start()
	share := func(id string) M { return M{"events": []Event{{Type: "share", ArticleID: "a", ID: id}}} }
	h.Publish("a")
	h.Must("POST /v1/events", share("before"))
	h.Sync()
	file := filepath.Join(t.TempDir(), "standby.dump")
	dump("pg_dump", "--format=custom", "--file", file)
	h.Must("POST /v1/events", share("missed"))
	h.Sync()

	ownPostgres(t, site)("pg_restore", "--single-transaction", "--no-owner", file)
	standby, err := url.Parse(site.DatabaseURL)
	require.NoError(t, err)
	require.NoError(t, network.Update(&toxiproxy.Proxy{Listen: network.Listen, Upstream: standby.Host, Enabled: true}))
	h.Must("POST /v1/events", share("after"))
	h.Must("POST /v1/events", share("before"))
	resend(t, h.Client, "POST /v1/sync", nil)
	assert.EqualValues(t, 3, h.Stats("a").Total.Shares)
	assert.Equal(t, "a:45", h.Board("hot").String())
}

// The first backup is older than all that is taken back, and the second has it all.
func TestWhatWasTakenBackStaysSoThroughTwoRestores(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.Embedded)
	first, second := filepath.Join(t.TempDir(), "first"), filepath.Join(t.TempDir(), "second")
	publish := func(age string) {
		for _, id := range []string{"kept", "deleted", "queued", "down", "held"} {
			h.Publish(age + "-" + id)
		}
	}
	publish("old")
	h.Must("DELETE /v1/articles/new-kept", nil) // an earlier article of that id
	succeeds(t, h.Site, "backup", first)
	publish("new")
	leaked := apptest.Decode[struct{ ID, Key string }](h.Must("POST /v1/keys", M{"name": "leaked", "role": "public", "origins": []string{"https://news.example"}}))
	succeeds(t, h.Site, "backup", second)

	h.Must("DELETE /v1/keys/"+leaked.ID, nil)
	for _, age := range []string{"old", "new"} {
		h.Must("DELETE /v1/articles/"+age+"-deleted", nil)
		h.Publish(age+"-down", M{"status": "down"})
		h.Must("POST /v1/rules", M{"kind": "takedown", "article_id": age + "-held"})
	}
	h.Sync()
	execute(t, connect(t, h.Site), `BEGIN; LOCK hotness.articles IN EXCLUSIVE MODE`) // keeps these in the queue
	h.Must("DELETE /v1/articles/old-queued", nil)
	h.Must("DELETE /v1/articles/new-queued", nil)

	for _, restore := range []struct{ file, board string }{{first, "old-kept:0"}, {second, "new-kept:0 old-kept:0"}} {
		h.Stop()
		succeeds(t, h.Site, "restore", "--replace", restore.file)
		h = h.Start()
		h.Sync()
		assert.Equal(t, restore.board, h.Board("hot").String())
		recompute(t, h.Client)
		assert.Equal(t, restore.board, h.Board("hot").String())
		h.WithKey(leaked.Key).Refused(http.StatusUnauthorized, "GET /v1/boards/hot", nil)
		h.Refused(http.StatusNotFound, "GET /v1/articles/old-deleted", nil)
		assert.Len(t, apptest.Get[struct{ Items []M }](h.Client, "/v1/rules").Items, 2)
	}
}

func TestARestoreOverADamagedDatabaseSaysHowToGoOn(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.Embedded)
	h.Send(apptest.Views("a", 7, now)...)
	file := filepath.Join(t.TempDir(), "monday.dump")
	succeeds(t, h.Site, "backup", file)
	h.Stop()

	require.NoError(t, os.WriteFile(filepath.Join(h.DataDir, "postgres", "global", "pg_control"), []byte("damaged"), 0o600))
	fails(t, h.Site, "move that folder aside", "restore", "--replace", file)
	require.NoError(t, os.Rename(h.DataDir, h.DataDir+".damaged"))
	succeeds(t, h.Site, "restore", "--replace", file)
	assert.EqualValues(t, 7, h.Start().Stats("a").Total.Views)
}
