package behavior

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-faster/jx"

	"github.com/hotboard/hotboard/platform/httpapi"
)

const (
	maxEvents = 10_000
	// maxEventsBytes fits maxEvents with every id at its longest.
	maxEventsBytes = 24 << 20
)

type eventBatch struct {
	Events []eventJSON `json:"events" maxItems:"10000"`
}

type receipt struct {
	Accepted int  `json:"accepted" doc:"Events stored, resends included." example:"1"`
	Filtered *int `json:"filtered,omitempty" doc:"For a public key: views left out, as from a crawler or of an article that is not listed." example:"0"`
}

func (m *Module) postEvents(ctx context.Context, in *struct{ RawBody []byte }) (*httpapi.Reply[receipt], error) {
	if visitor := httpapi.CallerOf(ctx).Visitor; visitor != nil {
		return httpapi.Answer(m.postPublicViews(ctx, in.RawBody, visitor))
	}
	events, accepted := newParcel(m.bus.Lanes()), 0
	p := parser{received: m.now()}
	err := p.batch(in.RawBody, maxEvents, func(e *event) {
		events.add(m.bus.Lane(e.article), e, 0)
		accepted++
	})
	if err != nil {
		return nil, err
	}
	return httpapi.Answer(receipt{Accepted: accepted}, m.store(ctx, events))
}

func (m *Module) store(ctx context.Context, events *parcel) error {
	if err := m.intake.accept(ctx, events); err != nil {
		return httpapi.Unavailable("the events could not be stored; resend them with the same ids", err)
	}
	return nil
}

// errEnough stops the parser when the answer is settled.
var errEnough = errors.New("enough")

// batch calls visit with each good event of a body. The pointer is valid only during the call.
func (p *parser) batch(body []byte, limit int, visit func(*event)) error {
	p.reset(body)
	if p.json.Next() != jx.Object {
		return httpapi.Invalid("body", `must be an object such as {"events": [...]}`)
	}
	found := false
	err := p.json.ObjBytes(func(_ *jx.Decoder, field []byte) error {
		switch {
		case string(field) != "events":
			p.refuse("body."+string(field), errUnknownField)
		case found:
			p.refuse("body.events", errRepeated)
		case p.json.Next() != jx.Array:
			p.refuse("body.events", errors.New("must be an array"))
		default:
			found = true
			return p.events(limit, visit)
		}
		return p.json.Skip()
	})
	if err == nil {
		err = p.end()
	}
	switch {
	case err != nil && !errors.Is(err, errEnough):
		return httpapi.Errorf(http.StatusBadRequest, "body: %s", broken(err))
	case p.faults != nil:
		return httpapi.Faulty(p.faults)
	case !found:
		return httpapi.Invalid("body.events", "%s", errRequired)
	}
	return nil
}

func (p *parser) events(limit int, visit func(*event)) error {
	var e event
	index := 0
	return p.json.Arr(func(*jx.Decoder) error {
		if index == limit {
			p.refuse("body.events", fmt.Errorf("must hold at most %d events", limit))
			return errEnough
		}
		before := len(p.faults)
		if err := p.event(&e); err != nil {
			return fmt.Errorf("events[%d]: %w", index, err)
		}
		for i := before; i < len(p.faults); i++ {
			p.faults[i].Location = strings.TrimSuffix(fmt.Sprintf("body.events[%d].%s", index, p.faults[i].Location), ".")
		}
		index++
		switch len(p.faults) {
		case 0:
			visit(&e)
		case httpapi.MaxFaults:
			return errEnough
		}
		return nil
	})
}
