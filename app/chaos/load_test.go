package chaos

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/assert"

	"github.com/hotboard/hotboard/app/apptest"
)

const (
	// Of the counted articles, only the first are ever registered.
	counted, articles = 220, 200
	channels          = 3
	// clientTimeout is short, so that requests which were given up are still alive when they are resent.
	clientTimeout = 3 * time.Second
)

// A load is a site's traffic, and its record of what was accepted.
type load struct {
	rig   *rig
	http  *http.Client
	began time.Time
	stop  func()

	// accepted counts the events with ids, and resent the requests that failed.
	accepted, resent atomic.Int64

	mu       sync.Mutex
	events   []Event
	articles map[string]article
	// Whatever has no id is sent once, under a name of its own. These say
	// whether it got its 202; without one, it may or may not have been stored.
	views, searches map[string]bool
	// produced is how many records Kafka acknowledged to the producer.
	produced int
}

type article struct {
	Title       string    `json:"title"`
	Channel     string    `json:"channel"`
	Status      string    `json:"status"`
	PublishedAt time.Time `json:"published_at"`
}

// viewsPerName is how many views without ids a request holds.
const viewsPerName = 3

func startLoad(r *rig) *load {
	l := &load{
		rig: r, began: time.Now().UTC().Truncate(time.Second), http: &http.Client{Timeout: clientTimeout},
		articles: map[string]article{}, views: map[string]bool{}, searches: map[string]bool{},
	}
	clients := []client{
		{50 * time.Millisecond, l.sendEvents("a")},
		{50 * time.Millisecond, l.sendEvents("b")},
		{50 * time.Millisecond, l.sendEvents("c")},
		{25 * time.Millisecond, l.sendViewsOnce},
		{25 * time.Millisecond, l.sendSearchOnce},
		{200 * time.Millisecond, l.edit},
		{100 * time.Millisecond, l.read},
	}
	if r.kafka != nil {
		clients = append(clients, client{50 * time.Millisecond, l.produce(newProducer(r.t, r.kafkaClient()))})
	}

	ctx, cancel := context.WithCancel(r.t.Context())
	var running sync.WaitGroup
	for i, c := range clients {
		running.Go(func() {
			random := rand.New(rand.NewPCG(*seed, uint64(1+i)))
			for n, tick := 0, time.Tick(c.every); ctx.Err() == nil; n++ {
				c.step(n, random)
				<-tick
			}
		})
	}
	l.stop = func() {
		cancel()
		running.Wait()
	}
	r.t.Cleanup(l.stop)
	return l
}

// A client takes its nth step at most every so often.
type client struct {
	every time.Duration
	step  func(n int, random *rand.Rand)
}

func (l *load) record(write func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	write()
}

// try calls any replica, and reports success. An outage is the only excuse for a failure.
func (l *load) try(call string, body any) bool {
	method, path, _ := strings.Cut(call, " ")
	replica := l.rig.replicas[rand.IntN(len(l.rig.replicas))].Load()
	request, _ := http.NewRequestWithContext(l.rig.t.Context(), method, replica.URL+path, bytes.NewReader(encode(body)))
	request.Header.Set("Authorization", "Bearer "+apptest.AdminKey)
	response, err := l.http.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	if response.StatusCode < http.StatusMultipleChoices {
		return true
	}
	assert.Equal(l.rig.t, http.StatusServiceUnavailable, response.StatusCode, "%s: %s", call, answer)
	assert.NotEmpty(l.rig.t, response.Header.Get("Retry-After"), call)
	return false
}

// insist resends until it succeeds.
func (l *load) insist(call string, body any) {
	for retry := time.Tick(50 * time.Millisecond); !l.try(call, body) && l.rig.t.Context().Err() == nil; <-retry {
		l.resent.Add(1)
	}
}

func encode(body any) []byte {
	if body == nil {
		return nil
	}
	encoded, _ := json.Marshal(body) //nolint:errchkjson // only plain values come here
	return encoded
}

func articleID(n int) string { return fmt.Sprint("article-", n) }

