package httpapi

import (
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
)

// Text is free text in a request. Huma checks that PostgreSQL can store it.
type Text string

// Resolve implements huma.ResolverWithPath.
func (t Text) Resolve(_ huma.Context, path *huma.PathBuffer) []error {
	if strings.ContainsRune(string(t), 0) {
		return []error{&huma.ErrorDetail{Location: path.String(), Message: "must not contain a NUL character"}}
	}
	return nil
}

// Implausible is the complaint about a time that is not Plausible.
const Implausible = "must be in the years 1000 to 9999"

// Plausible reports whether an optional time is neither surely a mistake, such
// as a language's zero value, nor beyond what RFC 3339 can express in UTC.
func Plausible(t *time.Time) bool {
	return t == nil || (t.UTC().Year() >= 1000 && t.UTC().Year() <= 9999)
}
