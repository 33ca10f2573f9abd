package behavior

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/platform/bus"
	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/ident"
)

var fuzzNow = time.Date(2026, time.October, 25, 12, 0, 0, 0, time.UTC)

var eventSeeds = []string{
	`{"type":"view","article_id":"a"}`,
	`{"type":"like","article_id":1302977754114826241,"user_id":-7,"id":"\u00e9\ud83d\ude00","at":"2026-10-25T08:30:00.5+05:30"}`,
	`{"type":"uncomment","article_id":"a","comment_id":0,"user_id":null}`,
	`{"type":"view","article_id":"\u0000","at":"0001-01-01T00:00:00Z","other":[[{}]]}`,
	`{"type":"view","article_id":1e999}`, `{"type":"view","article_id":01}`, `{"type":"view","article_id":"a"} x`,
}

// requireStorable checks what keeps an accepted event from ever failing on its lane.
func requireStorable(t *testing.T, e event) {
	t.Helper()
	require.NoError(t, ident.Check(e.article))
	for _, id := range [][]byte{e.reader, e.id, e.comment} {
		if id != nil {
			require.NoError(t, ident.Check(id))
		}
	}
	require.True(t, e.at >= 0 && e.at <= fuzzNow.UnixMicro(), e.at)
	decoded, err := decodeRecord(nil, bus.Record{Value: encodeEvent(e)})
	require.NoError(t, err)
	require.Equal(t, fmt.Sprint([]event{e}), fmt.Sprint(decoded)) // as text, nil and empty ids are the same
}

// FuzzEventBatch also holds the parser to encoding/json's reading of the same body.
func FuzzEventBatch(f *testing.F) {
	for _, seed := range eventSeeds {
		f.Add([]byte(`{"events": [` + seed + `, ` + eventSeeds[0] + `]}`))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		var events []event
		p := parser{received: fuzzNow}
		if err := p.batch(body, maxEvents, func(e *event) { events = append(events, *e) }); err != nil {
			var problem *httpapi.Problem
			require.ErrorAs(t, err, &problem)
			require.Contains(t, []int{http.StatusBadRequest, http.StatusUnprocessableEntity}, problem.Status)
			return
		}
		var reference eventBatch
		require.NoError(t, json.Unmarshal(body, &reference))
		require.Len(t, events, len(reference.Events))
		for i, e := range events {
			requireStorable(t, e)
			assert.Equal(t, string(reference.Events[i].ArticleID), string(e.article))
		}
	})
}

func FuzzProducersRecords(f *testing.F) {
	for _, seed := range append(eventSeeds, `{"articleId":1302977754114826241,"type":"LIKES","add":-1}`, `{"articleId":"a\\","type":"VIEWS","add":1e10}`) {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, value []byte) {
		for _, parse := range []parseFunc{parseRecord, parseHeima} {
			if e := new(event); parse(&parser{received: fuzzNow}, e, value) == nil {
				requireStorable(t, *e)
			}
		}
	})
}

func FuzzPackedRecord(f *testing.F) {
	f.Add(encodeEvent(event{action: turnOn, at: 1, received: 2, article: []byte("a"), reader: []byte("r")}))
	f.Add(header("source", 7, 1<<40))
	f.Fuzz(func(t *testing.T, value []byte) {
		events, _ := decodeRecord(nil, bus.Record{Value: value})
		for _, e := range events {
			// A dead letter is made of one event, and must replay as the same.
			again, err := decodeRecord(nil, bus.Record{Value: encodeEvent(e)})
			require.NoError(t, err)
			e.source, e.position = "", 0
			require.Equal(t, []event{e}, again)
		}
	})
}

func FuzzUserAgent(f *testing.F) {
	f.Add("Mozilla/5.0 (Linux; Android 10; K) [FB_IAB/FB4A;FBAV/1;] Instagram 1 +http://a")
	f.Fuzz(func(t *testing.T, agent string) {
		isCrawler(agent)
		assert.True(t, isCrawler(agent+" Googlebot/2.1"))
	})
}
