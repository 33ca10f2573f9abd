package app

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/hotboard/hotboard/platform/httpapi"
)

const pingTimeout = 2 * time.Second

type health struct {
	Status  string   `json:"status" enum:"ok,degraded" example:"ok"`
	Missing []string `json:"missing,omitempty" doc:"The servers that do not answer, and intake if they do and events still cannot be stored."`
}

type readinessInput struct {
	For string `query:"for" enum:"reads,intake" doc:"What the replica must be able to do. By default, either."`
}

func (a *App) healthRoutes(api *httpapi.API) {
	const tag = "Operations"
	httpapi.Register(api, httpapi.Operation{
		ID: "get-health", Route: "GET /healthz", Tag: tag, Summary: "Check that the process is alive",
	}, func(context.Context, *struct{}) (*httpapi.Reply[health], error) {
		return httpapi.Answer(health{Status: "ok"}, nil)
	})
	httpapi.Register(api, httpapi.Operation{
		ID: "get-readiness", Route: "GET /readyz", Tag: tag, Summary: "Check that the replica can serve",
		Description: "Reads need PostgreSQL, and intake needs Kafka if there is one, or else PostgreSQL. Intake also fails while events cannot be stored. Redis is never needed. A 503 names what is missing.",
	}, func(ctx context.Context, in *readinessInput) (*httpapi.Reply[health], error) {
		return httpapi.Answer(a.readiness(ctx, in.For))
	})
}

// readiness passes a replica that can do half of its work. All replicas lose a
// server together, so a load balancer that dropped them would end the other half too.
func (a *App) readiness(ctx context.Context, purpose string) (health, error) {
	var missing []string
	for _, part := range a.parts(ctx) {
		if !part.Up {
			missing = append(missing, part.Name)
		}
	}
	reads := !slices.Contains(missing, "postgresql")
	intake := reads
	if len(a.settings.KafkaBrokers) > 0 {
		intake = !slices.Contains(missing, "kafka")
	}
	reason := "no answer from " + strings.Join(missing, " and ")
	if intake && !a.intakeWorks(ctx) {
		intake, missing = false, append(missing, "intake")
		if purpose != "reads" {
			reason = intakeFails
		}
	}
	switch {
	case missing == nil:
		return health{Status: "ok"}, nil
	case reads && purpose != "intake", intake && purpose != "reads":
		return health{"degraded", missing}, nil
	}
	return health{}, httpapi.Unavailable(reason, nil)
}

const intakeFails = "events cannot be stored; the server's log has the cause"

func (a *App) intakeWorks(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	return a.behavior.IntakeWorks(ctx)
}
