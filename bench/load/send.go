package load

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// Requests are whole HTTP requests as they go on the wire. Encoding them beforehand, and writing
// them straight to a socket, leaves the CPU to the server, which often shares it.
type Requests [][]byte

// Batches encodes events as calls of POST /v1/events with size events each.
func (c Client) Batches(w *Workload, events []Event, size int) (Requests, error) {
	var requests Requests
	var body []byte
	for batch := range slices.Chunk(events, size) {
		body = append(body[:0], `{"events":[`...)
		for _, e := range batch {
			body = append(w.AppendJSON(body, e), ',')
		}
		body = append(body[:len(body)-1], "]}"...)
		request, err := c.encode(http.MethodPost, "/v1/events", body)
		if err != nil {
			return nil, err
		}
		requests = append(requests, request)
	}
	return requests, nil
}

func (c Client) encode(method, path string, body []byte) ([]byte, error) {
	req, err := c.request(context.Background(), method, path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	var wire bytes.Buffer
	if err := req.Write(&wire); err != nil {
		return nil, fmt.Errorf("encode %s %s: %w", method, path, err)
	}
	return wire.Bytes(), nil
}

// Pace says how hard to push.
type Pace struct {
	Connections int
	Rate        float64 // requests a second over all connections; 0 is as fast as answers come
}

// Send sends each request once, and again whenever the server asks for that.
func (c Client) Send(ctx context.Context, pace Pace, requests Requests) (Timings, error) {
	return c.drive(ctx, pace, func(i int) []byte {
		if i >= len(requests) {
			return nil
		}
		return requests[i]
	})
}

// Read gets path over and over until stop is closed.
func (c Client) Read(ctx context.Context, pace Pace, path string, stop <-chan struct{}) (Timings, error) {
	request, err := c.encode(http.MethodGet, path, nil)
	if err != nil {
		return nil, err
	}
	return c.drive(ctx, pace, func(i int) []byte {
		if i > 0 && closed(stop) {
			return nil
		}
		return request
	})
}

// drive sends request(0), request(1) and so on, until one is nil, and times each answer.
func (c Client) drive(ctx context.Context, pace Pace, request func(i int) []byte) (Timings, error) {
	var next atomic.Int64
	timings := make([]Timings, pace.Connections)
	start := time.Now()
	group, ctx := errgroup.WithContext(ctx)
	for worker := range timings {
		group.Go(func() error {
			conn := connection{url: c.URL}
			defer conn.hangUp()
			for {
				i := next.Add(1) - 1
				wire := request(int(i))
				if wire == nil {
					return nil
				}
				sent := time.Now()
				if pace.Rate > 0 {
					// A request that is late is timed from when it was due, or a stall would show only once.
					sent = start.Add(time.Duration(float64(i) / pace.Rate * float64(time.Second)))
					if wait := time.Until(sent); wait > 0 {
						pause(ctx, wait)
						sent = time.Now()
					}
				}
				if err := conn.exchange(ctx, wire); err != nil {
					return cmp.Or(context.Cause(ctx), err)
				}
				timings[worker] = append(timings[worker], time.Since(sent))
			}
		})
	}
	if err := group.Wait(); err != nil {
		return nil, fmt.Errorf("load %s: %w", c.URL, err)
	}
	return slices.Concat(timings...), nil
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

func closed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// Timings are measured durations, in any order.
type Timings []time.Duration

// Percentile returns the least of the timings that p percent do not exceed. There must be one.
func (t Timings) Percentile(p float64) time.Duration {
	rank := int(math.Ceil(p * float64(len(t)) / 100))
	return slices.Sorted(slices.Values(t))[max(rank, 1)-1]
}

func (t Timings) String() string {
	return fmt.Sprintf("median %.1f ms, p99 %.1f ms", t.Percentile(50).Seconds()*1000, t.Percentile(99).Seconds()*1000)
}
