package main

import (
	"context"
	"fmt"
	"time"

	"github.com/IBM/sarama"
)

// warmBroker writes and reads small records for a while. A new broker spends a
// third of the machine on compiling itself, and would charge that to whoever came first.
func warmBroker(ctx context.Context, address string, duration time.Duration) error {
	const topic = "warm-up"
	config := sarama.NewConfig()
	config.Producer.Idempotent, config.Producer.RequiredAcks, config.Net.MaxOpenRequests = true, sarama.WaitForAll, 1
	config.Producer.Return.Successes, config.Consumer.IsolationLevel = true, sarama.ReadCommitted
	client, err := sarama.NewClient([]string{address}, config)
	if err != nil {
		return fmt.Errorf("connect to Kafka: %w", err)
	}
	defer client.Close()
	admin, err := sarama.NewClusterAdminFromClient(client)
	if err != nil {
		return err
	}
	detail := &sarama.TopicDetail{NumPartitions: 1, ReplicationFactor: 1, ConfigEntries: map[string]*string{"message.timestamp.type": new("LogAppendTime")}}
	if err := admin.CreateTopic(topic, detail, false); err != nil {
		return err
	}
	producer, err := sarama.NewSyncProducerFromClient(client)
	if err != nil {
		return err
	}
	defer producer.Close()
	send := func() error {
		_, _, err := producer.SendMessage(&sarama.ProducerMessage{Topic: topic, Value: make(sarama.ByteEncoder, 500)})
		return err
	}
	if err := send(); err != nil {
		return err
	}
	consumer, err := sarama.NewConsumer([]string{address}, config)
	if err != nil {
		return err
	}
	defer consumer.Close()
	records, err := consumer.ConsumePartition(topic, 0, sarama.OffsetOldest)
	if err != nil {
		return err
	}
	defer records.Close()
	for end := time.Now().Add(duration); err == nil && time.Now().Before(end); err = send() {
		select {
		case <-records.Messages():
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return err
}
