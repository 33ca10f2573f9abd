package e2e

import (
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	otlp "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/hotboard/hotboard/app/apptest"
)

func TestMetricsAndStatusTellWhatHappened(t *testing.T) {
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		h := apptest.Start(t, shape)
		view := Event{Type: "view", ArticleID: "private-article", UserID: "private-reader"}
		h.Send(view, view, view)
		h.Stats("private-article")
		runJob(t, h.Client, "recompute")

		var metrics string
		apptest.Eventually(t, func(c *assert.CollectT) {
			metrics = h.Must("GET /metrics", nil).Body + "\n"
			for _, line := range []string{
				`events_accepted_total{via="http"} 3`, `events_counted_total 1`, `events_duplicate_total 2`, `dead_letters 0`,
				`lag_records{topic="behavior.events"} 0`, `freshness_seconds_count{topic="behavior.aggregates"} 1`, `job_failed{name="recompute"} 0`,
				`part_up{part="postgresql"} 1`, `http_request_seconds_count{route="GET /v1/articles/{id}/stats",status="200"} 1`,
			} {
				assert.Contains(c, metrics, "hotboard_"+line+"\n")
			}
		})
		assert.NotContains(t, metrics, "private-")
		rules, err := os.ReadFile("../../docs/alerts.yml")
		require.NoError(t, err)
		for _, name := range regexp.MustCompile(`hotboard_\w+`).FindAllString(string(rules), -1) {
			assert.Contains(t, metrics, "\n"+name, "an alert rule uses it")
		}

		status := apptest.Get[struct {
			Parts    []M
			Stages   []M
			Warnings []string
		}](h.As("editor"), "/v1/status")
		assert.Contains(t, status.Parts, M{"name": "postgresql", "up": true})
		assert.Contains(t, status.Stages, M{"topic": "behavior.aggregates", "lag": 0.0, "expired": 0.0})
		assert.Empty(t, status.Warnings)
	})
}

func TestATraceRunsFromTheRequestToTheRescoring(t *testing.T) {
	const traceID = "4bf92f3577b34da6a3ce929d0e0e4736"
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		var spans sync.Map
		collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			var export otlp.ExportTraceServiceRequest
			body, err := io.ReadAll(r.Body)
			assert.NoError(t, err)
			assert.NoError(t, proto.Unmarshal(body, &export))
			for _, span := range export.GetResourceSpans()[0].GetScopeSpans()[0].GetSpans() {
				if hex.EncodeToString(span.GetTraceId()) == traceID {
					spans.Store(span.GetName(), true)
				}
			}
		}))
		defer collector.Close()
		h := apptest.Start(t, shape, "--trace-url="+collector.URL+"/v1/traces", "--trace-share=1")
		h.Do("POST /v1/events", M{"events": apptest.Views("a", 1, now)}, "traceparent", "00-"+traceID+"-00f067aa0ba902b7-01")
		apptest.Eventually(t, func(c *assert.CollectT) {
			for _, name := range []string{"POST /v1/events", "store events", "handle behavior.events", "handle behavior.aggregates"} {
				_, found := spans.Load(name)
				assert.True(c, found, name)
			}
		})
		h.Stop()
	})
}

func TestAMetricsKeyCanOnlyScrape(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.OwnDatabase)
	scraper := h.As("metrics")
	assert.Contains(t, scraper.Must("GET /metrics", nil).Body, "hotboard_part_up")
	for route, roles := range rolesByRoute(h.Client) {
		if roles != nil && route != "GET /metrics" {
			scraper.Refused(http.StatusForbidden, regexp.MustCompile(`\{\w+\}`).ReplaceAllString(route, "x"), nil)
		}
	}
}
