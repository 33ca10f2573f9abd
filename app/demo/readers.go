package demo

import (
	"fmt"
	"math"
	"math/rand/v2"
	"sort"
	"time"
)

const (
	readers      = 200_000
	searchChance = 0.03
)

type event struct {
	Type      string    `json:"type"`
	ArticleID string    `json:"article_id"`
	UserID    string    `json:"user_id,omitempty"`
	At        time.Time `json:"at"`
}

type search struct {
	Query   string    `json:"query"`
	UserID  string    `json:"user_id"`
	Clicked string    `json:"clicked"`
	At      time.Time `json:"at"`
}

// reactions are the chances that a view leads to more.
var reactions = map[string]float64{"like": 0.06, "comment": 0.012, "collect": 0.008, "share": 0.015}

// visitorsAnHour returns the site's usual traffic, which is least at four in the morning.
func visitorsAnHour(at time.Time) float64 {
	return (1100 - 600*math.Cos(float64(at.UTC().Hour()-4)*math.Pi/12)) * (0.85 + 0.3*rand.Float64())
}

// traffic is what readers have done that is still to be sent.
type traffic struct {
	events   []event
	searches []search
}

// visit adds what some visitors do within the period that ends at a time.
// They choose stories in proportion to their interest.
func (t *traffic) visit(stories []*story, visitors float64, until time.Time, period time.Duration) {
	upTo, total := make([]float64, len(stories)), 0.0
	for i, s := range stories {
		total += s.interest(until.Add(-period))
		upTo[i] = total
	}
	for range int(visitors + rand.Float64()) {
		s, at := stories[sort.SearchFloat64s(upTo, rand.Float64()*total)], until.Add(-rand.N(period))
		reader := fmt.Sprintf("reader-%d", rand.IntN(readers))
		t.events = append(t.events, event{Type: "view", ArticleID: s.ID, At: at})
		for reaction, chance := range reactions {
			if rand.Float64() < chance {
				t.events = append(t.events, event{reaction, s.ID, reader, at})
			}
		}
		if rand.Float64() < searchChance {
			t.searches = append(t.searches, search{s.query, reader, s.ID, at})
		}
	}
}
