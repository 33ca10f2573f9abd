package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hotboard/hotboard/modules/article"
	"github.com/hotboard/hotboard/modules/behavior"
	"github.com/hotboard/hotboard/modules/hotness"
	"github.com/hotboard/hotboard/platform/bus"
	"github.com/hotboard/hotboard/platform/embeddedpg"
	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/keys"
	"github.com/hotboard/hotboard/platform/postgres"
	"github.com/hotboard/hotboard/platform/telemetry"
)

// onlyEmbedded keeps a forgotten data folder from being taken for the database in use.
func (s Storage) onlyEmbedded() (embeddedpg.Config, error) {
	if s.DatabaseURL != "" {
		return embeddedpg.Config{}, badSetting("database-url", errors.New("this command is for the embedded database; on your own, use pg_dump and pg_restore"))
	}
	return s.embedded(nil)
}

type backupCommand struct {
	Storage
	File string `arg:"" help:"The file to write."`
}

func (c backupCommand) Run(ctx context.Context, to console) error {
	cfg, err := c.onlyEmbedded()
	if err != nil {
		return err
	}
	if err := embeddedpg.Backup(ctx, cfg, c.File); err != nil {
		return fmt.Errorf("back up %s: %w", cfg.Dir, err)
	}
	_, err = fmt.Fprintf(to.out, "Saved %s to %s.\n", cfg.Dir, c.File)
	return err
}

type restoreCommand struct {
	Storage
	File    string `arg:"" help:"A file from hotboard backup."`
	Replace bool   `env:"-" help:"Give up the data that is in the folder now."`
}

func (c restoreCommand) Run(ctx context.Context, to console) (err error) {
	cfg, err := c.onlyEmbedded()
	if err != nil {
		return err
	}
	if _, err := os.Stat(c.File); err != nil {
		return err
	}
	server, err := embeddedpg.Start(ctx, cfg)
	if err != nil {
		return orStartAfresh(ctx, cfg, err)
	}
	defer func() { err = errors.Join(err, server.Stop()) }()
	var repeated string
	err = server.Restore(ctx, c.File, func(url string) (err error) {
		repeated, err = c.prepare(ctx, url, server.URL())
		return err
	})
	if err != nil {
		return orStartAfresh(ctx, cfg, fmt.Errorf("restore %s (nothing was changed): %w", c.File, err))
	}
	_, err = fmt.Fprintf(to.out, "Restored %s to %s.\n%s\n", c.File, cfg.Dir, repeated)
	return err
}

// orStartAfresh adds the way on to a failure that a damaged folder may have caused.
func orStartAfresh(ctx context.Context, cfg embeddedpg.Config, err error) error {
	_, inUse := errors.AsType[*embeddedpg.InUseError](err)
	if inUse || errors.Is(err, errOccupied) || ctx.Err() != nil || !embeddedpg.Exists(cfg) {
		return err
	}
	return fmt.Errorf("%w\nIf the database in %s is damaged, move that folder aside and run this again. "+
		"Then repeat the erasures, key revocations, deletions and takedowns from after the backup", err, cfg.Dir)
}

var errOccupied = errors.New("the data folder holds a database already: add --replace to give that up")

// prepare migrates a restored database, and repeats in it what a restore must
// not undo. It returns an account of that.
func (c restoreCommand) prepare(ctx context.Context, restoredURL, presentURL string) (string, error) {
	// The present one is not migrated: a restore is also the way back from a newer hotboard.
	present, err := postgres.Open(ctx, presentURL)
	if err != nil {
		return "", err
	}
	defer present.Close()
	restored, err := postgres.Open(ctx, restoredURL)
	if err != nil {
		return "", err
	}
	defer restored.Close()

	now, err1 := postgres.Installed(ctx, present)
	then, err2 := postgres.Installed(ctx, restored)
	switch err := errors.Join(err1, err2); {
	case err != nil:
		return "", err
	case then.ID == "":
		return "", errors.New("it is not a backup of a hotboard database")
	case now.ID != "" && !c.Replace:
		return "", errOccupied
	}
	if err := migrate(ctx, restored); err != nil {
		return "", err
	}
	if now.ID != then.ID {
		return "This folder knew nothing of what came after the backup: repeat any later erasures, key revocations, deletions and takedowns.", nil
	}

	erasures, err1 := repeatErasures(ctx, restored, present, then)
	revocations, err2 := keys.RepeatRevocations(ctx, restored, present)
	removals, err3 := repeatRemovals(ctx, restored, present)
	return fmt.Sprintf("Repeated from after the backup: erasures %d, key revocations %d, deletions and takedowns %d.", erasures, revocations, removals),
		errors.Join(err1, err2, err3)
}

func repeatRemovals(ctx context.Context, restored, present *pgxpool.Pool) (int, error) {
	deletions, err := hotness.Deletions(ctx, present)
	if err != nil {
		return 0, err
	}
	changes, articles, err := article.RepeatRemovals(ctx, restored, present, deletions, time.Now())
	if err != nil {
		return 0, err
	}
	rules, err := hotness.New(hotness.Settings{}, hotness.Deps{DB: restored, Now: time.Now}).RepeatRemovals(ctx, present, changes)
	return articles + rules, err
}

// repeatErasures wires as much of a server as an erasure needs.
func repeatErasures(ctx context.Context, restored, present *pgxpool.Pool, site postgres.Installation) (int, error) {
	unread, err := telemetry.Open(ctx, "", 0)
	if err != nil {
		return 0, err
	}
	queue, err := bus.New(bus.Config{DB: restored, Lanes: site.Lanes, Now: time.Now, Logger: slog.New(slog.DiscardHandler), Telemetry: unread})
	if err != nil {
		return 0, err
	}
	deps := behavior.Deps{DB: restored, Bus: queue, Cursors: httpapi.Cursors{Secret: site.Secret}, Now: time.Now, Metrics: unread.Metrics}
	return behavior.New(behavior.Settings{}, deps).RepeatErasures(ctx, present)
}
