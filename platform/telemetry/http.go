package telemetry

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/hotboard/hotboard/platform/httpapi"
)

// Routes adds the call that Prometheus scrapes.
func (t *Telemetry) Routes(api *httpapi.API) {
	httpapi.Register(api, httpapi.Operation{
		ID: "get-metrics", Route: "GET /metrics", Access: httpapi.Scrapers,
		Response: "", ResponseType: "text/plain",
		Tag: "Operations", Summary: "Read this replica's metrics, for Prometheus",
	}, func(context.Context, *struct{}) (*huma.StreamResponse, error) {
		return &huma.StreamResponse{Body: func(out huma.Context) {
			r, w := humago.Unwrap(out)
			promhttp.HandlerFor(t.registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError}).ServeHTTP(w, r)
		}}, nil
	})
}

// Measure times and traces the requests of a ServeMux. It records a route's
// pattern and never its URL, which may hold a key or a reader's id.
func (t *Telemetry) Measure(mux http.Handler) http.Handler {
	seconds := promauto.With(t.Metrics).NewHistogramVec(prometheus.HistogramOpts{
		Name: "http_request_seconds", Help: "How long requests took.", Buckets: prometheus.ExponentialBuckets(0.0005, 4, 9),
	}, []string{"route", "status"})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		began, answer := time.Now(), &statusWriter{ResponseWriter: w}
		var span trace.Span
		if t.provider != nil {
			ctx := propagation.TraceContext{}.Extract(r.Context(), propagation.HeaderCarrier(r.Header))
			ctx, span = t.Tracer.Start(ctx, "", trace.WithSpanKind(trace.SpanKindServer))
			defer span.End()
			r = r.WithContext(ctx)
		}
		mux.ServeHTTP(answer, r)

		route, status := cmp.Or(r.Pattern, "other"), cmp.Or(answer.status, http.StatusOK)
		seconds.WithLabelValues(route, strconv.Itoa(status)).Observe(time.Since(began).Seconds())
		if span != nil {
			span.SetName(route)
			span.SetAttributes(attribute.Int("http.response.status_code", status))
			if status >= http.StatusInternalServerError {
				span.SetStatus(codes.Error, "")
			}
		}
	})
}

type statusWriter struct {
	http.ResponseWriter
	status int
}

func (w *statusWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

// Unwrap lets an http.ResponseController flush, and set deadlines.
func (w *statusWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
