package hotness

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
	"github.com/hotboard/hotboard/platform/postgres"
)

// The boards.
const (
	hot      = "hot"
	trending = "trending"
	top      = "top"
)

const (
	daysInMonth = 30
	// leastTrend is the score below which an article leaves trending.
	leastTrend = 0.01
)

// A scoring is what sets one board apart: how much of each signal it counts.
// A score is always the sum of those amounts, each times its weight.
//
// Its SQL is over an article a and its row s of hotness.scores, which may be missing.
type scoring struct {
	// amount has # in the place of the signal. join brings in what it needs.
	amount, join string
	weights      bySignal
	// young limits the articles' age, and enough the weighted sum, called points.
	young, enough string
	// active is implied by enough, and lets PostgreSQL skip rows sooner.
	active string
	args   pgx.NamedArgs

	// ceiling, if any, is never less than amount, and needs only s.
	ceiling string
	// A row of tier t, a column of s, has amounts that add up to at most 2^(t-zero).
	tier string
	zero float64
	// lowest is the lowest tier that can be enough.
	lowest int
}

// lifetime is an amount's ceiling on most boards. The signed sums of some
// producers can be negative, and can make a part exceed the whole.
const lifetime = `greatest(s.#, 0)`

func clamped(amount string) string { return `least(greatest(` + amount + `, 0), ` + lifetime + `)` }

func (v view) scoring(ctx context.Context, key boardKey) (scoring, error) {
	s := scoring{
		weights: v.formula.Weights.array(), young: `true`, enough: `true`, active: `true`,
		tier: "size", lowest: anyTier, ceiling: lifetime, args: pgx.NamedArgs{"today": behaviorevent.DayOf(v.now, v.zone)},
	}
	switch key.Board {
	case hot:
		v.scoreHot(&s)
	case top:
		v.scoreTop(&s, key.Period, key.By)
	case trending:
		mixed, err := hasOtherHalfLife(ctx, v.tx, v.formula)
		if err != nil {
			return s, err
		}
		v.scoreTrending(&s, mixed)
	}
	return s, nil
}

// scoreHot counts all of an article's life once, and today some more times.
// Its newest day is after today only if the site's zone has moved west.
func (v view) scoreHot(s *scoring) {
	s.amount = lifetime + ` + CASE WHEN s.day >= @today THEN @extra::float8 * ` + clamped("s.day_#") + ` ELSE 0 END`
	s.ceiling = `(` + s.amount + `)`
	s.young = `a.published_at > @oldest`
	s.args["extra"], s.args["oldest"] = v.formula.TodayMultiplier-1, v.now.Add(-v.formula.maxAge())
	s.zero = -math.Log2(v.formula.TodayMultiplier)
}

// scoreTrending fades each row from its own newest quarter hour to now. No
// number ever grows with time, and an idle row needs no rescoring.
func (v view) scoreTrending(s *scoring, mixed bool) {
	halfLife, seconds := v.formula.halfLife(), float64(v.now.UnixMicro())/1e6
	s.args["half_life"], s.args["seconds"], s.args["least"] = halfLife, seconds, leastTrend
	s.enough, s.ceiling = `points >= @least`, ""
	past := `s.past_#`
	if mixed {
		past = `CASE WHEN s.half_life = @half_life THEN s.past_# ELSE past.# END`
		s.join = `, ` + pastOf("@half_life", "s.half_life <> @half_life")
		s.active, s.tier = `s.quarter * 900::float8 > @seconds - 60 * @half_life::float8`, ""
	} else {
		s.active, s.tier, s.zero = `s.half_life = @half_life`, "heat", seconds/halfLife
		s.lowest = s.tierFor(leastTrend)
	}
	s.amount = `hotness.fade(greatest(s.quarter_# + ` + past + `, 0), @seconds::float8 - s.quarter * 900::float8, @half_life)`
}

// hasOtherHalfLife reports whether some scores await a recomputation.
func hasOtherHalfLife(ctx context.Context, db postgres.Querier, f Formula) (other bool, err error) {
	err = db.QueryRow(ctx, `SELECT coalesce(min(half_life) <> $1 OR max(half_life) <> $1, false) FROM hotness.scores`, f.halfLife()).Scan(&other)
	if err != nil {
		return false, fmt.Errorf("check the scores' half-life: %w", err)
	}
	return other, nil
}

// scoreTop sums a run of periods: the article's newest if it is among them, and its earlier ones.
func (v view) scoreTop(s *scoring, period, by string) {
	s.enough, s.active = `points > 0`, `s.article_id IS NOT NULL`
	if i := slices.IndexFunc(behaviorevent.Signals[:], func(signal behaviorevent.Signal) bool { return signal.String() == by }); i >= 0 {
		s.weights = bySignal{}
		s.weights[i] = 1
		s.active = `s.` + behaviorevent.Signals[i].String() + ` > 0`
	}

	today, quarter := behaviorevent.DayOf(v.now, v.zone), behaviorevent.QuarterOf(v.now)
	grain, first, last := "day", today, int32(math.MaxInt32)
	switch period {
	case "all":
		s.amount = lifetime
		return
	case "yesterday":
		first, last = today-1, today-1
	case "week":
		first = today - 6
	case "month":
		first = today - (daysInMonth - 1)
	case "1h":
		grain, first = "quarter", quarter-int32(time.Hour/behaviorevent.QuarterLength)
	case "24h":
		grain, first = "quarter", quarter-int32(24*time.Hour/behaviorevent.QuarterLength)
	}
	s.args["first"], s.args["last"] = first, last
	s.active += ` AND s.` + grain + ` >= @first`
	if grain == "quarter" {
		s.active += ` AND s.day >= @today - 2` // only the day has an index
	}
	s.join = `, LATERAL (SELECT ` + each("coalesce(sum(e.#::float8), 0) AS #") + ` FROM hotness.earlier_` + grain + `s e
		WHERE s.` + grain + ` > @first AND e.article_id = s.article_id AND e.period BETWEEN @first AND least(@last, s.` + grain + ` - 1)) earlier`
	s.amount = clamped(`earlier.# + CASE WHEN s.` + grain + ` BETWEEN @first AND @last THEN s.` + grain + `_# ELSE 0 END`)
}
