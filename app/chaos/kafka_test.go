package chaos

import (
	"net"
	"testing"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app/apptest"
)

// direct dials one broker whatever address it advertises, which keeps the test's own clients clear of the proxy.
type direct string

func (broker direct) Dial(network, _ string) (net.Conn, error) {
	return new(net.Dialer).Dial(network, string(broker))
}

func (r *rig) kafkaClient() sarama.Client {
	config := sarama.NewConfig()
	config.Net.Proxy.Enable, config.Net.Proxy.Dialer = true, direct(r.kafka.Addr())
	return newKafkaClient(r.t, r.Brokers, config)
}

func newKafkaClient(t *testing.T, brokers []string, config *sarama.Config) sarama.Client {
	t.Helper()
	config.Producer.RequiredAcks, config.Producer.Return.Successes = sarama.WaitForAll, true
	config.Producer.Partitioner = sarama.NewRoundRobinPartitioner
	client, err := sarama.NewClient(brokers, config)
	require.NoError(t, err)
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func newProducer(t *testing.T, client sarama.Client) sarama.SyncProducer {
	t.Helper()
	producer, err := sarama.NewSyncProducerFromClient(client)
	require.NoError(t, err)
	t.Cleanup(func() { _ = producer.Close() })
	return producer
}

// produce deals values out over a topic's partitions.
func produce(producer sarama.SyncProducer, topic string, values ...[]byte) error {
	messages := make([]*sarama.ProducerMessage, len(values))
	for i, value := range values {
		messages[i] = &sarama.ProducerMessage{Topic: topic, Value: sarama.ByteEncoder(value)}
	}
	return producer.SendMessages(messages)
}

// ends returns the offset that the next record of each partition will get.
func ends(t *testing.T, client sarama.Client, topic string) map[int32]int64 {
	t.Helper()
	require.NoError(t, client.RefreshMetadata(topic))
	partitions, err := client.Partitions(topic)
	require.NoError(t, err)
	offsets := map[int32]int64{}
	for _, partition := range partitions {
		offsets[partition], err = client.GetOffset(topic, partition, sarama.OffsetNewest)
		require.NoError(t, err)
	}
	return offsets
}

// readTopic returns every record of a topic that nothing writes to.
func readTopic(t *testing.T, client sarama.Client, topic string) (values [][]byte) {
	t.Helper()
	consumer, err := sarama.NewConsumerFromClient(client)
	require.NoError(t, err)
	defer consumer.Close()
	for partition, end := range ends(t, client, topic) {
		records, err := consumer.ConsumePartition(topic, partition, sarama.OffsetOldest)
		require.NoError(t, err)
		for range end {
			values = append(values, (<-records.Messages()).Value)
		}
		require.NoError(t, records.Close())
	}
	return values
}

// awaitRelay waits until all of the producers' topic has been read, which a sync leaves out.
func awaitRelay(t *testing.T, site *apptest.Site, client sarama.Client) {
	t.Helper()
	topic, db := site.Prefix+".events", site.DB()
	for partition, end := range ends(t, client, topic) {
		apptest.Eventually(t, func(c *assert.CollectT) {
			var next int64
			require.NoError(c, db.QueryRow(t.Context(), `SELECT next_offset FROM platform.progress WHERE topic = $1 AND lane = $2`, topic, partition).Scan(&next))
			assert.Equal(c, end, next)
		})
	}
}
