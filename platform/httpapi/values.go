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

// CheckTime refuses a time that is surely a mistake, such as a language's
// zero value, or that RFC 3339 could not express in UTC. A nil time is fine.
func CheckTime(location string, t *time.Time) error {
	if t != nil && (t.UTC().Year() < 1000 || t.UTC().Year() > 9999) {
		return Invalid(location, "must be in the years 1000 to 9999")
	}
	return nil
}
