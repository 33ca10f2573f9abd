package httpapi

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hotboard/hotboard/platform/postgres"
)

const (
	bearerScheme = "bearer"
	queryScheme  = "publicKey"
)

// An Operation describes one call of the API.
type Operation struct {
	ID string
	// Route is the method and the path, such as "GET /v1/keys".
	Route                     string
	Tag, Summary, Description string
	// Access is nil for the few calls that need no key.
	Access Access
	// Status is that of a success, if not 200 (or 204 without a body).
	Status int
	// MaxBody is the size of the largest request body in bytes, if not 1 MiB.
	MaxBody int64
	// Request and Response are values of the types that document a body which
	// the handler reads from RawBody, or writes, by itself.
	Request, Response any
	// ResponseType is the media type of Response, if not JSON.
	ResponseType string
	// Also describes other successes by status. They have the body of the
	// first, except 304.
	Also map[int]string
	// Untimed is for a handler that streams, or that keeps its own deadlines.
	Untimed bool
}

// A Reply is the output of an operation that answers with just a body.
type Reply[T any] struct{ Body T }

// Answer wraps the results of a store's method as those of a handler.
func Answer[T any](body T, err error) (*Reply[T], error) {
	if err != nil {
		return nil, err
	}
	return &Reply[T]{body}, nil
}

// Register adds an operation. The client sees an error from handle only if it
// is a Problem; any other is logged and becomes a 500 or 503.
func Register[I, O any](a *API, op Operation, handle func(context.Context, *I) (*O, error)) {
	method, path, _ := strings.Cut(op.Route, " ")
	op.MaxBody = cmp.Or(op.MaxBody, defaultMaxBody)
	gate := &gate{api: a, op: op}
	huma.Register(a.huma, huma.Operation{
		OperationID: op.ID, Method: method, Path: path,
		Tags: []string{op.Tag}, Summary: op.Summary, Description: op.Description,
		DefaultStatus: op.Status, MaxBodyBytes: op.MaxBody, BodyReadTimeout: bodyTimeout,
		SkipValidateBody: op.Request != nil,
		Middlewares:      huma.Middlewares{gate.admit},
	}, func(ctx context.Context, input *I) (*O, error) {
		// A handler that reads its own body is bounded by the memory for bodies.
		if !op.Untimed && op.Access != nil && op.Request == nil {
			calls := &a.allowanceOf(CallerOf(ctx)).calls
			if !calls.take(1) {
				return nil, errBusy
			}
			defer calls.give(1)
		}
		if !op.Untimed {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, callTimeout)
			defer cancel()
		}
		output, err := handle(ctx, input)
		if err != nil {
			return nil, a.problem(ctx, op, err)
		}
		return output, nil
	})

	item := a.OpenAPI().Paths[path]
	described := map[string]*huma.Operation{
		http.MethodGet: item.Get, http.MethodPut: item.Put, http.MethodPost: item.Post,
		http.MethodPatch: item.Patch, http.MethodDelete: item.Delete,
	}[method]
	a.document(described, op)
	gate.params = described.Parameters
}

// document adds what Huma cannot tell from the handler's types.
func (a *API) document(described *huma.Operation, op Operation) {
	content := func(mediaType string, sample any) map[string]*huma.MediaType {
		schema := a.OpenAPI().Components.Schemas.Schema(reflect.TypeOf(sample), true, "")
		return map[string]*huma.MediaType{mediaType: {Schema: schema}}
	}
	if op.Request != nil {
		described.RequestBody.Content = content(JSON, op.Request)
	}
	success := described.Responses[strconv.Itoa(described.DefaultStatus)]
	if op.Response != nil {
		mediaType := op.ResponseType
		if mediaType == "" {
			mediaType = JSON
		}
		success.Content = content(mediaType, op.Response)
	}
	for status, description := range op.Also {
		response := &huma.Response{Description: description}
		if status != http.StatusNotModified {
			response.Content = success.Content
		}
		described.Responses[strconv.Itoa(status)] = response
	}
	if op.Access == nil {
		return
	}
	described.Description = strings.TrimSpace(op.Description + "\n\nRoles: " + op.Access.String() + ".")
	described.Extensions = map[string]any{"x-roles": op.Access}
	described.Security = []map[string][]string{{bearerScheme: {}}}
	if slices.Contains(op.Access, RolePublic) {
		described.Security = append(described.Security, map[string][]string{queryScheme: {}})
	}
}

// problem is where errors reach the edge: it logs them, once, and decides what the client sees.
func (a *API) problem(ctx context.Context, op Operation, err error) *Problem {
	problem, ok := errors.AsType[*Problem](err)
	switch {
	case ok:
	case errors.Is(err, context.Canceled):
		return Unavailable("the request was cancelled", nil)
	case postgres.IsUnavailable(err):
		problem = Unavailable("the database is unavailable; try again", err)
	default:
		a.logger.ErrorContext(ctx, "request failed", "operation", op.ID, "error", err)
		return Errorf(http.StatusInternalServerError, "something went wrong; the server's log has the cause")
	}
	if problem.cause != nil {
		a.logger.WarnContext(ctx, "request turned away", "operation", op.ID, "error", problem.cause)
	}
	return problem
}
