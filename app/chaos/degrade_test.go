package chaos

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app/apptest"
	"github.com/hotboard/hotboard/platform/testenv/servers"
)

// assertReadiness checks the answer of /readyz, and for which purposes it passes.
func assertReadiness(t *testing.T, h *apptest.Replica, body string, reads, intake bool) {
	t.Helper()
	apptest.Eventually(t, func(c *assert.CollectT) {
		assert.Contains(c, h.Do("GET /readyz", nil).Body, body)
		for query, ready := range map[string]bool{"": reads || intake, "?for=reads": reads, "?for=intake": intake} {
			want := map[bool]int{true: http.StatusOK, false: http.StatusServiceUnavailable}[ready]
			assert.Equal(c, want, h.Do("GET /readyz"+query, nil).Status, query)
		}
	})
	h.Must("GET /healthz", nil)
}

func assertUnavailable(t *testing.T, h apptest.Client, call string, body any) {
	t.Helper()
	response := h.Do(call, body)
	assert.Equal(t, http.StatusServiceUnavailable, response.Status, "%s: %s", call, response.Body)
	assert.NotEmpty(t, response.Header.Get("Retry-After"), call)
}

// resend makes a call until it succeeds, as a client does after an outage.
func resend(t *testing.T, h apptest.Client, call string, body any) (response apptest.Response) {
	t.Helper()
	apptest.Eventually(t, func(c *assert.CollectT) {
		response = h.Do(call, body)
		assert.Less(c, response.Status, http.StatusMultipleChoices, response.Body)
	})
	return response
}

// A server that is down refuses at once. A silent one is the harder case: only a timeout tells.
func TestEachOutageLeavesTheRestWorking(t *testing.T) {
	t.Parallel()
	r := newRig(t, apptest.Full, "--log-level=error")
	h := r.Start()
	h.Publish("a")
	writer := h.As("write")

	var views int64
	view := func() M { // each with an id of its own, and counted once in the end
		views++
		return M{"events": []M{{"type": "view", "article_id": "a", "id": views}}}
	}
	assertCaughtUp := func() {
		resend(t, writer, "POST /v1/sync", nil)
		assert.Equal(t, views, h.Board("hot")[0].Counts.Views)
		assert.Equal(t, views, h.Stats("a").Total.Views)
	}
	silence := func(network *proxy) func() {
		_, lift := network.answers.set(stall, anything)
		t.Cleanup(lift)
		return lift
	}
	outages := func(server *servers.Server, network *proxy, during func(silent bool)) {
		for silent, inject := range map[bool]func() func(){
			false: r.down(server, (*servers.Server).Kill),
			true:  func() func() { return silence(network) },
		} {
			assertCaughtUp()
			heal := inject()
			during(silent)
			heal()
			assertReadiness(t, h, `{"status":"ok"}`, true, true)
		}
	}

	t.Log("Without Redis, boards come from PostgreSQL.")
	outages(r.redis, r.toRedis, func(bool) {
		writer.Must("POST /v1/events", view())
		assertCaughtUp()
		assertReadiness(t, h, `{"status":"degraded","missing":["redis"]}`, true, true)
	})

	t.Log("Without PostgreSQL, known keys still send events and get the last boards.")
	outages(r.postgres, r.toPostgres, func(silent bool) {
		shown, lost := views, r.Clock.Now()
		assertReadiness(t, h, `{"status":"degraded","missing":["postgresql"]}`, false, true)
		r.Clock.Advance(time.Minute)
		writer.Must("POST /v1/events", view())
		assertUnavailable(t, h.WithKey("not-yet-known"), "GET /v1/boards/hot", nil)
		if !silent { // where these take the whole time limit of a call
			assertUnavailable(t, writer, "GET /v1/stats", nil)
			assertUnavailable(t, writer, "PUT /v1/articles/b", M{"title": "B"})
			assertUnavailable(t, h.Client, "POST /v1/rules", M{"kind": "exclude", "article_id": "a"})
		}
		board := apptest.Get[struct {
			AsOf  time.Time `json:"as_of"`
			Items apptest.Items
		}](writer, "/v1/boards/hot")
		assert.Equal(t, lost, board.AsOf)
		require.Len(t, board.Items, 1)
		assert.Equal(t, shown, board.Items[0].Counts.Views)
	})

	t.Log("Without Kafka, reads work and intake says so.")
	var refused []M
	outages(r.kafka, r.toKafka, func(bool) {
		assertReadiness(t, h, `{"status":"degraded","missing":["kafka"]}`, true, false)
		assert.Equal(t, views, h.Stats("a").Total.Views)
		assert.Equal(t, views, h.Board("top?period=all")[0].Counts.Views)
		h.Publish("a", M{"title": "Edited meanwhile"})
		refused = append(refused, M{"type": "view", "article_id": "resent", "id": len(refused)})
		assertUnavailable(t, writer, "POST /v1/events", M{"events": refused})
	})
	resend(t, writer, "POST /v1/events", M{"events": refused})
	assertCaughtUp()
	assert.EqualValues(t, len(refused), h.Stats("resent").Total.Views)
	assert.Equal(t, "Edited meanwhile", h.Board("hot")[0].Article.Title)

	t.Log("Without both, the replica is of no use, and still shuts down.")
	silence(r.toKafka)
	silence(r.toPostgres)
	assertUnavailable(t, writer, "POST /v1/events", view())
	assertReadiness(t, h, "no answer from postgresql and kafka", false, false)
	stopped := make(chan struct{})
	go func() { h.Stop(); close(stopped) }()
	select {
	case <-stopped:
	case <-time.After(patience):
		require.FailNow(t, "the shutdown hangs")
	}
}

