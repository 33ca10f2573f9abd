package bus

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/migrations"
	"github.com/hotboard/hotboard/platform/jobs"
	"github.com/hotboard/hotboard/platform/postgres"
	"github.com/hotboard/hotboard/platform/telemetry"
	"github.com/hotboard/hotboard/platform/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var words = Topic{Name: "words", Retention: time.Hour, Ordered: true}

// A rig is a bus whose consumer writes the words of its records into a table.
type rig struct {
	*Bus
	t *testing.T
	// outages is how many more attempts fail after their work is done.
	outages   atomic.Int32
	committed atomic.Int32
}

// eachTransport runs one test on PostgreSQL and on Kafka.
func eachTransport(t *testing.T, test func(t *testing.T, r *rig)) {
	t.Helper()
	t.Parallel()
	for _, transport := range []string{"postgres", "kafka"} {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			config := Config{Lanes: 2, Now: time.Now, Logger: slog.New(slog.DiscardHandler)}
			if transport == "kafka" {
				config.Kafka = KafkaConfig{Brokers: testenv.Kafka(t), Prefix: testenv.Name(t), Installation: "test"}
			}
			test(t, newRig(t, config))
		})
	}
}

func newRig(t *testing.T, config Config) *rig {
	t.Helper()
	ctx, r := t.Context(), &rig{t: t}
	var err error
	config.DB, err = postgres.Open(ctx, testenv.Postgres(t))
	require.NoError(t, err)
	t.Cleanup(config.DB.Close)
	require.NoError(t, postgres.Migrate(ctx, config.DB, migrations.Files, jobs.Migrate))
	_, err = config.DB.Exec(ctx, `CREATE TABLE words (n serial, word text CHECK (word <> 'refused'))`)
	require.NoError(t, err)
	config.Telemetry, err = telemetry.Open(ctx, "", 0)
	require.NoError(t, err)
	r.Bus, err = New(config)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, r.Close()) })

	Consume(r.Bus, Consumer[string]{
		Topic: words, Apply: r.store, Split: strings.Fields,
		Encode: func(item string) []byte { return []byte(item) },
		Decode: func(items []string, record Record) ([]string, error) {
			switch string(record.Value) {
			case "unreadable":
				return nil, errors.New("cannot read \x00\xff")
			case "explosive":
				panic("decoding")
			}
			return append(items, string(record.Value)), nil
		},
	})
	require.NoError(t, r.Prepare(ctx))
	return r
}

func (r *rig) store(ctx context.Context, tx pgx.Tx, _ int, items []string) error {
	for word := range strings.FieldsSeq(strings.Join(items, " ")) {
		if word == "panic" {
			panic("applying")
		}
		if _, err := tx.Exec(ctx, `INSERT INTO words (word) VALUES ($1)`, strings.TrimRight(word, ".")); err != nil {
			return err
		}
		AfterCommit(tx, func() { r.committed.Add(1) })
	}
	if r.outages.Add(-1) >= 0 {
		return errors.New("an outage")
	}
	return nil
}

func outgoing(values ...string) (records []Outgoing) {
	for _, value := range values {
		records = append(records, Outgoing{Value: []byte(value)})
	}
	return records
}

// drain runs the bus until all is handled, and returns the stored words and the dead letters.
func (r *rig) drain() (stored string, dead []string) {
	ctx, cancel := context.WithTimeout(r.t.Context(), 3*time.Minute)
	done := make(chan error)
	go func() { done <- r.Run(ctx) }()
	require.NoError(r.t, r.Sync(ctx))
	cancel()
	require.NoError(r.t, <-done)
	require.NoError(r.t, r.db.QueryRow(r.t.Context(), `SELECT (SELECT string_agg(word, ' ' ORDER BY n) FROM words),
		(SELECT array_agg(convert_from(payload, 'UTF8') ORDER BY payload) FROM platform.dead_letters)`).Scan(&stored, &dead))
	assert.Len(r.t, strings.Fields(stored), int(r.committed.Load()), "hooks run for what was committed")
	return stored, dead
}

func TestOnlyWhatIsAtFaultBecomesADeadLetter(t *testing.T) {
	eachTransport(t, func(t *testing.T, r *rig) {
		require.NoError(t, r.Publish(t.Context(), words, outgoing("a", "unreadable", "b refused c", "explosive", "d", "panic e")))
		stored, dead := r.drain()
		assert.Equal(t, "a b c d e", stored)
		assert.Equal(t, []string{"explosive", "panic", "refused", "unreadable"}, dead)
	})
}

func TestAnOutageLongerThanTheRetriesCostsNothing(t *testing.T) {
	eachTransport(t, func(t *testing.T, r *rig) {
		r.outages.Store(12)
		padding := strings.Repeat(".", 400<<10) // so that the retries go piece by piece
		require.NoError(t, r.Publish(t.Context(), words, outgoing("a"+padding, "b"+padding, "c"+padding, "d"+padding, "e")))
		stored, dead := r.drain()
		assert.Equal(t, "a b c d e", stored)
		assert.Empty(t, dead)
	})
}

func TestStagedRecordsFollowTheirTransaction(t *testing.T) {
	eachTransport(t, func(t *testing.T, r *rig) {
		for word, outcome := range map[string]error{"kept": nil, "dropped": errors.New("rolled back")} {
			require.Equal(t, outcome, pgx.BeginFunc(t.Context(), r.db, func(tx pgx.Tx) error {
				require.NoError(t, r.Stage(t.Context(), tx, words, outgoing(word)))
				return outcome
			}))
		}
		stored, _ := r.drain()
		assert.Equal(t, "kept", stored)
	})
}

// This is a process that dies after the commit and before the ack: the records come again, in another window.
func TestAWindowCommittedAndNeverAcknowledgedIsNotAppliedAgain(t *testing.T) {
	eachTransport(t, func(t *testing.T, r *rig) {
		ctx, s := t.Context(), r.subscriptionOf(words.Name)
		require.NoError(t, r.Publish(ctx, words, outgoing("w0", "w1", "w2", "w3")))
		topicID, first := "", int64(1) // the queue's first id
		if r.kafka != nil {
			ends, err := r.kafka.ends(r.kafka.name(words))
			require.NoError(t, err)
			topicID = ends.topicID
			first, err = r.kafka.resume(ctx, r.kafka.name(words), topicID, 0, nil)
			require.NoError(t, err)
		}
		w := s.pace.begin(0, topicID, first)
		for i := range int64(3) {
			w = w.addRecord(first+i, time.Now(), fmt.Append(nil, "w", i))
			require.NoError(t, r.handle(windowBuffer(bytes.Clone(w)).message(), s, false))
		}
		stored, _ := r.drain()
		assert.Equal(t, "w0 w1 w2 w3", stored)
	})
}

func TestLanesNeverChange(t *testing.T) {
	t.Parallel()
	b := Bus{lanes: 64}
	assert.Equal(t, []int{31, 4, 61}, []int{b.Lane([]byte("a")), b.Lane([]byte("1302862387124125698")), b.Lane([]byte("夜行列车"))})
}
