package hotness

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"
)

// A floor lets a ranking skip the articles that cannot matter: through an index
// those of a lower tier, and then those that cannot have so many points.
type floor struct {
	Tier   int
	Points float64
}

// anyTier is below all others.
const anyTier = math.MinInt32

// floorFor returns the highest floor that keeps every article which may have a score or tie with it.
func (r *ranking) floorFor(score float64) floor {
	const rounding = 1e-6
	points := max(score*(1-rounding)-rounding, 0) / r.rules.greatestFactor()
	return floor{max(r.lowest, r.tierFor(points)), points}
}

// tierFor returns the lowest tier in which a row can have so many points.
func (s *scoring) tierFor(points float64) int {
	if s.tier == "" || points <= 0 {
		return anyTier
	}
	const rounding = 1e-4
	return int(math.Ceil(math.Log2(points/slices.Max(s.weights[:])) + s.zero - rounding))
}

// guessFloor returns one that takes in a few times more articles than a board holds.
func (r *ranking) guessFloor(ctx context.Context) (floor, error) {
	f := floor{Tier: anyTier}
	if r.tier == "" {
		return f, nil
	}
	condition := `true`
	if r.tier == "heat" {
		condition = r.active
	}
	err := r.tx.QueryRow(ctx, `SELECT `+r.tier+` FROM hotness.scores s WHERE `+condition+` ORDER BY 1 DESC OFFSET 1000 LIMIT 1`, r.args).Scan(&f.Tier)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return f, fmt.Errorf("find the highest tiers: %w", err)
	}
	return f, nil
}
