// Package load makes seeded traffic for a hotboard, sends it over HTTP and times the answers.
// Run is the whole of the `hotboard bench` command; the benchmark in the folder above uses the parts.
package load

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"
)

// Spec describes a workload. Equal specs give equal events, apart from the time at which they start.
type Spec struct {
	Shape    string // zipf, uniform, viral, likes, channels or untimed
	Articles int
	Readers  int
	Events   int
	Seed     uint64
	Prefix   string // begins the id of every article and channel; must need no escaping in JSON or a URL
}

// A shape is how traffic spreads over articles, event types and channels.
type shape struct {
	uniform  bool    // otherwise popularity follows Zipf's law
	viral    float64 // the share of events that go to the first article regardless
	views    float64
	channels int
}

// Untimed is the shape whose events have ids but no times, so that the server must remember each id.
// Arrival then decides view slots and the order of a state's events. To keep the right counts known,
// each of its views is by a new reader, and nothing is undone.
const Untimed = "untimed"

var shapes = map[string]shape{
	"zipf":     {views: 0.9, channels: 20},
	"uniform":  {views: 0.9, channels: 20, uniform: true},
	"viral":    {views: 0.9, channels: 20, viral: 0.9},
	"likes":    {views: 0.3, channels: 20},
	"channels": {views: 0.9, channels: 500},
	Untimed:    {views: 0.9, channels: 20},
}

type kind uint8

// The kinds from like to comment turn a state on; each is followed by the kind that turns it off.
const (
	view kind = iota
	share
	like
	unlike
	collect
	uncollect
	comment
	uncomment
)

var kindNames = [...]string{"view", "share", "like", "unlike", "collect", "uncollect", "comment", "uncomment"}

// reactions is what readers do besides viewing, in proportion.
var reactions = [...]kind{like, like, like, like, like, like, collect, comment, share, share}

const (
	span     = 20 * time.Minute // events are dated over this time, so they fall in two or three quarter hours
	resent   = 0.01             // the share of events that repeat an earlier one, id and all
	undone   = 0.15             // the share of reactions that take back an earlier one
	overtook = 0.02             // the share of events that change places with an earlier one
)

// Event is one event, kept small and free of pointers because there are millions.
type Event struct {
	serial  uint32 // gives the id and the time
	article uint32
	reader  uint32 // also numbers the comment: a reader writes at most one on an article
	kind    kind
}

// Workload is a catalogue of articles and the events of their readers. Every event has its own time,
// and no two the same, so the right counts do not depend on the order of arrival.
type Workload struct {
	Spec       Spec
	Events     []Event
	ViewDedupe time.Duration // the server's setting; at first its default

	channels  int
	published time.Time // the newest article
	start     time.Time // the first event
	step      time.Duration
}

// Generate makes the workload of spec, ending at now.
func Generate(spec Spec, now time.Time) (*Workload, error) {
	sh, ok := shapes[spec.Shape]
	if !ok {
		return nil, fmt.Errorf("shape: %q is not zipf, uniform, viral, likes, channels or untimed", spec.Shape)
	}
	const most = 1_000_000_000
	if min(spec.Articles, spec.Readers, spec.Events) < 1 || max(spec.Articles, spec.Readers, spec.Events) > most {
		return nil, fmt.Errorf("articles, readers and events: each must be from 1 to %d", most)
	}
	// Within one day, the hot board's order is that of plain points, which the model can check.
	now = now.UTC().Truncate(time.Second)
	start := now.Add(-span)
	if midnight := now.Truncate(24 * time.Hour); start.Before(midnight) {
		start = midnight.Add(-span)
	}
	return &Workload{
		Spec:       spec,
		Events:     sh.events(spec),
		ViewDedupe: 30 * time.Minute,
		channels:   sh.channels,
		published:  start,
		start:      start,
		step:       (span / time.Duration(spec.Events)).Truncate(time.Microsecond),
	}, nil
}

// Stretch dates the events over a longer past, up to the same end. The day on which a like counts
// may then depend on the order of arrival, so only lifetime counts are known, and not the hot board.
func (w *Workload) Stretch(past time.Duration) {
	w.start = w.published.Add(span - past)
	w.step = (past / time.Duration(len(w.Events))).Truncate(time.Microsecond)
}

func (sh shape) events(spec Spec) []Event {
	r := rand.New(rand.NewPCG(spec.Seed, 0))
	zipf := rand.NewZipf(r, 1.01, 1, uint64(spec.Articles-1))
	events := make([]Event, spec.Events)
	untimed := spec.Shape == Untimed
	var turnedOn []Event
	for i := range events {
		e := Event{serial: uint32(i), reader: uint32(r.IntN(spec.Readers))}
		switch {
		case r.Float64() < sh.viral:
		case sh.uniform:
			e.article = uint32(r.IntN(spec.Articles))
		default:
			e.article = uint32(zipf.Uint64())
		}
		switch {
		case i > 0 && r.Float64() < resent:
			e = events[r.IntN(i)]
		case r.Float64() < sh.views:
			if untimed {
				e.reader = e.serial
			}
		case !untimed && len(turnedOn) > 0 && r.Float64() < undone:
			on := turnedOn[r.IntN(len(turnedOn))]
			e.article, e.reader, e.kind = on.article, on.reader, on.kind+1
		default:
			if e.kind = reactions[r.IntN(len(reactions))]; e.kind != share {
				turnedOn = append(turnedOn, e)
			}
		}
		events[i] = e
		if r.Float64() < overtook {
			j := i - r.IntN(i/20+1)
			events[i], events[j] = events[j], events[i]
		}
	}
	return events
}

// Article is an article as POST /v1/articles takes it.
type Article struct {
	ID          string    `json:"id"`
	Title       string    `json:"title"`
	Channel     string    `json:"channel"`
	PublishedAt time.Time `json:"published_at"`
}

// Article returns article number n. All are young enough for the hot board, and their age has
// nothing to do with their popularity.
func (w *Workload) Article(n int) Article {
	age := time.Duration(int64(n)*7919%(4*86400)) * time.Second
	return Article{
		ID:          w.articleID(uint32(n)),
		Title:       fmt.Sprintf("Benchmark article %d, with a headline of the usual length", n),
		Channel:     w.Spec.Prefix + "c" + strconv.Itoa(n%w.channels),
		PublishedAt: w.published.Add(-age),
	}
}

// Key returns the id of e's article.
func (w *Workload) Key(e Event) string { return w.articleID(e.article) }

func (w *Workload) articleID(n uint32) string { return w.Spec.Prefix + "a" + strconv.Itoa(int(n)) }

func (w *Workload) at(e Event) time.Time { return w.start.Add(time.Duration(e.serial) * w.step) }

// AppendJSON appends e as hotboard takes it.
func (w *Workload) AppendJSON(b []byte, e Event) []byte {
	b = append(append(b, `{"type":"`...), kindNames[e.kind]...)
	b = append(append(b, `","article_id":"`...), w.Key(e)...)
	b = strconv.AppendUint(append(b, `","user_id":"u`...), uint64(e.reader), 10)
	if e.kind >= comment {
		b = strconv.AppendUint(append(append(b, `","comment_id":"`...), w.Key(e)+"-"...), uint64(e.reader), 10)
	}
	b = strconv.AppendUint(append(b, `","id":"e`...), uint64(e.serial), 10)
	if w.Spec.Shape != Untimed {
		b = w.at(e).AppendFormat(append(b, `","at":"`...), time.RFC3339Nano)
	}
	return append(b, `"}`...)
}
