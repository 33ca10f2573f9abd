package bus

import (
	"context"
	"fmt"
	"time"
)

// Sync returns once every record published before the call has been handled,
// and so has all that its consumers published in turn. What other programs
// have written to Kafka is left out.
//
// It notes where each stage ends and waits for that point, stage by stage.
// Waiting for no lag at all would never end under load.
func (b *Bus) Sync(ctx context.Context) error {
	for _, s := range b.subscriptions {
		if err := b.awaitQueue(ctx, s.topic); err != nil {
			return err
		}
		if s.fromKafka && !s.topic.Foreign {
			if err := b.awaitKafka(ctx, s.topic); err != nil {
				return err
			}
		}
	}
	return nil
}

// lanesOfQueue lets a query look at one end of each lane, along the index.
const lanesOfQueue = `FROM generate_series(0, $2 - 1) AS lanes (lane), LATERAL (
	SELECT min(id) AS first, max(id) AS last FROM platform.queue WHERE topic = $1 AND lane = lanes.lane) ends`

func (b *Bus) awaitQueue(ctx context.Context, topic Topic) error {
	var last *int64
	if err := b.db.QueryRow(ctx, `SELECT max(last) `+lanesOfQueue, topic.Name, b.lanes).Scan(&last); err != nil {
		return fmt.Errorf("find the end of %s: %w", topic.Name, err)
	}
	if last == nil {
		return nil
	}
	return b.await(ctx, `SELECT coalesce(min(first) > $3, true) `+lanesOfQueue, topic.Name, b.lanes, *last)
}

func (b *Bus) awaitKafka(ctx context.Context, topic Topic) error {
	name := b.kafka.name(topic)
	ends, err := within(ctx, func() (topicEnds, error) { return b.kafka.ends(name) })
	if err != nil {
		return err
	}
	return b.await(ctx, `
		SELECT bool_and(coalesce(p.next_offset, 0) >= ends.next)
		FROM unnest($2::bigint[]) WITH ORDINALITY AS ends (next, n)
		LEFT JOIN platform.progress p ON p.topic = $1 AND p.lane = ends.n - 1 AND p.topic_id = $3`, name, ends.next, ends.topicID)
}

// await repeats a query until it yields true.
func (b *Bus) await(ctx context.Context, sql string, args ...any) error {
	for pause := 2 * time.Millisecond; ; pause = min(pause*3/2, 25*time.Millisecond) {
		var reached bool
		if err := b.db.QueryRow(ctx, sql, args...).Scan(&reached); err != nil {
			return fmt.Errorf("wait for the bus: %w", err)
		}
		if reached {
			return nil
		}
		if !sleep(ctx, pause) {
			return ctx.Err()
		}
	}
}
