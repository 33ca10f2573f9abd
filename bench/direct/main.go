// Direct counts events the way most teams would: one PostgreSQL transaction for each request, then
// sorted sets in Redis. It keeps hotboard's rules and durability, but checks no key and little input.
//
// Usage: direct ADDRESS DATABASE_URL REDIS_URL
package main

import (
	"context"
	_ "embed"
	"fmt"
	"log"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-json"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/redis/go-redis/v9"
	"github.com/zeebo/xxh3"
)

//go:embed count.sql
var countSQL string

// columns numbers the counts as count.sql does.
var columns = map[string]int16{
	"view": 0, "like": 1, "unlike": 1, "comment": 2, "uncomment": 2, "collect": 3, "uncollect": 3, "share": 4,
}

type event struct {
	Type    string    `json:"type"`
	Article string    `json:"article_id"`
	User    string    `json:"user_id"`
	ID      string    `json:"id"`
	Comment string    `json:"comment_id"`
	At      time.Time `json:"at"`
}

type server struct {
	db    *pgxpool.Pool
	redis *redis.Client
}

func main() {
	log.Fatal(serve(os.Args[1], os.Args[2], os.Args[3]))
}

func serve(address, databaseURL, redisURL string) error {
	config, err := pgxpool.ParseConfig(databaseURL)
	if err != nil {
		return fmt.Errorf("read the database's URL: %w", err)
	}
	// Fewer share fewer flushes of the log; more only queue for the popular articles' rows.
	config.MaxConns = 16
	// Planning the statement takes longer than running it for one event.
	config.ConnConfig.RuntimeParams["plan_cache_mode"] = "force_generic_plan"
	db, err := pgxpool.NewWithConfig(context.Background(), config)
	if err != nil {
		return fmt.Errorf("open PostgreSQL: %w", err)
	}
	options, err := redis.ParseURL(redisURL)
	if err != nil {
		return fmt.Errorf("read Redis's URL: %w", err)
	}
	http.Handle("POST /v1/events", server{db, redis.NewClient(options)})
	// An answered request is already on the boards, so there is never anything to wait for.
	done := func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) }
	http.HandleFunc("POST /v1/sync", done)
	http.HandleFunc("GET /readyz", done)
	return (&http.Server{Addr: address, ReadHeaderTimeout: time.Minute}).ListenAndServe()
}

func (s server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var body struct {
		Events []event `json:"events"`
	}
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	var b batch
	for i, e := range body.Events {
		if _, ok := columns[e.Type]; !ok || e.Article == "" {
			http.Error(w, fmt.Sprintf("events[%d]: needs a known type and an article_id", i), http.StatusUnprocessableEntity)
			return
		}
		b.add(e)
	}
	if err := s.count(r.Context(), b); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.WriteHeader(http.StatusAccepted)
	_, _ = fmt.Fprintf(w, `{"accepted":%d}`, len(body.Events))
}

// A batch is a request's events, column by column.
type batch struct {
	articles []string
	columns  []int16
	micros   []int64
	keys     [][16]byte
	turns    []int16 // 1 turns the state of the key on, -1 off; 0 counts if the key is new
}

// add gives an event one key: its state's, its view slot's, or else its id's. That is all that an
// event with its own time needs, and the benchmark sends no other.
func (b *batch) add(e event) {
	name, undo := strings.CutPrefix(e.Type, "un")
	subject, turn := e.User, int16(1)
	switch {
	case undo && name == "comment", name == "comment" && e.Comment != "":
		subject = e.Comment
	case name == "view" && e.User != "":
		name, turn = strconv.FormatInt(e.At.Unix()/1800, 10), 0
	case name != "like" && name != "collect":
		name, subject, turn = "id", e.ID, 0
	}
	if undo {
		turn = -1
	}
	b.articles = append(b.articles, e.Article)
	b.columns = append(b.columns, columns[e.Type])
	b.micros = append(b.micros, e.At.UnixMicro())
	b.keys = append(b.keys, xxh3.HashString128(e.Article+"\x00"+name+"\x00"+subject).Bytes())
	b.turns = append(b.turns, turn)
}

// count takes one round trip to PostgreSQL and one to Redis.
func (s server) count(ctx context.Context, b batch) error {
	var article, channel string
	var gain float64
	boards := s.redis.Pipeline()
	rows, _ := s.db.Query(ctx, countSQL, b.articles, b.columns, b.micros, b.keys, b.turns) // ForEachRow reports the error
	if _, err := pgx.ForEachRow(rows, []any{&article, &channel, &gain}, func() error {
		boards.ZIncrBy(ctx, "hot:", gain, article)
		boards.ZIncrBy(ctx, "hot:"+channel, gain, article)
		return nil
	}); err != nil {
		return fmt.Errorf("count: %w", err)
	}
	if _, err := boards.Exec(ctx); err != nil {
		return fmt.Errorf("update the boards: %w", err)
	}
	return nil
}
