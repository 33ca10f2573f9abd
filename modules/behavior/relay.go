package behavior

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/platform/bus"
)

// relay returns a consumer that moves the events of other programs' records
// into their lanes. parse fills in an event that was received at the given time.
//
// Each event carries its record's offset as its position, so when a crash makes
// the relay send some again, their lanes pass over them.
func (m *Module) relay(topic bus.Topic, parse func(e *event, value []byte, received time.Time) error) bus.Consumer[event] {
	return bus.Consumer[event]{
		Topic: topic,
		// Packing is what makes the lanes fast, and this much delay is not noticed.
		Gather: m.settings.Window / 10,
		Decode: func(events []event, record bus.Record) ([]event, error) {
			events = append(events, event{})
			e := &events[len(events)-1]
			err := parse(e, record.Value, record.Time)
			e.source, e.position = record.Source, record.Offset
			return events, err
		},
		Encode: encodeEvent,
		Apply: func(ctx context.Context, tx pgx.Tx, _ int, events []event) error {
			first := events[0].position
			out, taken := newParcel(m.bus.Lanes()), make([]int64, m.bus.Lanes())
			for i := range events {
				e := &events[i]
				lane := m.bus.Lane(e.article)
				out.add(lane, e, e.position-first-taken[lane])
				taken[lane] = e.position - first + 1
			}
			accepted, records := len(events), out.records(events[0].source, first)
			bus.AfterCommit(tx, func() { m.metrics.relayed.Add(float64(accepted)) })
			if events[0].source == "" { // replayed dead letters, which have no position to be recognised by
				return m.bus.Enqueue(ctx, tx, lanesTopic, records)
			}
			return m.bus.Publish(ctx, lanesTopic, records)
		},
	}
}

// parseRecord reads a record that holds one event in the JSON of the HTTP API.
func parseRecord(e *event, value []byte, received time.Time) error {
	p := parser{received: received}
	p.json.ResetBytes(value)
	err := p.event(e)
	if err == nil {
		err = p.end()
	}
	if err != nil {
		return fmt.Errorf("not valid JSON: %w", err)
	}
	if p.faults == nil {
		return nil
	}
	reasons := make([]string, len(p.faults))
	for i, fault := range p.faults {
		reasons[i] = strings.TrimPrefix(fault.String(), ": ")
	}
	return errors.New(strings.Join(reasons, "; "))
}
