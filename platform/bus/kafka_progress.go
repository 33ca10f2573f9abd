package bus

import (
	"context"
	"errors"
	"fmt"
	"sort"

	"github.com/IBM/sarama"
	"github.com/jackc/pgx/v5"
)

// claimOffsets moves a partition's progress past a window, and returns the
// records from the old progress on.
func claimOffsets(ctx context.Context, tx pgx.Tx, name string, w window) ([]Record, error) {
	var next int64
	err := tx.QueryRow(ctx, `
		UPDATE platform.progress AS moved SET next_offset = greatest(old.next_offset, $4)
		FROM platform.progress AS old
		WHERE (old.topic, old.lane, old.topic_id) = ($1, $2, $3) AND (moved.topic, moved.lane) = ($1, $2)
		RETURNING old.next_offset`,
		name, w.lane, w.topicID, w.records[len(w.records)-1].Offset+1).Scan(&next)
	switch {
	case errors.Is(err, pgx.ErrNoRows), err == nil && next < w.from:
		return nil, errRewound
	case err != nil:
		return nil, fmt.Errorf("move the progress of %s: %w", name, err)
	}
	return w.records[sort.Search(len(w.records), func(i int) bool { return w.records[i].Offset >= next }):], nil
}

// resume returns the offset at which to read a partition. It notices what
// sarama would pass over in silence: a recreated topic, and records that
// expired or were lost before they were read.
func (k *kafkaBroker) resume(ctx context.Context, name, topicID string, partition int32) (next int64, err error) {
	err = pgx.BeginFunc(ctx, k.db, func(tx pgx.Tx) error {
		var (
			storedID string
			expired  int64
		)
		// The row is locked before Kafka is asked, so progress cannot pass the answer.
		err := tx.QueryRow(ctx, `
			INSERT INTO platform.progress AS p (topic, lane, topic_id, next_offset) VALUES ($1, $2, '', 0)
			ON CONFLICT (topic, lane) DO UPDATE SET next_offset = p.next_offset
			RETURNING topic_id, next_offset`, name, partition).Scan(&storedID, &next)
		if err != nil {
			return err
		}
		oldest, err := k.client.GetOffset(name, partition, sarama.OffsetOldest)
		if err != nil {
			return err
		}
		end, err := k.client.GetOffset(name, partition, sarama.OffsetNewest)
		if err != nil {
			return err
		}
		logger := k.logger.With("topic", name, "partition", partition)
		switch {
		case storedID == "":
			next = oldest
		case storedID != topicID:
			logger.WarnContext(ctx, "the topic was recreated; reading it from the start")
			next = oldest
		case next < oldest:
			logger.ErrorContext(ctx, "records expired before they were read", "count", oldest-next)
			next, expired = oldest, oldest-next
		case next > end:
			logger.ErrorContext(ctx, "Kafka lost records that had been read; going on from its end", "count", next-end)
			next = end
		}
		_, err = tx.Exec(ctx, `UPDATE platform.progress SET topic_id = $3, next_offset = $4, expired = expired + $5 WHERE topic = $1 AND lane = $2`,
			name, partition, topicID, next, expired)
		return err
	})
	if err != nil {
		return 0, fmt.Errorf("find where to resume %s: %w", name, err)
	}
	return next, nil
}
