package e2e

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/IBM/sarama"
	goredis "github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app"
	"github.com/hotboard/hotboard/app/apptest"
	"github.com/hotboard/hotboard/platform/testenv"
	"github.com/hotboard/hotboard/platform/testenv/servers"
)

const serverPassword = "s3cret-of-the-server"

// refusalToStart returns why a site does not start with some flags.
func refusalToStart(t *testing.T, site *apptest.Site, flags ...string) string {
	t.Helper()
	settings, err := app.ParseSettings(site.Flags(flags...)...)
	require.NoError(t, err)
	_, err = app.New(t.Context(), settings, site.Clock.Now, slog.New(slog.DiscardHandler))
	require.Error(t, err)
	assert.NotContains(t, err.Error(), "s3cret")
	return err.Error()
}

// countViews checks that views get all the way to a board.
func countViews(t *testing.T, h *apptest.Replica, views int) {
	t.Helper()
	h.Publish("a")
	h.Send(apptest.Views("a", views, now)...)
	assert.Equal(t, fmt.Sprint("a:", 3*views), h.Board("hot").String())
}

func TestKafkaOverTLSWithEachSASLMechanism(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("needs Kafka")
	}
	kafka := private(t, servers.StartKafka, servers.Options{Password: serverPassword})
	for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		t.Run(mechanism, func(t *testing.T) {
			t.Parallel()
			site := apptest.NewSite(t, apptest.OwnDatabase, "--kafka-brokers="+kafka.SecureAddr(), "--prefix="+mechanism,
				"--kafka-ca-file="+kafka.CAFile(), "--kafka-sasl="+mechanism, "--kafka-user="+servers.User, "--kafka-password="+serverPassword)
			assert.Contains(t, refusalToStart(t, site, "--kafka-password=wrong-s3cret"), "SASL Authentication failed")
			assert.Contains(t, refusalToStart(t, site, "--kafka-ca-file=", "--kafka-tls"), "certificate")
			countViews(t, site.Start(), 2)
		})
	}
}

func TestRedisOverTLS(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("needs Redis")
	}
	redis := private(t, servers.StartRedis, servers.Options{Password: serverPassword})
	url := "--redis-url=rediss://:" + serverPassword + "@" + redis.SecureAddr()
	site := apptest.NewSite(t, apptest.OwnDatabase, url, "--redis-ca-file="+redis.CAFile())
	assert.Contains(t, refusalToStart(t, site, strings.Replace(url, serverPassword, "wrong-s3cret", 1)), "WRONGPASS")
	assert.Contains(t, refusalToStart(t, site, "--redis-ca-file="), "certificate")
	assert.Contains(t, refusalToStart(t, site, strings.Replace(url, "rediss:", "redis:", 1)), "must start with rediss://")

	h := site.Start()
	countViews(t, h, 2)
	awaitRedisKey(t, h, "redis://:"+serverPassword+"@"+redis.Addr(), "hotboard")
}

// awaitRedisKey asks for new boards until one is stored, since on a busy machine a write to Redis may time out.
func awaitRedisKey(t *testing.T, h *apptest.Replica, url, prefix string) {
	t.Helper()
	options, err := goredis.ParseURL(url)
	require.NoError(t, err)
	client := goredis.NewClient(options)
	defer client.Close()
	apptest.Eventually(t, func(c *assert.CollectT) {
		h.Send(apptest.Views("other", 1, now)...)
		h.Board("hot")
		assert.NotEmpty(c, client.Keys(t.Context(), prefix+":*").Val())
	})
}

func TestTwoPrefixesShareOneKafkaAndRedis(t *testing.T) {
	t.Parallel()
	one, two := apptest.Start(t, apptest.Full), apptest.Start(t, apptest.Full)
	require.Equal(t, one.Brokers, two.Brokers)
	require.Equal(t, one.RedisURL, two.RedisURL)
	countViews(t, one, 2)
	countViews(t, two, 5)
	for h, board := range map[*apptest.Replica]string{one: "a:6", two: "a:15"} {
		awaitRedisKey(t, h, h.RedisURL, h.Prefix)
		assert.Equal(t, board, h.Board("hot").String())
	}
}

func TestTopicsAreReplicatedAsFarAsTheClusterAllows(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("needs Kafka")
	}
	first := private(t, servers.StartKafka, servers.Options{})
	admin, err := sarama.NewClusterAdmin([]string{first.Addr()}, sarama.NewConfig())
	require.NoError(t, err)
	defer admin.Close()

	// topics starts a site, and describes the topics that it has made.
	topics := func() map[string]string {
		prefix := testenv.Name(t)
		h := apptest.Start(t, apptest.OwnDatabase, "--kafka-brokers="+first.Addr(), "--prefix="+prefix)
		countViews(t, h, 1)
		h.Stop()
		all, err := admin.ListTopics()
		require.NoError(t, err)
		found := map[string]string{}
		for name, topic := range all {
			if name, ours := strings.CutPrefix(name, prefix+"."); ours {
				retention, err := time.ParseDuration(*topic.ConfigEntries["retention.ms"] + "ms")
				require.NoError(t, err)
				found[name] = fmt.Sprintf("%s of %d copies, %d days", *topic.ConfigEntries["min.insync.replicas"], topic.ReplicationFactor, retention/day)
			}
		}
		return found
	}
	assert.Equal(t, "1 of 1 copies, 7 days", topics()["behavior.events"])

	for range 2 {
		private(t, servers.StartKafka, servers.Options{Join: first})
	}
	apptest.Eventually(t, func(c *assert.CollectT) {
		brokers, _, _ := admin.DescribeCluster()
		assert.Len(c, brokers, 3)
	})
	assert.Equal(t, map[string]string{
		"events": "2 of 3 copies, 7 days", "behavior.events": "2 of 3 copies, 7 days", "behavior.searches": "2 of 3 copies, 7 days",
		"behavior.aggregates": "2 of 3 copies, 3 days", "article.changes": "2 of 3 copies, 1 days",
		"installation": "2 of 3 copies, 0 days", // which is no limit
	}, topics())
}
