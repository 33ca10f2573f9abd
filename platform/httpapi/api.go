// Package httpapi is the frame of the HTTP API: Huma with our rules for keys,
// errors and strict input. Modules add their operations with Register.
package httpapi

import (
	"encoding/json"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/swaggest/swgui/v5emb"
)

// JSON is the media type of requests and answers.
const JSON = "application/json"

// Huma keeps these choices in package variables.
func init() {
	huma.NewError = humaProblem
	huma.DefaultArrayNullable = false
	huma.ValidateStrictCasing = true
}

// Config describes an API.
type Config struct {
	Title, Version, Description string
	Authenticate                Authenticator
	Proxies                     *Proxies
	Logger                      *slog.Logger
}

// An API is an http.Handler, and the OpenAPI document that describes it.
type API struct {
	huma         huma.API
	mux          *http.ServeMux
	authenticate Authenticator
	proxies      *Proxies
	logger       *slog.Logger

	public, private *allowance
}

// New returns an API that serves /openapi.json and /docs.
func New(cfg Config) *API {
	config := huma.DefaultConfig(cfg.Title, cfg.Version)
	config.Info.Description = cfg.Description
	config.CreateHooks = nil // they would add $schema to every answer
	config.DocsPath, config.SchemasPath = "", ""
	config.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", schemaName)
	format := huma.Format{Marshal: encode, Unmarshal: decode}
	config.Formats = map[string]huma.Format{JSON: format, "json": format}
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{
		bearerScheme: {Type: "http", Scheme: "bearer", Description: "A key of any role."},
		queryScheme:  {Type: "apiKey", In: "query", Name: keyParam, Description: "A public key, so that a CDN can cache the answer."},
	}

	mux := http.NewServeMux()
	docs := v5emb.New(cfg.Title, "/openapi.json", "/docs/")
	mux.Handle("GET /docs", docs)
	mux.Handle("GET /docs/", docs)
	return &API{
		huma: humago.New(mux, config), mux: mux, authenticate: cfg.Authenticate, proxies: cfg.Proxies, logger: cfg.Logger,
		public: newAllowance(publicCalls, publicMemory), private: newAllowance(privateCalls, privateMemory),
	}
}

// schemaName is what the SDKs call a type. The suffix JSON only tells a wire form from its module's own type.
func schemaName(t reflect.Type, hint string) string {
	return strings.TrimSuffix(huma.DefaultSchemaNamer(t, hint), "JSON")
}

// OpenAPI returns the document, with the operations registered so far.
func (a *API) OpenAPI() *huma.OpenAPI { return a.huma.OpenAPI() }

// Handle serves something outside the document, such as a static page, without a key.
func (a *API) Handle(pattern string, handler http.Handler) { a.mux.Handle(pattern, handler) }

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if isPreflight(r) {
		answerPreflight(w)
		return
	}
	disguiseSlash(r)
	if _, pattern := a.mux.Handler(r); pattern == "" {
		w = &unrouted{ResponseWriter: w, request: r}
	}
	a.mux.ServeHTTP(w, r)
}

// unrouted rewords the mux's plain-text 404 and 405 as problems.
type unrouted struct {
	http.ResponseWriter
	request *http.Request
}

func (u *unrouted) WriteHeader(status int) {
	writeProblem(u.ResponseWriter, Errorf(status, "there is no call %.10s %.200s; /docs lists them",
		u.request.Method, strings.ReplaceAll(u.request.URL.Path, slashAlias, "%2F")))
}

func (*unrouted) Write(text []byte) (int, error) { return len(text), nil }

func writeProblem(w http.ResponseWriter, problem *Problem) {
	maps.Copy(w.Header(), problem.GetHeaders())
	w.Header().Set("Content-Type", problemType)
	w.WriteHeader(problem.Status)
	_ = encode(w, problem) // a client that has left cannot be told
}

func encode(w io.Writer, value any) error { return json.NewEncoder(w).Encode(value) }
