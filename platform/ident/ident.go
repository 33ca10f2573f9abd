// Package ident defines the opaque ids that clients choose.
package ident

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
)

// MaxBytes is the length of the longest id.
const MaxBytes = 512

var (
	errEmpty   = errors.New("must not be empty")
	errLong    = fmt.Errorf("must be at most %d bytes", MaxBytes)
	errUTF8    = errors.New("must be valid UTF-8")
	errControl = errors.New("must not contain control characters")

	// ErrType is the complaint about a JSON value that cannot be an id.
	ErrType = errors.New("must be a string, or an integer without fraction or exponent")
)

// Check says what is wrong with an id, if anything.
func Check(id []byte) error {
	switch {
	case len(id) == 0:
		return errEmpty
	case len(id) > MaxBytes:
		return errLong
	}
	for _, b := range id {
		if b < ' ' || b > '~' {
			return checkUnicode(id)
		}
	}
	return nil
}

func checkUnicode(id []byte) error {
	switch {
	case !utf8.Valid(id):
		return errUTF8
	case bytes.ContainsFunc(id, unicode.IsControl):
		return errControl
	}
	return nil
}

// IsInteger reports whether a JSON value is an integer whose digits can serve
// as an id. 1e18 is not: whatever wrote it has probably rounded the id.
func IsInteger(value []byte) bool {
	digits := bytes.TrimPrefix(value, []byte("-"))
	return len(digits) > 0 && len(bytes.TrimLeft(digits, "0123456789")) == 0
}

// A Param is an id in a URL. Huma checks it; empty means absent.
type Param string

// Resolve implements huma.ResolverWithPath.
func (p Param) Resolve(_ huma.Context, path *huma.PathBuffer) []error {
	return report(p != "", Check([]byte(p)), path)
}

func report(present bool, err error, path *huma.PathBuffer) []error {
	if !present || err == nil {
		return nil
	}
	return []error{&huma.ErrorDetail{Location: path.String(), Message: err.Error()}}
}

// An ID is an id in a request body: a JSON string, or an integer taken as its
// exact digits. Huma checks it; empty means absent.
type ID string

// notAnID stands in for a value of the wrong type until Check, whose caller,
// unlike UnmarshalJSON, knows the field's name. Decoded JSON is never invalid UTF-8.
const notAnID ID = "\xff"

// UnmarshalJSON implements json.Unmarshaler.
func (id *ID) UnmarshalJSON(value []byte) error {
	if IsInteger(value) {
		*id = ID(value)
	} else if json.Unmarshal(value, (*string)(id)) != nil {
		*id = notAnID
	}
	return nil
}

// Check says what is wrong with a decoded id, if anything.
func (id ID) Check() error {
	if id == notAnID {
		return ErrType
	}
	return Check([]byte(id))
}

// Resolve implements huma.ResolverWithPath.
func (id ID) Resolve(_ huma.Context, path *huma.PathBuffer) []error {
	return report(id != "", id.Check(), path)
}

// Schema implements huma.SchemaProvider.
func (ID) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{OneOf: []*huma.Schema{{Type: huma.TypeString, MaxLength: new(MaxBytes)}, {Type: huma.TypeInteger}}}
}
