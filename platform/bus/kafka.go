package bus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"sync"
	"time"

	"github.com/IBM/sarama"
	"github.com/ThreeDotsLabs/watermill-kafka/v3/pkg/kafka"
	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	// publishTimeout is how long a caller waits for Kafka's acknowledgement.
	publishTimeout = 8 * time.Second
	lanePublishers = 4
)

// KafkaConfig says how to reach Kafka.
type KafkaConfig struct {
	Brokers []string
	// Prefix starts the names of topics and consumer groups.
	Prefix string
	// Installation is the id of the database, which a prefix belongs to.
	Installation string
	Security     KafkaSecurity
}

// sarama returns the client settings. The defaults of the libraries lose data.
func (k KafkaConfig) sarama() *sarama.Config {
	c := sarama.NewConfig()
	k.Security.apply(c)
	c.ClientID = "hotboard"
	c.Version = sarama.V2_8_0_0 // the first with topic ids
	c.Net.DialTimeout = 3 * time.Second
	c.Metadata.Retry.Backoff = 50 * time.Millisecond
	c.Metadata.RefreshFrequency = 10 * time.Second // how soon added partitions are read
	c.Metadata.AllowAutoTopicCreation = false

	c.Producer.RequiredAcks = sarama.WaitForAll
	c.Producer.Idempotent = true
	c.Net.MaxOpenRequests = 1
	c.Producer.Return.Successes = true
	c.Producer.Partitioner = sarama.NewManualPartitioner
	c.Producer.Retry.Max = 10

	c.Consumer.IsolationLevel = sarama.ReadCommitted
	c.Consumer.Offsets.Initial = sarama.OffsetOldest
	c.Consumer.Group.ResetInvalidOffsets = false
	c.Consumer.Group.Session.Timeout = 6 * time.Second // how soon a dead replica's lanes move
	c.Consumer.Group.Heartbeat.Interval = time.Second
	c.Consumer.Return.Errors = true
	c.Consumer.Retry.Backoff = 250 * time.Millisecond
	// One fetch serves all of a broker's partitions, and a partition that fell
	// behind for a moment rejoins only when it returns.
	c.Consumer.MaxWaitTime = 100 * time.Millisecond
	return c
}

// A kafkaBroker is the bus's connection to Kafka.
type kafkaBroker struct {
	config KafkaConfig
	db     *pgxpool.Pool
	logger *slog.Logger
	client sarama.Client
	// A broker takes a connection's requests one at a time, so lanes take turns at
	// several publishers. Forwarded records, for which no client waits, have the last.
	publishers []*kafka.Publisher

	// publishing is held for reading by every publish, which may outlive its caller.
	publishing sync.RWMutex
	// sessions holds the function that ends the current group session of each topic.
	sessions sync.Map
}

func connectKafka(config KafkaConfig, db *pgxpool.Pool, logger *slog.Logger) (*kafkaBroker, error) {
	k := &kafkaBroker{config: config, db: db, logger: logger}
	var err error
	if k.client, err = sarama.NewClient(config.Brokers, config.sarama()); err != nil {
		return nil, fmt.Errorf("connect to Kafka: %w", err)
	}
	for range lanePublishers + 1 {
		publisher, err := kafka.NewPublisher(kafka.PublisherConfig{
			Brokers: config.Brokers, OverwriteSaramaConfig: config.sarama(), Marshaler: laneMarshaler{},
		}, watermillLogger(logger))
		if err != nil {
			return nil, errors.Join(fmt.Errorf("connect to Kafka: %w", err), k.close())
		}
		k.publishers = append(k.publishers, publisher)
	}
	return k, nil
}

func (k *kafkaBroker) close() error {
	k.publishing.Lock()
	defer k.publishing.Unlock()
	errs := []error{k.client.Close()}
	for _, publisher := range k.publishers {
		errs = append(errs, publisher.Close())
	}
	return errors.Join(errs...)
}

// name returns a topic's name in Kafka.
func (k *kafkaBroker) name(topic Topic) string {
	if topic.Unprefixed {
		return topic.Name
	}
	return k.config.Prefix + "." + topic.Name
}

func (k *kafkaBroker) publish(ctx context.Context, topic Topic, records []Outgoing) error {
	return k.send(ctx, k.publishers[:lanePublishers], topic, records)
}

func (k *kafkaBroker) forward(ctx context.Context, topic Topic, records []Outgoing) error {
	return k.send(ctx, k.publishers[lanePublishers:], topic, records)
}

// send sends the lanes side by side. Within a lane it stops at the first
// failure, so that a later record never overtakes a missing one.
func (k *kafkaBroker) send(ctx context.Context, publishers []*kafka.Publisher, topic Topic, records []Outgoing) error {
	lanes := map[int][]*message.Message{}
	for _, record := range records {
		msg := message.NewMessage("", record.Value)
		msg.Metadata.Set(laneKey, strconv.Itoa(record.Lane))
		msg.SetContext(ctx)
		lanes[record.Lane] = append(lanes[record.Lane], msg)
	}
	results := make(chan error, len(lanes))
	for lane, messages := range lanes {
		go func() {
			k.publishing.RLock()
			defer k.publishing.RUnlock()
			results <- publishers[lane%len(publishers)].Publish(k.name(topic), messages...)
		}()
	}

	ctx, cancel := context.WithTimeout(ctx, publishTimeout)
	defer cancel()
	var failure error
	for range lanes {
		select {
		case err := <-results:
			failure = cmp.Or(failure, err)
		case <-ctx.Done():
			failure = ctx.Err()
		}
	}
	if failure != nil {
		return fmt.Errorf("publish to %s: %w", k.name(topic), failure)
	}
	return nil
}

const laneKey = "lane"

// laneMarshaler sends a message's bare payload to the partition of its lane.
type laneMarshaler struct{}

func (laneMarshaler) Marshal(topic string, msg *message.Message) (*sarama.ProducerMessage, error) {
	lane, err := strconv.ParseInt(msg.Metadata.Get(laneKey), 10, 32)
	record := &sarama.ProducerMessage{Topic: topic, Partition: int32(lane), Value: sarama.ByteEncoder(msg.Payload)}
	if span := spanOf(msg.Context()); span != nil {
		record.Headers = []sarama.RecordHeader{{Key: []byte(spanHeader), Value: span}}
	}
	return record, err
}
