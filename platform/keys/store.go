package keys

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/postgres"
)

// A Key is what is known of a key once its secret has been handed over.
type Key struct {
	ID        string       `json:"id" example:"k3v7q2ma5xzd"`
	Name      string       `json:"name" example:"front page"`
	Role      httpapi.Role `json:"role" enum:"public,metrics,write,editor,admin"`
	Origins   []string     `json:"origins,omitempty" doc:"The sites whose pages may use it. If absent, any."`
	CreatedAt time.Time    `json:"created_at"`
	RevokedAt *time.Time   `json:"revoked_at,omitempty"`
}

const keyColumns = `id, name, role, origins, created_at, revoked_at`

func (k *Key) fields() []any {
	return []any{&k.ID, &k.Name, &k.Role, &k.Origins, &k.CreatedAt, &k.RevokedAt}
}

// An IssuedKey is a new key with its secret.
type IssuedKey struct {
	Key
	Secret string `json:"key" doc:"The secret to send with requests. It is shown only now."`
}

// NewSecret returns a secret that shows its role, so that one in the wrong place stands out.
func NewSecret(role httpapi.Role) string {
	return "hb_" + string(role) + "_" + strings.ToLower(rand.Text())
}

func (r *Ring) issue(ctx context.Context, tx pgx.Tx, name string, role httpapi.Role, origins ...string) (IssuedKey, error) {
	issued := IssuedKey{Secret: NewSecret(role)}
	sum := sha256.Sum256([]byte(issued.Secret))
	err := tx.QueryRow(ctx, `INSERT INTO platform.keys (id, name, role, hash, origins, created_at) VALUES ($1, $2, $3, $4, $5, $6) RETURNING `+keyColumns,
		strings.ToLower(rand.Text()[:12]), name, role, sum[:], origins, r.now()).Scan(issued.fields()...)
	if err != nil {
		return IssuedKey{}, fmt.Errorf("store a key: %w", err)
	}
	return issued, nil
}

// EnsureAdmin issues an admin key if there is no valid one, and returns its
// secret; otherwise it returns "". Of replicas that start together, one gets it.
func (r *Ring) EnsureAdmin(ctx context.Context) (string, error) {
	if r.adminKey != "" {
		return "", nil
	}
	var issued IssuedKey
	err := r.change(ctx, func(tx pgx.Tx) error {
		var exists bool
		err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM platform.keys WHERE role = $1 AND revoked_at IS NULL)`, httpapi.RoleAdmin).Scan(&exists)
		if err == nil && !exists {
			issued, err = r.issue(ctx, tx, "first admin key", httpapi.RoleAdmin)
		}
		return err
	})
	return issued.Secret, err
}

// IssueAdmin issues one more admin key, and returns its secret.
func (r *Ring) IssueAdmin(ctx context.Context, name string) (string, error) {
	var issued IssuedKey
	err := r.change(ctx, func(tx pgx.Tx) (err error) {
		issued, err = r.issue(ctx, tx, name, httpapi.RoleAdmin)
		return err
	})
	return issued.Secret, err
}

// change runs write alone among changes to keys, and puts it into effect here.
func (r *Ring) change(ctx context.Context, write func(pgx.Tx) error) error {
	err := pgx.BeginFunc(ctx, r.db, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `LOCK platform.keys IN EXCLUSIVE MODE`); err != nil {
			return fmt.Errorf("lock keys: %w", err)
		}
		return write(tx)
	})
	if err != nil {
		return err
	}
	return r.Refresh(ctx)
}

func (r *Ring) list(ctx context.Context) ([]Key, error) {
	return postgres.Select(ctx, r.db, (*Key).fields, `SELECT `+keyColumns+` FROM platform.keys ORDER BY created_at, id`)
}
