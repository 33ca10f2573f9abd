// Bench runs hotboard beside its rivals on real, private servers, checks everyone's counts, and prints
// a Markdown table of medians, ratios and targets. It needs Linux, PostgreSQL, Redis, Java and Maven.
//
//	go run ./bench -run topic,batch-full -events 1000000 -rounds 3
//
// A missed target is reported; only a wrong count or an error makes it fail.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/hotboard/hotboard/bench/load"
)

// A comparison runs its contenders in turn, once, and returns what it measured.
type comparison struct {
	name   string
	run    func(context.Context, *rig, *load.Workload) ([]figure, error)
	source source
}

// A source is where a comparison's events come from.
type source int

const (
	// Over HTTP, Kafka flushes every message as in compose.yaml: an accepted event is on disk, as Direct's is.
	overHTTP source = iota
	// From a topic, it does not flush, for either side: Kafka Streams writes a changelog record
	// for nearly every event, and would suffer far more.
	fromTopic
)

var comparisons = []comparison{
	{"topic", compareTopic, fromTopic},
	{"scale", compareScale, fromTopic},
	{"batch-embedded", batches.into(embedded), overHTTP},
	{"batch-full", batches.into(full), overHTTP},
	{"single-embedded", singles.into(embedded), overHTTP},
	{"single-full", singles.into(full), overHTTP},
	{"freshness", compareFreshness, overHTTP},
	{"reads", compareReads, overHTTP},
	{"streams", compareStreams, overHTTP},
	{"wide", timeOperations, overHTTP},
	{"soak", soak, overHTTP},
}

type options struct {
	spec     load.Spec
	run      []string
	rounds   int
	only     string
	setup    setup
	duration time.Duration
	soak     time.Duration
	streams  int
	heapMB   int
	timeout  time.Duration
}

func main() {
	log.SetFlags(log.Ltime)
	o, err := parseFlags()
	if err == nil {
		err = run(o)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func parseFlags() (options, error) {
	var names []string
	for _, c := range comparisons {
		names = append(names, c.name)
	}
	var o options
	run := flag.String("run", strings.Join(names[:len(names)-1], ","), "the comparisons to run, or all, which adds soak")
	flag.IntVar(&o.rounds, "rounds", 3, "how often to run each")
	flag.StringVar(&o.spec.Shape, "shape", "zipf", "the traffic: zipf, uniform, viral, likes or channels; for topic and wide also untimed")
	flag.IntVar(&o.spec.Articles, "articles", 100_000, "articles")
	flag.IntVar(&o.spec.Readers, "readers", 1_000_000, "readers")
	flag.IntVar(&o.spec.Events, "events", 5_000_000, "events a round; a fiftieth of them where each is a request")
	flag.Uint64Var(&o.spec.Seed, "seed", 1, "the workload's seed")
	flag.StringVar(&o.only, "only", "", "run one side of topic, batch and single, to tune it: hotboard or rival")
	flag.StringVar((*string)(&o.setup), "setup", string(full), "hotboard in freshness, reads, streams and wide: embedded or full")
	flag.DurationVar(&o.duration, "duration", 5*time.Second, "how long to read flat out, and to watch streams")
	flag.DurationVar(&o.soak, "soak", 10*time.Minute, "how long soak takes over the events")
	flag.IntVar(&o.streams, "streams", 5000, "live streams")
	flag.IntVar(&o.heapMB, "heap", 0, "Kafka Streams' heap in MB; by default 400, and 240 for each million events (480 if untimed)")
	flag.DurationVar(&o.timeout, "timeout", 30*time.Minute, "when to give up on one round of one comparison")
	flag.Parse()

	if o.run = strings.Split(*run, ","); *run == "all" {
		o.run = names
	}
	for _, name := range o.run {
		if !slices.Contains(names, name) {
			return o, fmt.Errorf("-run: %q is not one of %s", name, strings.Join(names, ", "))
		}
		if o.spec.Shape == load.Untimed && name != "topic" && name != "wide" {
			return o, fmt.Errorf("-shape: %s is for topic and wide, not %s", load.Untimed, name)
		}
	}
	switch {
	case o.only != "" && o.only != "hotboard" && o.only != "rival":
		return o, fmt.Errorf("-only: %q is not hotboard or rival", o.only)
	case o.setup != embedded && o.setup != full:
		return o, fmt.Errorf("-setup: %q is not embedded or full", o.setup)
	case o.spec.Events < 1000:
		return o, errors.New("-events: must be at least 1000")
	case o.heapMB < 0:
		return o, errors.New("-heap: must not be negative")
	case o.rounds < 1 || o.streams < 1 || o.duration <= 0 || o.soak <= 0:
		return o, errors.New("-rounds, -streams, -duration and -soak: must be above 0")
	}
	return o, nil
}

// run goes on past a comparison that fails, so that the others' figures are not lost.
func run(o options) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	r, err := newRig(o)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.close()) }()

	var figures []figure
	var failures []error
	for _, c := range comparisons {
		for round := 1; round <= o.rounds && slices.Contains(o.run, c.name) && ctx.Err() == nil; round++ {
			log.Printf("%s, round %d of %d", c.name, round, o.rounds)
			r.round, r.flush = round, c.source == overHTTP
			measured, err := runRound(ctx, r, c)
			if err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", c.name, err))
				break
			}
			for _, f := range measured {
				log.Print(f.row())
			}
			figures = append(figures, measured...)
		}
	}
	fmt.Print(report(o, figures))
	return errors.Join(failures...)
}

func runRound(ctx context.Context, r *rig, c comparison) ([]figure, error) {
	ctx, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	w, err := load.Generate(r.spec, time.Now())
	if err != nil {
		return nil, err
	}
	return c.run(ctx, r, w)
}
