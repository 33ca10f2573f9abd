package httpapi

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
)

// A gate checks the key and the query of each request before Huma reads its body.
type gate struct {
	api    *API
	op     Operation
	params []*huma.Param
}

func (g *gate) admit(ctx huma.Context, next func(huma.Context)) {
	r, w := humago.Unwrap(ctx)
	g.revealSlash(r)
	caller, err := g.check(r)
	open := slices.Contains(g.op.Access, RolePublic)
	if open && (caller == nil || caller.Role == RolePublic) {
		allowPages(w.Header())
	}
	if err != nil {
		writeProblem(w, g.api.problem(r.Context(), g.op, err))
		return
	}
	if g.op.Untimed && !open {
		// An export may take hours. A call that anyone can make keeps answerTimeout, or moves it as it writes.
		_ = http.NewResponseController(w).SetWriteDeadline(time.Time{}) // fails only if the client has left
	}
	if r.ContentLength != 0 {
		limit := g.op.MaxBody
		if caller != nil && caller.Role == RolePublic {
			limit = min(limit, maxPublicBody)
			r.Body = http.MaxBytesReader(w, r.Body, limit)
		}
		if r.ContentLength > limit {
			writeProblem(w, tooLarge(limit))
			return
		}
		body := &meteredBody{ReadCloser: r.Body, memory: &g.api.allowanceOf(caller).memory, decoded: g.op.Request == nil, answer: w.Header()}
		defer body.release()
		r.Body = body
		// Every body is JSON, whatever curl -d or sendBeacon calls it.
		r.Header.Set("Content-Type", JSON)
	}
	next(huma.WithValue(ctx, callerKey{}, caller))
}

func (g *gate) check(r *http.Request) (caller *Caller, err error) {
	if g.op.Access == nil {
		return nil, nil //nolint:nilnil // such a call has no caller
	}
	query, malformed := url.ParseQuery(r.URL.RawQuery)
	if caller, err = g.api.authorize(r, query, g.op.Access); err != nil {
		return nil, err
	}
	if malformed != nil {
		return caller, Invalid("query", "%v", malformed)
	}
	var faults []Fault
	for name, values := range query {
		i := slices.IndexFunc(g.params, func(p *huma.Param) bool { return p.In == "query" && p.Name == name })
		switch {
		case i < 0 && name != keyParam:
			faults = append(faults, Fault{"query." + name, "unknown parameter"})
		case i < 0:
		case len(values) > 1 && g.params[i].Schema.Type != huma.TypeArray:
			faults = append(faults, Fault{"query." + name, "must be given once"})
		case len(values) > 1 && slices.Contains(values, ""):
			faults = append(faults, Fault{"query." + name, "must not be empty"})
		case lostPlus(values[0]):
			faults = append(faults, Fault{"query." + name, "write the + of its offset as %2B"})
		}
	}
	if faults != nil {
		slices.SortFunc(faults, func(a, b Fault) int { return strings.Compare(a.Location, b.Location) })
		return caller, Faulty(faults)
	}
	return caller, nil
}

// lostPlus reports whether a value is a time whose unescaped + has become a space.
func lostPlus(value string) bool {
	if !strings.Contains(value, " ") {
		return false
	}
	_, err := time.Parse(time.RFC3339, strings.Replace(value, " ", "+", 1))
	return err == nil
}
