package jobs

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/platform/httpapi"
)

func TestANonsenseCronIsRefusedByName(t *testing.T) {
	t.Parallel()
	r := newSite(t).idle(counting("a"))
	before := r.state()
	for expr, cause := range map[string]string{
		"0 0 30 2 *":            "never comes",
		"0 0 31 4,6 *":          "never comes",
		"0 , * * *":             "never comes",
		"CRON_TZ=":              "time zone",
		"CRON_TZ=UTC":           "time zone",
		"TZ=UTC\t*\t*\t*\t*":    "time zone",
		"CRON_TZ=UTC 0 2 * * *": "time zone",
		"@every 1s":             "five fields",
		"@daily":                "five fields",
		"0 0 2 * * *":           "five fields",
		" ":                     "five fields",
		"60 * * * *":            "above maximum",
		"*/0 * * * *":           "positive",
		"a b c d e":             "not valid",
	} {
		body, err := json.Marshal(map[string]any{"cron": expr, "paused": true})
		require.NoError(t, err)
		problem := call[httpapi.Problem](r, "PATCH /v1/jobs/a", string(body), http.StatusUnprocessableEntity)
		assert.Contains(t, problem.Detail, "body.cron: "+strconv.Quote(expr))
		assert.Contains(t, problem.Detail, cause)
	}
	assert.Equal(t, before, r.state())
}

func TestBadRequestsNameTheirCause(t *testing.T) {
	t.Parallel()
	r := newSite(t).idle(counting("a"), counting("b"))
	require.EqualValues(t, 1, r.trigger("a").ID)
	for _, c := range []struct {
		route, body string
		status      int
		cause       string
	}{
		{"PATCH /v1/jobs/a", `{}`, 422, "cron, paused or both"},
		{"PATCH /v1/jobs/a", `{"pause":true}`, 422, "unknown field"},
		{"PATCH /v1/jobs/a", `{"cron":"*-\u0000 * * * *"}`, 422, "NUL"},
		{"PATCH /v1/jobs/c", `{"paused":true}`, 404, "the jobs are: a, b"},
		{"POST /v1/jobs/%00/runs", "", 404, "no job is named"},
		{"GET /v1/jobs/c/runs", "", 404, "no job is named"},
		{"GET /v1/jobs/c/runs/1", "", 404, "no job is named"},
		{"GET /v1/jobs/b/runs/1", "", 404, "no run 1"},
		{"GET /v1/jobs/a/runs/2", "", 404, "no run 2"},
		{"GET /v1/jobs/a/runs/x", "", 422, "path.id"},
		{"GET /v1/jobs/a/runs?cursor=forged", "", 422, "query.cursor"},
	} {
		assert.Contains(t, call[httpapi.Problem](r, c.route, c.body, c.status).Detail, c.cause)
	}
}

func TestEditorsReadAndOnlyAdminsChange(t *testing.T) {
	t.Parallel()
	r := newSite(t).idle(counting("a"))
	r.trigger("a")
	for route, editor := range map[string]int{
		"GET /v1/jobs": 200, "GET /v1/jobs/a/runs": 200, "GET /v1/jobs/a/runs/1": 200,
		"PATCH /v1/jobs/a": 403, "POST /v1/jobs/a/runs": 403,
	} {
		assert.Equal(t, editor, r.send(httpapi.RoleEditor, route, "").Code, route)
		assert.Equal(t, 403, r.send(httpapi.RoleWrite, route, "").Code, route)
		assert.Equal(t, 403, r.send(httpapi.RolePublic, route, "").Code, route)
	}
}

func TestChangesAreAudited(t *testing.T) {
	t.Parallel()
	r := newSite(t).idle(counting("a"))
	r.patch(`{"cron":"0 4 * * MON","paused":true}`)
	r.trigger("a")
	type entry struct {
		Action  string
		Details map[string]any
	}
	assert.Equal(t, []entry{
		{"job.triggered", map[string]any{"job": "a", "run": 1.0}},
		{"job.updated", map[string]any{"job": "a", "cron": "0 4 * * MON", "paused": true}},
	}, call[struct{ Items []entry }](r, "GET /v1/audit", "", http.StatusOK).Items)
}

func TestHistoryIsPaged(t *testing.T) {
	t.Parallel()
	r := newSite(t).start(counting("a"), counting("b"))
	var runs []jobRun
	for range 3 {
		runs = append(runs, r.finish(r.trigger("a")))
	}
	first := call[jobRunPage](r, "GET /v1/jobs/a/runs?limit=2", "", http.StatusOK)
	assert.Equal(t, []jobRun{runs[2], runs[1]}, first.Items)
	const next = "GET /v1/jobs/%s/runs?limit=2&cursor=%s"
	assert.Equal(t, jobRunPage{Items: runs[:1]}, call[jobRunPage](r, fmt.Sprintf(next, "a", first.NextCursor), "", http.StatusOK))
	call[httpapi.Problem](r, fmt.Sprintf(next, "b", first.NextCursor), "", http.StatusUnprocessableEntity)
}

func TestANilSchedulerDocumentsItsRoutes(t *testing.T) {
	t.Parallel()
	api := httpapi.New(httpapi.Config{})
	(*Scheduler)(nil).Routes(api)
	assert.Contains(t, api.OpenAPI().Paths["/v1/jobs/{name}/runs"].Post.Responses, "202")
}

func TestNewRefusesWhatCannotWork(t *testing.T) {
	t.Parallel()
	run := counting("a").Run
	for cause, c := range map[string]struct {
		cfg  Config
		jobs []Job
	}{
		"lower-case":     {jobs: []Job{counting("A b")}},
		"two jobs":       {jobs: []Job{counting("a"), counting("a")}},
		"no Run":         {jobs: []Job{{Name: "a", Cron: nightly}}},
		"never comes":    {jobs: []Job{{Name: "a", Cron: "0 0 30 2 *", Run: run}}},
		"negative":       {cfg: Config{KeepRuns: -1}},
		"https://":       {cfg: Config{WebhookURL: "127.0.0.1/hook", WebhookSecret: "s"}},
		"needs a secret": {cfg: Config{WebhookURL: "http://127.0.0.1/hook"}},
	} {
		_, err := New(c.cfg, c.jobs...)
		assert.ErrorContains(t, err, cause)
	}
}
