package keys

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/platform/audit"
	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/ident"
)

// Routes adds the calls that manage keys.
func (r *Ring) Routes(api *httpapi.API) {
	const tag = "Keys"
	httpapi.Register(api, httpapi.Operation{
		ID: "create-key", Route: "POST /v1/keys", Access: httpapi.Admins, Status: http.StatusCreated,
		Tag: tag, Summary: "Create a key", Description: "Only a hash is stored, so the secret is shown once.",
	}, r.createKey)
	httpapi.Register(api, httpapi.Operation{
		ID: "list-keys", Route: "GET /v1/keys", Access: httpapi.Admins,
		Tag: tag, Summary: "List keys, revoked ones included",
	}, r.listKeys)
	httpapi.Register(api, httpapi.Operation{
		ID: "revoke-key", Route: "DELETE /v1/keys/{id}", Access: httpapi.Admins,
		Tag: tag, Summary: "Revoke a key", Description: "It stops working at once on this replica, and within a second on the others.",
	}, r.revokeKey)
	httpapi.Register(api, httpapi.Operation{
		ID: "get-caller", Route: "GET /v1/me", Access: httpapi.Staff,
		Tag: tag, Summary: "Describe the key that makes this call",
	}, getCaller)
}

type newKey struct {
	Name    httpapi.Text `json:"name" minLength:"1" maxLength:"100" doc:"What or whom the key is for." example:"front page"`
	Role    httpapi.Role `json:"role" enum:"public,metrics,write,editor,admin"`
	Origins []string     `json:"origins,omitempty" maxItems:"100" doc:"For a public key: the sites whose pages may use it. If omitted, any." example:"[\"https://news.example\"]"`
}

func (r *Ring) createKey(ctx context.Context, in *struct{ Body newKey }) (*httpapi.Reply[IssuedKey], error) {
	origins, err := cleanOrigins(in.Body.Role, in.Body.Origins)
	if err != nil {
		return nil, err
	}
	var issued IssuedKey
	err = r.change(ctx, func(tx pgx.Tx) (err error) {
		if issued, err = r.issue(ctx, tx, string(in.Body.Name), in.Body.Role, origins...); err != nil {
			return err
		}
		return audit.Record(ctx, tx, r.now(), "key.created", issued.Key)
	})
	return httpapi.Answer(issued, err)
}

type keyList struct {
	Items []Key `json:"items"`
}

func (r *Ring) listKeys(ctx context.Context, _ *struct{}) (*httpapi.Reply[keyList], error) {
	all, err := r.list(ctx)
	return httpapi.Answer(keyList{all}, err)
}

type keyPath struct {
	ID ident.Param `path:"id"`
}

func (r *Ring) revokeKey(ctx context.Context, in *keyPath) (*struct{}, error) {
	return nil, r.change(ctx, func(tx pgx.Tx) error {
		var key Key
		err := tx.QueryRow(ctx, `UPDATE platform.keys SET revoked_at = coalesce(revoked_at, $2) WHERE id = $1 RETURNING `+keyColumns,
			in.ID, r.now()).Scan(key.fields()...)
		if errors.Is(err, pgx.ErrNoRows) {
			return httpapi.Errorf(http.StatusNotFound, "no key has that id")
		}
		if err != nil {
			return fmt.Errorf("revoke a key: %w", err)
		}
		return audit.Record(ctx, tx, r.now(), "key.revoked", key)
	})
}

type caller struct {
	ID   string       `json:"id"`
	Name string       `json:"name"`
	Role httpapi.Role `json:"role" enum:"write,editor,admin"`
}

func getCaller(ctx context.Context, _ *struct{}) (*httpapi.Reply[caller], error) {
	c := httpapi.CallerOf(ctx)
	return httpapi.Answer(caller{c.KeyID, c.Name, c.Role}, nil)
}
