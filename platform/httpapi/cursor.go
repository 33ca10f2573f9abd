package httpapi

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
)

const signatureBytes = 12

// Cursors turns a position in a listing into a token that clients cannot
// forge, and that any replica with the same secret can read.
type Cursors struct{ Secret string }

// Seal returns the token of a position. scope names the listing, with every
// parameter that must not change during a walk.
func (c Cursors) Seal(scope string, position any) string {
	payload, err := json.Marshal(position)
	if err != nil {
		panic(fmt.Errorf("a cursor's position must encode as JSON: %w", err))
	}
	return base64.RawURLEncoding.EncodeToString(append(c.sign(scope, payload), payload...))
}

// Open reads a token from the query parameter "cursor" into position. An
// empty token leaves position as it is.
func (c Cursors) Open(scope, token string, position any) error {
	if token == "" {
		return nil
	}
	raw, err := base64.RawURLEncoding.DecodeString(token)
	if err != nil || len(raw) < signatureBytes ||
		!hmac.Equal(raw[:signatureBytes], c.sign(scope, raw[signatureBytes:])) ||
		json.Unmarshal(raw[signatureBytes:], position) != nil {
		return Invalid("query.cursor", "was not issued by this call with these parameters; start again without it")
	}
	return nil
}

func (c Cursors) sign(scope string, payload []byte) []byte {
	mac := hmac.New(sha256.New, []byte(c.Secret))
	_, _ = fmt.Fprintf(mac, "%q%s", scope, payload) // a hash's Write never fails
	return mac.Sum(nil)[:signatureBytes]
}

// Page holds the parameters of a paged listing. Embed it in an input.
type Page struct {
	Limit  int    `query:"limit" default:"100" minimum:"1" maximum:"1000"`
	Cursor string `query:"cursor" doc:"The next_cursor of the page before."`
}

// Cut ends a page. rows were read with a limit of page.Limit+1; if they reach
// it, Cut drops the extra row and returns the cursor after the last one kept.
func Cut[T any](c Cursors, scope string, page Page, rows []T, position func(T) any) (kept []T, next string) {
	if len(rows) <= page.Limit {
		return rows, ""
	}
	return rows[:page.Limit], c.Seal(scope, position(rows[page.Limit-1]))
}
