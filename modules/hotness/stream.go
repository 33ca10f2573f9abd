package hotness

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/hotboard/hotboard/platform/httpapi"
)

const (
	eventStream = "text/event-stream"

	leastBetweenEvents = time.Second
	lookEvery          = 250 * time.Millisecond
	heartbeatAfter     = 15 * time.Second
	// writeTimeout drops a client that has stopped reading.
	writeTimeout = 10 * time.Second
)

// streamBoard sends whole boards, never differences, so a client is right
// after any reconnect, to any replica, and a slow one only skips some.
func (m *Module) streamBoard(ctx context.Context, in *boardInput) (*huma.StreamResponse, error) {
	key, err := in.key()
	if err != nil {
		return nil, err
	}
	first, err := m.boards.get(ctx, key)
	if err != nil {
		return nil, err
	}
	if m.streams.Add(1) > int64(m.settings.MaxStreams) {
		m.streams.Add(-1)
		return nil, httpapi.Unavailable("this replica has as many streams as it allows; poll the board, or try again", nil)
	}
	return &huma.StreamResponse{Body: func(out huma.Context) {
		defer m.streams.Add(-1)
		_, w := humago.Unwrap(out)
		w.Header().Set("Content-Type", eventStream)
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Accel-Buffering", "no") // for nginx
		m.follow(ctx, key, &stream{w: w, request: in}, first)
	}}, nil
}

func (m *Module) follow(ctx context.Context, key boardKey, s *stream, b *check) {
	for caller := httpapi.CallerOf(ctx); caller.Valid(); {
		wait := lookEvery
		if s.offer(b) {
			wait = leastBetweenEvents
		}
		if s.err != nil {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-m.Closing:
			return
		case <-time.After(wait):
		}
		if next, err := m.boards.get(ctx, key); err == nil {
			b = next
		}
	}
}

// A stream is one client's connection.
type stream struct {
	w       http.ResponseWriter
	request *boardInput

	board       *board // the last offered
	fingerprint uint64 // of the last sent
	wroteAt     time.Time
	err         error
}

// offer sends the board if the client does not have it, and reports whether it did.
func (s *stream) offer(b *check) (sent bool) {
	if b.board != s.board {
		s.request.withPage("event: board\ndata: ", b, func(event []byte, fingerprint uint64) {
			if sent = s.board == nil || fingerprint != s.fingerprint; sent {
				s.write(append(event, '\n'))
			}
			s.board, s.fingerprint = b.board, fingerprint
		})
	}
	if s.err == nil && time.Since(s.wroteAt) >= heartbeatAfter {
		s.write([]byte(": heartbeat\n\n"))
	}
	return sent
}

func (s *stream) write(event []byte) {
	s.wroteAt = time.Now()
	control := http.NewResponseController(s.w)
	if s.err = control.SetWriteDeadline(s.wroteAt.Add(writeTimeout)); s.err != nil {
		return
	}
	if _, s.err = s.w.Write(event); s.err == nil {
		s.err = control.Flush()
	}
}
