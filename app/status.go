package app

import (
	"context"
	"sync"

	"github.com/hotboard/hotboard/platform/bus"
	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/telemetry"
)

type status struct {
	Version     string       `json:"version" example:"v1.0.0"`
	Zone        string       `json:"zone" doc:"The site's." example:"Europe/Berlin"`
	Parts       []serverPart `json:"parts" doc:"The servers that this replica uses."`
	Stages      []bus.Stage  `json:"stages" doc:"In the order in which data flows. Empty while PostgreSQL is down, and without Kafka's lag while that is."`
	DeadLetters int64        `json:"dead_letters"`
	Warnings    []string     `json:"warnings" doc:"What an operator should look at."`
}

type serverPart struct {
	Name string `json:"name" enum:"postgresql,kafka,redis"`
	Up   bool   `json:"up"`

	ping func(context.Context) error
}

func (a *App) statusRoutes(api *httpapi.API) {
	httpapi.Register(api, httpapi.Operation{
		ID: "get-status", Route: "GET /v1/status", Access: httpapi.Staff,
		Tag: "Operations", Summary: "Show each part and its lag", Description: "It answers even when every part is down.",
	}, func(ctx context.Context, _ *struct{}) (*httpapi.Reply[status], error) {
		return httpapi.Answer(a.status(ctx), nil)
	})
}

// parts pings the servers, side by side.
func (a *App) parts(ctx context.Context) []serverPart {
	parts := []serverPart{{Name: "postgresql", ping: a.db.Ping}}
	if len(a.settings.KafkaBrokers) > 0 {
		parts = append(parts, serverPart{Name: "kafka", ping: a.bus.PingKafka})
	}
	if a.redis != nil {
		parts = append(parts, serverPart{Name: "redis", ping: a.redis.Ping})
	}
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	var pings sync.WaitGroup
	for i := range parts {
		pings.Go(func() { parts[i].Up = parts[i].ping(ctx) == nil })
	}
	pings.Wait()
	return parts
}

func (a *App) status(ctx context.Context) status {
	s := status{Version: version(), Zone: a.zone.String(), Parts: a.parts(ctx), Stages: []bus.Stage{}, Warnings: []string{}}
	if a.proxies.Stray() {
		s.Warnings = append(s.Warnings, "public views came with "+a.settings.ClientAddressHeader+
			" from an address that HOTBOARD_TRUSTED_PROXIES does not list; if that is your proxy, list it, or all readers share its address")
	}
	up := map[string]bool{}
	for _, part := range s.Parts {
		if up[part.Name] = part.Up; !part.Up {
			s.Warnings = append(s.Warnings, part.Name+" does not answer")
		}
	}
	if !up["postgresql"] {
		return s
	}
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	stages, err := a.bus.Stages(ctx, up["kafka"])
	if err == nil {
		s.Stages = stages
		s.DeadLetters, err = bus.CountDeadLetters(ctx, a.db)
	}
	if err != nil {
		a.logger.WarnContext(ctx, "cannot read the lag", "error", err)
		s.Warnings = append(s.Warnings, "the lag could not be read; the server's log has the cause")
	}
	for _, stage := range s.Stages {
		s.Warnings = append(s.Warnings, stage.Warnings()...)
	}
	return s
}

// gauges reports the status, and the jobs, as metrics.
func (a *App) gauges(ctx context.Context, set telemetry.SetGauge) {
	s := a.status(ctx)
	for _, part := range s.Parts {
		set("part_up", "1 if the server answers this replica.", map[bool]float64{true: 1}[part.Up], "part", part.Name)
	}
	for _, stage := range s.Stages {
		stage.Gauges(set)
	}
	if len(s.Stages) > 0 {
		set("dead_letters", "Dead letters that are stored.", float64(s.DeadLetters))
		a.jobs.Gauges(ctx, set)
	}
}
