package demo

import (
	_ "embed"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"
)

// headlines has a story a line: its channel, a search that finds it, and its title.
//
//go:embed headlines.txt
var headlines string

type story struct {
	ID          string    `json:"id"`
	Title       string    `json:"title"`
	Channel     string    `json:"channel"`
	Tags        []string  `json:"tags"`
	PublishedAt time.Time `json:"published_at"`

	query string
	// appeal is how many readers it draws in its first hour.
	appeal float64
}

// writeStories returns every story, oldest first, spread over a period.
// Those still to come are embargoed, and so appear by themselves.
func writeStories(from, until time.Time) []*story {
	lines := strings.Split(strings.TrimSpace(headlines), "\n")
	stories := make([]*story, len(lines))
	for i, line := range rand.Perm(len(lines)) {
		fields := strings.Split(lines[line], " | ")
		// The root puts more of them near the end, where they fill the boards. The site is growing, too.
		progress := math.Sqrt(float64(i) / float64(len(lines)-1))
		stories[i] = &story{
			ID: fmt.Sprintf("story-%02d", i+1), Channel: fields[0], Tags: fields[1:2], Title: fields[2],
			PublishedAt: from.Add(time.Duration(progress * float64(until.Sub(from)))),
			query:       fields[1], appeal: (60 + 300*math.Pow(progress, 4)) * math.Exp(rand.NormFloat64()*0.4),
		}
	}
	return stories
}

// viewsAnHour returns how many readers a story draws at a time.
func (s *story) viewsAnHour(at time.Time) float64 {
	age := at.Sub(s.PublishedAt).Hours()
	if age < 0 {
		return 0
	}
	// Readers are fewest at four in the morning.
	awake := 1 - 0.3*math.Cos(float64(at.UTC().Hour()-4)*math.Pi/12)
	return s.appeal * awake * (0.04 + math.Exp2(-age/5))
}
