// Package audit keeps the log of which key changed what.
package audit

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/postgres"
)

// Record logs an action of the request's caller. Pass the transaction that
// makes the change, so that neither can exist without the other.
func Record(ctx context.Context, tx postgres.Querier, at time.Time, action string, details any) error {
	caller := httpapi.CallerOf(ctx)
	_, err := tx.Exec(ctx, `INSERT INTO platform.audit (at, key_id, key_name, action, details) VALUES ($1, $2, $3, $4, $5)`,
		at, caller.KeyID, caller.Name, action, details)
	if err != nil {
		return fmt.Errorf("audit %s: %w", action, err)
	}
	return nil
}

type auditEntry struct {
	ID      int64           `json:"id"`
	At      time.Time       `json:"at"`
	KeyID   string          `json:"key_id"`
	KeyName string          `json:"key_name" example:"night desk"`
	Action  string          `json:"action" example:"rule.created"`
	Details json.RawMessage `json:"details" doc:"What was created, changed or removed."`
}

type auditPage struct {
	Items      []auditEntry `json:"items"`
	NextCursor string       `json:"next_cursor,omitempty"`
}

// Routes adds the call that reads the log.
func Routes(api *httpapi.API, db postgres.Querier, cursors httpapi.Cursors) {
	const scope = "audit"
	httpapi.Register(api, httpapi.Operation{
		ID: "list-audit", Route: "GET /v1/audit", Access: httpapi.Editors,
		Tag: "Editorial", Summary: "List which key changed what, newest first",
	}, func(ctx context.Context, page *httpapi.Page) (*httpapi.Reply[auditPage], error) {
		before := int64(math.MaxInt64)
		if err := cursors.Open(scope, page.Cursor, &before); err != nil {
			return nil, err
		}
		entries, err := postgres.Select(ctx, db,
			func(e *auditEntry) []any { return []any{&e.ID, &e.At, &e.KeyID, &e.KeyName, &e.Action, &e.Details} },
			`SELECT id, at, key_id, key_name, action, details FROM platform.audit WHERE id < $1 ORDER BY id DESC LIMIT $2`,
			before, page.Limit+1)
		entries, next := httpapi.Cut(cursors, scope, *page, entries, func(e auditEntry) any { return e.ID })
		return httpapi.Answer(auditPage{entries, next}, err)
	})
}
