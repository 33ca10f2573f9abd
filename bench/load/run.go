package load

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// Options are those of `hotboard bench`.
type Options struct {
	URL        string
	Key        string        // of the write or the admin role
	ViewDedupe time.Duration // the server's setting

	Shape       string
	Articles    int
	Readers     int
	Events      int // all are held in memory, at about 150 bytes each
	Batch       int // events a request
	Connections int
}

// client checks o. The client's URL has no user or password: the key takes their place in
// requests, and the URL appears in messages.
func (o Options) client() (Client, error) {
	u, err := url.Parse(o.URL)
	switch {
	case err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || u.RawQuery != "" || u.Fragment != "":
		return Client{}, errors.New("url: must be like http://127.0.0.1:8080")
	case o.Batch < 1 || o.Batch > 10_000:
		return Client{}, fmt.Errorf("batch: %d is not from 1 to 10000", o.Batch)
	case o.Connections < 1 || o.Connections > 10_000:
		return Client{}, fmt.Errorf("connections: %d is not from 1 to 10000", o.Connections)
	case o.Events < 2 || o.Events > 50_000_000:
		return Client{}, fmt.Errorf("events: %d is not from 2 to 50000000", o.Events)
	case o.ViewDedupe < 0:
		return Client{}, fmt.Errorf("view-dedupe: %s is negative", o.ViewDedupe)
	}
	u.User = nil
	return Client{URL: u.String(), Key: o.Key}, nil
}

// Run loads the hotboard at o.URL, writes its throughput, latency and freshness to out, and checks its
// counts. It writes nothing there unless confirm returns nil, and deletes its articles however it ends.
func Run(ctx context.Context, out io.Writer, o Options, confirm func(warning string) error) (err error) {
	client, err := o.client()
	if err != nil {
		return err
	}
	// New ids for each run, or a second one would measure only the dropping of duplicates.
	prefix := "bench-" + strconv.FormatInt(time.Now().UnixMilli(), 36) + "-"
	w, err := Generate(Spec{Shape: o.Shape, Articles: o.Articles, Readers: o.Readers, Events: o.Events, Prefix: prefix}, time.Now())
	if err != nil {
		return err
	}
	w.ViewDedupe = o.ViewDedupe
	if err := client.Call(ctx, http.MethodGet, "/v1/stats", nil, nil); err != nil {
		return fmt.Errorf("try the URL and the key, which needs the write role: %w", err)
	}
	if err := confirm(fmt.Sprintf("Warning: this writes %d articles, named %s*, and over %d events to %s.\n"+
		"The articles show on its boards until the run ends and deletes them. The counts stay in its statistics.",
		o.Articles+1, prefix, o.Events, client.URL)); err != nil {
		return err
	}

	defer func() {
		if ctx.Err() != nil {
			err = errors.New("interrupted")
		}
		if failed := client.deleteArticles(context.WithoutCancel(ctx), w, o.Connections); failed != nil {
			err = errors.Join(err, fmt.Errorf("articles named %s* may be left: %w", prefix, failed))
			return
		}
		_, failed := fmt.Fprintf(out, "Deleted the articles named %s*.\n", prefix)
		err = errors.Join(err, failed)
	}()
	if err := client.Register(ctx, w); err != nil {
		return fmt.Errorf("register articles: %w", err)
	}
	probe, err := client.NewProbe(ctx, w)
	if err != nil {
		return fmt.Errorf("register the probe: %w", err)
	}
	report, err := client.measure(ctx, w, probe, o.Batch, o.Connections)
	if err != nil {
		return err
	}
	if err := client.checkCounts(ctx, w, probe); err != nil {
		return err
	}
	_, err = fmt.Fprintln(out, report+"Every article's counts are right.")
	return err
}

func (c Client) checkCounts(ctx context.Context, w *Workload, probe *Probe) error {
	if err := c.Sync(ctx); err != nil {
		return err
	}
	got, err := c.Totals(ctx, w.Spec.Prefix)
	if err != nil {
		return err
	}
	model := w.Model(len(w.Events))
	model.AddShares(probe.Article.ID, probe.Shares)
	if err := model.Compare(got); err != nil {
		return fmt.Errorf("wrong counts, unless the server's --view-dedupe is not %s: %w", w.ViewDedupe, err)
	}
	return nil
}

// measure sends half of the events flat out, and the rest at half of that pace beside a probe and a reader.
func (c Client) measure(ctx context.Context, w *Workload, probe *Probe, batch, connections int) (string, error) {
	half := len(w.Events) / 2
	first, err := c.Batches(w, w.Events[:half], batch)
	if err != nil {
		return "", err
	}
	second, err := c.Batches(w, w.Events[half:], batch)
	if err != nil {
		return "", err
	}
	start := time.Now()
	atPeak, err := c.Send(ctx, Pace{Connections: connections}, first)
	if err == nil {
		err = c.Sync(ctx)
	}
	if err == nil {
		_, err = c.Board(ctx, "hot", "")
	}
	if err != nil {
		return "", err
	}
	peak := float64(half) / time.Since(start).Seconds()
	atHalf, err := c.Observe(ctx, Pace{Connections: connections, Rate: peak / 2 / float64(batch)}, second,
		probe.Measure, c.SteadyReader("/v1/boards/hot"))
	if err != nil {
		return "", err
	}
	return fmt.Sprintf(`At peak
  Throughput, through to the boards   %.0f events/s
  Sending a batch                     %s
At half of peak
  Throughput, as accepted             %.0f events/s
  Sending a batch                     %s
  Reading the hot board               %s
  Freshness, accepted to visible      %s
`, peak, atPeak, float64(len(w.Events)-half)/atHalf.Took.Seconds(), atHalf.Requests, atHalf.By[1], atHalf.By[0]), nil
}
