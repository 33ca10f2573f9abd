package httpapi

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// A Role says what a key may do.
type Role string

// The roles.
const (
	RolePublic Role = "public"
	RoleWrite  Role = "write"
	RoleEditor Role = "editor"
	RoleAdmin  Role = "admin"
	// RoleMetrics may scrape, and nothing else.
	RoleMetrics Role = "metrics"
)

// Access lists the roles that may call an operation.
type Access []Role

// The kinds of access. Every operation names one.
var (
	AnyKey   = Access{RolePublic, RoleWrite, RoleEditor, RoleAdmin}
	Staff    = Access{RoleWrite, RoleEditor, RoleAdmin}
	Writers  = Access{RoleWrite, RoleAdmin}
	Senders  = Access{RolePublic, RoleWrite, RoleAdmin}
	Editors  = Access{RoleEditor, RoleAdmin}
	Scrapers = Access{RoleMetrics, RoleWrite, RoleEditor, RoleAdmin}
	Admins   = Access{RoleAdmin}
)

func (a Access) String() string {
	names := make([]string, len(a))
	for i, role := range a {
		names[i] = string(role)
	}
	return strings.Join(names, ", ")
}

// A Caller is the key behind a request.
type Caller struct {
	KeyID string
	Name  string
	Role  Role
	// Origins, if any, are the only sites whose pages may use the key.
	Origins []string
	// Visitor is set when a public key sends something.
	Visitor *Visitor
	// Valid reports whether the key still works, for a request that lasts.
	Valid func() bool
}

// An Authenticator returns the caller that a secret belongs to, or nil.
type Authenticator func(ctx context.Context, secret string) (*Caller, error)

type callerKey struct{}

// CallerOf returns the caller of the operation that ctx belongs to.
func CallerOf(ctx context.Context) *Caller {
	caller, _ := ctx.Value(callerKey{}).(*Caller)
	return caller
}

// keyParam is the query parameter that may carry a public key.
const keyParam = "key"

func (a *API) authorize(r *http.Request, query url.Values, access Access) (*Caller, error) {
	secret, inURL := query.Get(keyParam), true
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		secret, inURL = strings.TrimSpace(token), false
	}
	if secret == "" {
		return nil, Errorf(http.StatusUnauthorized, "send a key in the header Authorization: Bearer KEY")
	}
	caller, err := a.authenticate(r.Context(), secret)
	switch {
	case err != nil:
		return nil, err
	case caller == nil:
		return nil, Errorf(http.StatusUnauthorized, "the key is unknown or revoked")
	case inURL && caller.Role != RolePublic:
		return nil, Errorf(http.StatusForbidden, "only a public key may go in the URL; send this one in the Authorization header")
	case !slices.Contains(access, caller.Role):
		return nil, Errorf(http.StatusForbidden, "the key's role is %s; this call needs one of: %s", caller.Role, access)
	case caller.Origins != nil && !comesFrom(r, caller.Origins):
		return nil, Errorf(http.StatusForbidden, "the origin %.200q is not among the key's origins", r.Header.Get("Origin"))
	case caller.Role == RolePublic && r.Method == http.MethodPost:
		visiting := *caller
		visiting.Visitor = a.proxies.visitorOf(r)
		return &visiting, nil
	}
	return caller, nil
}
