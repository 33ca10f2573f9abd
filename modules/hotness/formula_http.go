package hotness

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/platform/audit"
	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/postgres"
)

type formulaVersion struct {
	Version int `json:"version" doc:"0 is the formula of the settings."`
	Formula
	AppliedAt *time.Time `json:"applied_at,omitempty"`
	AppliedBy string     `json:"applied_by,omitempty" doc:"The name of the key."`
}

// formulas returns up to limit versions, going down from newest. The last of all is that of the settings.
func (m *Module) formulas(ctx context.Context, db postgres.Querier, newest, limit int) ([]formulaVersion, error) {
	versions, err := postgres.Select(ctx, db, func(v *formulaVersion) []any { return []any{&v.Version, &v.Formula, &v.AppliedAt, &v.AppliedBy} },
		`SELECT version, formula, applied_at, applied_by FROM hotness.formulas WHERE version <= $1 ORDER BY version DESC LIMIT $2`, newest, limit)
	if err != nil {
		return nil, fmt.Errorf("read the formula: %w", err)
	}
	if len(versions) < limit {
		versions = append(versions, formulaVersion{Formula: m.settings.Formula})
	}
	return versions, nil
}

const lastVersion = 1<<31 - 1

func (m *Module) formulaInForce(ctx context.Context, db postgres.Querier) (formulaVersion, error) {
	versions, err := m.formulas(ctx, db, lastVersion, 1)
	if err != nil {
		return formulaVersion{}, err
	}
	return versions[0], nil
}

func (m *Module) getFormula(ctx context.Context, _ *struct{}) (*httpapi.Reply[formulaVersion], error) {
	return httpapi.Answer(m.formulaInForce(ctx, m.DB))
}

type formulaPage struct {
	Items      []formulaVersion `json:"items"`
	NextCursor string           `json:"next_cursor,omitempty"`
}

func (m *Module) listFormulas(ctx context.Context, page *httpapi.Page) (*httpapi.Reply[formulaPage], error) {
	const scope = "formulas"
	newest := lastVersion
	if err := m.Cursors.Open(scope, page.Cursor, &newest); err != nil {
		return nil, err
	}
	versions, err := m.formulas(ctx, m.DB, newest, page.Limit+1)
	versions, next := httpapi.Cut(m.Cursors, scope, *page, versions, func(v formulaVersion) any { return v.Version - 1 })
	return httpapi.Answer(formulaPage{versions, next}, err)
}

func (m *Module) changeFormula(ctx context.Context, in *struct{ Body formulaChange }) (*httpapi.Reply[formulaVersion], error) {
	if in.Body == (formulaChange{}) {
		return nil, httpapi.Invalid("body", "must name at least one number to change")
	}
	return httpapi.Answer(m.applyFormula(ctx, in.Body.applyTo))
}

type formulaPath struct {
	Version int `path:"version" minimum:"0" maximum:"2147483647"`
}

func (m *Module) restoreFormula(ctx context.Context, in *formulaPath) (*httpapi.Reply[formulaVersion], error) {
	versions, err := m.formulas(ctx, m.DB, in.Version, 1)
	if err != nil {
		return nil, err
	}
	if versions[0].Version != in.Version {
		return nil, httpapi.Errorf(http.StatusNotFound, "the formula has no version %d", in.Version)
	}
	return httpapi.Answer(m.applyFormula(ctx, func(Formula) (Formula, error) { return versions[0].Formula, nil }))
}

// applyFormula stores a new version. Boards follow at once, since scores are
// stored before weights. With a new half-life they are worked out from the
// quarter hours, which is slower, until the recomputation has caught up.
func (m *Module) applyFormula(ctx context.Context, change func(Formula) (Formula, error)) (next formulaVersion, err error) {
	err = m.edit(ctx, func(tx pgx.Tx, _ int64) error {
		old, err := m.formulaInForce(ctx, tx)
		if err != nil {
			return err
		}
		next = formulaVersion{Version: old.Version + 1, AppliedBy: httpapi.CallerOf(ctx).Name}
		if next.Formula, err = change(old.Formula); err != nil {
			return err
		}
		err = tx.QueryRow(ctx, `INSERT INTO hotness.formulas VALUES ($1, $2, $3, $4) RETURNING applied_at`,
			next.Version, next.Formula, m.Now(), next.AppliedBy).Scan(&next.AppliedAt)
		if err != nil {
			return fmt.Errorf("store the formula: %w", err)
		}
		if next.HalfLifeHours != old.HalfLifeHours {
			if err := m.RequestRecompute(ctx, tx); err != nil {
				return err
			}
		}
		return audit.Record(ctx, tx, m.Now(), "formula.applied", next)
	})
	return next, err
}

type previewInput struct {
	BoardParams
	Limit int `query:"limit" default:"30" minimum:"1" maximum:"100"`
	Body  formulaChange
}

type preview struct {
	AsOf     time.Time `json:"as_of"`
	Formula  Formula   `json:"formula" doc:"The proposed one, whole."`
	Present  []item    `json:"present"`
	Proposed []item    `json:"proposed"`
}

func (m *Module) previewFormula(ctx context.Context, in *previewInput) (*httpapi.Reply[preview], error) {
	key, err := in.key()
	if err != nil {
		return nil, err
	}
	var p preview
	err = m.look(ctx, func(v view) (err error) {
		if p.Formula, err = in.Body.applyTo(v.formula); err != nil {
			return err
		}
		if p.Present, err = v.top(ctx, key, in.Limit); err != nil {
			return err
		}
		p.AsOf, v.formula = v.now, p.Formula
		p.Proposed, err = v.top(ctx, key, in.Limit)
		return err
	})
	return httpapi.Answer(p, err)
}
