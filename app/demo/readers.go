package demo

import (
	"fmt"
	"math/rand/v2"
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

// traffic is what readers have done that is still to be sent.
type traffic struct {
	events   []event
	searches []search
}

// visit adds what some visitors do with a story, within the period that ends at a time.
func (t *traffic) visit(s *story, visitors float64, until time.Time, period time.Duration) {
	for range int(visitors + rand.Float64()) {
		at := until.Add(-rand.N(period))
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

// browse adds the usual traffic of the period that ends at a time, multiplied by busy.
func (t *traffic) browse(stories []*story, busy float64, until time.Time, period time.Duration) {
	for _, s := range stories {
		t.visit(s, busy*s.viewsAnHour(until.Add(-period))*period.Hours(), until, period)
	}
}
