package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app/apptest"
	"github.com/hotboard/hotboard/platform/testenv/servers"
)

// kcat runs a Kafka client that is not ours, with lines as its input.
func kcat(t *testing.T, h *apptest.Replica, args string, lines ...string) string {
	t.Helper()
	program, err := servers.Find("kcat")
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), program, append([]string{"-b", h.Brokers[0]}, strings.Fields(args)...)...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(strings.Join(lines, "\n")), t.Output()
	out, err := cmd.Output()
	require.NoError(t, err)
	return string(bytes.TrimSpace(out))
}

type deadLetter struct {
	ID           int64
	Reason, Text string
}

// awaitCounted waits for the site's total and the number of dead letters, and returns those by their text.
func awaitCounted(t *testing.T, h *apptest.Replica, total Counts, dead int) map[string]deadLetter {
	t.Helper()
	letters := map[string]deadLetter{}
	apptest.Eventually(t, func(c *assert.CollectT) {
		clear(letters)
		for _, letter := range pages[deadLetter](h.Client, "/v1/dead-letters?limit=3") {
			letters[letter.Text] = letter
		}
		assert.Len(c, letters, dead)
		assert.Equal(c, total, h.Stats("").Total)
	})
	h.Sync()
	return letters
}

func TestKafkaRecordsCountAsHTTPEventsDoAndBadOnesAreSetAside(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.Full)
	produce := "-P -t " + h.Prefix + ".events"
	const view = `{"type":"view","article_id":1302977754114826241}`
	kcat(t, h, produce+" -p 0", view, `{}`, view)
	assert.Contains(t, awaitCounted(t, h, Counts{Views: 2}, 1)["{}"].Reason, "type: must be")

	const share = `{"type":"share","article_id":"a","id":"1","at":"2026-01-01T00:00:00Z"}`
	kcat(t, h, produce+" -K | -z gzip", "any key|"+share, "another|"+share, `|{"type":"like","article_id":"a","user_id":"r"}`,
		"k|\x00\xff", `k|{"type":"like","article_id":"a"}`, `k|{"type":"view","article_id":"a\u0000"}`, "k|"+view+" and more")
	h.Must("POST /v1/events", `{"events":[{"type":"like","article_id":"a","user_id":"r"}]}`)
	letters := awaitCounted(t, h, Counts{Views: 2, Likes: 1, Shares: 1}, 5)
	assert.Equal(t, "user_id: is required for type like", letters[`{"type":"like","article_id":"a"}`].Reason)
}

func TestDeadLettersAreReplayedOnceOrDiscarded(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.Full)
	const misspelt, personal = `{"type":"share","article":"a"}`, `{"type":"lik","user_id":"gone"}`
	kcat(t, h, "-P -t "+h.Prefix+".events", misspelt, "\x1b[2J", personal)
	letters := awaitCounted(t, h, Counts{}, 3)
	cli := func(args ...any) string {
		cmd := apptest.Command(t, "dead-letters", "--url", h.URL, "--key", h.Key)
		for _, arg := range args {
			cmd.Args = append(cmd.Args, fmt.Sprint(arg))
		}
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, string(out))
		return string(out)
	}
	assert.Contains(t, cli("list"), "article: unknown field")
	assert.NotContains(t, cli("list")+cli("show", letters["\x1b[2J"].ID), "\x1b")
	assert.Equal(t, misspelt, cli("show", "--raw", letters[misspelt].ID)) //nolint:testifylint // the very bytes

	cli("replay", letters[misspelt].ID)
	h.Sync()
	again := awaitCounted(t, h, Counts{}, 3)[misspelt]
	assert.Greater(t, again.ID, letters[misspelt].ID, "as it is, it fails again")
	cli("replay", again.ID, "--text", `{"type":"share","article_id":"a"}`)
	h.Refused(http.StatusNotFound, fmt.Sprintf("POST /v1/dead-letters/%d/replay", again.ID), nil)

	cli("discard", letters["\x1b[2J"].ID)
	h.Must("DELETE /v1/readers/gone", nil)
	// By its timestamp, this was in flight during the erasure.
	kcat(t, h, "-P -p 0 -t "+h.Prefix+".events", personal, `{"type":"share","article_id":"a"}`)
	awaitCounted(t, h, Counts{Shares: 2}, 0)
	assert.Empty(t, pages[deadLetter](h.Client, "/v1/dead-letters?"))
}

