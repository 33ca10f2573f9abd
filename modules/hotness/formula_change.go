package hotness

import (
	"encoding/json"
	"math"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hotboard/hotboard/platform/httpapi"
)

type formulaChange struct {
	Weights         weightsChange `json:"weights,omitzero"`
	TodayMultiplier number        `json:"today_multiplier,omitzero" doc:"From 1 to 1,000."`
	MaxAgeHours     number        `json:"max_age_hours,omitzero" doc:"From 0.25 to 87,600."`
	HalfLifeHours   number        `json:"half_life_hours,omitzero" doc:"From 0.25 to 48." example:"3"`
}

type weightsChange struct {
	Views       number `json:"views,omitzero" doc:"Each is 0, or from 0.001 to 100,000."`
	Likes       number `json:"likes,omitzero" example:"4"`
	Comments    number `json:"comments,omitzero"`
	Collections number `json:"collections,omitzero"`
	Shares      number `json:"shares,omitzero"`
}

// A number may be absent. Null is NaN, since that is how JavaScript sends one.
type number struct {
	given bool
	value float64
}

func (n *number) UnmarshalJSON(text []byte) error {
	*n = number{true, math.NaN()}
	return json.Unmarshal(text, &n.value)
}

func (n number) MarshalJSON() ([]byte, error) { return json.Marshal(n.value) }

func (number) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeNumber, Format: "double"}
}

func (c formulaChange) applyTo(f Formula) (Formula, error) {
	for field, n := range map[*float64]number{
		&f.Weights.Views: c.Weights.Views, &f.Weights.Likes: c.Weights.Likes, &f.Weights.Comments: c.Weights.Comments,
		&f.Weights.Collections: c.Weights.Collections, &f.Weights.Shares: c.Weights.Shares,
		&f.TodayMultiplier: c.TodayMultiplier, &f.MaxAgeHours: c.MaxAgeHours, &f.HalfLifeHours: c.HalfLifeHours,
	} {
		if n.given {
			*field = n.value
		}
	}
	if fault := f.Check(); fault != nil {
		return f, httpapi.Invalid("body."+fault.Field, "%s", fault.Rule)
	}
	return f, nil
}
