package main

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/hotboard/hotboard/bench/load"
)

// defaultWindow is hotboard's, in milliseconds.
const defaultWindow = 250

// withHotboard runs measure on a new hotboard, which must then show the counts of model.
func withHotboard(ctx context.Context, r *rig, w *load.Workload, model *load.Model, measure func(*trial, contender) ([]figure, error)) ([]figure, error) {
	return inTrial(r, func(t *trial) ([]figure, error) {
		c, err := r.setup.start(ctx, t, w)
		if err != nil {
			return nil, err
		}
		figures, err := measure(t, c)
		if err != nil {
			return nil, err
		}
		return figures, check(ctx, c, w, *model)
	})
}

// warmUp sends the first third of the events flat out. It returns the others, and half of that pace.
func warmUp(ctx context.Context, c contender, w *load.Workload) (load.Requests, load.Pace, error) {
	third := len(w.Events) / 3
	peak, err := batches.flatOut(ctx, c, w, w.Events[:third])
	if err != nil {
		return nil, load.Pace{}, err
	}
	rest, err := c.api.Batches(w, w.Events[third:], batches.size)
	return rest, load.Pace{Connections: batches.connections, Rate: peak / 2 / float64(batches.size)}, err
}

// achieved is the pace at which the events after warmUp's were accepted.
func achieved(w *load.Workload, o load.Observed) float64 {
	return perSecond(len(w.Events)-len(w.Events)/3, o.Took)
}

// siteProbe returns a probe that stays on the site's board until the counts are those of m.
func siteProbe(ctx context.Context, c contender, w *load.Workload, m load.Model) (*load.Probe, error) {
	probe, err := c.api.NewProbe(ctx, w)
	if err != nil {
		return nil, err
	}
	leaders := leadingPoints(m)
	return probe, probe.WatchSite(ctx, leaders[len(leaders)/2])
}

func compareFreshness(ctx context.Context, r *rig, w *load.Workload) ([]figure, error) {
	model := w.Model(len(w.Events))
	return withHotboard(ctx, r, w, &model, func(_ *trial, c contender) ([]figure, error) {
		probe, err := siteProbe(ctx, c, w, model)
		if err != nil {
			return nil, err
		}
		rest, half, err := warmUp(ctx, c, w)
		if err != nil {
			return nil, err
		}
		observed, err := c.api.Observe(ctx, half, rest, probe.Measure)
		if err != nil {
			return nil, err
		}
		model.AddShares(probe.Article.ID, probe.Shares)
		return []figure{
			{work: "Accepted to visible on `hot` at half of peak, p99 ms", ours: millis(observed.By[0].Percentile(99)), target: target{atMost: 4 * defaultWindow}},
			{"Intake beside the probe, events/s", achieved(w, observed), "half of peak", half.Rate * float64(batches.size), target{}},
		}, nil
	})
}

var pages = []struct{ name, path string }{{"Board", "/v1/boards/hot"}, {"Feed", "/v1/feed"}}

func compareReads(ctx context.Context, r *rig, w *load.Workload) ([]figure, error) {
	model := w.Model(len(w.Events))
	return withHotboard(ctx, r, w, &model, func(t *trial, c contender) (figures []figure, err error) {
		floor, err := t.serve(ctx, "floor")
		if err != nil {
			return nil, err
		}
		rest, half, err := warmUp(ctx, c, w)
		if err != nil {
			return nil, err
		}
		var readers []load.Observer
		for _, page := range pages {
			var body json.RawMessage
			if err := c.api.Call(ctx, http.MethodGet, page.path, nil, &body); err != nil {
				return nil, err
			}
			if err := floor.api.Call(ctx, http.MethodPut, "/"+page.name, body, nil); err != nil {
				return nil, err
			}
			var ours, theirs reading
			if err := r.alternate(
				func() error { return ours.take(ctx, c, page.path, r.duration) },
				func() error { return theirs.take(ctx, floor, "/"+page.name, r.duration) },
			); err != nil {
				return nil, err
			}
			figures = append(figures,
				figure{page.name + " reads, requests/s", ours.rate, "Floor", theirs.rate, target{atLeast: 0.7}},
				figure{page.name + " reads: own CPU, µs a request", ours.cpuMicros, "Floor", theirs.cpuMicros, target{}})
			readers = append(readers, c.api.SteadyReader(page.path), floor.api.SteadyReader("/"+page.name))
		}
		// Both servers are read at once, so both meet the very same load.
		observed, err := c.api.Observe(ctx, half, rest, readers...)
		if err != nil {
			return nil, err
		}
		for i, page := range pages {
			ours, theirs := observed.By[2*i].Percentile(99), observed.By[2*i+1].Percentile(99)
			figures = append(figures, figure{page.name + " reads at half of peak intake, p99 ms", millis(ours), "Floor", millis(theirs), target{atMost: 2}})
		}
		return append(figures, figure{"Intake beside the reads, events/s", achieved(w, observed), "half of peak", half.Rate * float64(batches.size), target{}}), nil
	})
}

// A reading is how a server fares when it is read flat out. The client shares the cores, which pulls
// the rates of two servers together; their CPU times are free of that.
type reading struct{ rate, cpuMicros float64 }

func (r *reading) take(ctx context.Context, c contender, path string, duration time.Duration) error {
	before, err := c.usage()
	if err != nil {
		return err
	}
	timer, cancel := context.WithTimeout(ctx, duration)
	defer cancel()
	start := time.Now()
	answers, err := c.api.Read(ctx, load.Pace{Connections: 64}, path, timer.Done())
	if err != nil {
		return err
	}
	r.rate = perSecond(len(answers), time.Since(start))
	after, err := c.usage()
	r.cpuMicros = microsEach(after.cpu-before.cpu, len(answers))
	return err
}