func TestOutsideConsumersReadAggregatesAndSearches(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.Full)
	h.Must("POST /v1/searches", M{"searches": []M{{"query": "Q", "user_id": "r", "results": []string{"a"}, "clicked": "a"}}})
	h.Send(append(apptest.Views("a", 1, yesterday), apptest.Views("a", 2, now)...)...)

	assert.JSONEq(t, `{"at":"2046-03-14T12:00:00Z","user_id":"r","query":"Q","normalized":"q","results":["a"],"clicked":"a"}`,
		kcat(t, h, "-C -c 1 -t "+h.Prefix+".behavior.searches"))
	var aggregates []M
	require.NoError(t, json.Unmarshal([]byte(kcat(t, h, "-C -c 1 -t "+h.Prefix+".behavior.aggregates")), &aggregates))
	require.Len(t, aggregates, 1)
	assert.Positive(t, aggregates[0]["version"])
	delete(aggregates[0], "version")
	got, err := json.Marshal(aggregates[0])
	require.NoError(t, err)
	const rest = `"likes":0,"comments":0,"collections":0,"shares":0`
	assert.JSONEq(t, `{"article_id":"a","total":{"views":3,`+rest+`},
		"day":{"number":27831,"views":2,`+rest+`},"quarter":{"number":2671824,"views":2,`+rest+`},
		"earlier_days":[{"number":27830,"views":1,`+rest+`}],"earlier_quarters":[{"number":2671728,"views":1,`+rest+`}]}`, string(got))
}

// The topics of heima-leadnews have fixed names, so only this test may use them, and it makes its ids its own.
func TestHeimaProducersWorkUnchanged(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.Full, "--heima")
	id := fmt.Sprint(1302862387124125698 + int64(crc32.ChecksumIEEE([]byte(h.Prefix))))
	score := func(signal string, add int) string {
		return fmt.Sprintf(`{"add":%d,"articleId":%s,"type":%q}`, add, id, signal)
	}
	shows := func(board string, total Counts) {
		t.Helper()
		apptest.Eventually(t, func(c *assert.CollectT) {
			assert.Equal(c, total, h.Stats(id).Total)
			assert.Equal(c, board, h.Board("hot").String())
		})
	}
	const scores, switches = "-P -p 0 -t hot.article.score.topic", "-P -p 0 -t wm.news.up.or.down.topic"
	h.Publish(id)
	kcat(t, h, scores, score("LIKES", -1), score("SHARES", 1), score("VIEWS", 1))
	shows(id+":1", Counts{Views: 1}) // at the records' times, which are long before the site's today
	kcat(t, h, scores, score("LIKES", 1), score("LIKES", 1), score("COMMENT", 2), score("COLLECTION", 1))
	total := Counts{Views: 1, Likes: 1, Comments: 2, Collections: 1}
	shows(id+":22", total)
	assert.Contains(t, h.Must("GET /v1/dead-letters", nil).Body, "type: must be VIEWS")

	kcat(t, h, switches, `{"articleId":`+id+`,"enable":0}`)
	shows("", total)
	kcat(t, h, switches, `{"articleId":`+id+`,"enable":1}`)
	shows(id+":22", total)

	t.Log("Old records neither raise an imported baseline nor undo a newer takedown.")
	h.Must("POST /v1/baselines", M{"baselines": []M{{"article_id": id, "as_of": yesterday, "views": 100}}})
	kcat(t, h, scores, score("VIEWS", 5), score("LIKES", 1))
	total.Views, total.Likes = 100, 2
	shows(id+":124", total)
	h.Publish(id, M{"status": "down"})
	later := id + "0"
	kcat(t, h, switches, `{"articleId":`+id+`,"enable":1}`, `{"articleId":`+later+`,"enable":0}`, `{"articleId":`+later+`,"enable":2}`)
	apptest.Eventually(t, func(c *assert.CollectT) {
		assert.Contains(c, h.Must("GET /v1/dead-letters", nil).Body, later)
	})
	h.Publish(later)
	h.Sync()
	assert.Empty(t, h.Board("hot"), "a switch may come before its article")
}
