package behavior

// An import counts past events by the rules of live ones, but cannot use their
// path: its events come in any order, and may come again after months.
//
// They are staged in a table whose index sorts them (import_stage.go), and
// counted a step at a time (import_step.go), less what earlier imports
// (import_repeats.go) or live traffic (import_overlap.go) have counted.

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/ident"
	"github.com/hotboard/hotboard/platform/postgres"
)

// keepImports is how long an interrupted import can be resumed.
const keepImports = 24 * time.Hour

type importProgress struct {
	State     string               `json:"state" enum:"staging,counting,done"`
	Received  int64                `json:"received" doc:"Events sent so far: the offset of the next batch."`
	Processed int64                `json:"processed" doc:"Events that steps have taken."`
	Added     behaviorevent.Counts `json:"added" doc:"What the import has added to days, less what it took back."`
	Repeated  int64                `json:"repeated" doc:"Events left out because their id, view slot or row was imported before."`
	Unchanged int64                `json:"unchanged" doc:"Likes, collections, comments and their undoings that changed no state."`
	Undone    int64                `json:"undone" doc:"Events that took back a like, a collection or a comment."`
	Live      int64                `json:"live" doc:"Events left out because live traffic was counted at their time."`
	Erased    int64                `json:"erased" doc:"Events left out because their reader was erased."`
}

// The states of an import.
const (
	importStaging  = "staging"
	importCounting = "counting"
	importDone     = "done"
)

// An importRun is a row of behavior.imports.
type importRun struct {
	serial    int32
	addToLive bool
	progress  importProgress
	bookmark  bookmark
}

type importPath struct {
	ID ident.Param `path:"id" doc:"Your own name for it, such as a hash of the file." example:"history-2026"`
}

type importOptions struct {
	AddToLive bool `json:"add_to_live,omitempty" doc:"None of these events were sent live, so count them also where live traffic was counted."`
}

type openImportInput struct {
	ID   ident.Param `path:"id" doc:"Your own name for it, such as a hash of the file." example:"history-2026"`
	Body importOptions
}

func (m *Module) openImport(ctx context.Context, in *openImportInput) (*httpapi.Reply[importProgress], error) {
	var progress importProgress
	err := m.db.QueryRow(ctx, `
		INSERT INTO behavior.imports (id, add_to_live, touched_at, progress, bookmark) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (id) DO UPDATE SET add_to_live = excluded.add_to_live, touched_at = excluded.touched_at RETURNING progress`,
		in.ID, in.Body.AddToLive, m.now(), importProgress{State: importStaging}, bookmark{}).Scan(&progress)
	if err != nil {
		return nil, fmt.Errorf("open an import: %w", err)
	}
	return httpapi.Answer(progress, nil)
}

// changeImport runs change with an import locked, and stores the import in the same transaction.
func (m *Module) changeImport(ctx context.Context, id ident.Param, change func(pgx.Tx, *importRun) error) (importProgress, error) {
	var run importRun
	err := pgx.BeginFunc(ctx, m.db, func(tx pgx.Tx) error {
		err := tx.QueryRow(ctx, `SELECT serial, add_to_live, progress, bookmark FROM behavior.imports WHERE id = $1 FOR UPDATE`, id).
			Scan(&run.serial, &run.addToLive, &run.progress, &run.bookmark)
		if errors.Is(err, pgx.ErrNoRows) {
			return httpapi.Errorf(http.StatusNotFound, "that import was deleted, or lost in a crash of the database; start it again, and nothing will count twice")
		} else if err != nil {
			return fmt.Errorf("lock an import: %w", err)
		}
		if err := change(tx, &run); err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `UPDATE behavior.imports SET touched_at = $2, progress = $3, bookmark = $4 WHERE id = $1`, id, m.now(), run.progress, run.bookmark)
		if err != nil {
			return fmt.Errorf("store an import's progress: %w", err)
		}
		return nil
	})
	return run.progress, err
}

func (m *Module) deleteImport(ctx context.Context, in *importPath) (*struct{}, error) {
	_, err := m.deleteImports(ctx, `id = $1`, in.ID)
	return nil, err
}

// deleteImports deletes the imports that meet a condition, and returns how many rows they had staged.
func (m *Module) deleteImports(ctx context.Context, condition string, value any) (rows int64, err error) {
	err = pgx.BeginFunc(ctx, m.db, func(tx pgx.Tx) error {
		// Two statements, so that the second sees a batch for which the first had to wait.
		serials, err := postgres.Select(ctx, tx, postgres.Value[int32], `
			WITH deleted AS (DELETE FROM behavior.imports WHERE `+condition+` RETURNING *)
			SELECT serial FROM deleted WHERE progress->>'state' <> $2`, value, importDone)
		if err != nil || len(serials) == 0 {
			return err
		}
		tag, err := tx.Exec(ctx, `DELETE FROM behavior.import_rows WHERE import = ANY($1)`, serials)
		rows = tag.RowsAffected()
		return err
	})
	if err != nil {
		return 0, fmt.Errorf("delete imports: %w", err)
	}
	return rows, nil
}

func (m *Module) pruneImports(ctx context.Context) (int64, error) {
	staged, err1 := m.deleteImports(ctx, `touched_at < $1`, m.now().Add(-keepImports))
	quarters, err2 := postgres.Prune(ctx, m.db, "behavior.imported_quarters", "period < $1", m.oldestQuarter())
	return staged + quarters, errors.Join(err1, err2)
}

// oldestQuarter is the first quarter hour whose counts are still kept.
func (m *Module) oldestQuarter() int32 {
	return behaviorevent.QuarterOf(m.now().Add(-m.settings.KeepHours))
}

// readerMark is how the tables of imports name a reader, so that an erasure finds their rows.
func (m *Module) readerMark(reader []byte) int64 {
	if len(reader) == 0 {
		return 0
	}
	return markOf(m.hashReader(reader))
}

func markOf(hash readerHash) int64 { return int64(binary.BigEndian.Uint64(hash[:])) }

// eraseImported removes a reader's staged events and keys. From then on it is
// their tombstone that keeps those events from counting again.
func eraseImported(ctx context.Context, db postgres.Querier, reader readerHash, erasedAt int64) error {
	_, err := db.Exec(ctx, `
		WITH staged AS (DELETE FROM behavior.import_rows WHERE reader = $1 AND at <= $2)
		DELETE FROM behavior.imported WHERE reader = $1 AND reader <> 0`, markOf(reader), erasedAt)
	return err
}
