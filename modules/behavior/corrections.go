package behavior

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
	"github.com/hotboard/hotboard/platform/audit"
	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/ident"
	"github.com/hotboard/hotboard/platform/postgres"
)

type correction struct {
	Hour     time.Time    `json:"hour" doc:"The start of an hour, as in the article's hourly series."`
	Subtract subtraction  `json:"subtract"`
	Reason   httpapi.Text `json:"reason,omitempty" maxLength:"500" example:"click farm"`
}

type subtraction struct {
	Views       int64 `json:"views,omitempty" minimum:"0" example:"5000"`
	Likes       int64 `json:"likes,omitempty" minimum:"0"`
	Comments    int64 `json:"comments,omitempty" minimum:"0"`
	Collections int64 `json:"collections,omitempty" minimum:"0"`
	Shares      int64 `json:"shares,omitempty" minimum:"0"`
}

type correctionInput struct {
	ID   ident.Param `path:"id"`
	Body correction
}

// A claim is part of a correction, in one quarter hour.
type claim struct {
	article string
	quarter int32
	signal  behaviorevent.Signal
}

func (m *Module) correct(ctx context.Context, in *correctionInput) (*struct{}, error) {
	hour, amounts := in.Body.Hour, behaviorevent.Counts(in.Body.Subtract)
	switch {
	case !httpapi.Plausible(&hour) || !m.hourOf(hour).Equal(hour):
		return nil, httpapi.Invalid("body.hour", "must be the start of an hour in the site's zone, %s", m.settings.Zone)
	case amounts == behaviorevent.Counts{}:
		return nil, httpapi.Invalid("body.subtract", "must name at least one count above zero")
	}
	return nil, pgx.BeginFunc(ctx, m.db, func(tx pgx.Tx) error {
		changes, err := m.openLedger(ctx, tx, m.bus.Lane([]byte(in.ID)))
		if err != nil {
			return err
		}
		if err := m.subtract(ctx, tx, changes, string(in.ID), behaviorevent.QuarterOf(hour), amounts); err != nil {
			return err
		}
		if err := m.post(ctx, tx, changes); err != nil {
			return err
		}
		return audit.Record(ctx, tx, m.now(), "counts.corrected", struct {
			ArticleID ident.Param `json:"article_id"`
			correction
		}{in.ID, in.Body})
	})
}

// subtract takes amounts out of the hour that starts at a quarter, latest quarter first.
func (m *Module) subtract(ctx context.Context, tx pgx.Tx, changes *ledger, article string, first int32, amounts behaviorevent.Counts) error {
	quarters, err := periods(ctx, tx, behaviorevent.Quarters, []string{article}, first, first+3)
	if err != nil {
		return err
	}
	for _, signal := range behaviorevent.Signals {
		left := *amounts.Of(signal)
		for quarter := first + 3; quarter >= first; quarter-- {
			counts := quarters[quarter].Shown()
			taken := min(left, *counts.Of(signal))
			if taken == 0 {
				continue
			}
			left -= taken
			changes.add([]byte(article), signal, m.momentOf(behaviorevent.QuarterStart(quarter).UnixMicro()), -taken)
			_, err := tx.Exec(ctx, `
				INSERT INTO behavior.corrections AS old VALUES ($1, $2, $3, $4)
				ON CONFLICT (article_id, quarter, signal) DO UPDATE SET unclaimed = old.unclaimed + excluded.unclaimed`,
				article, quarter, int16(signal), taken)
			if err != nil {
				return fmt.Errorf("store a correction: %w", err)
			}
		}
		if left > 0 {
			return httpapi.Invalid("body.subtract."+signal.String(), "that hour has only %d", *amounts.Of(signal)-left)
		}
	}
	return nil
}

// takeBack removes the counts of states that were turned off or erased, from
// where they were added. Where an admin has subtracted such counts, it takes
// them to be these, so that nothing is subtracted twice.
func takeBack(ctx context.Context, tx pgx.Tx, changes *ledger, undone []state) error {
	if len(undone) == 0 {
		return nil
	}
	type settled struct {
		claim
		count int64
	}
	rows, err := postgres.Select(ctx, tx, func(s *settled) []any { return []any{&s.article, &s.quarter, (*uint8)(&s.signal), &s.count} }, `
		WITH claims AS (
			SELECT article_id, quarter, signal, least(count(*), min(unclaimed)) AS count
			FROM unnest($1::text[], $2::int[], $3::smallint[]) AS undone (article_id, quarter, signal)
			JOIN behavior.corrections USING (article_id, quarter, signal) GROUP BY article_id, quarter, signal
		)
		UPDATE behavior.corrections c SET unclaimed = unclaimed - claims.count FROM claims
		WHERE (c.article_id, c.quarter, c.signal) = (claims.article_id, claims.quarter, claims.signal) RETURNING claims.*`,
		postgres.Columns(undone, func(s state) []any { return []any{s.article, s.addedAt().quarter, int16(s.signal)} })...)
	if err != nil {
		return fmt.Errorf("claim corrections: %w", err)
	}
	subtracted := map[claim]int64{}
	for _, row := range rows {
		subtracted[row.claim] = row.count
	}
	for _, s := range undone {
		if key := (claim{s.article, s.addedAt().quarter, s.signal}); subtracted[key] > 0 {
			subtracted[key]--
		} else {
			changes.add([]byte(s.article), s.signal, s.addedAt(), -1)
		}
	}
	return nil
}
