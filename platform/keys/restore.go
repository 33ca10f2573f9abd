package keys

import (
	"context"
	"fmt"
	"time"

	"github.com/hotboard/hotboard/platform/postgres"
)

// RepeatRevocations revokes, in a database restored from a backup, the keys
// that newer has revoked since. It returns their number.
func RepeatRevocations(ctx context.Context, restored, newer postgres.Querier) (int64, error) {
	var (
		ids   []string
		times []time.Time
	)
	err := newer.QueryRow(ctx, `SELECT array_agg(id), array_agg(revoked_at) FROM platform.keys WHERE revoked_at IS NOT NULL`).Scan(&ids, &times)
	if err != nil {
		return 0, fmt.Errorf("read revoked keys: %w", err)
	}
	tag, err := restored.Exec(ctx, `
		UPDATE platform.keys k SET revoked_at = revoked.at FROM unnest($1::text[], $2::timestamptz[]) AS revoked (id, at)
		WHERE k.id = revoked.id AND k.revoked_at IS NULL`, ids, times)
	if err != nil {
		return 0, fmt.Errorf("revoke keys: %w", err)
	}
	return tag.RowsAffected(), nil
}
