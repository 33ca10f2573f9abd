package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/hotboard/hotboard/platform/testenv/servers"
)

// A rig is what the comparisons share: programs and servers, each made when it is first needed.
type rig struct {
	options
	root string // the module's folder
	dir  string // scratch space

	built                  map[string]bool
	postgres, redis, kafka *servers.Server
	kafkaFlushes           bool
	trials, round          int
	flush                  bool // whether the comparison under way wants Kafka to flush
}

func newRig(o options) (*rig, error) {
	root, err := exec.CommandContext(context.Background(), "go", "list", "-m", "-f", "{{.Dir}}").Output()
	if err != nil {
		return nil, fmt.Errorf("find the module (run this inside a checkout): %w", err)
	}
	dir, err := os.MkdirTemp("", "hotboard-bench-")
	if err != nil {
		return nil, fmt.Errorf("make a scratch folder: %w", err)
	}
	// Under root, the embedded PostgreSQL runs as another user, who must be able to pass through.
	if err := os.Chmod(dir, 0o711); err != nil { //nolint:gosec // See above.
		return nil, fmt.Errorf("open the scratch folder: %w", err)
	}
	return &rig{options: o, root: strings.TrimSpace(string(root)), dir: dir, built: map[string]bool{}}, nil
}

func (r *rig) close() error {
	var errs []error
	for _, s := range []*servers.Server{r.postgres, r.redis, r.kafka} {
		if s != nil {
			errs = append(errs, s.Close())
		}
	}
	return errors.Join(append(errs, os.RemoveAll(r.dir))...)
}

// need starts a server unless it is running.
func need(ctx context.Context, server **servers.Server, start servers.StartFunc) (err error) {
	if *server == nil {
		*server, err = start(ctx, servers.Options{Durable: true})
	}
	return err
}

// needKafka starts a broker, in place of one that does not flush as the comparison wants.
func (r *rig) needKafka(ctx context.Context) (err error) {
	if r.kafka != nil {
		if r.kafkaFlushes == r.flush {
			return nil
		}
		if err := r.kafka.Close(); err != nil {
			return err
		}
	}
	// A backlog is one transaction, which must not run out of time before the round does.
	settings := map[string]string{"transaction.max.timeout.ms": fmt.Sprint(max(r.timeout, 15*time.Minute).Milliseconds())}
	if r.kafkaFlushes = r.flush; r.flush {
		settings["log.flush.interval.messages"] = "1"
	}
	r.kafka, err = servers.StartKafka(ctx, servers.Options{Durable: true, Settings: settings})
	if err != nil {
		return err
	}
	return warmBroker(ctx, r.kafka.Addr(), 6*r.duration)
}

// build runs a command in the module's folder, the first time that it is asked to.
func (r *rig) build(ctx context.Context, command ...string) error {
	line := strings.Join(command, " ")
	if r.built[line] {
		return nil
	}
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir = r.root
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", line, err, output)
	}
	r.built[line] = true
	return nil
}

// goProgram builds a package of this module and returns the program's path.
func (r *rig) goProgram(ctx context.Context, name, pkg string) (string, error) {
	path := filepath.Join(r.dir, name)
	return path, r.build(ctx, "go", "build", "-o", path, pkg)
}
