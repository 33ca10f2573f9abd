package e2e

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app/apptest"
	"github.com/hotboard/hotboard/app/model"
)

var seeds = flag.Int("seeds", 2, "how many random histories the property test plays")

// Every shape plays the same histories against one model, so all give the same answers.
func TestRandomHistoriesMatchTheModel(t *testing.T) { //nolint:tparallel // EachShape sees to it
	t.Parallel()
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
			apptest.EachShape(t, func(t *testing.T, shape Shape) { newHistory(t, shape, uint64(seed)).play(150, seed%2 == 1) })
		})
	}
}

// A history does random things to a server and to the model alike.
type history struct {
	*rand.Rand
	t      *testing.T
	server *apptest.Replica
	model  *model.Site
	// resendable are the events that have ids.
	resendable []Event
	serial     int
}

func newHistory(t *testing.T, shape Shape, seed uint64) *history {
	t.Helper()
	h := &history{Rand: rand.New(rand.NewPCG(seed, 1)), t: t, model: model.New()}
	zone := []string{"Europe/Berlin", "Asia/Kathmandu", "America/Havana", "UTC"}[seed%4]
	var err error
	h.model.Zone, err = time.LoadLocation(zone)
	require.NoError(t, err)
	h.server = apptest.Start(t, shape, "--timezone="+zone, "--remember=30d", "--window="+pick(h, "1ms", "5ms", "40ms"))
	return h
}

func pick[T any](h *history, choices ...T) T { return choices[h.IntN(len(choices))] }

func (h *history) now() time.Time { return h.server.Clock.Now() }

// article favours low numbers, so that scores differ by orders of magnitude.
func (h *history) article() string { return fmt.Sprint("a", h.IntN(1+h.IntN(40))) }

func (h *history) reader() string { return fmt.Sprint("r", h.IntN(12)) }

// someTimeAgo is often a round time, so that equal times are common.
func (h *history) someTimeAgo() time.Time {
	span := pick(h, time.Minute, 2*time.Hour, 2*day, 8*day, 45*day)
	return h.now().Add(-time.Duration(h.Int64N(int64(span)))).Truncate(pick(h, time.Second, time.Hour))
}

func (h *history) play(steps int, crowded bool) {
	for range 30 {
		h.edit()
	}
	if crowded {
		h.crowd()
	}
	for range steps {
		pick(h, h.send, h.send, h.send, h.send, h.send, h.edit, h.edit, h.rule, h.jump, h.correct, h.rarely, h.check)()
	}
	for range 5 {
		h.check()
	}
	run := runJob(h.t, h.server.Client, "recompute")
	require.Zero(h.t, run.Result["repaired_scores"]+run.Result["repaired_articles"], "live updates left drift")
}

// crowd adds so many articles with counts that boards score only the highest tiers.
func (h *history) crowd() {
	for batch := range 2 {
		var (
			articles []M
			events   []Event
		)
		for i := range 700 {
			id, a := fmt.Sprint("b", batch, "-", i), model.Article{Channel: pick(h, "", "news"), PublishedAt: h.someTimeAgo()}
			h.model.Articles[id], articles = a, append(articles, M{"id": id, "title": "t", "channel": a.Channel, "published_at": a.PublishedAt})
			e := Event{Type: pick(h, "view", "view", "share"), ArticleID: id, At: h.someTimeAgo()}
			events = append(events, slices.Repeat([]Event{e}, 1+h.IntN(pick(h, 2, 4, 8, 16, 50)))...)
		}
		h.server.Must("POST /v1/articles", M{"articles": articles})
		h.post(events)
	}
}

func (h *history) post(events []Event) {
	for _, e := range events {
		h.model.Apply(e, h.now())
	}
	h.server.Must("POST /v1/events", M{"events": events})
}

