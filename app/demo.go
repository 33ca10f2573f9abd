package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/alecthomas/kong"
	"golang.org/x/sync/errgroup"

	"github.com/hotboard/hotboard/app/demo"
	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/keys"
)

type demoCommand struct {
	Listen string `default:"127.0.0.1:8080" help:"The address to serve on."`
}

func (c demoCommand) Run(ctx context.Context, to console) (err error) {
	// Defaults alone: the environment may name a real database.
	var settings Settings
	if err := kong.ApplyDefaults(&settings); err != nil {
		return fmt.Errorf("apply the default settings: %w", err)
	}
	settings.Listen, settings.AdminKey, settings.LogLevel = c.Listen, keys.NewSecret(httpapi.RoleAdmin), slog.LevelWarn
	if settings.DataDir, err = os.MkdirTemp("", "hotboard-demo-"); err != nil {
		return fmt.Errorf("make a throwaway folder: %w", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(settings.DataDir)) }()

	fmt.Fprintln(to.err, "Making up a week of news and readers…")
	clock := demo.NewClock()
	a, err := New(ctx, settings, clock.Now, settings.logger(to))
	if err != nil {
		return err
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() error { return a.Run(groupCtx) })
	group.Go(func() error {
		err := demo.Run(groupCtx, a.URL(), settings.AdminKey, clock, func() {
			fmt.Fprintf(to.out, `hotboard is serving generated articles and traffic on %[1]s
Everything is thrown away when you press Ctrl-C.

Open the dashboard, signed in:

  %[1]s/#key=%[2]s

Or watch the board move from here:

  curl -N -H 'Authorization: Bearer %[2]s' '%[1]s/v1/boards/hot/stream?limit=3'

Try every call with the same key at %[1]s/docs
`, a.URL(), settings.AdminKey)
		})
		if groupCtx.Err() != nil {
			return nil //nolint:nilerr // the server went first
		}
		return err
	})
	return group.Wait()
}
