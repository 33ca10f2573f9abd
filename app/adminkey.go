package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/hotboard/hotboard/platform/keys"
)

type adminKeyCommand struct{ Storage }

func (c adminKeyCommand) Run(ctx context.Context, to console) (err error) {
	logger := slog.New(slog.DiscardHandler)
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
