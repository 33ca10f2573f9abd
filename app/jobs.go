package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/hotboard/hotboard/platform/bus"
	"github.com/hotboard/hotboard/platform/jobs"
)

const recomputeJob = "recompute"

func (a *App) newScheduler() (*jobs.Scheduler, error) {
	s := a.settings
	scheduler, err := jobs.New(jobs.Config{
		DB: a.db.Pool, Zone: a.zone, Now: a.now, Logger: a.logger, Cursors: a.cursors,
		WebhookURL: s.JobWebhookURL, WebhookSecret: s.JobWebhookSecret, KeepRuns: s.KeepJobRuns.Duration,
	}, jobs.Job{
		Name: recomputeJob, Description: "Checks every score against the stored counts, and repairs any drift.",
		Cron: s.RecomputeCron, Shards: a.hotness.RecomputeShards, Run: a.hotness.Recompute,
	}, jobs.Job{
		Name: "snapshot", Description: "Records the hot and trending boards for their history.",
		Cron: s.SnapshotCron, Shards: a.hotness.SnapshotShards, Run: a.hotness.Snapshot,
	}, jobs.Job{
		Name: "prune", Description: "Deletes what is past its retention.",
		Cron: "17 * * * *", Run: a.prune,
	})
	if err != nil {
		return nil, fmt.Errorf("HOTBOARD_RECOMPUTE_CRON, HOTBOARD_SNAPSHOT_CRON or HOTBOARD_JOB_WEBHOOK_URL: %w", err)
	}
	return scheduler, nil
}

func (a *App) prune(ctx context.Context, _ jobs.Shard) (jobs.Result, error) {
	behavior, err1 := a.behavior.Prune(ctx)
	hotness, err2 := a.hotness.Prune(ctx)
	dead, err3 := bus.PruneDeadLetters(ctx, a.db, a.now().Add(-a.settings.KeepDeadLetters.Duration))
	return jobs.Result{"rows": behavior + hotness + dead}, errors.Join(err1, err2, err3)
}
