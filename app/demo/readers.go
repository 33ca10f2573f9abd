package demo

import (
	"fmt"
	"math/rand/v2"
	"sort"
	"strings"
	"time"
)

const readers = 200_000

type event struct {
	Type      string    `json:"type"`
	ArticleID string    `json:"article_id"`
	UserID    string    `json:"user_id"`
	At        time.Time `json:"at"`
}

type search struct {
	Query   string `json:"query"`
	UserID  string `json:"user_id"`
	Clicked string `json:"clicked"`
}

// reactions are the chances that a view leads to more.
var reactions = map[string]float64{"like": 0.06, "comment": 0.012, "collect": 0.008, "share": 0.015}

// An audience chooses stories in proportion to their interest at one time.
type audience struct {
	stories []*story
	upTo    []float64 // the running total of interest
}

// audienceAt returns the audience at a time. One story may be going viral.
func (n *newsroom) audienceAt(at time.Time, viral *story) audience {
	a := audience{stories: n.published}
	total := 0.0
	for _, s := range n.published {
		if total += s.interest(at); s == viral {
			total += 25
		}
		a.upTo = append(a.upTo, total)
	}
	return a
}

func (a audience) choose() (chosen *story, reader string) {
	return a.stories[sort.SearchFloat64s(a.upTo, rand.Float64()*a.upTo[len(a.upTo)-1])], fmt.Sprintf("reader-%d", rand.IntN(readers))
}

// visit returns what some visitors do within a period that ends at a time.
func (a audience) visit(visitors int, until time.Time, within time.Duration) []event {
	var events []event
	for range visitors {
		s, reader := a.choose()
		view := event{"view", s.ID, reader, until.Add(-rand.N(within))}
		events = append(events, view)
		for reaction, chance := range reactions {
			if rand.Float64() < chance {
				events = append(events, event{reaction, s.ID, reader, view.At})
			}
		}
	}
	return events
}

// search returns some searches, each for the subject of a story.
func (a audience) search(count int) []search {
	searches := make([]search, count)
	for i := range searches {
		s, reader := a.choose()
		searches[i] = search{strings.Join(strings.Fields(s.Title)[1:3], " "), reader, s.ID}
	}
	return searches
}
