package app

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hotboard/hotboard/platform/httpapi"
)

// drainTimeout is how long requests in flight get at shutdown.
const drainTimeout = 15 * time.Second

type serveCommand struct{ Settings }

func (c serveCommand) Run(ctx context.Context, to console) error {
	a, err := New(ctx, c.Settings, time.Now, c.logger(to))
	if err != nil {
		return err
	}
	fmt.Fprintf(to.out, "hotboard is serving on %s\nThe API is described at %[1]s/docs\n", a.URL())
	if a.FirstKey != "" {
		fmt.Fprintf(to.out, "\nThis is your admin key. It is shown only now:\n\n  export HOTBOARD_KEY=%s\n\n", a.FirstKey)
	}
	return a.Run(ctx)
}

func (a *App) listen(ctx context.Context) (err error) {
	if a.proxies, err = httpapi.NewProxies(a.settings.ClientAddressHeader, a.settings.TrustedProxies); err != nil {
		return badSetting("trusted-proxies", err)
	}
	if a.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", a.settings.Listen); err != nil {
		return badSetting("listen", err)
	}
	a.closers = append(a.closers, func() error {
		_ = a.listener.Close() // the server has done so already, if it ran
		return nil
	})
	return nil
}

// URL returns the address on which the app serves.
func (a *App) URL() string { return "http://" + a.listener.Addr().String() }

// Run serves until ctx ends or a part fails, and then releases everything.
//
// It lets requests in flight finish before it stops the rest, which they may
// be waiting for. Events that are accepted and not yet counted stay on the bus.
func (a *App) Run(ctx context.Context) error {
	server := httpapi.NewServer(a.telemetry.Measure(a.newAPI()), a.settings.MaxConnections, a.logger)
	workCtx, stopWork := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWork()
	group, failed := errgroup.WithContext(ctx)
	for _, work := range []func(context.Context) error{a.db.watch, a.bus.Run, a.keys.Run, a.salts.Run, a.jobs.Run} {
		group.Go(func() error { return work(workCtx) })
	}
	group.Go(func() error {
		if err := server.Serve(a.listener); !errors.Is(err, http.ErrServerClosed) {
			return fmt.Errorf("serve: %w", err)
		}
		return nil
	})

	<-failed.Done()
	a.logger.InfoContext(workCtx, "shutting down")
	close(a.closing)
	drainCtx, cancel := context.WithTimeout(workCtx, drainTimeout)
	defer cancel()
	if server.Shutdown(drainCtx) != nil {
		_ = server.Close() // their clients resend
	}
	stopWork()
	return errors.Join(group.Wait(), a.close())
}
