package httpapi

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/zeebo/xxh3"
)

// allowPages lets a page on any site read the answer. Only answers to public
// keys get it, so a stronger key in a page fails at once instead of leaking.
func allowPages(header http.Header) {
	header["Access-Control-Allow-Origin"] = []string{"*"}
	header["Access-Control-Expose-Headers"] = []string{"ETag, Retry-After"}
}

// comesFrom reports whether a request is from a page of one of the origins.
// A browser names the origin of every POST, but not of a read from its own.
func comesFrom(r *http.Request, origins []string) bool {
	origin := r.Header.Get("Origin")
	return slices.Contains(origins, origin) || (origin == "" && r.Method != http.MethodPost)
}

func isPreflight(r *http.Request) bool {
	return r.Method == http.MethodOptions && r.Header.Get("Access-Control-Request-Method") != ""
}

// answerPreflight allows every request to be sent, since its key is not known yet.
func answerPreflight(w http.ResponseWriter) {
	allowPages(w.Header())
	w.Header().Set("Access-Control-Allow-Headers", "Authorization, Content-Type, If-None-Match, Last-Event-ID")
	w.Header().Set("Access-Control-Max-Age", "86400")
	w.WriteHeader(http.StatusNoContent)
}

// NotModified documents the answer of WriteCacheable to a matching If-None-Match.
var NotModified = map[int]string{http.StatusNotModified: "Unchanged since the ETag in If-None-Match"}

// Cacheable is Answer for a body that is sent with WriteCacheable.
func Cacheable(body any, err error) (*huma.StreamResponse, error) {
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(body)
	return &huma.StreamResponse{Body: func(out huma.Context) { WriteCacheable(out, encoded, xxh3.Hash(encoded)) }}, err
}

// WriteCacheable sends encoded JSON with a weak ETag made of fingerprint, or a
// 304 if the client has it. A CDN may keep the answer to a public key briefly.
func WriteCacheable(ctx huma.Context, body []byte, fingerprint uint64) {
	r, w := humago.Unwrap(ctx)
	tag := `W/"` + strconv.FormatUint(fingerprint, 36) + `"`
	header, caller := w.Header(), CallerOf(ctx.Context())
	header["Etag"] = []string{tag}
	header["Vary"] = []string{vary(caller)}
	header["Cache-Control"] = []string{cacheControl(caller)}
	if strings.Contains(r.Header.Get("If-None-Match"), tag[len("W/"):]) {
		ctx.SetStatus(http.StatusNotModified)
		return
	}
	header["Content-Type"] = []string{JSON}
	header["Content-Length"] = []string{strconv.Itoa(len(body))}
	ctx.SetStatus(http.StatusOK)
	_, _ = w.Write(body) // a client that has left cannot be told
}

func vary(caller *Caller) string {
	if caller.Origins != nil {
		return "Authorization, Origin"
	}
	return "Authorization"
}

func cacheControl(caller *Caller) string {
	if caller.Role == RolePublic {
		return "public, max-age=2"
	}
	return "private, no-cache"
}
