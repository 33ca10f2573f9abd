package jobs

import (
	"context"
	"math"
	"net/http"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/platform/audit"
	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/postgres"
)

// Routes adds the calls that manage jobs. A nil Scheduler can add them to an
// API that is only to be documented.
func (s *Scheduler) Routes(api *httpapi.API) {
	const tag = "Jobs"
	httpapi.Register(api, httpapi.Operation{
		ID: "list-jobs", Route: "GET /v1/jobs", Access: httpapi.Editors,
		Tag: tag, Summary: "List jobs, each with its next tick and last run",
	}, s.listJobs)
	httpapi.Register(api, httpapi.Operation{
		ID: "update-job", Route: "PATCH /v1/jobs/{name}", Access: httpapi.Admins,
		Tag: tag, Summary: "Change a job's schedule, pause it or resume it", Description: "A run in progress goes on.",
	}, s.updateJob)
	httpapi.Register(api, httpapi.Operation{
		ID: "trigger-job", Route: "POST /v1/jobs/{name}/runs", Access: httpapi.Admins, Status: http.StatusAccepted,
		Tag: tag, Summary: "Start a run now", Description: "It works on a paused job too. While a run is in progress the answer is 409.",
	}, s.triggerJob)
	httpapi.Register(api, httpapi.Operation{
		ID: "list-job-runs", Route: "GET /v1/jobs/{name}/runs", Access: httpapi.Editors,
		Tag: tag, Summary: "List a job's runs, newest first",
	}, s.listRuns)
	httpapi.Register(api, httpapi.Operation{
		ID: "get-job-run", Route: "GET /v1/jobs/{name}/runs/{id}", Access: httpapi.Editors,
		Tag: tag, Summary: "Get a run's progress and result",
	}, s.getRun)
}

func (s *Scheduler) checkKnown(name string) error {
	if _, known := s.jobs[name]; !known {
		return httpapi.Errorf(http.StatusNotFound, "no job is named %.100q; the jobs are: %s", name, strings.Join(s.names, ", "))
	}
	return nil
}

type jobState struct {
	Name        string     `json:"name"`
	Description string     `json:"description"`
	Cron        string     `json:"cron" doc:"The schedule in force." example:"0 2 * * *"`
	DefaultCron string     `json:"default_cron" example:"0 2 * * *"`
	TimeZone    string     `json:"time_zone" example:"Asia/Shanghai"`
	Paused      bool       `json:"paused"`
	NextDueAt   *time.Time `json:"next_due_at,omitempty" doc:"Absent while paused. In the past while a tick waits for a run to end."`
	LastRun     *jobRun    `json:"last_run,omitempty"`
}

func (s *Scheduler) describe(ctx context.Context, db postgres.Querier, schedule schedule) (jobState, error) {
	job := s.jobs[schedule.job]
	state := jobState{
		Name: job.Name, Description: job.Description,
		Cron: s.cronOf(schedule), DefaultCron: job.Cron, TimeZone: s.cfg.Zone.String(), Paused: schedule.paused,
	}
	if !schedule.paused {
		state.NextDueAt = new(schedule.timetable.next(schedule.settledAt))
	}
	runs, err := readRuns(ctx, db, job.Name, math.MaxInt64, 1)
	if len(runs) > 0 {
		state.LastRun = &runs[0]
	}
	return state, err
}

type jobList struct {
	Items []jobState `json:"items"`
}

func (s *Scheduler) listJobs(ctx context.Context, _ *struct{}) (*httpapi.Reply[jobList], error) {
	schedules, err := s.schedules(ctx)
	if err != nil {
		return nil, err
	}
	states := make([]jobState, len(schedules))
	for i, schedule := range schedules {
		if states[i], err = s.describe(ctx, s.cfg.DB, schedule); err != nil {
			return nil, err
		}
	}
	return httpapi.Answer(jobList{states}, nil)
}

type jobChange struct {
	Cron   *httpapi.Text `json:"cron,omitempty" maxLength:"200" doc:"Five fields, in the site's time zone. An empty string goes back to the default." example:"30 3 * * *"`
	Paused *bool         `json:"paused,omitempty" doc:"Ticks that pass during a pause are not made up for."`
}

