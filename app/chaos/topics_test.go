package chaos

import (
	"net/http"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app/apptest"
	"github.com/hotboard/hotboard/platform/testenv/servers"
)

// An operator changes the topics of a site on the shared Kafka.
type operator struct {
	t      *testing.T
	site   *apptest.Site
	client sarama.Client
	sarama.ClusterAdmin
}

func newOperator(t *testing.T, site *apptest.Site) operator {
	t.Helper()
	client := newKafkaClient(t, site.Brokers, sarama.NewConfig())
	admin, err := sarama.NewClusterAdminFromClient(client)
	require.NoError(t, err)
	return operator{t, site, client, admin}
}

func (o operator) topic(name string) string { return o.site.Prefix + "." + name }

// produceViews writes n views of an article, without ids, to the producers' topic.
// They get Kafka's time, which is long ago for the site.
func (o operator) produceViews(article string, n int) {
	o.t.Helper()
	view := encode(Event{Type: "view", ArticleID: article})
	require.NoError(o.t, o.client.RefreshMetadata(o.topic("events")))
	require.NoError(o.t, produce(newProducer(o.t, o.client), o.topic("events"), slices.Repeat([][]byte{view}, n)...))
}

func (o operator) awaitPartitions(name string, want int) {
	o.t.Helper()
	apptest.Eventually(o.t, func(c *assert.CollectT) {
		described, err := o.DescribeTopics([]string{o.topic(name)})
		require.NoError(c, err)
		assert.Len(c, described[0].Partitions, want)
	})
}

func (o operator) remove(name string) {
	o.t.Helper()
	require.NoError(o.t, o.DeleteTopic(o.topic(name)))
	o.awaitPartitions(name, 0)
}

// expire drops all of a topic's records, as its retention would.
func (o operator) expire(name string) {
	o.t.Helper()
	require.NoError(o.t, o.DeleteRecords(o.topic(name), ends(o.t, o.client, o.topic(name))))
}

func awaitViews(t *testing.T, h *apptest.Replica, article string, want int64) {
	t.Helper()
	apptest.Eventually(t, func(c *assert.CollectT) { assert.Equal(c, want, h.Stats(article).Total.Views) })
	h.Sync()
	assert.Equal(t, want, h.Stats(article).Total.Views)
}

// The new topics' offsets start again below the stored progress.
func TestRecreatedTopicsAreReadFromTheirStart(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.Full)
	o := newOperator(t, h.Site)
	h.Publish("a")
	for range 3 {
		h.Send(apptest.Views("a", 1, now)...)
	}
	o.produceViews("a", 20)
	awaitViews(t, h, "a", 23)

	h.Stop()
	for _, name := range []string{"events", "behavior.events", "behavior.aggregates", "article.changes"} {
		o.remove(name)
	}
	h = h.Start()
	h.Publish("b")
	h.Send(apptest.Views("a", 1, now)...)
	assert.Equal(t, "a:32 b:0", h.Board("hot").String())
	o.produceViews("a", 8)
	awaitViews(t, h, "a", 32)
}

// By the time that a replica looks again, the new topic is longer than the old one was.
func TestATopicRecreatedUnderARunningReplicaIsReadFromItsStart(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.Full)
	o := newOperator(t, h.Site)
	o.produceViews("a", 4)
	awaitViews(t, h, "a", 4)

	o.remove("events")
	require.NoError(t, o.CreateTopic(o.topic("events"), &sarama.TopicDetail{NumPartitions: 4, ReplicationFactor: 1}, false))
	o.awaitPartitions("events", 4)
	o.produceViews("a", 40)
	awaitViews(t, h, "a", 44)
}

func TestAddedPartitionsNeedNoRestart(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.Full)
	o := newOperator(t, h.Site)
	h.Publish("a")
	h.Send(Event{Type: "like", ArticleID: "a"}.ByReaders(3)...)
	o.produceViews("a", 4)
	awaitViews(t, h, "a", 4)

	for _, name := range []string{"events", "behavior.events", "behavior.aggregates"} {
		require.NoError(t, o.CreatePartitions(o.topic(name), 7, nil, false))
		o.awaitPartitions(name, 7)
	}
	o.produceViews("a", 14)
	awaitViews(t, h, "a", 18)
	h.Send(Event{Type: "like", ArticleID: "a"}.ByReaders(4)...)
	assert.Equal(t, Counts{Views: 18, Likes: 4}, h.Board("hot")[0].Counts, "the article has kept its lane")
}

func TestRecordsThatExpiredUnreadAreReportedAndPassed(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.Full)
	o := newOperator(t, h.Site)
	o.produceViews("a", 4)
	awaitViews(t, h, "a", 4)

	h.Stop()
	o.produceViews("a", 100)
	o.expire("events")
	o.produceViews("a", 8)
	h = h.Start()
	awaitViews(t, h, "a", 12)
	assert.EqualValues(t, 100, number(t, h.DB(), `SELECT sum(expired) FROM platform.progress`))
	assert.Regexp(t, `hotboard_expired_timestamp_seconds{topic="events"} [1-9]`, h.Must("GET /metrics", nil).Body)
}

