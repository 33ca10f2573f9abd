package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"runtime/debug"
	"time"

	"github.com/IBM/sarama"

	"github.com/hotboard/hotboard/bench/load"
)

// drained is what it cost a contender to work off a backlog in its topic.
type drained struct {
	rate          float64 // events a second
	cpuMicros     float64 // an event
	machineMicros float64 // the same with Kafka, PostgreSQL, Redis and whatever else runs
	peakMB        float64
	keys          int // that it had to remember
}

func compareTopic(ctx context.Context, r *rig, w *load.Workload) ([]figure, error) {
	ours, theirs, err := inTurn(r, full.start, startKafkaStreams, func(start starter) (drained, error) {
		return drain(ctx, r, w, start)
	})
	const rival = "Kafka Streams"
	return []figure{
		{"Topic to counts and boards, events/s", ours.rate, rival, theirs.rate, target{atLeast: 3}},
		{"Topic: own CPU, µs an event", ours.cpuMicros, rival, theirs.cpuMicros, target{atMost: 0.2}},
		{"Topic: the whole machine's CPU, µs an event", ours.machineMicros, rival, theirs.machineMicros, target{}},
		{"Topic: own peak memory, MB", ours.peakMB, rival + ", heap of " + number(float64(r.streamsHeapMB(w))) + " MB", theirs.peakMB, target{atMost: 0.5}},
	}, err
}

// compareScale drains the topic as given, then with ten times the articles, readers and events.
func compareScale(ctx context.Context, r *rig, w *load.Workload) ([]figure, error) {
	base, err := drain(ctx, r, w, full.start)
	if err != nil {
		return nil, err
	}
	var figures []figure
	for _, what := range []string{"articles", "readers", "backlog"} {
		spec := w.Spec
		*map[string]*int{"articles": &spec.Articles, "readers": &spec.Readers, "backlog": &spec.Events}[what] *= 10
		larger, err := load.Generate(spec, time.Now())
		if err != nil {
			return nil, err
		}
		d, err := drain(ctx, r, larger, full.start)
		if err != nil {
			return nil, fmt.Errorf("10× the %s: %w", what, err)
		}
		figures = append(figures,
			figure{"10× the " + what + ", events/s", d.rate, "itself at 1×", base.rate, target{atLeast: 0.6}},
			figure{"10× the " + what + ": peak memory, MB", d.peakMB, "itself at 1×", base.peakMB, target{}})
		if what == "backlog" {
			perKey := (d.peakMB - base.peakMB) * 1e6 / float64(d.keys-base.keys)
			figures = append(figures, figure{work: "10× the backlog: added memory, bytes an added key", ours: perKey, target: target{atMost: 32}})
		}
	}
	return figures, nil
}

// drain warms a contender on the first fifth of the events and times it on the rest. Those are written
// in one Kafka transaction, so the running contender meets the whole backlog at the commit: neither
// its start-up nor the producer's work is on the clock.
func drain(ctx context.Context, r *rig, w *load.Workload, start starter) (drained, error) {
	warm := len(w.Events) / 5
	warmed, final := w.Model(warm), w.Model(len(w.Events))
	return inTrial(r, func(t *trial) (d drained, err error) {
		c, err := start(ctx, t, w)
		if err != nil {
			return d, err
		}
		p, err := t.newProducer()
		if err != nil {
			return d, err
		}
		if err := p.stage(ctx, w, w.Events[:warm]); err != nil {
			return d, err
		}
		if _, err := p.release(ctx, c, warmed); err != nil {
			return d, fmt.Errorf("warm up: %w", err)
		}

		if err := p.stage(ctx, w, w.Events[warm:]); err != nil {
			return d, err
		}
		if err := checkTotal(ctx, c, warmed); err != nil {
			return d, fmt.Errorf("counted events that were not committed: %w", err)
		}
		before, err := c.usage()
		if err != nil {
			return d, err
		}
		log.Printf("timing a backlog of %d events", len(w.Events)-warm)
		took, err := p.release(ctx, c, final)
		if err != nil {
			return d, err
		}
		after, err := c.usage()
		if err != nil {
			return d, err
		}
		timed := len(w.Events) - warm
		return drained{
			rate:          perSecond(timed, took),
			cpuMicros:     microsEach(after.cpu-before.cpu, timed),
			machineMicros: microsEach(after.machineCPU-before.machineCPU, timed),
			peakMB:        float64(after.peakRSS) / 1e6,
			keys:          final.Keys,
		}, check(ctx, c, w, final)
	})
}

// A producer writes as an outside system would: one event a record, keyed by article.
type producer struct {
	kafka sarama.SyncProducer
	topic string
}

func (t *trial) newProducer() (producer, error) {
	config := sarama.NewConfig()
	config.Producer.Transaction.ID = t.name + "-producer"
	config.Producer.Transaction.Timeout = t.timeout
	config.Producer.Idempotent, config.Producer.RequiredAcks, config.Net.MaxOpenRequests = true, sarama.WaitForAll, 1
	config.Producer.Return.Successes = true
	config.Producer.Flush.Bytes, config.Producer.Flush.Frequency = 256<<10, 5*time.Millisecond
	kafka, err := sarama.NewSyncProducer([]string{t.kafka.Addr()}, config)
	if err != nil {
		return producer{}, fmt.Errorf("connect to Kafka: %w", err)
	}
	t.later(kafka.Close)
	return producer{kafka, t.topic()}, nil
}

// stage writes events in a transaction, and leaves it open.
func (p producer) stage(ctx context.Context, w *load.Workload, events []load.Event) error {
	err := p.kafka.BeginTxn()
	for len(events) > 0 && err == nil {
		records := make([]*sarama.ProducerMessage, min(len(events), 20_000))
		for i, e := range events[:len(records)] {
			value := w.AppendJSON(make([]byte, 0, 160), e)
			records[i] = &sarama.ProducerMessage{Topic: p.topic, Key: sarama.StringEncoder(w.Key(e)), Value: sarama.ByteEncoder(value)}
		}
		events, err = events[len(records):], errors.Join(p.kafka.SendMessages(records), ctx.Err())
	}
	if err != nil {
		return fmt.Errorf("fill %s: %w", p.topic, err)
	}
	return nil
}

// release commits what is staged and returns the time until c's total and board are those of m.
//
// Kafka Streams' sink writes without waiting for Kafka's commit, so its clock and its CPU reading stop
// before its transaction commits, while hotboard's counts are committed when they show. That favours the rival.
func (p producer) release(ctx context.Context, c contender, m load.Model) (time.Duration, error) {
	leaders := leadingPoints(m)
	debug.FreeOSMemory() // now, so that collecting and returning the models' maps takes no CPU from the contender
	if err := p.kafka.CommitTxn(); err != nil {
		return 0, fmt.Errorf("commit to %s: %w", p.topic, err)
	}
	return timeWhileReading(ctx, c, func(ctx context.Context) error {
		return c.await(ctx, func() error {
			if err := checkTotal(ctx, c, m); err != nil {
				return err
			}
			ids, err := currentBoard(ctx, c)
			if err != nil {
				return err
			}
			return checkBoard(ids, leaders, m)
		})
	})
}
