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
	ID       ident.ID     `json:"id,omitempty" doc:"Makes a resend safe: an id is subtracted once for its article."`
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

// A claim is what a correction took from one quarter hour, and no undo has claimed yet.
type claim struct {
	article string
	signal  behaviorevent.Signal
	hour    int32 // its first quarter
	moment
	unclaimed int64
}

func (m *Module) correct(ctx context.Context, in *correctionInput) (*struct{}, error) {
	hour, amounts := in.Body.Hour, behaviorevent.Counts(in.Body.Subtract)
	switch {
	case !httpapi.Plausible(&hour) || !m.hourOf(hour).Equal(hour):
		return nil, httpapi.Invalid("body.hour", "must be the start of an hour in the site's zone, %s", m.settings.Zone)
	case amounts == behaviorevent.Counts{}:
		return nil, httpapi.Invalid("body.subtract", "must name at least one count above zero")
	}
	if err := m.checkKept(hour); err != nil {
		return nil, httpapi.Invalid("body.hour", "%s", err)
	}
	return nil, pgx.BeginFunc(ctx, m.db, func(tx pgx.Tx) error {
		if in.Body.ID != "" {
			first, err := tx.Exec(ctx, `INSERT INTO behavior.correction_ids VALUES ($1, $2) ON CONFLICT DO NOTHING`, in.ID, in.Body.ID)
			if err != nil || first.RowsAffected() == 0 {
				return err
			}
		}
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
			at := m.momentOf(behaviorevent.QuarterStart(quarter).UnixMicro())
			changes.add([]byte(article), signal, at, -taken)
			_, err := tx.Exec(ctx, `
				INSERT INTO behavior.corrections AS old VALUES ($1, $2, $3, $4, $5, $6)
				ON CONFLICT (article_id, signal, hour, quarter) DO UPDATE SET unclaimed = old.unclaimed + excluded.unclaimed`,
				article, int16(signal), first, quarter, at.day, taken)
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
// where they were added. If an admin has subtracted such counts from that hour,
// it takes them to be these, and gives back what was subtracted in their place.
func takeBack(ctx context.Context, tx pgx.Tx, changes *ledger, undone []state) error {
	if len(undone) == 0 {
		return nil
	}
	claims, err := postgres.Select(ctx, tx, func(c *claim) []any {
		return []any{&c.article, (*uint8)(&c.signal), &c.hour, &c.quarter, &c.day, &c.unclaimed}
	}, `
		SELECT DISTINCT c.* FROM unnest($1::text[], $2::smallint[], $3::int[]) AS undone (article_id, signal, quarter)
		JOIN behavior.corrections c USING (article_id, signal)
		WHERE undone.quarter - c.hour BETWEEN 0 AND 3 AND unclaimed > 0 ORDER BY c.quarter DESC`,
		postgres.Columns(undone, func(s state) []any { return []any{s.article, int16(s.signal), s.addedAt().quarter} })...)
	if err != nil {
		return fmt.Errorf("read corrections: %w", err)
	}
	for _, s := range undone {
		changes.add([]byte(s.article), s.signal, s.addedAt(), -1)
		if c := claimOf(s, claims); c != nil {
			c.unclaimed--
			changes.add([]byte(s.article), s.signal, c.moment, 1)
		}
	}
	err = postgres.Write(ctx, tx, `
		UPDATE behavior.corrections c SET unclaimed = n.unclaimed
		FROM unnest($1::text[], $2::smallint[], $3::int[], $4::int[], $5::bigint[]) AS n (article_id, signal, hour, quarter, unclaimed)
		WHERE (c.article_id, c.signal, c.hour, c.quarter) = (n.article_id, n.signal, n.hour, n.quarter)`,
		claims, func(c claim) []any { return []any{c.article, int16(c.signal), c.hour, c.quarter, c.unclaimed} })
	if err != nil {
		return fmt.Errorf("claim corrections: %w", err)
	}
	return nil
}

// claimOf returns the claim on a state's own quarter hour, else the first on its hour, else nil.
func claimOf(s state, claims []claim) (found *claim) {
	quarter := s.addedAt().quarter
	for i := range claims {
		c := &claims[i]
		fits := c.article == s.article && c.signal == s.signal && c.unclaimed > 0 && quarter >= c.hour && quarter <= c.hour+3
		if fits && (found == nil || c.quarter == quarter) {
			found = c
		}
	}
	return found
}
