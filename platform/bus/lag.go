package bus

import (
	"context"
	"fmt"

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

// A Stage is one topic and its consumer, across all replicas.
type Stage struct {
	Topic   string `json:"topic" example:"behavior.events"`
	Lag     int64  `json:"lag" doc:"Records not yet handled. One of hotboard's own records holds many events."`
	Expired int64  `json:"expired" doc:"Records that Kafka has ever dropped before they were read."`
}

// Stages returns the topics in the order in which data flows. With withKafka
// false, it counts only what waits in PostgreSQL.
func (b *Bus) Stages(ctx context.Context, withKafka bool) ([]Stage, error) {
	stages := make([]Stage, len(b.subscriptions))
	for i, s := range b.subscriptions {
		var (
			name string
			ends topicEnds
			err  error
		)
		if s.fromKafka && withKafka {
			name = b.kafka.name(s.topic)
			if ends, err = within(ctx, func() (topicEnds, error) { return b.kafka.ends(name) }); err != nil {
				return nil, err
			}
		}
		stages[i].Topic = s.topic.Name
		err = b.db.QueryRow(ctx, `
			SELECT (SELECT count(*) FROM platform.queue WHERE topic = $1) + coalesce(sum(greatest(ends.next - CASE WHEN p.topic_id = $4 THEN p.next_offset ELSE 0 END, 0)), 0),
				coalesce(sum(p.expired), 0)
			FROM unnest($3::bigint[]) WITH ORDINALITY AS ends (next, n)
			LEFT JOIN platform.progress p ON p.topic = $2 AND p.lane = ends.n - 1`,
			s.topic.Name, name, ends.next, ends.topicID).Scan(&stages[i].Lag, &stages[i].Expired)
		if err != nil {
			return nil, fmt.Errorf("read the lag of %s: %w", s.topic.Name, err)
		}
	}
	return stages, nil
}

// Gauges reports a stage as metrics.
func (s Stage) Gauges(set telemetry.SetGauge) {
	set("lag_records", "Records not yet handled, on all replicas.", float64(s.Lag), "topic", s.Topic)
	set("expired_records", "Records that Kafka dropped before they were read.", float64(s.Expired), "topic", s.Topic)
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
