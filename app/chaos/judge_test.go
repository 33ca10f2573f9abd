package chaos

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app/apptest"
)

// judge compares the site with what the stopped load recorded.
func (r *rig) judge(l *load) {
	r.t.Helper()
	h := r.replicas[0].Load().Client
	events, junk := l.events, []string{}
	if r.kafka != nil {
		// The topic itself says what the producer wrote, resends and unanswered writes included.
		records := readTopic(r.t, r.kafkaClient(), r.Prefix+".events")
		require.GreaterOrEqual(r.t, len(records), l.produced)
		for _, record := range records {
			var e Event
			if json.Unmarshal(record, &e) == nil {
				events = append(events, e)
			} else {
				junk = append(junk, string(record))
			}
		}
		awaitRelay(r.t, r.Site, r.kafkaClient())
	}
	for i := range r.replicas {
		r.replicas[i].Load().Sync()
	}

	views := map[string]int64{}
	for id, counts := range allTotals(h) {
		views[id] = counts.Views
	}
	assert.Empty(r.t, miscounted(l.views, views, viewsPerName), "views without ids")
	assert.Empty(r.t, miscounted(l.searches, allSearches(r, h), 1), "searches without ids")
	assert.ElementsMatch(r.t, junk, r.deadLetters(), "the dead letters are the junk, once each")

	for name := range l.views {
		events = append(events, apptest.Views(name, int(views[name]), l.began)...)
	}
	r.compareWithModel(l.articles, events)
}

// miscounted names some of what was sent once and is lost or doubled.
func miscounted(accepted map[string]bool, found map[string]int64, want int64) (wrong []string) {
	for name, ok := range accepted {
		if n := found[name]; n != want && (ok || n != 0) && len(wrong) < 20 {
			wrong = append(wrong, fmt.Sprintf("%s (accepted: %t) counts %d, not %d", name, ok, n, want))
		}
	}
	return wrong
}

func allTotals(h apptest.Client) map[string]Counts {
	type page struct {
		Items []struct {
			ArticleID string `json:"article_id"`
			Total     Counts
		}
		NextCursor string `json:"next_cursor"`
		More       bool
	}
	totals := map[string]Counts{}
	for p := (page{More: true}); p.More; {
		p = apptest.Get[page](h, "/v1/stats/changes?limit=100&cursor="+url.QueryEscape(p.NextCursor))
		for _, item := range p.Items {
			totals[item.ArticleID] = item.Total
		}
	}
	return totals
}

func allSearches(r *rig, h apptest.Client) map[string]int64 {
	found := map[string]int64{}
	for line := range strings.Lines(h.Must("GET /v1/searches?from="+time.Now().Add(-2*day).Format(time.DateOnly), nil).Body) {
		var search struct{ Query string }
		require.NoError(r.t, json.Unmarshal([]byte(line), &search))
		found[search.Query]++
	}
	return found
}

func (r *rig) deadLetters() []string {
	rows, _ := connect(r.t, r.Site).Query(r.t.Context(), `SELECT encode(payload, 'escape') FROM platform.dead_letters`)
	payloads, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(r.t, err)
	return payloads
}
