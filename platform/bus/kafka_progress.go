package bus

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"

	"github.com/IBM/sarama"
	"github.com/jackc/pgx/v5"
)

// claimOffsets moves a partition's progress past a window, and returns the
// records from the old progress on, in one run for each source.
func claimOffsets(ctx context.Context, tx pgx.Tx, name string, w window) ([][]Record, error) {
	var (
		next   int64
		epochs []int64
	)
	err := tx.QueryRow(ctx, `
		UPDATE platform.progress AS moved SET next_offset = greatest(old.next_offset, $4), moved_at = now()
		FROM platform.progress AS old
		WHERE (old.topic, old.lane, old.topic_id) = ($1, $2, $3) AND (moved.topic, moved.lane) = ($1, $2)
		RETURNING old.next_offset, old.epochs`,
		name, w.lane, w.topicID, w.records[len(w.records)-1].Offset+1).Scan(&next, &epochs)
	switch {
	case errors.Is(err, pgx.ErrNoRows), err == nil && next < w.from:
		return nil, errRewound
	case err != nil:
		return nil, fmt.Errorf("move the progress of %s: %w", name, err)
	}

	// A record belongs to the latest epoch that began at or before its offset.
	var runs [][]Record
	_, rest := cutAt(w.records, next)
	for epoch, first := range slices.Backward(slices.Concat([]int64{0}, epochs)) {
		var run []Record
		if rest, run = cutAt(rest, first); len(run) == 0 {
			continue
		}
		source := fmt.Sprintf("%s/%d/%d", w.topicID, w.lane, epoch)
		for i := range run {
			run[i].Source = source
		}
		runs = slices.Insert(runs, 0, run)
	}
	return runs, nil
}

func cutAt(records []Record, offset int64) (before, from []Record) {
	i := sort.Search(len(records), func(i int) bool { return records[i].Offset >= offset })
	return records[:i], records[i:]
}

// resume returns the offset at which to read a partition. It notices what
// sarama would pass over in silence: a recreated topic, and records that
// expired or were lost before they were read.
//
// When Kafka loses the end of a partition it uses those offsets again, which
// begins an epoch. That is noted in Kafka too: a database restored from an
// earlier backup must give each record the source that it had the first time.
func (k *kafkaBroker) resume(ctx context.Context, name, topicID string, partition int32, noted []int64) (next int64, err error) {
	err = pgx.BeginFunc(ctx, k.db, func(tx pgx.Tx) error {
		var (
			storedID string
			epochs   []int64
			expired  int64
		)
		// The row is locked before Kafka is asked, so progress cannot pass the answer.
		err := tx.QueryRow(ctx, `
			INSERT INTO platform.progress AS p (topic, lane, topic_id, next_offset) VALUES ($1, $2, '', 0)
			ON CONFLICT (topic, lane) DO UPDATE SET next_offset = p.next_offset
			RETURNING topic_id, next_offset, epochs`, name, partition).Scan(&storedID, &next, &epochs)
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
		if storedID != topicID {
			if storedID != "" {
				logger.WarnContext(ctx, "the topic was recreated; reading it from the start")
			}
			next, epochs = oldest, noted
		}
		if len(noted) > len(epochs) {
			next, epochs = min(next, slices.Min(noted[len(epochs):])), noted
		}
		switch {
		case next < oldest:
			logger.ErrorContext(ctx, "records expired before they were read", "count", oldest-next)
			next, expired = oldest, oldest-next
		case next > end:
			logger.ErrorContext(ctx, "Kafka lost records that had been read; going on from its end", "count", next-end)
			next, epochs = end, append(epochs, end)
		}
		if len(epochs) > len(noted) {
			if err := k.writeNote(ctx, note{TopicID: topicID, Partition: partition, Epochs: epochs}); err != nil {
				return err
			}
		}
		_, err = tx.Exec(ctx, `
			UPDATE platform.progress SET topic_id = $3, next_offset = $4, epochs = $5,
				expired = expired + $6, expired_at = CASE WHEN $6 > 0 THEN now() ELSE expired_at END
			WHERE topic = $1 AND lane = $2`, name, partition, topicID, next, epochs, expired)
		return err
	})
	if err != nil {
		return 0, fmt.Errorf("find where to resume %s: %w", name, err)
	}
	return next, nil
}
