// Package telemetry sets up Prometheus metrics and OpenTelemetry traces, and
// measures HTTP requests. Other packages declare their own metrics and spans.
package telemetry

import (
	"context"
	"fmt"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"
)

const (
	service      = "hotboard"
	flushTimeout = 3 * time.Second
)

// A Telemetry is that of one server.
type Telemetry struct {
	// Metrics puts hotboard_ before every name.
	Metrics prometheus.Registerer
	Tracer  trace.Tracer

	registry *prometheus.Registry
	provider *sdktrace.TracerProvider // nil without traces
}

// Open sends a share of all traces to an OTLP/HTTP endpoint, or none if that is empty.
func Open(ctx context.Context, endpoint string, share float64) (*Telemetry, error) {
	t := &Telemetry{registry: prometheus.NewRegistry(), Tracer: noop.Tracer{}}
	t.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	t.Metrics = prometheus.WrapRegistererWithPrefix(service+"_", t.registry)
	if endpoint == "" {
		return t, nil
	}
	exporter, err := otlptracehttp.New(ctx, otlptracehttp.WithEndpointURL(endpoint))
	if err != nil {
		return nil, fmt.Errorf("export traces: %w", err)
	}
	// Anyone can send a traceparent, so a remote parent cannot demand to be sampled.
	byShare := sdktrace.TraceIDRatioBased(share)
	t.provider = sdktrace.NewTracerProvider(
		sdktrace.WithBatcher(exporter), sdktrace.WithSampler(sdktrace.ParentBased(byShare, sdktrace.WithRemoteParentSampled(byShare))),
		sdktrace.WithResource(resource.NewSchemaless(attribute.String("service.name", service))),
	)
	t.Tracer = t.provider.Tracer(service)
	return t, nil
}

// Close sends the last spans. A collector that is down does not fail a shutdown.
func (t *Telemetry) Close() error {
	if t.provider != nil {
		ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
		defer cancel()
		_ = t.provider.Shutdown(ctx)
	}
	return nil
}
