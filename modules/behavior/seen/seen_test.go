package seen

import (
	"encoding/hex"
	"fmt"
	"testing"
	"time"
	"unsafe"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/migrations"
	"github.com/hotboard/hotboard/platform/jobs"
	"github.com/hotboard/hotboard/platform/postgres"
	"github.com/hotboard/hotboard/platform/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var limits = Limits{Horizon: 24 * time.Hour, Minimum: time.Hour, Budget: 1 << 30}

// A lane is the database that its memories share.
type lane struct {
	t       *testing.T
	db      *pgxpool.Pool
	now     time.Time
	version int64
}

func newLane(t *testing.T) *lane {
	t.Helper()
	db, err := postgres.Open(t.Context(), testenv.Postgres(t))
	require.NoError(t, err)
	t.Cleanup(db.Close)
	require.NoError(t, postgres.Migrate(t.Context(), db, migrations.Files, jobs.Migrate))
	return &lane{t: t, db: db, now: time.Unix(1e9, 0)}
}

// window runs one that was received at a time, and returns its new names.
func (l *lane) window(m *Memory, received time.Time, commit bool, names ...string) (fresh string) {
	ctx := l.t.Context()
	tx, err := l.db.Begin(ctx)
	require.NoError(l.t, err)
	defer tx.Rollback(ctx)
	l.version++
	require.NoError(l.t, m.Filter(ctx, tx, Window{Version: l.version, Oldest: received, Now: l.now}, func(s Sieve) error {
		for _, name := range names {
			if s.Add(KeyOf([]byte(name)), received.UnixMicro()) {
				fresh += name
			}
		}
		return nil
	}))
	if commit {
		require.NoError(l.t, tx.Commit(ctx))
	}
	return fresh
}

func (l *lane) count(m *Memory, names ...string) string { return l.window(m, l.now, true, names...) }

// pass lets some minutes go by, with a new key in each.
func (l *lane) pass(m *Memory, minutes int) {
	for range minutes {
		l.now = l.now.Add(time.Minute)
		l.count(m, l.now.String())
	}
}

func TestAMemoryFollowsWhatWasCommitted(t *testing.T) {
	t.Parallel()
	l, here, there := newLane(t), New(0, limits), New(0, limits)
	assert.Equal(t, "ab", l.count(here, "a", "b", "a"))
	assert.Equal(t, "c", l.window(here, l.now, false, "b", "c"))
	assert.Equal(t, "cd", l.count(here, "c", "d"), "after a rollback")
	assert.Equal(t, "e", l.count(there, "a", "d", "e"), "on another replica")
	assert.Equal(t, "f", l.count(here, "d", "e", "f"), "and back")

	_, err := l.db.Exec(t.Context(), `DELETE FROM behavior.seen WHERE version > 1`)
	require.NoError(t, err)
	assert.Equal(t, "cf", l.count(here, "a", "c", "f"), "after a restore")
}

func TestAnOutageExpiresNothing(t *testing.T) {
	t.Parallel()
	l, m := newLane(t), New(0, limits)
	l.count(m, "a")
	l.pass(m, 20)
	resent := l.now
	l.now = l.now.Add(72 * time.Hour)
	l.pass(m, 3)
	assert.Empty(t, l.window(m, resent, true, "a"))

	l.pass(m, 20)
	var old int
	require.NoError(t, l.db.QueryRow(t.Context(), `SELECT count(*) FROM behavior.seen WHERE minute <= $1`, minuteOf(resent)).Scan(&old))
	assert.Zero(t, old, "once traffic is back, old keys go")
}

func TestPastTheBudgetTheOldestGoButNoneWithinAnHour(t *testing.T) {
	t.Parallel()
	l, m := newLane(t), New(0, Limits{Horizon: limits.Horizon, Minimum: time.Hour, Budget: 1})
	l.count(m, "old")
	l.pass(m, 30)
	l.count(m, "young")
	l.pass(m, 59)
	assert.Equal(t, "old", l.count(m, "old", "young"))
}

func TestAKeyTakesAtMostItsShareOfMemory(t *testing.T) {
	t.Parallel()
	var keys table
	for n := 1; n <= 200_000; n++ {
		require.True(t, keys.add(slotOf(KeyOf(fmt.Append(nil, n)), 5), 2, 2))
		if n > 100 && len(keys.slots)*int(unsafe.Sizeof(slot{})) > 27*n {
			t.Fatalf("%d keys take %d slots", n, len(keys.slots))
		}
	}
	assert.False(t, keys.add(slotOf(KeyOf([]byte("1")), 5), 2, 2))
}

func TestKeysNeverChange(t *testing.T) {
	t.Parallel()
	key := KeyOf(nil)
	assert.Equal(t, "99aa06d3014798d86001c324468d497f", hex.EncodeToString(key[:]), "XXH3-128 of nothing")
}