func (h *history) correct() {
	article, kind := fmt.Sprint("a", h.IntN(3)), pick(h, "like", "like", "view")
	if hour, amount := h.model.Correct(article, kind, h.now().Add(-pick(h, 0, time.Hour))); amount > 0 {
		h.server.Sync()
		h.server.Must("POST /v1/articles/"+article+"/corrections", M{"hour": hour, "subtract": M{kind + "s": amount}})
	}
}

func (h *history) event() Event {
	if len(h.resendable) > 0 && h.IntN(6) == 0 {
		return pick(h, h.resendable...)
	}
	e := Event{
		Type:      pick(h, "view", "view", "view", "like", "like", "unlike", "collect", "uncollect", "comment", "uncomment", "share"),
		ArticleID: h.article(), UserID: h.reader(), At: pick(h, time.Time{}, h.someTimeAgo(), h.someTimeAgo(), h.now().Add(time.Minute)),
	}
	if e.Type == "uncomment" || (e.Type == "comment" && h.IntN(3) > 0) {
		e.CommentID = fmt.Sprint("c", h.IntN(5))
	}
	if slices.Contains([]string{"view", "share", "comment", "uncomment"}, e.Type) && h.IntN(3) == 0 {
		e.UserID = ""
	}
	if h.IntN(2) == 0 {
		h.serial++
		e.ID = fmt.Sprint("e", h.serial)
		h.resendable = append(h.resendable, e)
	}
	return e
}

// send does not wait, so windows are cut at random.
func (h *history) send() {
	events := make([]Event, 1+h.IntN(pick(h, 3, 200)))
	for i := range events {
		events[i] = h.event()
	}
	h.post(events)
}

func (h *history) edit() {
	id := fmt.Sprint("a", h.IntN(40))
	if h.IntN(12) == 0 {
		delete(h.model.Articles, id)
		h.server.Must("DELETE /v1/articles/"+id, nil)
		return
	}
	a := h.model.Articles[id]
	a.Channel, a.Author, a.Tags = pick(h, "", "news", "sport"), pick(h, "", "desk-1", "desk-2"), pick(h, []string{}, []string{"x"}, []string{"y", "x"})
	a.PublishedAt = cmp.Or(a.PublishedAt, h.now())
	fields := M{"channel": a.Channel, "author": a.Author, "tags": a.Tags}
	if h.IntN(2) == 0 {
		a.PublishedAt = pick(h, h.someTimeAgo(), h.someTimeAgo(), h.someTimeAgo(), h.now().Add(3*time.Hour))
		fields["published_at"] = a.PublishedAt
	}
	if status := pick(h, "", "", "published", "published", "down"); status != "" {
		a.Down, fields["status"] = status == "down", status
	}
	h.model.Articles[id] = a
	h.server.Publish(id, fields)
}

func (h *history) rule() {
	if len(h.model.Rules) > 0 && h.IntN(4) == 0 {
		i := h.IntN(len(h.model.Rules))
		h.server.Must(fmt.Sprint("DELETE /v1/rules/", h.model.Rules[i].ID), nil)
		h.model.Rules = slices.Delete(h.model.Rules, i, i+1)
		return
	}
	r := pick(h,
		model.Rule{Kind: "pin", ArticleID: h.article(), Position: pick(h, 1, 1, 2, 5, 90)},
		model.Rule{Kind: "pin", ArticleID: h.article(), Position: 1},
		model.Rule{Kind: "boost", ArticleID: h.article(), Factor: pick(h, 0.25, 2, 50)},
		model.Rule{Kind: "exclude", ArticleID: h.article()},
		model.Rule{Kind: "author_cap", PerAuthor: 1 + h.IntN(5)},
		model.Rule{Kind: "takedown", ArticleID: h.article()})
	if r.Kind != "takedown" {
		r.Board, r.Channel = pick(h, "", "", "hot", "trending", "top"), pick(h, "", "", "news")
		r.SiteOnly = r.Channel == "" && h.IntN(3) == 0
		r.StartsAt, r.ExpiresAt = pick(h, time.Time{}, time.Time{}, h.now().Add(time.Hour)), pick(h, time.Time{}, h.now().Add(2*day))
	}
	h.model.Rules = append(h.model.Rules, apptest.Decode[model.Rule](h.server.Must("POST /v1/rules", r)))
}

