// Command withservers starts PostgreSQL, Redis and Kafka once for a whole test run.
//
//	withservers go test ./...   runs the command with the HOTBOARD_TEST_ variables set
//	withservers                 prints them as shell exports and waits for Ctrl-C
//
// A server whose variable is set already is not started.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/hotboard/hotboard/platform/testenv/servers"
)

func main() {
	err := run(os.Args[1:])
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, "withservers:", err)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		os.Exit(max(exit.ExitCode(), 1))
	}
	os.Exit(1)
}

type need struct {
	variable string
	start    servers.StartFunc
	server   *servers.Server
}

func run(command []string) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	needs := []*need{
		{variable: servers.PostgresVar, start: servers.StartPostgres},
		{variable: servers.RedisVar, start: servers.StartRedis},
		{variable: servers.KafkaVar, start: servers.StartKafka},
	}
	defer func() {
		for _, n := range needs {
			if n.server != nil {
				err = errors.Join(err, n.server.Close())
			}
		}
	}()

	group, starting := errgroup.WithContext(ctx)
	for _, n := range needs {
		group.Go(func() error { return n.provide(starting) })
	}
	if err := group.Wait(); err != nil {
		return err
	}

	if len(command) == 0 {
		for _, n := range needs {
			fmt.Printf("export %s='%s'\n", n.variable, os.Getenv(n.variable))
		}
		<-ctx.Done()
		return nil
	}
	cmd := exec.CommandContext(ctx, command[0], command[1:]...) //nolint:gosec // running the arguments is the purpose
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", command[0], err)
	}
	return nil
}

func (n *need) provide(ctx context.Context) error {
	if os.Getenv(n.variable) != "" {
		return nil
	}
	server, err := n.start(ctx, servers.Options{})
	if err != nil {
		return err
	}
	n.server = server
	return os.Setenv(n.variable, server.URL())
}
