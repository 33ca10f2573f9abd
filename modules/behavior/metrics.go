package behavior

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct {
	posted, relayed    prometheus.Counter
	counted, duplicate prometheus.Counter
	// filtered has the label reason.
	filtered *prometheus.CounterVec
}

func newMetrics(registerer prometheus.Registerer) metrics {
	with := promauto.With(registerer)
	accepted := with.NewCounterVec(prometheus.CounterOpts{Name: "events_accepted_total", Help: "Events made durable."}, []string{"via"})
	return metrics{
		posted: accepted.WithLabelValues("http"), relayed: accepted.WithLabelValues("kafka"),
		counted:   with.NewCounter(prometheus.CounterOpts{Name: "events_counted_total", Help: "Events applied to the counts."}),
		duplicate: with.NewCounter(prometheus.CounterOpts{Name: "events_duplicate_total", Help: "Resends, and further views in one slot."}),
		filtered:  with.NewCounterVec(prometheus.CounterOpts{Name: "events_filtered_total", Help: "Public views that were left out."}, []string{"reason"}),
	}
}
