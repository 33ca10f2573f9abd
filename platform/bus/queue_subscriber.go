package bus

import (
	"context"
	"sync"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
)

// A queueSubscriber is a message.Subscriber that yields one message for each
// window of each lane. It stops when the context of Subscribe ends.
type queueSubscriber struct {
	queue *queue
	lanes int
	*pace
}

func (s queueSubscriber) Subscribe(ctx context.Context, topic string) (<-chan *message.Message, error) {
	windows := make(chan *message.Message)
	var readers sync.WaitGroup
	for lane := range s.lanes {
		readers.Go(func() { s.readLane(ctx, topic, lane, windows) })
	}
	go func() {
		readers.Wait()
		close(windows)
	}()
	return windows, nil
}

func (queueSubscriber) Close() error { return nil }

func (s queueSubscriber) readLane(ctx context.Context, topic string, lane int, windows chan<- *message.Message) {
	name := bellName(topic, lane)
	for bell, next := s.queue.bell(name), time.Now(); ; {
		if !sleep(ctx, time.Until(next)) {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-bell:
		}
		began := time.Now()
		w, more, err := s.queue.read(ctx, topic, lane, s.pace)
		switch {
		case err == nil && w == nil:
		case err != nil || !deliver(ctx, w.message(), windows):
			next = time.Now().Add(retryEvery)
			s.queue.ring(name)
		case more:
			s.queue.ring(name)
		default:
			next = began.Add(s.interval(began))
		}
	}
}

// deliver reports whether the message was acknowledged.
func deliver(ctx context.Context, msg *message.Message, to chan<- *message.Message) bool {
	msg.SetContext(ctx)
	select {
	case <-ctx.Done():
		return false
	case to <- msg:
	}
	select {
	case <-msg.Acked():
		return true
	case <-msg.Nacked():
	case <-ctx.Done():
	}
	return false
}
