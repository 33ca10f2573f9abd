package bus

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/IBM/sarama"
)

// ensureTopic creates a topic if it is missing, and waits until it is usable.
func (k *kafkaBroker) ensureTopic(topic Topic, lanes int) error {
	name := k.name(topic)
	// Look first: the site may have made the topic, and not allow us to.
	found, err := k.describe(name)
	if errors.Is(err, sarama.ErrUnknownTopicOrPartition) {
		if err := k.createTopic(name, topic, lanes); err != nil {
			return fmt.Errorf("create the topic %s: %w", name, err)
		}
	}
	for deadline := time.Now().Add(10 * time.Second); err != nil && time.Now().Before(deadline); {
		time.Sleep(20 * time.Millisecond)
		found, err = k.describe(name)
	}
	switch {
	case err != nil:
		return err
	case !topic.Foreign && len(found.Partitions) < lanes:
		return fmt.Errorf("the topic %s has %d partitions, and needs one for each of %d lanes", name, len(found.Partitions), lanes)
	}
	return nil
}

// wantedCopies is three if the live brokers allow: with two that must acknowledge, they survive the loss of one.
func (k *kafkaBroker) wantedCopies() int { return min(len(k.client.Brokers()), 3) }

func (k *kafkaBroker) createTopic(name string, topic Topic, lanes int) error {
	admin, err := sarama.NewClusterAdminFromClient(k.client) // closing it would close the client
	if err != nil {
		return err
	}
	copies := k.wantedCopies()
	err = admin.CreateTopic(name, &sarama.TopicDetail{
		NumPartitions: int32(lanes), ReplicationFactor: int16(copies),
		ConfigEntries: map[string]*string{
			"min.insync.replicas":    new(strconv.Itoa(max(copies-1, 1))),
			"retention.ms":           new(strconv.FormatInt(topic.Retention.Milliseconds(), 10)),
			"segment.ms":             new(strconv.FormatInt((24 * time.Hour).Milliseconds(), 10)), // only closed segments expire
			"cleanup.policy":         new("delete"),
			"message.timestamp.type": new("LogAppendTime"),
		},
	}, false)
	if errors.Is(err, sarama.ErrTopicAlreadyExists) {
		return nil
	}
	return err
}

// describe asks the cluster, not the client's cache, which lacks topic ids.
func (k *kafkaBroker) describe(name string) (*sarama.TopicMetadata, error) {
	if err := k.client.RefreshMetadata(name); err != nil {
		return nil, fmt.Errorf("describe the topic %s: %w", name, err)
	}
	leader, err := k.client.Leader(name, 0)
	if err != nil {
		return nil, fmt.Errorf("describe the topic %s: %w", name, err)
	}
	response, err := leader.GetMetadata(sarama.NewMetadataRequest(k.client.Config().Version, []string{name}))
	switch {
	case err != nil:
	case len(response.Topics) != 1:
		err = sarama.ErrIncompleteResponse
	case !errors.Is(response.Topics[0].Err, sarama.ErrNoError):
		err = response.Topics[0].Err
	default:
		return response.Topics[0], nil
	}
	return nil, fmt.Errorf("describe the topic %s: %w", name, err)
}

// topicEnds has the offset that the next record of each partition will get.
// Offsets mean something only together with the topic's id.
type topicEnds struct {
	topicID string
	next    []int64
	// copies is the least that a partition has.
	copies int
}

func (k *kafkaBroker) ends(name string) (topicEnds, error) {
	described, err := k.describe(name)
	if err != nil {
		return topicEnds{}, err
	}
	ends := topicEnds{described.Uuid.String(), make([]int64, len(described.Partitions)), math.MaxInt}
	for partition := range ends.next {
		ends.copies = min(ends.copies, len(described.Partitions[partition].Replicas))
		if ends.next[partition], err = k.client.GetOffset(name, int32(partition), sarama.OffsetNewest); err != nil {
			return topicEnds{}, fmt.Errorf("find the end of %s: %w", name, err)
		}
	}
	return ends, nil
}

// checkTopic returns errRewound if the topic is no longer the one in which a
// window's reading began. Sarama fetches by name, so in a recreated topic it goes
// on from its old offset: it would skip the first records, and take the rest for the old topic's.
func (k *kafkaBroker) checkTopic(ctx context.Context, topic Topic, w window) error {
	described, err := within(ctx, func() (*sarama.TopicMetadata, error) { return k.describe(k.name(topic)) })
	if err == nil && described.Uuid.String() != w.topicID {
		return errRewound
	}
	return err
}
