package main

import (
	"context"
	"crypto/rand"
	"net/http"

	"github.com/hotboard/hotboard/bench/load"
)

// A setup is one of the shapes in which hotboard runs.
type setup string

const (
	embedded setup = "embedded"
	full     setup = "full"
)

// A contender is a running program that knows the workload's articles and has counted nothing.
type contender struct {
	*process
	results
	api      load.Client // unset if it serves no HTTP
	database string      // the URL of a full hotboard's
}

type starter func(context.Context, *trial, *load.Workload) (contender, error)

// start runs the real binary, with no setting but where things are.
func (s setup) start(ctx context.Context, t *trial, w *load.Workload) (contender, error) {
	program, err := t.goProgram(ctx, "hotboard", ".")
	if err != nil {
		return contender{}, err
	}
	address, err := freeAddress(ctx)
	if err != nil {
		return contender{}, err
	}
	api := load.Client{URL: "http://" + address, Key: rand.Text() + rand.Text()}
	env := []string{"HOTBOARD_LISTEN=" + address, "HOTBOARD_ADMIN_KEY=" + api.Key, "HOTBOARD_DATA_DIR=" + t.folder()}
	var databaseURL string
	if s == full {
		database, err := t.newDatabase(ctx)
		if err != nil {
			return contender{}, err
		}
		if _, err := t.newRedis(ctx); err != nil {
			return contender{}, err
		}
		if err := t.newTopic(ctx); err != nil {
			return contender{}, err
		}
		databaseURL = database.String()
		env = append(env, "HOTBOARD_PREFIX="+t.name, "HOTBOARD_DATABASE_URL="+databaseURL,
			"HOTBOARD_REDIS_URL="+t.redis.URL(), "HOTBOARD_KAFKA_BROKERS="+t.kafka.Addr())
	}
	p, err := t.start(ctx, env, program, "serve")
	if err != nil {
		return contender{}, err
	}
	if err := p.awaitReady(ctx, api); err != nil {
		return contender{}, err
	}
	return contender{p, apiResults{api, "hot"}, api, databaseURL}, api.Register(ctx, w)
}

// apiResults reads hotboard's results as its users would.
type apiResults struct {
	load.Client
	boardName string
}

func (a apiResults) total(ctx context.Context) (load.Counts, error) {
	var stats struct {
		Total load.Counts `json:"total"`
	}
	err := a.Call(ctx, http.MethodGet, "/v1/stats", nil, &stats)
	return stats.Total, err
}

func (a apiResults) articles(ctx context.Context) (map[string]load.Counts, error) {
	return a.Totals(ctx, "")
}

func (a apiResults) board(ctx context.Context, channel string) ([]string, error) {
	items, err := a.Board(ctx, a.boardName, channel)
	var ids []string
	for _, item := range items {
		ids = append(ids, item.Article.ID)
	}
	return ids, err
}
