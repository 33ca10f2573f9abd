package behavior

import (
	"encoding/binary"

	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
)

// An action is what an event does to its signal. Its number is stored.
type action uint8

const (
	// occur adds one, as a view or a share does.
	occur action = iota
	turnOn
	turnOff
	// adjust adds a signed amount, for producers that count by themselves.
	adjust
	// erase removes a reader. It has no article, and goes to every lane.
	erase
)

// An event is something that a reader did. Its byte slices point into the
// request or the window that it came from.
type event struct {
	action action
	signal behaviorevent.Signal
	// at is when it happened and received when it reached us, in Unix microseconds.
	at, received int64
	amount       int64

	article, reader, id, comment []byte

	// A source is a writer whose events reach a lane in the order of their
	// positions, but may do so twice. It is empty if there is no such risk.
	source   string
	position int64
}

// A lane's record is a header, then events until its end:
//
//	record = format source:bytes first-position:varint count:varint event...
//	event  = gap:varint action<<4|signal received:int64 at:int64 amount:varint
//	         article:bytes reader:bytes id:bytes comment:bytes
//
// An event's position is the one before, plus one, plus its gap. An event does
// not depend on its neighbours, so requests share a record by concatenation.
const recordFormat = 1

func header(source string, firstPosition int64, count int) []byte {
	b := appendBytes([]byte{recordFormat}, []byte(source))
	return binary.AppendVarint(binary.AppendVarint(b, firstPosition), int64(count))
}

func appendEvent(b []byte, e *event, gap int64) []byte {
	b = append(binary.AppendVarint(b, gap), byte(e.action)<<4|byte(e.signal))
	b = binary.LittleEndian.AppendUint64(b, uint64(e.received))
	b = binary.LittleEndian.AppendUint64(b, uint64(e.at))
	b = binary.AppendVarint(b, e.amount)
	return appendBytes(appendBytes(appendBytes(appendBytes(b, e.article), e.reader), e.id), e.comment)
}

func appendBytes(b, value []byte) []byte {
	return append(binary.AppendVarint(b, int64(len(value))), value...)
}

// encodeEvent returns a record of one event, without a source.
func encodeEvent(e event) []byte { return appendEvent(header("", 0, 1), &e, 0) }

func (e *event) valid() bool {
	return e.action <= erase && e.signal <= behaviorevent.Shares && (len(e.article) == 0) == (e.action == erase)
}

// A reader takes values from a record in turn. Past the end it yields zeros and fails.
type reader struct {
	record []byte
	next   int
	failed bool
}

func (r *reader) rest() []byte { return r.record[r.next:] }

// event reads the event that follows e into e.
func (r *reader) event(e *event) {
	e.position += 1 + r.varint()
	kind := r.byte()
	e.action, e.signal, e.received = action(kind>>4), behaviorevent.Signal(kind&0xf), r.int64()
	e.at, e.amount = r.int64(), r.varint()
	e.article, e.reader, e.id, e.comment = r.bytes(), r.bytes(), r.bytes(), r.bytes()
}

func (r *reader) take(n int64) []byte {
	if uint64(n) > uint64(len(r.record)-r.next) {
		r.failed = true
		return nil
	}
	start := r.next
	r.next += int(n)
	return r.record[start:r.next:r.next]
}

func (r *reader) byte() byte {
	if b := r.take(1); b != nil {
		return b[0]
	}
	return 0
}

func (r *reader) int64() int64 {
	if b := r.take(8); b != nil {
		return int64(binary.LittleEndian.Uint64(b))
	}
	return 0
}

func (r *reader) varint() int64 {
	value, n := binary.Varint(r.rest())
	if n <= 0 {
		r.failed = true
		return 0
	}
	r.next += n
	return value
}

func (r *reader) bytes() []byte { return r.take(r.varint()) }
