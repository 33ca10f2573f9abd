package e2e

import (
	"bufio"
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app/apptest"
)

func TestInputPastALimitIsRefusedAndStoresNothing(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.OwnDatabase)
	const view = `{"type": "view", "article_id": "a"}`
	deep := strings.Repeat("[", 1<<20)
	for _, c := range []struct {
		call, body string
		status     int
		text       string
	}{
		{"POST /v1/events", `{"events": [` + strings.Repeat(view+",", 10_000) + view + `]}`, 422, "at most 10000 events"},
		{"POST /v1/events", `{"events": [` + view + `, {"type": "view", "article_id": "` + strings.Repeat("x", 513) + `"}]}`, 422, "events[1].article_id: must be at most 512 bytes"},
		{"POST /v1/events", `{"events": [` + view + `,` + deep, 400, "not valid JSON"},
		{"POST /v1/articles", `{"articles": [{"id": "a", "title": "a", "metadata": {"a": ` + deep, 400, "must nest at most 32 deep"},
		{"POST /v1/articles", `{"articles": [` + strings.Repeat("{},", 1<<20) + `{}]}`, 400, "at most 250000 values"},
		{"PUT /v1/articles/a", `{"title": "` + strings.Repeat("x", 1001) + `"}`, 422, "body.title"},
	} {
		h.Refused(c.status, c.call, c.body, c.text)
	}
	h.Sync()
	assert.Zero(t, h.Stats(""))
	h.Refused(http.StatusNotFound, "GET /v1/articles/a", nil)
}

func TestStreamsPastTheLimitAreToldToComeBack(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.OwnDatabase, "--max-streams=1")
	url := h.URL + "/v1/boards/hot/stream?key=" + h.As("public").Key
	open := func() *http.Response {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
		require.NoError(t, err)
		response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Do(request)
		require.NoError(t, err)
		return response
	}
	first, second := open(), open()
	defer second.Body.Close()
	line, err := bufio.NewReader(first.Body).ReadString('\n')
	require.NoError(t, err)
	assert.Equal(t, "event: board\n", line)
	assert.Equal(t, http.StatusServiceUnavailable, second.StatusCode)
	assert.Equal(t, "1", second.Header.Get("Retry-After"))

	require.NoError(t, first.Body.Close())
	apptest.Eventually(t, func(c *assert.CollectT) {
		again := open()
		defer again.Body.Close()
		assert.Equal(c, http.StatusOK, again.StatusCode)
	})
}

func TestNoRecordCanWedgeAPartition(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.Full, "--lanes=1")
	h.Publish("a")
	const view = `{"type": "view", "article_id": "a"}`
	bad := []string{
		"", "\x00", "\xff\xfe", "null", "{}", strings.Repeat("[", 500_000),
		`{"type": "view", "article_id": "a\u0000"}`, "{\"type\": \"view\", \"article_id\": \"\xff\"}",
		`{"type": "view", "article_id": "a", "\u0000": 1}`, "{\"type\": \"view\", \"article_id\": \"a\", \"\xff\": 1}",
		`{"type": "view", "article_id": 1e999}`, `{"type": "view", "article_id": ` + strings.Repeat("9", 100_000) + `}`,
		`{"type": "view", "article_id": "a", "at": "0000-01-01T00:00:00+23:59"}`, `{"type": "view", "article_id": "a", "at": "9999-12-31T23:59:59-23:59"}`,
	}
	// The longest ids, in text that does not compress, and the earliest time.
	long := make([]byte, 256)
	_, _ = rand.Read(long) // it never fails
	extreme := fmt.Sprintf(`{"type": "comment", "article_id": "%[1]x", "user_id": "%[1]x", "id": "%[1]x", "comment_id": "%[1]x", "at": "1970-01-01T00:00:00Z"}`, long)

	config := sarama.NewConfig()
	config.Producer.Return.Successes = true
	producer, err := sarama.NewSyncProducer(h.Brokers, config)
	require.NoError(t, err)
	defer producer.Close()
	for _, value := range append(bad, extreme) {
		for _, value := range []string{value, view} {
			_, _, err := producer.SendMessage(&sarama.ProducerMessage{Topic: h.Prefix + ".events", Value: sarama.StringEncoder(value)})
			require.NoError(t, err)
		}
	}

	apptest.Eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, Counts{Views: int64(len(bad) + 1), Comments: 1}, h.Stats("").Total)
	})
	assert.Len(t, apptest.Get[struct{ Items []M }](h.Client, "/v1/dead-letters").Items, len(bad))
}
