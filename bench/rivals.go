package main

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"net/url"
	"path/filepath"
	"strconv"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"

	"github.com/hotboard/hotboard/bench/load"
)

//go:embed schema.sql
var schema string

func startKafkaStreams(ctx context.Context, t *trial, w *load.Workload) (contender, error) {
	project := filepath.Join(t.root, "bench", "streams")
	if err := t.build(ctx, "mvn", "--batch-mode", "--quiet", "--file", project, "compile"); err != nil {
		return contender{}, err
	}
	results, err := t.newTables(ctx, w, "site")
	if err != nil {
		return contender{}, err
	}
	if err := t.newTopic(ctx); err != nil {
		return contender{}, err
	}
	jdbc := fmt.Sprintf("jdbc:postgresql://%s%s?user=%s", results.url.Host, results.url.Path, results.url.User.Username())
	heapMB := t.streamsHeapMB(w)
	// Enough that none is evicted. The hash table is allocated whole, so the least is just under a power of two.
	keys := max(4_000_000, len(w.Events)*keysPerEvent(w)/2)
	p, err := t.start(ctx, nil, "java",
		fmt.Sprintf("-Xms%dm", heapMB), fmt.Sprintf("-Xmx%dm", heapMB), fmt.Sprintf("-Xmn%dm", heapMB*3/8),
		"-XX:+UseParallelGC",           // the collector for throughput; pauses do not matter here
		"-XX:+UseTransparentHugePages", // the hash tables are read all over
		"-XX:+ExitOnOutOfMemoryError",
		"-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
		"-cp", filepath.Join(project, "target", "classes")+":"+filepath.Join(project, "target", "dependency", "*"),
		"bench.Main", t.kafka.Addr(), t.name, jdbc, t.redis.URL(), t.folder(), strconv.Itoa(keys))
	return contender{process: p, results: results}, err
}

// streamsHeapMB is fixed, which avoids the full collections of growing it. The default is about twice
// what stays live and so errs towards speed. To compare memory, find the least -heap that keeps that speed.
func (o options) streamsHeapMB(w *load.Workload) int {
	return cmp.Or(o.heapMB, 400+len(w.Events)*keysPerEvent(w)*240/1e6)
}

// keysPerEvent is 2 where an event's id must be remembered beside its view slot or state.
func keysPerEvent(w *load.Workload) int {
	if w.Spec.Shape == load.Untimed {
		return 2
	}
	return 1
}

func startDirect(ctx context.Context, t *trial, w *load.Workload) (contender, error) {
	results, err := t.newTables(ctx, w, "totals")
	if err != nil {
		return contender{}, err
	}
	c, err := t.serve(ctx, "direct", results.url.String(), t.redis.URL())
	c.results = results
	return c, err
}

// serve runs the Go server in the folder of that name.
func (t *trial) serve(ctx context.Context, name string, args ...string) (contender, error) {
	program, err := t.goProgram(ctx, name, "./bench/"+name)
	if err != nil {
		return contender{}, err
	}
	address, err := freeAddress(ctx)
	if err != nil {
		return contender{}, err
	}
	p, err := t.start(ctx, nil, program, append([]string{address}, args...)...)
	if err != nil {
		return contender{}, err
	}
	api := load.Client{URL: "http://" + address}
	return contender{process: p, api: api}, p.awaitReady(ctx, api)
}

// tableResults reads a rival's results where it stores them.
type tableResults struct {
	url   *url.URL
	db    *pgx.Conn
	redis *redis.Client
	site  string // the table that sums to the site's total
}

// newTables makes the rivals' tables and fills in the articles.
func (t *trial) newTables(ctx context.Context, w *load.Workload, site string) (r tableResults, err error) {
	r.site = site
	if r.redis, err = t.newRedis(ctx); err != nil {
		return r, err
	}
	if r.url, err = t.newDatabase(ctx); err != nil {
		return r, err
	}
	if r.db, err = pgx.Connect(ctx, r.url.String()); err != nil {
		return r, fmt.Errorf("connect to PostgreSQL: %w", err)
	}
	t.later(func() error { return r.db.Close(context.WithoutCancel(ctx)) })
	if _, err := r.db.Exec(ctx, schema); err != nil {
		return r, fmt.Errorf("create the tables: %w", err)
	}
	articles := pgx.CopyFromSlice(w.Spec.Articles, func(n int) ([]any, error) {
		a := w.Article(n)
		return []any{a.ID, a.Channel, a.PublishedAt}, nil
	})
	if _, err := r.db.CopyFrom(ctx, pgx.Identifier{"articles"}, []string{"id", "channel", "published_at"}, articles); err != nil {
		return r, fmt.Errorf("store the articles: %w", err)
	}
	if _, err := r.db.Exec(ctx, "VACUUM ANALYZE articles"); err != nil {
		return r, fmt.Errorf("analyze the articles: %w", err)
	}
	return r, nil
}

// Sync has nothing to wait for: the rivals write their boards before they show counts or answer a request.
func (tableResults) Sync(context.Context) error { return nil }

func (r tableResults) total(ctx context.Context) (load.Counts, error) {
	sums, err := r.sum(ctx, r.site, "''::text")
	return sums[""], err
}

// articles also checks that each article's days and quarter hours add up to its total.
func (r tableResults) articles(ctx context.Context) (map[string]load.Counts, error) {
	totals, err := r.sum(ctx, "totals", "article")
	if err != nil {
		return nil, err
	}
	whole := load.Model{Articles: totals}
	for _, table := range []string{"days", "quarters"} {
		parts, err := r.sum(ctx, table, "article")
		if err == nil {
			err = whole.Compare(parts)
		}
		if err != nil {
			return nil, fmt.Errorf("add up the %s: %w", table, err)
		}
	}
	return totals, nil
}

func (r tableResults) sum(ctx context.Context, table, by string) (map[string]load.Counts, error) {
	var key string
	var c load.Counts
	sums := map[string]load.Counts{}
	rows, _ := r.db.Query(ctx, // ForEachRow reports the error
		"SELECT "+by+", sum(views), sum(likes), sum(comments), sum(collections), sum(shares) FROM "+table+" GROUP BY 1")
	if _, err := pgx.ForEachRow(rows, []any{&key, &c.Views, &c.Likes, &c.Comments, &c.Collections, &c.Shares}, func() error {
		sums[key] = c
		return nil
	}); err != nil {
		return nil, fmt.Errorf("sum %s: %w", table, err)
	}
	return sums, nil
}

func (r tableResults) board(ctx context.Context, channel string) ([]string, error) {
	return r.redis.ZRangeArgs(ctx, redis.ZRangeArgs{Key: "hot:" + channel, Start: 0, Stop: boardSize - 1, Rev: true}).Result()
}
