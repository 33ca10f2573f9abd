package behavior

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hotboard/hotboard/platform/httpapi"
)

const ndjson = "application/x-ndjson"

type exportInput struct {
	From string `query:"from" required:"true" doc:"The first date, or an RFC 3339 time (included)." example:"2026-10-01"`
	To   string `query:"to" doc:"The last date, or an RFC 3339 time (included). By default now." example:"2026-10-25"`
}

// exportSearches reads a page at a time, so that a slow client holds no connection to the database.
func (m *Module) exportSearches(ctx context.Context, in *exportInput) (*huma.StreamResponse, error) {
	const pageSize = 2000
	from, err := m.parseBound("query.from", in.From, time.Time{}, false)
	if err != nil {
		return nil, err
	}
	to, err := m.parseBound("query.to", in.To, m.now(), true)
	if err != nil {
		return nil, err
	}
	if from.After(to) {
		return nil, httpapi.Invalid("query.from", "must not be after to")
	}
	after := func(last search) ([]search, error) {
		return findSearches(ctx, m.db, `(at, serial) > ($1, $2) AND at <= $3 ORDER BY at, serial LIMIT $4`, last.At, last.serial, to, pageSize)
	}
	page, err := after(search{At: from})
	if err != nil {
		return nil, err
	}
	return &huma.StreamResponse{Body: func(out huma.Context) {
		out.SetHeader("Content-Type", ndjson)
		for lines := json.NewEncoder(out.BodyWriter()); len(page) > 0; {
			for _, s := range page {
				if lines.Encode(s) != nil {
					return // the client has gone
				}
			}
			if page, err = after(page[len(page)-1]); err != nil {
				// Only a broken connection can still say that the export is incomplete.
				panic(http.ErrAbortHandler)
			}
		}
	}}, nil
}