type updateInput struct {
	Name string `path:"name"`
	Body jobChange
}

func (s *Scheduler) updateJob(ctx context.Context, in *updateInput) (*httpapi.Reply[jobState], error) {
	if err := s.checkKnown(in.Name); err != nil {
		return nil, err
	}
	if in.Body == (jobChange{}) {
		return nil, httpapi.Invalid("body", "must have cron, paused or both")
	}
	var state jobState
	err := s.withSchedule(ctx, in.Name, func(tx pgx.Tx, old schedule) error {
		now := s.cfg.Now()
		changed, err := s.apply(in.Body, old, now)
		if err != nil {
			return err
		}
		if err := changed.save(ctx, tx); err != nil {
			return err
		}
		if state, err = s.describe(ctx, tx, changed); err != nil {
			return err
		}
		return audit.Record(ctx, tx, now, "job.updated", map[string]any{"job": state.Name, "cron": state.Cron, "paused": state.Paused})
	})
	return httpapi.Answer(state, err)
}

func (s *Scheduler) apply(change jobChange, old schedule, now time.Time) (changed schedule, err error) {
	changed = old
	if change.Paused != nil {
		changed.paused = *change.Paused
	}
	if change.Cron != nil {
		changed.edit = string(*change.Cron)
		if changed.timetable, err = parseCron(s.cronOf(changed), s.cfg.Zone); err != nil {
			return schedule{}, httpapi.Invalid("body.cron", "%v", err)
		}
	}
	// A new or resumed schedule owes nothing for the past. A call that changes
	// nothing must not swallow a tick that is waiting.
	if changed.paused != old.paused || s.cronOf(changed) != s.cronOf(old) {
		changed.settledAt = later(old.settledAt, now)
	}
	return changed, nil
}

type jobPath struct {
	Name string `path:"name"`
}

func (s *Scheduler) triggerJob(ctx context.Context, in *jobPath) (*httpapi.Reply[jobRun], error) {
	if err := s.checkKnown(in.Name); err != nil {
		return nil, err
	}
	var run jobRun
	err := s.withSchedule(ctx, in.Name, func(tx pgx.Tx, current schedule) (err error) {
		if current.running {
			return httpapi.Errorf(http.StatusConflict, "a run of %s is in progress; try again when it has ended", in.Name)
		}
		now := s.cfg.Now()
		if run, err = s.start(ctx, tx, in.Name, causeManual, now); err != nil {
			return err
		}
		return audit.Record(ctx, tx, now, "job.triggered", map[string]any{"job": run.Job, "run": run.ID})
	})
	return httpapi.Answer(run, err)
}

type runsInput struct {
	Name string `path:"name"`
	httpapi.Page
}

type jobRunPage struct {
	Items      []jobRun `json:"items"`
	NextCursor string   `json:"next_cursor,omitempty"`
}

func (s *Scheduler) listRuns(ctx context.Context, in *runsInput) (*httpapi.Reply[jobRunPage], error) {
	if err := s.checkKnown(in.Name); err != nil {
		return nil, err
	}
	scope, newest := "job runs "+in.Name, int64(math.MaxInt64)
	if err := s.cfg.Cursors.Open(scope, in.Cursor, &newest); err != nil {
		return nil, err
	}
	runs, err := readRuns(ctx, s.cfg.DB, in.Name, newest, in.Limit+1)
	runs, next := httpapi.Cut(s.cfg.Cursors, scope, in.Page, runs, func(r jobRun) any { return r.ID - 1 })
	return httpapi.Answer(jobRunPage{runs, next}, err)
}

type runPath struct {
	Name string `path:"name"`
	ID   int64  `path:"id"`
}

func (s *Scheduler) getRun(ctx context.Context, in *runPath) (*httpapi.Reply[jobRun], error) {
	if err := s.checkKnown(in.Name); err != nil {
		return nil, err
	}
	runs, err := readRuns(ctx, s.cfg.DB, in.Name, in.ID, 1)
	if err != nil {
		return nil, err
	}
	if len(runs) == 0 || runs[0].ID != in.ID {
		return nil, httpapi.Errorf(http.StatusNotFound, "the history of %s has no run %d", in.Name, in.ID)
	}
	return httpapi.Answer(runs[0], nil)
}
