package bus

import (
	"context"
	"fmt"
	"time"

	"github.com/IBM/sarama"
	"github.com/ThreeDotsLabs/watermill-kafka/v3/pkg/kafka"
	"github.com/ThreeDotsLabs/watermill/message"
)

// A kafkaSubscriber is Watermill's, made to yield one message for each window
// of each partition. It stops when the context of Subscribe ends.
//
// Watermill hands over one record and waits for its ack before the next, so a
// handler that gathered records would already have acknowledged them. The
// gathering has to happen underneath, and the tracing hook is the way in.
type kafkaSubscriber struct {
	kafka.SaramaTracer // only WrapConsumerGroupHandler is called for a consumer group

	broker *kafkaBroker
	topic  Topic
	pace   *pace
	inner  *kafka.Subscriber
}

func (k *kafkaBroker) subscriber(topic Topic, pace *pace) *kafkaSubscriber {
	return &kafkaSubscriber{broker: k, topic: topic, pace: pace}
}

func (s *kafkaSubscriber) Subscribe(ctx context.Context, _ string) (<-chan *message.Message, error) {
	config := s.broker.config
	client := config.sarama()
	// Sarama reads ahead by a number of records. Ours hold up to half a megabyte, and other programs' one event.
	if client.ChannelBufferSize = 8; s.topic.Foreign {
		client.ChannelBufferSize = 2048
	}
	if s.pace.folds {
		// A fetch for each record would cost both sides more than the records do.
		client.Consumer.Fetch.Min, client.Consumer.MaxWaitTime = MaxRecordBytes, min(max(s.pace.gather/5, 20*time.Millisecond), client.Consumer.MaxWaitTime)
	}
	var err error
	s.inner, err = kafka.NewSubscriber(kafka.SubscriberConfig{
		Brokers: config.Brokers, OverwriteSaramaConfig: client,
		ConsumerGroup: config.Prefix + "." + s.topic.Name,
		Unmarshaler:   kafka.DefaultMarshaler{}, Tracer: s,
		NackResendSleep: retryEvery, ReconnectRetrySleep: time.Second,
	}, watermillLogger(s.broker.logger))
	if err != nil {
		return nil, fmt.Errorf("subscribe to %s: %w", s.topic.Name, err)
	}
	return s.inner.Subscribe(ctx, s.broker.name(s.topic))
}

func (s *kafkaSubscriber) Close() error { return s.inner.Close() }

// WrapConsumerGroupHandler implements kafka.SaramaTracer.
func (s *kafkaSubscriber) WrapConsumerGroupHandler(watermill sarama.ConsumerGroupHandler) sarama.ConsumerGroupHandler {
	return &windowedGroup{ConsumerGroupHandler: watermill, kafkaSubscriber: s}
}

// rejoin ends a topic's group session, so that the next one seeks to the stored progress.
func (k *kafkaBroker) rejoin(topic Topic) {
	if end, ok := k.sessions.Load(topic); ok {
		end.(context.CancelFunc)()
	}
}

// A windowedGroup is one member of a consumer group. Sarama runs its sessions one after another.
type windowedGroup struct {
	sarama.ConsumerGroupHandler
	*kafkaSubscriber

	topicID string
	ended   <-chan struct{}
}

// Setup seeks every claimed partition to the progress stored in PostgreSQL.
// It retries by itself, because Watermill would reconnect without a pause.
func (g *windowedGroup) Setup(session sarama.ConsumerGroupSession) error {
	ctx, end := context.WithCancel(session.Context())
	g.ended = ctx.Done()
	g.broker.sessions.Store(g.topic, end)
	for {
		err := g.seek(ctx, session)
		if err == nil {
			return nil
		}
		if !sleep(ctx, time.Second) {
			return err
		}
		g.broker.logger.WarnContext(ctx, "cannot start reading yet", "error", err)
	}
}

func (g *windowedGroup) seek(ctx context.Context, session sarama.ConsumerGroupSession) error {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	name := g.broker.name(g.topic)
	described, err := g.broker.describe(name)
	if err != nil {
		return err
	}
	g.topicID = described.Uuid.String()
	noted, err := g.broker.readNotes()
	if err != nil {
		return err
	}
	for _, partition := range session.Claims()[name] {
		next, err := g.broker.resume(ctx, name, g.topicID, partition, noted.epochs(g.topicID, partition))
		if err != nil {
			return err
		}
		// One moves only forward, and the other only back.
		session.MarkOffset(name, partition, next, "")
		session.ResetOffset(name, partition, next, "")
	}
	return nil
}

// ConsumeClaim gives Watermill a claim whose messages are windows.
func (g *windowedGroup) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	windows := make(chan *sarama.ConsumerMessage)
	go (&gatherer{g.pace, claim, g.topicID, g.ended, windows}).run()
	return g.ConsumerGroupHandler.ConsumeClaim(session, windowedClaim{claim, windows})
}

type windowedClaim struct {
	sarama.ConsumerGroupClaim
	windows chan *sarama.ConsumerMessage
}

func (c windowedClaim) Messages() <-chan *sarama.ConsumerMessage { return c.windows }
