package load

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// Options are those of `hotboard bench`. A zero takes the default in brackets.
type Options struct {
	URL string
	Key string // of the write or the admin role

	Shape       string // zipf, uniform, viral, likes or channels (zipf)
	Articles    int    // (1,000)
	Readers     int    // (100,000)
	Events      int    // (500,000); all are held in memory, at about 150 bytes each
	Batch       int    // events a request (500)
	Connections int    // (8)
}

// Run loads the hotboard at o.URL and writes its throughput, latency and freshness to out.
// It leaves articles and counts there for good, and says so before it starts.
func Run(ctx context.Context, out io.Writer, o Options) error {
	batch, connections := cmp.Or(o.Batch, 500), cmp.Or(o.Connections, 8)
	spec := Spec{
		Shape:    cmp.Or(o.Shape, "zipf"),
		Articles: cmp.Or(o.Articles, 1000),
		Readers:  cmp.Or(o.Readers, 100_000),
		Events:   cmp.Or(o.Events, 500_000),
		// New ids for each run, or a second one would measure only the dropping of duplicates.
		Prefix: "bench-" + strconv.FormatInt(time.Now().UnixMilli(), 36) + "-",
	}
	switch u, err := url.Parse(o.URL); {
	case err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https":
		return fmt.Errorf("url: %q is not like http://127.0.0.1:8080", o.URL)
	case batch < 1 || batch > 10_000:
		return fmt.Errorf("batch: %d is not from 1 to 10000", batch)
	case connections < 1 || connections > 10_000:
		return fmt.Errorf("connections: %d is not from 1 to 10000", connections)
	case spec.Events < 2 || spec.Events > 50_000_000:
		return fmt.Errorf("events: %d is not from 2 to 50000000", spec.Events)
	}
	w, err := Generate(spec, time.Now())
	if err != nil {
		return err
	}
	client := Client{URL: o.URL, Key: o.Key}
	if err := client.Call(ctx, http.MethodGet, "/v1/stats", nil, nil); err != nil {
		return fmt.Errorf("try the URL and the key, which needs the write role: %w", err)
	}
	if _, err := fmt.Fprintf(out, "Warning: this writes %d articles, named %s*, and %d events to %s.\n"+
		"They will show on its boards, and stay in its statistics.\n\n", spec.Articles, spec.Prefix, spec.Events, o.URL); err != nil {
		return fmt.Errorf("warn: %w", err)
	}
	report, err := client.measure(ctx, w, batch, connections)
	if err != nil {
		return err
	}
	_, err = io.WriteString(out, report)
	return err
}

// measure sends half of the events flat out, and the rest at half of that pace beside a probe and a reader.
func (c Client) measure(ctx context.Context, w *Workload, batch, connections int) (string, error) {
	if err := c.Register(ctx, w); err != nil {
		return "", fmt.Errorf("register articles: %w", err)
	}
	probe, err := c.NewProbe(ctx, w)
	if err != nil {
		return "", fmt.Errorf("register the probe: %w", err)
	}
	half := len(w.Events) / 2
	first, err := c.Batches(w, w.Events[:half], batch)
	if err != nil {
		return "", err
	}
	second, err := c.Batches(w, w.Events[half:], batch)
	if err != nil {
		return "", err
	}
	atPeak, took, err := c.Ingest(ctx, connections, first)
	if err != nil {
		return "", err
	}
	peak := float64(half) / took.Seconds()
	atHalf, err := c.Observe(ctx, Pace{Connections: connections, Rate: peak / 2 / float64(batch)}, second,
		probe.Measure, c.SteadyReader("/v1/boards/hot"))
	if err != nil {
		return "", err
	}
	return fmt.Sprintf(`At peak
  Throughput, through to the boards   %.0f events/s
  Sending a batch                     %s
At half of peak
  Sending a batch                     %s
  Reading the hot board               %s
  Freshness, accepted to visible      %s
`, peak, atPeak, atHalf[2], atHalf[1], atHalf[0]), nil
}
