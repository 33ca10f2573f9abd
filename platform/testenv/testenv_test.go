package testenv_test

import (
	"testing"

	"github.com/IBM/sarama"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/platform/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestEachDatabaseIsNewAndIsDropped(t *testing.T) {
	ctx := t.Context()

	var url string
	t.Run("use", func(inner *testing.T) {
		for range 2 {
			url = testenv.Postgres(inner)
			conn, err := pgx.Connect(ctx, url)
			require.NoError(inner, err)
			t.Cleanup(func() { _ = conn.Close(ctx) }) // still open when its database is dropped

			_, err = conn.Exec(ctx, "CREATE TABLE only_once ()")
			require.NoError(inner, err)
		}
	})

	_, err := pgx.Connect(ctx, url)
	var pgErr *pgconn.PgError
	require.ErrorAs(t, err, &pgErr)
	assert.Equal(t, "3D000", pgErr.Code, "the database should not exist")
}

func TestRedisAnswers(t *testing.T) {
	t.Parallel()
	options, err := redis.ParseURL(testenv.Redis(t))
	require.NoError(t, err)
	client := redis.NewClient(options)
	defer client.Close()

	count, err := client.Incr(t.Context(), testenv.Name(t)).Result()
	require.NoError(t, err)
	assert.EqualValues(t, 1, count)
}

func TestKafkaRunsTransactionsOnTopicsThatWereCreated(t *testing.T) {
	t.Parallel()
	brokers, topic := testenv.Kafka(t), testenv.Name(t)
	config := sarama.NewConfig()
	config.Net.MaxOpenRequests = 1
	config.Producer.Idempotent, config.Producer.Return.Successes = true, true
	config.Producer.RequiredAcks = sarama.WaitForAll
	config.Producer.Retry.Max = 100
	config.Producer.Transaction.ID = testenv.Name(t)
	client, err := sarama.NewClient(brokers, config)
	require.NoError(t, err)
	admin, err := sarama.NewClusterAdminFromClient(client)
	require.NoError(t, err)
	defer admin.Close()

	require.ErrorIs(t, client.RefreshMetadata(topic), sarama.ErrUnknownTopicOrPartition)
	require.NoError(t, admin.CreateTopic(topic, &sarama.TopicDetail{NumPartitions: 1, ReplicationFactor: 1}, false))

	producer, err := sarama.NewSyncProducerFromClient(client)
	require.NoError(t, err)
	defer producer.Close()
	require.NoError(t, producer.BeginTxn())
	_, _, err = producer.SendMessage(&sarama.ProducerMessage{Topic: topic, Value: sarama.StringEncoder("hello")})
	require.NoError(t, err)
	require.NoError(t, producer.CommitTxn())
}
