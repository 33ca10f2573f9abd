// Package dashboard serves what runs in a browser: the dashboard, and the
// script that a site puts on its pages. Both use only the public API.
package dashboard

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"time"

	"github.com/hotboard/hotboard/platform/httpapi"
)

//go:embed static
var files embed.FS

// policy allows nothing from elsewhere and nothing inline. With Trusted Types
// and no policy for them, the browser refuses to parse any string as HTML.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// Routes adds the static files to the API.
func Routes(api *httpapi.API) {
	// Always revalidated, so that an upgrade never mixes old modules with new.
	dashboard := http.Header{"Cache-Control": {"no-cache"}, "Content-Security-Policy": {policy}, "Referrer-Policy": {"no-referrer"}}
	pageScript := http.Header{
		"Cache-Control": {"public, max-age=3600"}, "Access-Control-Allow-Origin": {"*"}, "Cross-Origin-Resource-Policy": {"cross-origin"},
	}
	err := fs.WalkDir(files, "static", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := files.ReadFile(name)
		switch name {
		case "static/index.html":
			api.Handle("GET /{$}", serve(name, content, dashboard))
		case "static/hotboard.js":
			api.Handle("GET /hotboard.js", serve(name, content, pageScript))
		default:
			api.Handle("GET /"+name, serve(name, content, dashboard))
		}
		return err
	})
	if err != nil {
		panic(err) // the files are part of the binary
	}
}

func serve(name string, content []byte, header http.Header) http.HandlerFunc {
	tag := fmt.Sprintf(`"%.12x"`, sha256.Sum256(content))
	return func(w http.ResponseWriter, r *http.Request) {
		for field := range header {
			w.Header().Set(field, header.Get(field))
		}
		w.Header().Set("ETag", tag)
		http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
	}
}
