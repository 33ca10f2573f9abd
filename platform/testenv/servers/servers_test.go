package servers_test

import (
	"testing"

	"github.com/IBM/sarama"
	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/platform/testenv/servers"
)

func start(t *testing.T, start servers.StartFunc, opts servers.Options) *servers.Server {
	t.Helper()
	if testing.Short() {
		t.Skip("-short leaves out tests that crash servers")
	}
	server, err := start(t.Context(), opts)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, server.Close()) })
	return server
}

func crash(t *testing.T, server *servers.Server) {
	t.Helper()
	pid := server.Pid()
	require.NoError(t, server.Kill())
	require.NoError(t, server.Restart(t.Context()))
	require.NotEqual(t, pid, server.Pid())
}

func TestPostgresKeepsItsDataThroughACrash(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	server := start(t, servers.StartPostgres, servers.Options{Durable: true, Settings: map[string]string{"work_mem": "7MB"}})
	before, err := pgx.Connect(ctx, server.URL())
	require.NoError(t, err)
	defer before.Close(ctx)
	_, err = before.Exec(ctx, "CREATE TABLE kept AS SELECT current_setting('fsync') || ' ' || current_setting('work_mem')")
	require.NoError(t, err)

	crash(t, server)

	after, err := pgx.Connect(ctx, server.URL())
	require.NoError(t, err)
	defer after.Close(ctx)
	var kept string
	require.NoError(t, after.QueryRow(ctx, "TABLE kept").Scan(&kept))
	assert.Equal(t, "on 7MB", kept)
}

func TestOnlyDurableRedisKeepsItsDataThroughACrash(t *testing.T) {
	t.Parallel()
	for durable, want := range map[bool]int64{true: 2, false: 1} {
		server := start(t, servers.StartRedis, servers.Options{Durable: durable})
		client := redis.NewClient(&redis.Options{Addr: server.Addr()})
		require.NoError(t, client.Incr(t.Context(), "count").Err())

		crash(t, server)

		assert.Equal(t, want, client.Incr(t.Context(), "count").Val(), "durable: %t", durable)
		require.NoError(t, client.Close())
	}
}

func TestKafkaKeepsItsDataThroughACrash(t *testing.T) {
	t.Parallel()
	server := start(t, servers.StartKafka, servers.Options{Settings: map[string]string{"auto.create.topics.enable": "true"}})
	config := sarama.NewConfig()
	config.Producer.Return.Successes = true
	config.Producer.Retry.Max, config.Metadata.Retry.Max = 100, 100
	send := func() (offset int64) {
		producer, err := sarama.NewSyncProducer([]string{server.Addr()}, config)
		require.NoError(t, err)
		defer producer.Close()
		_, offset, err = producer.SendMessage(&sarama.ProducerMessage{Topic: "kept", Value: sarama.StringEncoder("hello")})
		require.NoError(t, err)
		return offset
	}
	first := send()

	crash(t, server)

	assert.Equal(t, first+1, send())
}
