package chaos

import (
	"fmt"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/hotboard/hotboard/app/model"
)

// compareWithModel checks every article's counts, and every kind of board on every replica.
func (r *rig) compareWithModel(registered map[string]article, events []Event) {
	r.t.Helper()
	want := model.New()
	for id, a := range registered {
		want.Articles[id] = model.Article{Channel: a.Channel, PublishedAt: a.PublishedAt, Down: a.Status == "down"}
	}
	received := time.Now()
	for _, e := range events {
		want.Apply(e, received)
	}

	ids := []string{""} // the site
	for n := range counted {
		ids = append(ids, articleID(n))
	}
	for _, id := range ids {
		// Midnight may pass during the call.
		before, got := time.Now(), r.replicas[0].Load().Stats(id)
		if got != want.Stats(id, before) {
			assert.Equal(r.t, want.Stats(id, time.Now()), got, "the counts of %q", id)
		}
	}

	boards := []model.Query{{Board: "hot"}, {Board: "trending"}}
	for _, period := range []string{"today", "yesterday", "week", "month", "all", "1h", "24h"} {
		boards = append(boards, model.Query{Board: "top", Period: period})
	}
	for i := range r.replicas {
		for _, q := range boards {
			want.CheckBoard(r.t, r.replicas[i].Load().Client, q)
			for n := range channels {
				q.Channel = fmt.Sprint("channel-", n)
				want.CheckBoard(r.t, r.replicas[i].Load().Client, q)
			}
		}
	}
}
