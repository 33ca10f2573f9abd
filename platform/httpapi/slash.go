package httpapi

import (
	"crypto/rand"
	"net/http"
	"regexp"
	"strings"
)

// The mux takes a segment that is only %2F for a trailing slash, yet "/" is
// the id of the home page on any site that uses paths as ids. Such a segment
// is routed under another name.
var (
	loneSlash  = regexp.MustCompile(`/%2[Ff](/|$)`)
	slashAlias = rand.Text()
)

func disguiseSlash(r *http.Request) {
	if r.URL.RawPath != "" && loneSlash.MatchString(r.URL.RawPath) {
		if aliased, err := r.URL.Parse(loneSlash.ReplaceAllString(r.URL.RawPath, "/"+slashAlias+"$1")); err == nil {
			r.URL.Path, r.URL.RawPath = aliased.Path, aliased.RawPath
		}
	}
}

func (g *gate) revealSlash(r *http.Request) {
	if !strings.Contains(r.URL.Path, slashAlias) {
		return
	}
	for _, param := range g.params {
		if r.PathValue(param.Name) == slashAlias {
			r.SetPathValue(param.Name, "/")
		}
	}
}
