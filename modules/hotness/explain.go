package hotness

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/ident"
)

type explainInput struct {
	BoardParams
	ID ident.Param `path:"id"`
}

type explanation struct {
	AsOf   time.Time `json:"as_of"`
	Rank   int       `json:"rank,omitempty" doc:"However deep. Absent if the article is not on the board." example:"7"`
	Absent string    `json:"absent,omitempty" enum:"unregistered,taken_down,down,embargoed,other_channel,not_tagged,excluded,too_old,score_too_low,capped" doc:"Why it is not on the board. taken_down is by an editor, and down by the site."`
	Score  float64   `json:"score" doc:"What it has, or would have if it were on the board." example:"4821"`
	Factor float64   `json:"factor" doc:"The product of its boosts." example:"1"`
	Parts  []part    `json:"parts" doc:"Their scores add up to the score."`
	Rules  []rule    `json:"rules" doc:"The editorial rules that bear on it."`
}

type part struct {
	Signal string  `json:"signal" enum:"views,likes,comments,collections,shares"`
	Amount float64 `json:"amount" doc:"The count as the board takes it: with today's multiplied on hot, faded on trending, within the period on top."`
	Weight float64 `json:"weight"`
	Score  float64 `json:"score" doc:"amount × weight × factor"`
}

func (m *Module) explain(ctx context.Context, in *explainInput) (*httpapi.Reply[explanation], error) {
	key, err := in.key()
	if err != nil {
		return nil, err
	}
	var e explanation
	err = m.look(ctx, func(v view) error {
		r, err := v.ranking(ctx, key)
		if err != nil {
			return err
		}
		if e, err = r.explain(ctx, string(in.ID)); err != nil {
			return fmt.Errorf("explain a rank: %w", err)
		}
		if httpapi.CallerOf(ctx).Role == httpapi.RoleWrite {
			for i := range e.Rules {
				e.Rules[i].Note = "" // notes are between editors
			}
		}
		return nil
	})
	return httpapi.Answer(e, err)
}

func (r *ranking) explain(ctx context.Context, id string) (explanation, error) {
	r.args["id"] = id
	rules, err := findRules(ctx, r.tx, `kind = $1 AND article_id = $2 ORDER BY id DESC`, takedown, id)
	if err != nil {
		return explanation{}, err
	}
	e := explanation{AsOf: r.now, Factor: 1, Parts: []part{}, Rules: append(rules, r.rules.on(id)...)}

	var (
		amounts bySignal
		enough  bool
	)
	fields := []any{&e.Score, &e.Factor, &enough}
	for i := range amounts {
		fields = append(fields, &amounts[i])
	}
	err = r.tx.QueryRow(ctx, `SELECT score, factor, `+r.enough+`, `+each("#")+` FROM `+r.scored(`a.id = @id AND a.document IS NOT NULL`), r.args).Scan(fields...)
	if errors.Is(err, pgx.ErrNoRows) {
		e.Absent = "unregistered"
		return e, nil
	} else if err != nil {
		return e, err
	}
	e.Score = tidy(e.Score)
	for _, s := range behaviorevent.Signals {
		e.Parts = append(e.Parts, part{s.String(), tidy(amounts[s]), r.weights[s], tidy(amounts[s] * r.weights[s] * e.Factor)})
	}

	isPinned := slices.Contains(r.rules.articles(pin), id)
	if e.Absent, err = r.unmet(ctx, isPinned); err != nil || e.Absent != "" {
		return e, err
	}
	if !isPinned && !enough {
		e.Absent = "score_too_low"
		return e, nil
	}
	if e.Rank, err = r.rankOf(ctx, id, e.Score); err == nil && e.Rank == 0 {
		e.Absent, e.Rules = "capped", append(e.Rules, r.rules.on("")...)
	}
	return e, err
}

// unmet returns the failure of the first requirement that the article @id does not meet, or "".
func (r *ranking) unmet(ctx context.Context, isPinned bool) (failure string, err error) {
	requirements := slices.Concat(listingRules, scopeRules, []requirement{{"excluded", notExcluded}})
	if !isPinned {
		requirements = append(requirements, requirement{"too_old", r.young})
	}
	var cases strings.Builder
	for _, q := range requirements {
		fmt.Fprintf(&cases, ` WHEN (%s) IS NOT TRUE THEN '%s'`, q.sql, q.failure)
	}
	err = r.tx.QueryRow(ctx, `SELECT CASE`+cases.String()+` ELSE '' END FROM hotness.articles a WHERE a.id = @id`, r.args).Scan(&failure)
	return failure, err
}

// rankOf returns the rank of the article @id, or 0 if it has none.
func (r *ranking) rankOf(ctx context.Context, id string, score float64) (int, error) {
	pins, err := r.pins(ctx)
	if err != nil {
		return 0, err
	}
	if slices.ContainsFunc(pins, func(p pinned[place]) bool { return p.place.id == id }) {
		places, _, err := r.best(ctx, maxLimit+len(pins), nil)
		return slices.IndexFunc(places, func(p place) bool { return p.id == id }) + 1, err
	}

	// Whatever is ahead of it has at least its score.
	var rank int
	err = r.tx.QueryRow(ctx, `
		SELECT coalesce(max(rank), 0) FROM (SELECT id, row_number() OVER (ORDER BY `+order+`) AS rank FROM `+r.earned(r.floorFor(score))+`) ranked
		WHERE id = @id`, r.args).Scan(&rank)
	for _, p := range pins {
		if p.position <= rank {
			rank++
		}
	}
	return rank, err
}