// pickArticle favours the low numbers.
func pickArticle(random *rand.Rand) string {
	return articleID(random.IntN(1 + random.IntN(counted)))
}

// pickTime spreads events over three days, so that they change earlier periods too.
func (l *load) pickTime(random *rand.Rand) time.Time {
	if random.IntN(10) == 0 {
		return l.began.Add(-time.Duration(random.IntN(72*60)) * time.Minute)
	}
	return time.Now().UTC().Truncate(time.Second)
}

var eventTypes = strings.Fields("view view view view share like like unlike collect uncollect comment comment uncomment")

// sendEvents has readers and comments of its own, so the order of its requests decides their states.
func (l *load) sendEvents(name string) func(int, *rand.Rand) {
	return func(n int, random *rand.Rand) {
		events := make([]Event, 30)
		for i := range events {
			e := Event{
				Type: eventTypes[random.IntN(len(eventTypes))], ArticleID: pickArticle(random), At: l.pickTime(random),
				ID: fmt.Sprint(name, n, "-", i), UserID: fmt.Sprint(name, random.IntN(100)),
			}
			if strings.HasSuffix(e.Type, "comment") {
				e.CommentID = fmt.Sprint(name, random.IntN(50))
			}
			events[i] = e
		}
		l.insist("POST /v1/events", M{"events": events})
		l.record(func() { l.events = append(l.events, events...) })
		l.accepted.Add(int64(len(events)))
	}
}

// sendViewsOnce sends events in which no id, reader or state could hide a double count.
func (l *load) sendViewsOnce(n int, _ *rand.Rand) {
	name := fmt.Sprint("once-", n)
	accepted := l.try("POST /v1/events", M{"events": apptest.Views(name, viewsPerName, l.began)})
	l.record(func() { l.views[name] = accepted })
}

// sendSearchOnce tests the bus bare: events also carry their writer's position, which would catch a repeat.
func (l *load) sendSearchOnce(n int, _ *rand.Rand) {
	name := fmt.Sprint("once-", n)
	accepted := l.try("POST /v1/searches", M{"searches": []M{{"query": name}}})
	l.record(func() { l.searches[name] = accepted })
}

// edit registers the articles, and goes on moving them and taking them down. It
// takes them in turn, so that a request which it gave up is gone by the next edit.
func (l *load) edit(n int, random *rand.Rand) {
	id := articleID(n % articles)
	a := article{
		Title: fmt.Sprint("Edition ", n/articles), Channel: fmt.Sprint("channel-", random.IntN(channels)), Status: "published",
		PublishedAt: l.began.Add(-time.Duration(random.IntN(4)) * 48 * time.Hour),
	}
	if random.IntN(10) == 0 {
		a.Status = "down"
	}
	l.insist("PUT /v1/articles/"+id, a)
	l.record(func() { l.articles[id] = a })
}

// read keeps boards in demand, so that the caches have something stale to serve.
func (l *load) read(_ int, random *rand.Rand) {
	l.try("GET /v1/boards/"+[]string{"hot", "trending", "top"}[random.IntN(3)], nil)
}

// produce writes events without ids to the producers' topic, and now and then a record that is no event.
func (l *load) produce(producer sarama.SyncProducer) func(int, *rand.Rand) {
	return func(n int, random *rand.Rand) {
		var values [][]byte
		for range 10 {
			values = append(values, encode(Event{Type: []string{"view", "share"}[random.IntN(2)], ArticleID: pickArticle(random), At: l.pickTime(random)}))
		}
		if n%5 == 0 {
			values = append(values, fmt.Append(nil, "junk-", n))
		}
		if produce(producer, l.rig.Prefix+".events", values...) == nil {
			l.record(func() { l.produced += len(values) })
		}
	}
}

func (l *load) String() string {
	accepted := func(sent map[string]bool) (n int) {
		for _, ok := range sent {
			if ok {
				n++
			}
		}
		return n
	}
	return fmt.Sprintf("accepted %d events with ids, %d without, %d Kafka records and %d searches; resent %d requests",
		l.accepted.Load(), accepted(l.views)*viewsPerName, l.produced, accepted(l.searches), l.resent.Load())
}
