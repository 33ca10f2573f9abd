package demo

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"
)

// A desk writes one channel's headlines, each a subject and a predicate.
type desk struct {
	channel              string
	tags                 []string
	subjects, predicates []string
}

var desks = []desk{
	{
		"city", []string{"transport", "housing", "council"},
		[]string{"The harbour bridge", "The old gasworks", "A new tram line", "The night market", "The central library", "The riverside park"},
		[]string{"reopens after two years", "wins the council's vote", "runs over budget again", "draws record crowds", "gets a second chance"},
	},
	{
		"science", []string{"space", "climate", "health"},
		[]string{"A lunar ice core", "A deep-sea survey", "A century of tide records", "A fossil forest", "A tabletop reactor", "A map of bird song"},
		[]string{"surprises its makers", "settles an old argument", "hints at a warmer past", "passes its first test", "raises new questions"},
	},
	{
		"sport", []string{"football", "cycling", "sailing"},
		[]string{"The home side", "A teenage goalkeeper", "The relay team", "Last year's champion", "A borrowed boat", "The underdog"},
		[]string{"wins in the last minute", "breaks a 30-year record", "is out of the cup", "returns to the top", "makes the final"},
	},
	{
		"business", []string{"energy", "retail", "jobs"},
		[]string{"The four-day week", "A family bakery", "Rooftop solar", "The repair trade", "Freight by rail", "A village bank"},
		[]string{"has its best year", "is hiring again", "beats every forecast", "feels the squeeze", "goes nationwide"},
	},
	{
		"culture", []string{"film", "music", "books"},
		[]string{"A lost silent film", "The youth orchestra", "A first novel", "A mural by the docks", "The winter festival", "A radio play"},
		[]string{"finds its audience", "sells out in an hour", "divides the critics", "takes the top prize", "comes home at last"},
	},
	{
		"travel", []string{"rail", "islands", "walking"},
		[]string{"The night train", "A car-free island", "The coast path", "A mountain hut", "The slow ferry", "A forgotten spa town"},
		[]string{"is worth the detour", "is booked until spring", "is best out of season", "costs less than you think", "turns a hundred"},
	},
}

type story struct {
	ID          string    `json:"id"`
	Title       string    `json:"title"`
	Channel     string    `json:"channel"`
	Author      string    `json:"author"`
	Tags        []string  `json:"tags"`
	PublishedAt time.Time `json:"published_at"`

	// appeal is how many readers it draws when new, relative to the others.
	appeal float64
}

// A newsroom has every story that there can be, in a random order.
type newsroom struct {
	published, unwritten []*story
}

func newNewsroom() *newsroom {
	var n newsroom
	for _, d := range desks {
		for _, subject := range d.subjects {
			for _, predicate := range d.predicates {
				n.unwritten = append(n.unwritten, &story{
					Title: subject + " " + predicate, Channel: d.channel, Tags: []string{pick(d.tags)},
					Author: strings.ToUpper(d.channel[:1]) + d.channel[1:] + " desk",
					appeal: math.Exp(rand.NormFloat64() * 0.8),
				})
			}
		}
	}
	rand.Shuffle(len(n.unwritten), func(i, j int) { n.unwritten[i], n.unwritten[j] = n.unwritten[j], n.unwritten[i] })
	return &n
}

// publish returns a new story, or nil once all are written.
func (n *newsroom) publish(at time.Time) *story {
	if len(n.unwritten) == 0 {
		return nil
	}
	s := n.unwritten[0]
	s.ID, s.PublishedAt = fmt.Sprintf("story-%d", len(n.published)+1), at
	n.unwritten, n.published = n.unwritten[1:], append(n.published, s)
	return s
}

// interest returns how strongly a story draws readers at a time.
func (s *story) interest(at time.Time) float64 {
	age := at.Sub(s.PublishedAt).Hours()
	if age < 0 {
		return 0
	}
	return s.appeal * (0.02 + math.Exp2(-age/8))
}

func pick[T any](from []T) T { return from[rand.IntN(len(from))] }
