package load

import (
	"encoding/json"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var noon = time.Date(2026, 10, 25, 12, 10, 0, 0, time.UTC)

func TestModelFollowsTheRules(t *testing.T) {
	t.Parallel()
	// A serial is a minute from 11:50, so a new view slot begins at 10.
	for name, c := range map[string]struct {
		events []Event
		want   Counts
	}{
		"reloads in one slot":      {[]Event{{serial: 0}, {serial: 9}, {serial: 1, reader: 1}}, Counts{Views: 2}},
		"a reload in the next":     {[]Event{{serial: 9}, {serial: 10}}, Counts{Views: 2}},
		"a resent share":           {[]Event{{kind: share}, {kind: share}, {serial: 1, kind: share}}, Counts{Shares: 2}},
		"liking twice":             {[]Event{{kind: like}, {serial: 1, kind: like}}, Counts{Likes: 1}},
		"another reader's unlike":  {[]Event{{kind: like}, {serial: 1, reader: 1, kind: unlike}}, Counts{Likes: 1}},
		"a like that arrives late": {[]Event{{serial: 1, kind: unlike}, {kind: like}}, Counts{}},
		"states are apart":         {[]Event{{kind: collect}, {serial: 1, kind: comment}, {serial: 2, kind: uncomment}}, Counts{Collections: 1}},
	} {
		w := Workload{Spec: Spec{Articles: 1}, Events: c.events, ViewDedupe: 30 * time.Minute, start: noon.Add(-span), step: time.Minute}
		m := w.Model(len(c.events))
		assert.Equal(t, c.want, m.Total, name)
		assert.Equal(t, c.want, m.Articles["a0"], name)
	}
}

func TestWorkloadsRepeatAndDoNotDependOnOrder(t *testing.T) {
	t.Parallel()
	for name, sh := range shapes {
		spec := Spec{Shape: name, Articles: 50, Readers: 200, Events: 20_000, Seed: 7}
		w, err := Generate(spec, noon)
		require.NoError(t, err)
		again, err := Generate(spec, noon)
		require.NoError(t, err)
		require.Equal(t, w.Events, again.Events, name)

		rand.Shuffle(spec.Events, func(i, j int) { again.Events[i], again.Events[j] = again.Events[j], again.Events[i] })
		assert.Equal(t, w.Model(spec.Events), again.Model(spec.Events), name)

		types := map[string]int{}
		for _, e := range w.Events {
			var fields map[string]string
			require.NoError(t, json.Unmarshal(w.AppendJSON(nil, e), &fields))
			types[fields["type"]]++
		}
		if name == Untimed {
			assert.NotContains(t, string(w.AppendJSON(nil, w.Events[0])), `"at"`)
			assert.NotContains(t, types, "unlike")
			again.ViewDedupe = time.Second
			assert.Equal(t, w.Model(spec.Events), again.Model(spec.Events), "slots must not matter")
		} else {
			assert.Len(t, types, len(kindNames), name)
		}
		assert.InDelta(t, sh.views, float64(types["view"])/float64(spec.Events), 0.02, name)
	}
}

func TestEventsFallOnOnePastDay(t *testing.T) {
	t.Parallel()
	now := time.Date(2026, 10, 25, 0, 5, 0, 0, time.UTC)
	w, err := Generate(Spec{Shape: "zipf", Articles: 1, Readers: 1, Events: 100}, now)
	require.NoError(t, err)
	for _, e := range w.Events {
		assert.Equal(t, 24, w.at(e).Day())
	}
}

func TestStretchKeepsTheEndAndTheArticles(t *testing.T) {
	t.Parallel()
	w, err := Generate(Spec{Shape: "zipf", Articles: 1, Readers: 1, Events: 100}, noon)
	require.NoError(t, err)
	article := w.Article(0)
	w.Stretch(100 * time.Hour)
	assert.Equal(t, noon.Add(-100*time.Hour), w.at(Event{serial: 0}))
	assert.Equal(t, noon.Add(-time.Hour), w.at(Event{serial: 99}))
	assert.Equal(t, article, w.Article(0))
}
