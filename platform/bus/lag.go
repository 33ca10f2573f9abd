package bus

import (
	"context"
	"fmt"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/hotboard/hotboard/platform/telemetry"
)

type metrics struct {
	delay *prometheus.HistogramVec
	dead  *prometheus.CounterVec
}

func newMetrics(registerer prometheus.Registerer) metrics {
	with := promauto.With(registerer)
	return metrics{
		delay: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "freshness_seconds", Help: "The age of a window's oldest record when the window was committed.",
			Buckets: []float64{0.025, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600},
		}, []string{"topic"}),
		dead: with.NewCounterVec(prometheus.CounterOpts{Name: "dead_lettered_total", Help: "Records that became dead letters."}, []string{"topic"}),
	}
}

const (
	// A lane is stalled if it has records, and has not moved for this long.
	stalledAfter = time.Minute
	// foreignSlack allows for the markers and aborted records of other programs' transactions, which are never handled.
	foreignSlack = 16
)

// A Stage is one topic and its consumer, across all replicas.
type Stage struct {
	Topic   string `json:"topic" example:"behavior.events"`
	Lag     int64  `json:"lag" doc:"Records not yet handled. One of hotboard's own records holds many events."`
	Expired int64  `json:"expired" doc:"Records that Kafka has ever dropped before they were read."`

	expiredAt            float64 // in Unix seconds, or 0
	stalledLanes         int64
	copies, wantedCopies int
}

// Stages returns the topics in the order in which data flows. With withKafka
// false, the lag is only what waits in PostgreSQL.
func (b *Bus) Stages(ctx context.Context, withKafka bool) ([]Stage, error) {
	stages := make([]Stage, len(b.subscriptions))
	for i, s := range b.subscriptions {
		stage := &stages[i]
		stage.Topic = s.topic.Name
		err := b.db.QueryRow(ctx, `SELECT count(*), count(DISTINCT lane) FILTER (WHERE at < $2) FROM platform.queue WHERE topic = $1`,
			s.topic.Name, b.queue.now().Add(-stalledAfter)).Scan(&stage.Lag, &stage.stalledLanes)
		if err == nil && s.fromKafka {
			err = b.kafka.addTo(ctx, stage, s.topic, withKafka)
		}
		if err != nil {
			return nil, fmt.Errorf("read the lag of %s: %w", s.topic.Name, err)
		}
	}
	return stages, nil
}

// addTo adds what is known of a topic in Kafka to its stage.
func (k *kafkaBroker) addTo(ctx context.Context, stage *Stage, topic Topic, withKafka bool) (err error) {
	var (
		name                = k.name(topic)
		ends                topicEnds
		slack, lag, stalled int64
	)
	if withKafka {
		if ends, err = within(ctx, func() (topicEnds, error) { return k.ends(name) }); err != nil {
			return err
		}
		stage.copies, stage.wantedCopies = ends.copies, k.wantedCopies()
	}
	if topic.Foreign {
		slack = foreignSlack
	}
	err = k.db.QueryRow(ctx, `
		SELECT coalesce(sum(lag), 0), count(*) FILTER (WHERE lag > $4 AND coalesce(moved_at < now() - $5::interval, true)),
			coalesce(sum(expired), 0), coalesce(extract(epoch FROM max(expired_at)), 0)
		FROM (SELECT * FROM platform.progress WHERE topic = $1) p
		FULL JOIN unnest($2::bigint[]) WITH ORDINALITY AS ends (next, n) ON p.lane = ends.n - 1,
		LATERAL (SELECT greatest(ends.next - CASE WHEN p.topic_id = $3 THEN p.next_offset ELSE 0 END, 0) AS lag) behind`,
		name, ends.next, ends.topicID, slack, stalledAfter).Scan(&lag, &stalled, &stage.Expired, &stage.expiredAt)
	stage.Lag, stage.stalledLanes = stage.Lag+lag, max(stage.stalledLanes, stalled)
	return err
}

// Warnings returns what an operator should know of a stage.
func (s Stage) Warnings() (warnings []string) {
	if s.Expired > 0 {
		warnings = append(warnings, fmt.Sprintf("%d records of %s expired before they were read", s.Expired, s.Topic))
	}
	if s.copies < s.wantedCopies {
		warnings = append(warnings, fmt.Sprintf("Kafka has brokers for %d copies of %s and keeps %d: add replicas with kafka-reassign-partitions, and check min.insync.replicas",
			s.wantedCopies, s.Topic, s.copies))
	}
	return warnings
}

// Gauges reports a stage as metrics.
func (s Stage) Gauges(set telemetry.SetGauge) {
	set("lag_records", "Records not yet handled, on all replicas.", float64(s.Lag), "topic", s.Topic)
	set("stalled_lanes", "Lanes that have records, and have not moved for a minute.", float64(s.stalledLanes), "topic", s.Topic)
	set("expired_records", "Records that Kafka dropped before they were read.", float64(s.Expired), "topic", s.Topic)
	set("expired_timestamp_seconds", "When records were last found to have expired, or 0.", s.expiredAt, "topic", s.Topic)
}

// within stops waiting for a call that takes no context when ctx ends.
func within[T any](ctx context.Context, call func() (T, error)) (zero T, _ error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = call()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return zero, ctx.Err()
	}
}
