package httpapi

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"

	"golang.org/x/net/netutil"
)

// A Server serves HTTP within limits of time, size and connections.
type Server struct {
	http.Server
	handler        http.Handler
	maxConnections int64
	connections    atomic.Int64
}

// NewServer returns a server that answers 503 on connections past maxConnections.
func NewServer(handler http.Handler, maxConnections int, logger *slog.Logger) *Server {
	s := &Server{handler: handler, maxConnections: int64(maxConnections)}
	s.Server = http.Server{
		Handler: http.HandlerFunc(s.serve), ConnContext: s.opened, ConnState: s.changed,
		// ReadTimeout also covers the body of a refused request, which net/http drains.
		ReadHeaderTimeout: headerTimeout, ReadTimeout: headerTimeout + bodyTimeout, WriteTimeout: answerTimeout, IdleTimeout: idleTimeout,
		MaxHeaderBytes: maxHeaderBytes, ErrorLog: slog.NewLogLogger(logger.Handler(), slog.LevelWarn),
	}
	return s
}

// Serve is that of http.Server. Past the spare connections, clients wait in the kernel's queue.
func (s *Server) Serve(listener net.Listener) error {
	return s.Server.Serve(netutil.LimitListener(listener, int(s.maxConnections)+spareConnections))
}

type surplusKey struct{}

func (s *Server) opened(ctx context.Context, _ net.Conn) context.Context {
	if s.connections.Add(1) > s.maxConnections {
		return context.WithValue(ctx, surplusKey{}, true)
	}
	return ctx
}

func (s *Server) changed(_ net.Conn, state http.ConnState) {
	if state == http.StateClosed || state == http.StateHijacked {
		s.connections.Add(-1)
	}
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	if s.connections.Load() > s.maxConnections && r.Context().Value(surplusKey{}) != nil {
		w.Header().Set("Connection", "close")
		// A replica that is merely full must not be restarted as dead.
		if r.URL.Path != "/healthz" {
			allowPages(w.Header())
			writeProblem(w, Unavailable("this replica has as many connections as it allows; try again", nil))
			return
		}
	}
	s.handler.ServeHTTP(w, r)
}
