package behavior

import (
	"slices"

	"github.com/hotboard/hotboard/platform/bus"
)

const usualEventBytes = 128

// A packed is events for one lane, in the encoding of a record's body.
type packed struct {
	body  []byte
	count int
	// span is the number of positions that the events and their gaps take.
	span int64
}

// A parcel is events sorted into lanes, in pieces that fit a record.
type parcel struct {
	lanes         [][]packed
	bytes, events int
}

func newParcel(lanes int) *parcel { return &parcel{lanes: make([][]packed, lanes)} }

// room returns the lane's last piece, or a new one if size more bytes would not fit.
func (p *parcel) room(lane, size int) *packed {
	pieces := p.lanes[lane]
	if len(pieces) == 0 || len(pieces[len(pieces)-1].body)+size > bus.MaxRecordBytes {
		pieces = append(pieces, packed{})
		p.lanes[lane] = pieces
	}
	return &pieces[len(pieces)-1]
}

func (p *parcel) add(lane int, e *event, gap int64) {
	piece := p.room(lane, 0)
	before := len(piece.body)
	if cap(piece.body)-before < usualEventBytes {
		piece.body = slices.Grow(piece.body, max(before, usualEventBytes)) // append would grow it by a quarter at a time
	}
	piece.body = appendEvent(piece.body, e, gap)
	piece.count++
	piece.span += 1 + gap
	p.bytes += len(piece.body) - before
	if e.action != erase {
		p.events++
	}
}

func (p *parcel) merge(other *parcel) {
	for lane, pieces := range other.lanes {
		for _, from := range pieces {
			to := p.room(lane, len(from.body))
			to.body, to.count, to.span = append(to.body, from.body...), to.count+from.count, to.span+from.span
		}
	}
	p.bytes += other.bytes
	p.events += other.events
}

// records returns the parcel as records whose positions start at first in every lane.
func (p *parcel) records(source string, first int64) []bus.Outgoing {
	var records []bus.Outgoing
	for lane, pieces := range p.lanes {
		position := first
		for _, piece := range pieces {
			records = append(records, bus.Outgoing{Lane: lane, Value: append(header(source, position, piece.count), piece.body...)})
			position += piece.span
		}
	}
	return records
}
