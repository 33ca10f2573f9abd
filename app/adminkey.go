package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/hotboard/hotboard/platform/keys"
)

type adminKeyCommand struct{ Storage }

func (c adminKeyCommand) Run(ctx context.Context, to console) (err error) {
	logger := slog.New(slog.DiscardHandler)
	if err := c.requireDatabase(logger); err != nil {
		return err
	}
	db, err := c.share(ctx, logger)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.close()) }()
	ring, err := keys.Open(ctx, db.Pool, "", time.Now, logger)
	if err != nil {
		return err
	}
	secret, err := ring.IssueAdmin(ctx, "made on the command line")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(to.out, secret)
	return err
}

// requireDatabase refuses a data folder that no server has used, since a key made there would open nothing.
func (c adminKeyCommand) requireDatabase(logger *slog.Logger) error {
	if c.DatabaseURL != "" {
		return nil
	}
	cfg, err := c.embedded(logger)
	if err != nil {
		return err
	}
	if _, err = os.Stat(filepath.Join(cfg.Dir, "postgres", "PG_VERSION")); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no database in %s; give the server's --data-dir or --database-url", cfg.Dir)
	}
	return err
}
