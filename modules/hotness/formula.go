package hotness

import (
	"fmt"
	"slices"
	"time"

	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
)

// A Formula turns counts into scores.
type Formula struct {
	Weights         Weights `json:"weights"`
	TodayMultiplier float64 `json:"today_multiplier" doc:"How much more today's points count on hot." example:"3"`
	MaxAgeHours     float64 `json:"max_age_hours" doc:"How long after its publication an article is on hot." example:"120"`
	HalfLifeHours   float64 `json:"half_life_hours" doc:"How soon points lose half their worth on trending." example:"6"`
}

// Weights are the points that each signal earns.
type Weights struct {
	Views       float64 `json:"views" example:"1"`
	Likes       float64 `json:"likes" example:"3"`
	Comments    float64 `json:"comments" example:"5"`
	Collections float64 `json:"collections" example:"8"`
	Shares      float64 `json:"shares" example:"5"`
}

// bySignal is a number for each of behaviorevent.Signals.
type bySignal = [len(behaviorevent.Signals)]float64

func (w Weights) array() bySignal {
	return bySignal{w.Views, w.Likes, w.Comments, w.Collections, w.Shares}
}

// halfLife returns the half-life in seconds.
func (f Formula) halfLife() float64 { return f.HalfLifeHours * time.Hour.Seconds() }

func (f Formula) maxAge() time.Duration { return time.Duration(f.MaxAgeHours * float64(time.Hour)) }

// A FormulaError says which field of a formula is nonsense.
type FormulaError struct {
	// Field is its name in JSON, such as weights.likes.
	Field, Rule string
}

func (e *FormulaError) Error() string { return e.Field + ": " + e.Rule }

// Check returns the first fault of the formula, or nil.
func (f Formula) Check() *FormulaError {
	type bounded struct {
		field           string
		value, low, top float64
	}
	fields := []bounded{
		{"today_multiplier", f.TodayMultiplier, 1, 1000},
		{"max_age_hours", f.MaxAgeHours, 0.25, 10 * 365 * 24},
		// A longer one would feel the quarter hours that have been pruned.
		{"half_life_hours", f.HalfLifeHours, 0.25, 48},
	}
	weights := f.Weights.array()
	for _, signal := range behaviorevent.Signals {
		if weights[signal] != 0 {
			fields = append(fields, bounded{"weights." + signal.String(), weights[signal], 0.001, 100_000})
		}
	}
	for _, b := range fields {
		if within := b.value >= b.low && b.value <= b.top; !within { // NaN is within nothing
			return &FormulaError{b.field, fmt.Sprintf("must be from %v to %v, not %v", b.low, b.top, b.value)}
		}
	}
	if slices.Max(weights[:]) == 0 {
		return &FormulaError{"weights", "must not all be 0"}
	}
	return nil
}
