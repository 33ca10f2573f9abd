package jobs

import (
	"context"
	"time"

	"github.com/hotboard/hotboard/platform/postgres"
	"github.com/hotboard/hotboard/platform/telemetry"
)

// Gauges reports how each job's last run ended, on whichever replica.
func (s *Scheduler) Gauges(ctx context.Context, set telemetry.SetGauge) {
	type lastRun struct {
		job      string
		failed   float64
		finished time.Time
	}
	runs, _ := postgres.Select(ctx, s.cfg.DB, func(r *lastRun) []any { return []any{&r.job, &r.failed, &r.finished} }, `
		SELECT s.job, (status = 'failed')::int::float8, finished_at FROM platform.job_schedules s, LATERAL (
			SELECT * FROM platform.job_runs WHERE job = s.job AND finished_at IS NOT NULL ORDER BY id DESC LIMIT 1) last`)
	for _, r := range runs {
		set("job_failed", "1 if the job's last run failed.", r.failed, "name", r.job)
		set("job_finished_timestamp_seconds", "When the job's last run ended.", float64(r.finished.Unix()), "name", r.job)
	}
}
