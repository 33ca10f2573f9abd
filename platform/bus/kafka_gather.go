package bus

import (
	"time"

	"github.com/IBM/sarama"
)

// lookAgain is how often a patient window checks whether the backlog is gone.
const lookAgain = 20 * time.Millisecond

// A gatherer packs a claim's records into messages that bear the last offset.
type gatherer struct {
	*pace
	claim   sarama.ConsumerGroupClaim
	topicID string
	ended   <-chan struct{}
	windows chan<- *sarama.ConsumerMessage
}

func (g *gatherer) run() {
	defer close(g.windows)
	for from, open := g.claim.InitialOffset(), true; open; {
		from, open = g.window(from)
	}
}

// window gathers and hands over one window, and returns the offset after it.
// It goes on growing while the handler is busy with the one before, so the
// slower the database, the fewer and larger its transactions.
func (g *gatherer) window(from int64) (next int64, open bool) {
	w, began := g.begin(int(g.claim.Partition()), g.topicID, from), time.Now()
	msg := &sarama.ConsumerMessage{Topic: g.claim.Topic(), Partition: g.claim.Partition()}
	for timer, due := time.After(g.interval(began)), false; ; {
		var offer chan<- *sarama.ConsumerMessage
		records := g.claim.Messages()
		if g.full(w) {
			records = nil
		}
		if msg.Value != nil && (due || g.full(w)) {
			offer = g.windows
		}
		select {
		case <-g.ended:
			return 0, false
		case <-timer:
			if due = !g.patient(began); !due {
				timer = time.After(lookAgain)
			}
		case offer <- msg:
			return msg.Offset + 1, true
		case record := <-records:
			if w, record = g.takeWaiting(w, record); record == nil {
				return 0, false
			}
			msg.Value, msg.Offset = w, record.Offset
			g.backlog.report(g, g.claim.HighWaterMarkOffset()-record.Offset, record.Timestamp)
		}
	}
}

// takeWaiting adds a record and all that wait behind it, since a select costs
// more than a record. It returns the last, or nil if the claim has ended.
func (g *gatherer) takeWaiting(w windowBuffer, record *sarama.ConsumerMessage) (windowBuffer, *sarama.ConsumerMessage) {
	for records := g.claim.Messages(); record != nil; record = <-records {
		for _, header := range record.Headers {
			if string(header.Key) == spanHeader {
				w = w.addSpan(header.Value)
			}
		}
		if w = g.room(w, record.Value).addRecord(record.Offset, record.Timestamp, record.Value); len(records) == 0 || g.full(w) {
			break
		}
	}
	return w, record
}
