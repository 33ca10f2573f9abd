package chaos

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app/apptest"
	"github.com/hotboard/hotboard/platform/testenv/servers"
)

func TestAnOutboxThatKafkaCannotTakeBlocksNoReadsAndOutlivesKafka(t *testing.T) {
	t.Parallel()
	r := newRig(t, apptest.Full, "--lanes=24", "--log-level=error")
	h, db, watcher := r.Start(), r.DB(), r.DB()
	h.Publish("a")
	h.Sync()
	execute(t, db, `UPDATE platform.progress SET expired = 7 WHERE topic = 'chaos.behavior.events' AND lane = 0`)

	_, lift := r.toKafka.answers.set(stall, anything)
	t.Cleanup(lift)
	h.Publish("b")
	execute(t, db, `INSERT INTO platform.queue (topic, lane, at, payload) SELECT 'outbox.behavior.aggregates', generate_series(0, 23), now(), '[]'`)
	apptest.Eventually(t, func(c *assert.CollectT) {
		assert.GreaterOrEqual(c, number(t, watcher, `SELECT count(*) FROM pg_stat_activity WHERE state = 'idle in transaction'`), int64(8))
	})
	for range 10 {
		began := time.Now()
		h.Stats("a")
		require.Less(t, time.Since(began), 4*time.Second)
		time.Sleep(100 * time.Millisecond)
	}
	assert.Contains(t, h.Must("GET /metrics", nil).Body, `hotboard_expired_records{topic="behavior.events"} 7`)

	r.down(r.kafka, (*servers.Server).Kill)()
	lift()
	h.Stop()
	require.NotZero(t, number(t, db, `SELECT count(*) FROM platform.queue WHERE topic = 'outbox.article.changes'`))
	r.Brokers = nil
	h = r.Start()
	h.Sync()
	assert.Equal(t, "a:0 b:0", h.Board("hot").String())
	assert.Zero(t, number(t, db, `SELECT count(*) FROM platform.queue`))
}

func TestOneStalledLaneShowsInTheMetrics(t *testing.T) {
	t.Parallel()
	for _, shape := range []Shape{apptest.OwnDatabase, apptest.Full} {
		h := apptest.Start(t, shape)
		holder, db := h.DB(), h.DB()
		await := func(lanes int) {
			apptest.Eventually(t, func(c *assert.CollectT) {
				assert.Contains(c, h.Must("GET /metrics", nil).Body, fmt.Sprintf(`hotboard_stalled_lanes{topic="behavior.events"} %d`, lanes))
			})
		}
		execute(t, holder, `BEGIN; SELECT pg_advisory_xact_lock(hashtext('hotboard:behavior.events'), 0)`)
		for article := range 40 {
			h.Must("POST /v1/events", M{"events": apptest.Views(fmt.Sprint(article), 1, now)})
		}
		apptest.Eventually(t, func(c *assert.CollectT) { assert.NotZero(c, h.Stats("").Total.Views) })
		await(0)

		h.Clock.Advance(2 * time.Minute)
		execute(t, db, `UPDATE platform.progress SET moved_at = now() - interval '2 minutes'`)
		await(1)
		execute(t, holder, `ROLLBACK`)
		await(0)
	}
}
