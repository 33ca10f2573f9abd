// Package bus carries records between modules through one Watermill router,
// over Kafka or over a PostgreSQL table, and hands each record to its consumer
// exactly once.
//
// Two choices make that possible. One Watermill message holds a whole window
// of one lane, so nothing is acknowledged before it is committed. And a
// consumer works inside the transaction that marks its records done, so a
// redelivery finds nothing new.
package bus

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/zeebo/xxh3"
	"go.opentelemetry.io/otel/trace"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/hotboard/hotboard/platform/telemetry"
)

// MaxRecordBytes is the size up to which producers may pack a record. Kafka's
// default limit is 1 MB, and an item may cross this line by its own size.
const MaxRecordBytes = 512 << 10

// A Topic is a named stream of records with one consumer.
type Topic struct {
	Name string
	// Retention is how long Kafka keeps records, if the bus creates the topic.
	Retention time.Duration
	// Ordered topics use only lane 0.
	Ordered bool
	// Foreign topics are written by other programs, so they exist only with
	// Kafka, and may have any number of partitions.
	Foreign bool
	// Unprefixed topics have a name that someone else chose.
	Unprefixed bool
}

// An Outgoing record is one to publish. Records of one lane keep their order.
type Outgoing struct {
	Lane  int
	Value []byte
}

// Config describes a bus.
type Config struct {
	DB *pgxpool.Pool
	// Lanes must be the same at every start: a key's lane depends on it.
	Lanes int
	// Kafka carries the records if it names brokers.
	Kafka     KafkaConfig
	Now       func() time.Time
	Logger    *slog.Logger
	Telemetry *telemetry.Telemetry
}

// A Bus publishes records and runs their consumers.
type Bus struct {
	db      *pgxpool.Pool
	lanes   int
	logger  *slog.Logger
	tracer  trace.Tracer
	metrics metrics
	backlog *backlog
	queue   *queue
	kafka   *kafkaBroker // nil if PostgreSQL carries everything
	router  *message.Router
	// publishers keeps half of the pool from transactions that wait for Kafka, so that reads outlast its outage.
	publishers *semaphore.Weighted
	// subscriptions are in the order of Consume, which is the order in which data flows.
	subscriptions []*subscription
}

// New returns a bus. Add consumers with Consume, then call Prepare and Run.
func New(cfg Config) (*Bus, error) {
	b := &Bus{
		db: cfg.DB, lanes: cfg.Lanes, logger: cfg.Logger, tracer: cfg.Telemetry.Tracer, metrics: newMetrics(cfg.Telemetry.Metrics),
		backlog: &backlog{behind: map[any]time.Time{}}, queue: newQueue(cfg.DB, cfg.Now, cfg.Logger),
		publishers: semaphore.NewWeighted(int64(max(cfg.DB.Config().MaxConns/2, 1))),
	}
	var err error
	if b.router, err = b.newRouter(); err != nil {
		return nil, err
	}
	if len(cfg.Kafka.Brokers) > 0 {
		if b.kafka, err = connectKafka(cfg.Kafka, cfg.DB, cfg.Logger); err != nil {
			return nil, err
		}
	}
	return b, nil
}

// Lanes returns the number of lanes.
func (b *Bus) Lanes() int { return b.lanes }

// Lane returns the lane of a key. Stored state depends on it: it can never change.
func (b *Bus) Lane(key []byte) int { return int(xxh3.Hash(key) % uint64(b.lanes)) }

// Publish returns once the records are durable. After an error, any of them
// may have been stored all the same.
func (b *Bus) Publish(ctx context.Context, topic Topic, records []Outgoing) error {
	if b.kafka != nil {
		return b.kafka.publish(ctx, topic, records)
	}
	return b.queue.insert(ctx, b.db, topic.Name, records)
}

// Stage publishes the records if tx commits. With Kafka they pass through an
// outbox and may arrive twice, so they must be harmless twice.
func (b *Bus) Stage(ctx context.Context, tx pgx.Tx, topic Topic, records []Outgoing) error {
	if b.kafka != nil {
		topic = outboxOf(topic)
	}
	return b.queue.insert(ctx, tx, topic.Name, records)
}

// Enqueue publishes the records if tx commits, exactly once. They bypass Kafka,
// so only hotboard's own consumer sees them, and in no order with Kafka's.
func (b *Bus) Enqueue(ctx context.Context, tx pgx.Tx, topic Topic, records []Outgoing) error {
	return b.queue.insert(ctx, tx, topic.Name, records)
}

// Prepare creates the Kafka topics that are missing, or returns a [*TakenError].
// Without Kafka, it takes back what an earlier start left waiting for it.
func (b *Bus) Prepare(ctx context.Context) error {
	if b.kafka == nil {
		return b.emptyOutbox(ctx)
	}
	if err := b.kafka.claim(ctx); err != nil {
		return err
	}
	for _, s := range b.subscriptions {
		if s.fromKafka {
			if err := b.kafka.ensureTopic(s.topic, b.lanesOf(s.topic)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Run handles records until ctx ends. A window in progress then rolls back,
// and comes again at the next start.
func (b *Bus) Run(ctx context.Context) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() error {
		b.queue.listen(groupCtx)
		return nil
	})
	group.Go(func() error {
		// The router waits for its subscribers, and those for a broker that may be silent.
		patient, giveUp := context.WithCancel(context.WithoutCancel(ctx))
		defer giveUp()
		context.AfterFunc(groupCtx, func() { time.AfterFunc(closeTimeout, giveUp) })
		_, err := within(patient, func() (struct{}, error) { return struct{}{}, b.router.Run(groupCtx) })
		switch {
		case ctx.Err() != nil:
			return nil
		case err == nil: // which is how the router reports that its handlers died
			err = errors.New("all handlers stopped")
		}
		return fmt.Errorf("run the bus: %w", err)
	})
	return group.Wait()
}

// Close drops the connections to Kafka.
func (b *Bus) Close() error {
	if b.kafka == nil {
		return nil
	}
	// A silent broker would hold this up for minutes, for writes that nobody waits for any more.
	ctx, cancel := context.WithTimeout(context.Background(), goodbyeTimeout)
	defer cancel()
	_, err := within(ctx, func() (struct{}, error) { return struct{}{}, b.kafka.close() })
	if ctx.Err() != nil {
		b.logger.WarnContext(ctx, "leaving Kafka without a goodbye")
		return nil
	}
	return err
}

func (b *Bus) lanesOf(topic Topic) int {
	if topic.Ordered {
		return 1
	}
	return b.lanes
}

// PingKafka checks that the cluster answers. Without Kafka it must not be called.
func (b *Bus) PingKafka(ctx context.Context) error {
	_, err := within(ctx, func() (struct{}, error) { return struct{}{}, b.kafka.client.RefreshMetadata() })
	return err
}
