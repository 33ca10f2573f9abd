package keys

import (
	"context"
	"fmt"

	"github.com/hotboard/hotboard/platform/postgres"
)

// RepeatRevocations revokes, in a database restored from a backup, the keys
// that newer has revoked since. It returns their number.
//
// Keys that the backup lacks are added, revoked: a later backup may hold them.
func RepeatRevocations(ctx context.Context, restored, newer postgres.Querier) (int64, error) {
	var revoked []byte
	if err := newer.QueryRow(ctx, `SELECT json_agg(k) FROM platform.keys k WHERE revoked_at IS NOT NULL`).Scan(&revoked); err != nil {
		return 0, fmt.Errorf("read revoked keys: %w", err)
	}
	tag, err := restored.Exec(ctx, `
		INSERT INTO platform.keys AS k SELECT * FROM json_populate_recordset(NULL::platform.keys, $1)
		ON CONFLICT (id) DO UPDATE SET revoked_at = excluded.revoked_at WHERE k.revoked_at IS NULL`, revoked)
	if err != nil {
		return 0, fmt.Errorf("revoke keys: %w", err)
	}
	return tag.RowsAffected(), nil
}
