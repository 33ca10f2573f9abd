// Package servers starts real, private PostgreSQL, Redis and Kafka servers on loopback ports,
// for tests and benchmarks. By default they have no passwords. Their data is thrown away.
package servers

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/hotboard/hotboard/platform/internal/child"
)

// The environment variables that point tests at servers which are already running.
const (
	PostgresVar = "HOTBOARD_TEST_POSTGRES"
	RedisVar    = "HOTBOARD_TEST_REDIS"
	KafkaVar    = "HOTBOARD_TEST_KAFKA"
)

const (
	host         = "127.0.0.1"
	startTimeout = 5 * time.Minute
	stopGrace    = time.Minute
)

// Options tunes a server. The zero value gives a small one that starts fast.
type Options struct {
	// Durable runs the server as production would. Benchmarks and crash tests need it.
	Durable bool
	// Password, for Redis and Kafka, opens a second port that needs TLS and this password: see
	// [Server.SecureAddr]. Kafka takes it from [User] by PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512.
	Password string
	// Join makes a Kafka one more broker in the cluster of another.
	Join *Server
	// Settings are extra settings in the server's own terms. They override ours.
	Settings map[string]string
}

// StartFunc is the type of [StartPostgres], [StartRedis] and [StartKafka].
// The context bounds the start only: the server runs until [Server.Close].
type StartFunc func(context.Context, Options) (*Server, error)

// Server is one server, with a port and a data folder that last until [Server.Close].
// Addr and URL are safe for concurrent use; the other methods are not.
type Server struct {
	addr, url  string
	dir        string
	secureAddr string
	cluster    cluster // of a Kafka
	launch     func(context.Context) (*child.Process, error)
	process    *child.Process
}

// Addr returns the server's host:port.
func (s *Server) Addr() string { return s.addr }

// URL returns what a client is configured with. For Kafka that is the same as Addr.
func (s *Server) URL() string { return s.url }

// Pid returns the id of the server's main process. It changes with each restart.
func (s *Server) Pid() int { return s.process.Pid() }

// Stop shuts the server down in good order and keeps its data. A stopped server stays stopped.
func (s *Server) Stop() error {
	select {
	case <-s.process.Done():
		return nil
	default:
		return s.process.Stop(stopGrace)
	}
}

// Kill ends the server as a crash would and keeps its data.
func (s *Server) Kill() error { return s.process.Kill() }

// Restart stops the server if it is running, starts it on the same port and data,
// and returns once it is ready.
func (s *Server) Restart(ctx context.Context) error {
	if err := s.Stop(); err != nil {
		return err
	}
	return s.run(ctx)
}

// Close stops the server and deletes its data.
func (s *Server) Close() error { return errors.Join(s.Stop(), os.RemoveAll(s.dir)) }

func (s *Server) run(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()

	process, err := s.launch(ctx)
	if err != nil {
		return err
	}
	s.process = process
	return nil
}

// start gives a new server its folder and port, lets prepare fill in the rest, and runs it.
func start(ctx context.Context, name string, prepare func(s *Server, port string) error) (*Server, error) {
	port, err := freePort(ctx)
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", name, err)
	}
	dir, err := os.MkdirTemp("", "hotboard-test-"+name+"-")
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", name, err)
	}
	s := &Server{addr: net.JoinHostPort(host, port), dir: dir}
	if err = prepare(s, port); err == nil {
		err = s.run(ctx)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start %s: %w", name, err), os.RemoveAll(dir))
	}
	return s, nil
}

// freePort picks below the range from which the kernel serves port 0 and outgoing connections.
// A port from that range could be taken before the server binds it, or while it is down.
func freePort(ctx context.Context) (string, error) {
	const first, count, tries = 12000, 20000, 100

	var err error
	for range tries {
		port := strconv.Itoa(first + rand.IntN(count))
		var listener net.Listener
		if listener, err = new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(host, port)); err == nil {
			return port, listener.Close()
		}
	}
	return "", fmt.Errorf("find a free port: %w", err)
}

// launchUntil starts a server and waits for it to print readyText.
// Unlike an open port, that shows that it is our server, and that it has loaded its data.
func launchUntil(ctx context.Context, readyText, program string, args ...string) (*child.Process, error) {
	var ready atomic.Bool
	cmd := exec.CommandContext(context.WithoutCancel(ctx), program, args...)
	process, err := child.Start(cmd, child.Options{
		StopSignal: syscall.SIGTERM,
		Log: func(line string) {
			if strings.Contains(line, readyText) {
				ready.Store(true)
			}
		},
	})
	if err != nil {
		return nil, err
	}
	if err := process.Await(ctx, ready.Load); err != nil {
		return nil, errors.Join(err, process.Kill())
	}
	return process, nil
}

func runTool(ctx context.Context, program string, args ...string) error {
	return child.Run(exec.CommandContext(ctx, program, args...), child.Options{StopSignal: syscall.SIGKILL})
}

// Find returns the path of a program that make tools provides, such as kcat. A private copy
// comes before PATH, because it was installed where the one on PATH was missing or too old.
func Find(program string) (string, error) {
	if home, err := os.UserHomeDir(); err == nil {
		if path, err := exec.LookPath(filepath.Join(home, child.ToolsDir, program)); err == nil {
			return path, nil
		}
	}
	path, err := exec.LookPath(program)
	if err != nil {
		return "", fmt.Errorf("%w (make tools installs it)", err)
	}
	return path, nil
}
