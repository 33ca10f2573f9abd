package behavior

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/ident"
	"github.com/hotboard/hotboard/platform/postgres"
)

// A fileSetting is a choice that decided which events a file's rows became.
// With another value they become other events, which no key knows as repeats.
type fileSetting struct {
	Name  httpapi.Text `json:"name" minLength:"1" maxLength:"500" example:"--zone"`
	Value httpapi.Text `json:"value" maxLength:"500" example:"UTC"`
}

type fileReading struct {
	Settings []fileSetting `json:"settings" minItems:"1" maxItems:"1000"`
}

type fileReadingInput struct {
	ID     ident.Param `path:"id" doc:"A hash of the file's content." example:"9f86d081884c7d65"`
	DryRun bool        `query:"dry_run" doc:"Check the settings and store nothing."`
	Body   fileReading
}

func (m *Module) declareFileReading(ctx context.Context, in *fileReadingInput) (*struct{}, error) {
	const given = `unnest($1::text[], $2::text[]) AS given (name, value)`
	args := append(postgres.Columns(in.Body.Settings, func(s fileSetting) []any { return []any{string(s.Name), string(s.Value)} }), in.ID)
	return nil, pgx.BeginFunc(ctx, m.db, func(tx pgx.Tx) error {
		// Storing comes first, so that of two imports at once the second waits and then sees the first.
		if !in.DryRun {
			_, err := tx.Exec(ctx, `INSERT INTO behavior.imported_files SELECT $3, name, value FROM `+given+` ORDER BY name ON CONFLICT DO NOTHING`, args...)
			if err != nil {
				return fmt.Errorf("store how a file is read: %w", err)
			}
		}
		changes, err := postgres.Select(ctx, tx, postgres.Value[string], `
			SELECT format('%s was "%s" and is now "%s"', name, old.value, given.value)
			FROM `+given+` JOIN behavior.imported_files old USING (name) WHERE file = $3 AND old.value <> given.value ORDER BY name`, args...)
		switch {
		case err != nil:
			return fmt.Errorf("find how a file was read: %w", err)
		case len(changes) > 0:
			return httpapi.Errorf(http.StatusConflict,
				"this file was imported before, and read in another way its rows would count twice: %s", strings.Join(changes, "; "))
		}
		return nil
	})
}