func (h *history) jump() {
	h.server.Clock.Advance(pick(h, time.Second, 7*time.Minute, 40*time.Minute, 5*time.Hour, 13*time.Hour, 3*day))
}

func (h *history) rarely() {
	switch h.IntN(4) {
	case 0:
		reader := h.reader()
		h.model.Erase(reader, h.now())
		h.server.Must("DELETE /v1/readers/"+reader, nil)
	case 1:
		f := &h.model.Formula
		f.Weights[1], f.Today = pick(h, 0, 0.5, 3, 100), pick(h, 1.0, 3, 10)
		f.MaxAge, f.HalfLife = pick(h, day, 5*day, 60*day), pick(h, time.Hour, 6*time.Hour, 24*time.Hour)
		h.server.Must("PATCH /v1/formula", M{
			"weights": M{"likes": f.Weights[1]}, "today_multiplier": f.Today, "max_age_hours": f.MaxAge.Hours(), "half_life_hours": f.HalfLife.Hours(),
		})
	case 2:
		h.server.Do("POST /v1/jobs/"+pick(h, "recompute", "prune")+"/runs", nil) // a 409 if it is running
	case 3:
		if h.server.Brokers == nil { // joining a consumer group again takes seconds
			h.server.Stop()
			h.server = h.server.Start()
		}
	}
}

func (h *history) check() {
	h.server.Sync()
	for _, article := range []string{"", h.article(), h.article()} {
		require.Equal(h.t, h.model.Stats(article, h.now()), h.server.Stats(article), "the statistics of %q", article)
	}
	for _, board := range []string{"hot", "trending", "top", "top"} {
		q := model.Query{Board: board, Channel: pick(h, "", "", "news", "sport"), Tag: pick(h, "", "", "", "x")}
		if board == "top" {
			q.Period, q.By = pick(h, "today", "yesterday", "week", "month", "all", "1h", "24h"), pick(h, "", "", "views", "likes", "shares")
		}
		h.model.CheckBoard(h.t, h.server.Client, q)
		h.checkExplanation(q, h.article())
	}
	h.checkFeed(model.Query{Board: pick(h, "hot", "trending"), Channel: pick(h, "", "news")})
}

func (h *history) checkExplanation(q model.Query, id string) {
	got := apptest.Get[explanation](h.server.Client, "/v1/boards/"+q.Board+"/articles/"+id+"?"+q.Params())
	rank := 1 + slices.IndexFunc(h.model.Board(q, h.now()), func(p model.Place) bool { return p.ID == id })
	require.Equal(h.t, rank, got.Rank, "%s on %+v", id, q)
	if rank == 0 {
		require.Equal(h.t, h.model.Absence(q, id, h.now()), got.Absent, "%s on %+v", id, q)
	} else {
		score, _ := h.model.Score(q, id, h.now())
		require.InDelta(h.t, score, got.Score, 1e-9*(1+score), "%s on %+v", id, q)
		require.Empty(h.t, got.Absent)
	}
	sum := 0.0
	for _, part := range got.Parts {
		sum += part.Score
	}
	require.InDelta(h.t, got.Score, sum, 1e-9*(1+sum))
}

func (h *history) checkFeed(q model.Query) {
	want := []string{}
	for _, place := range h.model.Board(q, h.now()) {
		want = append(want, place.ID)
	}
	want = want[:min(len(want), 30)]
	for _, id := range h.model.Listed(q, h.now()) {
		if !slices.Contains(want, id) {
			want = append(want, id)
		}
	}
	query := fmt.Sprintf("board=%s&channel=%s&limit=%d", q.Board, q.Channel, pick(h, 7, 30)+len(want)/25)
	require.Equal(h.t, want, walkFeed(h.server.Client, query, ""), query)
}
