package bus

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/IBM/sarama"
)

// notesTopic holds, for ever, the little that a database cannot know of its
// topics because it is another one, or was restored from a backup.
var notesTopic = Topic{Name: "installation", Retention: -time.Millisecond, Ordered: true}

// A note names an installation, or gives the epochs of a partition.
type note struct {
	Installation string  `json:"installation,omitempty"`
	TopicID      string  `json:"topic_id,omitempty"`
	Partition    int32   `json:"partition,omitempty"`
	Epochs       []int64 `json:"epochs,omitempty"`
}

type notes []note

// owner returns the installation that came first, or "".
func (all notes) owner() string {
	for _, n := range all {
		if n.Installation != "" {
			return n.Installation
		}
	}
	return ""
}

func (all notes) epochs(topicID string, partition int32) (latest []int64) {
	for _, n := range all {
		if n.TopicID == topicID && n.Partition == partition {
			latest = n.Epochs
		}
	}
	return latest
}

// A TakenError says that another database uses the topics of a prefix. The two
// would share their consumer groups, and each count a part of both sites' events.
type TakenError struct{ Topic string }

func (e *TakenError) Error() string {
	return "the Kafka topics with this prefix belong to another hotboard database: choose another prefix, or check the database URL. " +
		"To take them over on purpose, with the records in them, stop every replica of the other and delete the topic " + e.Topic
}

// claim makes the prefix this installation's, unless it is another's. Of two
// that start together, Kafka's order decides.
func (k *kafkaBroker) claim(ctx context.Context) error {
	all, err := k.readNotes()
	if err == nil && all.owner() == "" {
		if err = k.writeNote(ctx, note{Installation: k.config.Installation}); err == nil {
			all, err = k.readNotes()
		}
	}
	switch owner := all.owner(); {
	case err != nil:
		return err
	case owner != "" && owner != k.config.Installation:
		return &TakenError{k.name(notesTopic)}
	}
	return nil
}

func (k *kafkaBroker) writeNote(ctx context.Context, n note) error {
	value, err := json.Marshal(n)
	if err != nil {
		return err
	}
	if err := k.ensureTopic(notesTopic, 1); err != nil {
		return err
	}
	return k.publish(ctx, notesTopic, []Outgoing{{Value: value}})
}

// readNotes tries for a while, since a topic that another replica has just made has no leader yet.
func (k *kafkaBroker) readNotes() (notes, error) {
	name := k.name(notesTopic)
	for deadline := time.Now().Add(5 * time.Second); ; time.Sleep(50 * time.Millisecond) {
		_, err := k.describe(name)
		if errors.Is(err, sarama.ErrUnknownTopicOrPartition) {
			return nil, nil
		}
		var all notes
		if err == nil {
			if all, err = k.fetchNotes(name); err == nil {
				return all, nil
			}
		}
		if time.Now().After(deadline) {
			return nil, fmt.Errorf("read the topic %s: %w", name, err)
		}
	}
}

// fetchNotes asks the leader itself: a consumer would go on waiting at the end, and hold up the shared connection.
func (k *kafkaBroker) fetchNotes(name string) (all notes, _ error) {
	leader, err1 := k.client.Leader(name, 0)
	next, err2 := k.client.GetOffset(name, 0, sarama.OffsetOldest)
	end, err3 := k.client.GetOffset(name, 0, sarama.OffsetNewest)
	if err := errors.Join(err1, err2, err3); err != nil {
		return nil, err
	}
	for next < end {
		request := &sarama.FetchRequest{Version: 4, MaxBytes: MaxRecordBytes}
		request.AddBlock(name, 0, next, MaxRecordBytes, -1)
		response, err := leader.Fetch(request)
		if err != nil {
			return nil, err
		}
		block, from := response.GetBlock(name, 0), next
		if block == nil {
			return nil, sarama.ErrIncompleteResponse
		}
		if !errors.Is(block.Err, sarama.ErrNoError) {
			return nil, block.Err
		}
		for _, set := range block.RecordsSet {
			if set.RecordBatch == nil || set.RecordBatch.PartialTrailingRecord {
				continue
			}
			for _, record := range set.RecordBatch.Records {
				if n := (note{}); json.Unmarshal(record.Value, &n) == nil {
					all = append(all, n)
				}
			}
			next = set.RecordBatch.LastOffset() + 1
		}
		if next == from {
			return nil, sarama.ErrIncompleteResponse
		}
	}
	return all, nil
}
