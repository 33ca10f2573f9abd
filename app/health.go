package app

import (
	"context"
	"time"

	"github.com/hotboard/hotboard/platform/httpapi"
)

const pingTimeout = 2 * time.Second

type health struct {
	Status string `json:"status" example:"ok"`
}

func (a *App) healthRoutes(api *httpapi.API) {
	const tag = "Operations"
	httpapi.Register(api, httpapi.Operation{
		ID: "get-health", Route: "GET /healthz", Tag: tag, Summary: "Check that the process is alive",
	}, func(context.Context, *struct{}) (*httpapi.Reply[health], error) {
		return httpapi.Answer(health{"ok"}, nil)
	})
	httpapi.Register(api, httpapi.Operation{
		ID: "get-readiness", Route: "GET /readyz", Tag: tag, Summary: "Check that the replica can serve",
		Description: "A 503 names what is missing. Redis is never needed.",
	}, func(ctx context.Context, _ *struct{}) (*httpapi.Reply[health], error) {
		return httpapi.Answer(health{"ok"}, a.ready(ctx))
	})
}

func (a *App) ready(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	if err := a.db.Ping(ctx); err != nil {
		return httpapi.Unavailable("PostgreSQL does not answer", err)
	}
	if len(a.settings.KafkaBrokers) > 0 {
		if err := a.bus.PingKafka(ctx); err != nil {
			return httpapi.Unavailable("Kafka does not answer", err)
		}
	}
	return nil
}
