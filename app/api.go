package app

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/hotboard/hotboard/app/dashboard"
	"github.com/hotboard/hotboard/platform/audit"
	"github.com/hotboard/hotboard/platform/httpapi"
)

const syncTimeout = 30 * time.Second

const apiDescription = `hotboard tells a content site what is hot right now. Register articles, send what readers do, and read boards, feeds and statistics.

Every call under /v1 needs a key. Ids are opaque text of 1 to 512 bytes; a JSON integer is taken as its exact digits. Errors follow RFC 9457, and name the field and the cause.`

// newAPI lists every route. It must work on a zero App, which prints the document.
func (a *App) newAPI() *httpapi.API {
	api := httpapi.New(httpapi.Config{
		Title: "hotboard", Version: "1", Description: apiDescription,
		Authenticate: a.keys.Authenticate, Proxies: a.proxies, Logger: a.logger,
	})
	a.article.Routes(api)
	a.behavior.Routes(api)
	a.hotness.Routes(api)
	a.keys.Routes(api)
	a.jobs.Routes(api)
	audit.Routes(api, a.db, a.cursors)
	a.healthRoutes(api)
	a.statusRoutes(api)
	a.telemetry.Routes(api)
	a.bus.Routes(api, a.cursors)
	dashboard.Routes(api)
	httpapi.Register(api, httpapi.Operation{
		ID: "sync", Route: "POST /v1/sync", Access: httpapi.Staff,
		Tag: "Events", Summary: "Wait until earlier writes show",
		Description: "Answers once every HTTP write accepted before the call shows in reads from this replica, or with a 504 after 30 seconds.",
	}, func(ctx context.Context, _ *struct{}) (*struct{}, error) { return nil, a.sync(ctx) })
	return api
}

// sync waits for the bus, and then sets aside what this replica has cached.
func (a *App) sync(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, syncTimeout)
	defer cancel()
	err := a.bus.Sync(ctx)
	if err == nil {
		err = a.keys.Refresh(ctx)
	}
	switch {
	case err == nil:
		a.behavior.Refresh()
		a.hotness.Refresh()
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return httpapi.Errorf(http.StatusGatewayTimeout, "earlier writes are still on their way after %s; none is lost", syncTimeout)
	}
	return httpapi.Unavailable("cannot tell how far earlier writes have come; try again", err)
}
