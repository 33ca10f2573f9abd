package telemetry

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

const scrapeTimeout = 3 * time.Second

// A SetGauge function reports the value of a gauge, with at most one label: its name, then its value.
type SetGauge func(name, help string, value float64, label ...string)

// OnScrape adds gauges that read looks up when they are asked for. Those it cannot tell, it leaves out.
func OnScrape(metrics prometheus.Registerer, read func(context.Context, SetGauge)) {
	metrics.MustRegister(gauges(read))
}

type gauges func(context.Context, SetGauge)

func (gauges) Describe(chan<- *prometheus.Desc) {}

func (g gauges) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	g(ctx, func(name, help string, value float64, label ...string) {
		half := len(label) / 2
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, label[:half], nil), prometheus.GaugeValue, value, label[half:]...)
	})
}
