package bus

import (
	"context"
	"slices"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"
)

const (
	// spanHeader is the Kafka header with the result of spanOf.
	spanHeader = "hotboard-span"
	// maxLinks bounds the traces that one span joins.
	maxLinks = 32
)

// spanOf returns the ids of ctx's trace and span, to travel with its records, or nil if it is not recorded.
func spanOf(ctx context.Context) []byte {
	span := trace.SpanContextFromContext(ctx)
	if !span.IsSampled() {
		return nil
	}
	traceID, spanID := span.TraceID(), span.SpanID()
	return slices.Concat(traceID[:], spanID[:])
}

// Causes are the traced requests behind work that is done for many at once.
type Causes []trace.Link

// Add notes ctx's span, if it is recorded.
func (c *Causes) Add(ctx context.Context) { c.add(spanOf(ctx)) }

func (c *Causes) add(ids []byte) {
	const split = len(trace.TraceID{})
	if len(ids) == split+len(trace.SpanID{}) && len(*c) < maxLinks {
		*c = append(*c, trace.Link{SpanContext: trace.NewSpanContext(trace.SpanContextConfig{
			TraceID: trace.TraceID(ids), SpanID: trace.SpanID(ids[split:]), TraceFlags: trace.FlagsSampled,
		})})
	}
}

// Trace starts the span of shared work. It goes on with the first cause's
// trace, and links to the others. Without causes there is no span.
func (b *Bus) Trace(ctx context.Context, name string, causes Causes, attributes ...attribute.KeyValue) (_ context.Context, end func()) {
	if len(causes) == 0 {
		return ctx, func() {}
	}
	ctx, span := b.tracer.Start(trace.ContextWithSpanContext(ctx, causes[0].SpanContext), name,
		trace.WithLinks(causes[1:]...), trace.WithAttributes(attributes...))
	return ctx, func() { span.End() }
}
