package bus

import (
	"encoding/binary"
	"errors"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
)

// A Record is one entry of a topic, as its consumer gets it.
type Record struct {
	// Source names the Kafka partition that the record was read from. It changes
	// when offsets are used again: in a recreated topic, or after Kafka lost some.
	// The records of one call to an ApplyFunc share it. It is empty without Kafka.
	Source string
	// Offset grows within a source.
	Offset int64
	// Time is when the record was written, or now if that is missing or ahead.
	Time  time.Time
	Value []byte
}

// A window is the records of one lane that one transaction handles. It
// travels through the router as one message.
type window struct {
	lane int
	// topicID is Kafka's id of the topic, or empty for a window from the queue.
	topicID string
	// from is the Kafka offset at which reading began.
	from    int64
	records []Record
	causes  Causes
}

// A windowBuffer is a window being gathered, as a message's payload.
type windowBuffer []byte

func (w windowBuffer) addRecord(offset int64, at time.Time, value []byte) windowBuffer {
	return w.add(offset, at.UnixMicro(), value)
}

// spanOffset marks a frame that holds the result of spanOf.
const spanOffset = -1

func (w windowBuffer) addSpan(span []byte) windowBuffer {
	if len(span) == 0 {
		return w
	}
	return w.add(spanOffset, 0, span)
}

// The header and each record are frames of two numbers and some bytes.
const frameHead = 8 + 8 + 4

func (w windowBuffer) add(a, b int64, value []byte) windowBuffer {
	w = binary.LittleEndian.AppendUint64(w, uint64(a))
	w = binary.LittleEndian.AppendUint64(w, uint64(b))
	w = binary.LittleEndian.AppendUint32(w, uint32(len(value)))
	return append(w, value...)
}

func (w windowBuffer) next() (a, b int64, value []byte, rest windowBuffer) {
	end := frameHead + int(binary.LittleEndian.Uint32(w[16:]))
	return int64(binary.LittleEndian.Uint64(w)), int64(binary.LittleEndian.Uint64(w[8:])), w[frameHead:end:end], w[end:]
}

func (w windowBuffer) message() *message.Message { return message.NewMessage("", message.Payload(w)) }

// errRewound says that the database is behind what has been read from Kafka, or that the topic is a new one.
var errRewound = errors.New("the window starts past the stored progress")

// readWindow trusts the payload, which never leaves the process.
func readWindow(msg *message.Message, now time.Time) window {
	lane, from, topicID, frames := windowBuffer(msg.Payload).next()
	w := window{lane: int(lane), topicID: string(topicID), from: from}
	count := 0
	for rest := frames; len(rest) > 0; count++ {
		_, _, _, rest = rest.next()
	}
	w.records = make([]Record, 0, count)
	for latest := now.UnixMicro(); len(frames) > 0; {
		offset, micros, value, rest := frames.next()
		if frames = rest; offset == spanOffset {
			w.causes.add(value)
			continue
		}
		if micros <= 0 || micros > latest {
			micros = latest
		}
		w.records = append(w.records, Record{Offset: offset, Time: time.UnixMicro(micros), Value: value})
	}
	return w
}

// pieces cuts a window into smaller ones of about size bytes.
func (w window) pieces(size int) (pieces []window) {
	for rest, from := w.records, w.from; len(rest) > 0; {
		n := 0
		for bytes := 0; n < len(rest) && bytes < size; n++ {
			bytes += len(rest[n].Value)
		}
		pieces = append(pieces, window{lane: w.lane, topicID: w.topicID, from: from, records: rest[:n]})
		rest, from = rest[n:], rest[n-1].Offset+1
	}
	return pieces
}