func TestRecomputationRepairsBoardsWhoseUpdatesExpired(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.Full)
	o, db := newOperator(t, h.Site), h.DB()
	h.Publish("a")
	h.Send(apptest.Views("a", 1, now)...)

	// The lock keeps the aggregate from being applied until it is gone.
	execute(t, db, `BEGIN; LOCK hotness.scores IN EXCLUSIVE MODE`)
	before := ends(t, o.client, o.topic("behavior.aggregates"))
	h.Must("POST /v1/events", M{"events": apptest.Views("a", 4, now)})
	watcher := h.DB()
	apptest.Eventually(t, func(c *assert.CollectT) {
		assert.NotEqual(c, before, ends(t, o.client, o.topic("behavior.aggregates")))
		assert.Zero(c, number(t, watcher, `SELECT count(*) FROM platform.queue`))
	})
	h.Stop()
	o.expire("behavior.aggregates")
	execute(t, db, `ROLLBACK`)

	h = h.Start()
	h.Sync()
	require.Equal(t, "a:3", h.Board("hot").String())
	recompute(t, h.Client)
	assert.Equal(t, "a:15", h.Board("hot").String())
}

// Raising the positions leaves what reading 100 more records would have, had Kafka then lost them.
func TestEventsAfterKafkaLostItsTailCountOnceAlsoAfterARestore(t *testing.T) {
	t.Parallel()
	site := apptest.NewSite(t, apptest.Full)
	dump, o := ownPostgres(t, site), newOperator(t, site)
	h, db := site.Start(), site.DB()
	file := filepath.Join(t.TempDir(), "before.dump")
	dump("pg_dump", "--format=custom", "--file", file)
	o.produceViews("a", 4)
	o.produceViews("b", 4)
	awaitRelay(t, site, o.client)
	h.Sync()
	h.Stop()

	execute(t, db, `UPDATE platform.progress SET next_offset = next_offset + 100 WHERE topic = '`+o.topic("events")+`';
		UPDATE behavior.sources SET position = position + 100`)
	h = site.Start()
	awaitRelay(t, site, o.client)
	o.produceViews("a", 8)
	awaitViews(t, h, "a", 12)
	h.Stop()

	ownPostgres(t, site)("pg_restore", "--single-transaction", "--no-owner", file)
	h = site.Start()
	o.produceViews("a", 4)
	awaitRelay(t, site, o.client)
	h.Sync()
	assert.EqualValues(t, 16, h.Stats("a").Total.Views)
	assert.EqualValues(t, 4, h.Stats("b").Total.Views)
}

func TestAnotherDatabaseGetsThePrefixOnlyOnPurpose(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.Full)
	o, other := newOperator(t, h.Site), apptest.NewSite(t, apptest.Full)
	refused := func(site *apptest.Site) {
		out, err := hotboard(t, append([]string{"serve"}, site.Flags()...)...)
		require.Error(t, err)
		assert.Contains(t, out, "HOTBOARD_PREFIX")
		assert.Contains(t, out, "delete the topic "+o.topic("installation"))
	}
	other.Prefix = h.Prefix
	refused(other)
	h.Send(apptest.Views("a", 3, now)...)
	h.Stop()

	o.remove("installation")
	awaitViews(t, other.Start(), "a", 3)
	refused(h.Site)
}

func TestIntakeIsNotReadyWhileKafkaRefusesWritesAndRecoversWithoutTraffic(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.Full)
	o, once := newOperator(t, h.Site), Event{Type: "view", ArticleID: "a", ID: "1"}
	limit := func(bytes string) {
		require.NoError(t, o.IncrementalAlterConfig(sarama.TopicResource, o.topic("behavior.events"),
			map[string]sarama.IncrementalAlterConfigsEntry{"max.message.bytes": {Value: &bytes}}, false))
	}
	h.Send(once)
	limit("1000") // as on a full disk, small writes still pass
	apptest.Eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, http.StatusServiceUnavailable, h.Do("POST /v1/events", M{"events": slices.Repeat([]Event{once}, 2000)}).Status)
	})
	for until := time.Now().Add(6 * time.Second); time.Now().Before(until); time.Sleep(250 * time.Millisecond) { // past the first probe
		h.Refused(http.StatusServiceUnavailable, "GET /readyz?for=intake", nil, "events cannot be stored")
	}
	limit("1000000")
	assertReadiness(t, h, `{"status":"ok"}`, true, true)
	h.Send(once)
	assert.EqualValues(t, 1, h.Stats("a").Total.Views)
	assert.Zero(t, number(t, h.DB(), `SELECT count(*) FROM platform.dead_letters`))
}

func TestTopicsMadeBeforeABrokerJoinedAreReported(t *testing.T) {
	t.Parallel()
	site := apptest.NewSite(t, apptest.Full)
	first := private(t, servers.StartKafka, nil)
	site.Brokers = []string{first.Addr()}
	h := site.Start()
	require.NotContains(t, h.Must("GET /v1/status", nil).Body, "copies")

	second, err := servers.StartKafka(t.Context(), servers.Options{Join: first})
	require.NoError(t, err)
	defer second.Close()
	apptest.Eventually(t, func(c *assert.CollectT) {
		assert.Contains(c, h.Must("GET /v1/status", nil).Body, "brokers for 2 copies of behavior.events and keeps 1")
	})
	h.Stop()
}
