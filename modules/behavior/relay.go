package behavior

import (
	"context"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/platform/bus"
)

// A parseFunc fills in the event of another program's record.
type parseFunc func(p *parser, e *event, value []byte) error

// relay returns a consumer that moves the events of other programs' records into their lanes.
//
// Each event carries its record's offset as its position, so when a crash makes
// the relay send some again, their lanes pass over them.
func (m *Module) relay(topic bus.Topic, parse parseFunc) bus.Consumer[bus.Record] {
	c := bus.RecordConsumer(topic, func(ctx context.Context, tx pgx.Tx, _ int, records []bus.Record) error {
		var (
			p   parser
			e   event
			bad []badRecord
		)
		source, first := records[0].Source, records[0].Offset
		out, taken := newParcel(m.bus.Lanes()), make([]int64, m.bus.Lanes())
		for _, record := range records {
			p.received, p.faults = record.Time, nil
			if err := parse(&p, &e, record.Value); err != nil {
				bad = append(bad, badRecord{record, err})
				continue
			}
			lane := m.bus.Lane(e.article)
			out.add(lane, &e, record.Offset-first-taken[lane])
			taken[lane] = record.Offset - first + 1
		}
		if err := m.reject(ctx, tx, bad); err != nil {
			return err
		}
		bus.AfterCommit(tx, func() { m.metrics.relayed.Add(float64(out.events)) })
		if source == "" { // replayed dead letters, which have no position to be recognised by
			return m.bus.Enqueue(ctx, tx, lanesTopic, out.records(source, first))
		}
		return m.bus.Publish(ctx, lanesTopic, out.records(source, first))
	})
	// Packing is what makes the lanes fast, and this much delay is not noticed.
	c.Gather = m.settings.Window / 10
	return c
}

// parseRecord reads a record that holds one event in the JSON of the HTTP API.
func parseRecord(p *parser, e *event, value []byte) error {
	p.reset(value)
	err := p.event(e)
	if err == nil {
		err = p.end()
	}
	if err != nil {
		return broken(err)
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
