package httpapi

import (
	"context"
	"net/http"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
)

// allowPages lets a page on any site read the answer. Only answers to public
// keys get it, so a stronger key in a page fails at once instead of leaking.
func allowPages(header http.Header) {
	header["Access-Control-Allow-Origin"] = []string{"*"}
	header["Access-Control-Expose-Headers"] = []string{"ETag, Retry-After"}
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

// WriteCacheable sends encoded JSON with a weak ETag made of fingerprint, or a
// 304 if the client has it. A CDN may keep the answer to a public key briefly.
func WriteCacheable(ctx huma.Context, body []byte, fingerprint uint64) {
	r, w := humago.Unwrap(ctx)
	tag := `W/"` + strconv.FormatUint(fingerprint, 36) + `"`
	header := w.Header()
	header["Etag"] = []string{tag}
	header["Vary"] = []string{"Authorization"}
	header["Cache-Control"] = []string{cacheControl(ctx.Context())}
	if strings.Contains(r.Header.Get("If-None-Match"), tag[len("W/"):]) {
		ctx.SetStatus(http.StatusNotModified)
		return
	}
	header["Content-Type"] = []string{JSON}
	header["Content-Length"] = []string{strconv.Itoa(len(body))}
	ctx.SetStatus(http.StatusOK)
	_, _ = w.Write(body) // a client that has left cannot be told
}

func cacheControl(ctx context.Context) string {
	if CallerOf(ctx).Role == RolePublic {
		return "public, max-age=2"
	}
	return "private, no-cache"
}