func TestWithoutKafkaADatabaseOutageStopsIntake(t *testing.T) {
	t.Parallel()
	site := apptest.NewSite(t, apptest.OwnDatabase)
	network := interpose(t, &site.DatabaseURL)
	h := site.Start()
	h.Publish("a")
	h.Send(apptest.Views("a", 1, now)...)
	require.Equal(t, "a:3", h.Board("hot").String())

	network.Stop()
	batch := M{"events": []Event{{Type: "view", ArticleID: "a", ID: "1"}}}
	assertReadiness(t, h, "no answer from postgresql", false, false)
	assertUnavailable(t, h.Client, "POST /v1/events", batch)
	assert.Equal(t, "a:3", h.Board("hot").String())

	require.NoError(t, network.Start())
	resend(t, h.Client, "POST /v1/events", batch)
	resend(t, h.Client, "POST /v1/sync", nil)
	assert.Equal(t, "a:6", h.Board("hot").String())
}

// A small file system takes root to mount, so triggers raise PostgreSQL's own error for one.
func TestAFullDiskRefusesEventsAndLosesNone(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.OwnDatabase)
	db := h.DB()
	execute(t, db, `CREATE SEQUENCE refusals;
		CREATE FUNCTION no_space() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM nextval(''refusals''); RAISE disk_full; END'`)
	fill := func(table string) {
		execute(t, db, `CREATE TRIGGER no_space BEFORE INSERT ON `+table+` EXECUTE FUNCTION no_space()`)
	}
	h.Publish("a")
	h.Sync()

	fill("behavior.tallies")
	h.Must("POST /v1/events", M{"events": apptest.Views("a", 5, now)})
	apptest.Eventually(t, func(c *assert.CollectT) {
		assert.Greater(c, number(t, db, `SELECT last_value FROM refusals`), int64(2))
	})
	fill("platform.queue")
	assertUnavailable(t, h.Client, "POST /v1/events", M{"events": apptest.Views("a", 100, now)})
	assert.Equal(t, "a:0", h.Board("hot").String())
	assertReadiness(t, h, `{"status":"degraded","missing":["intake"]}`, true, false)

	execute(t, db, `CREATE OR REPLACE FUNCTION no_space() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'`)
	assertReadiness(t, h, `{"status":"ok"}`, true, true)
	h.Sync()
	assert.EqualValues(t, 5, h.Stats("a").Total.Views)
	assert.Zero(t, number(t, db, `SELECT count(*) FROM platform.dead_letters`))
}
