package bus

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestOnlyARealBacklogMakesAWindowWait(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		lag := &backlog{behind: map[any]time.Time{}}
		folding, began, old := &pace{folds: true, backlog: lag}, time.Now(), time.Now().Add(-time.Hour)

		lag.report("open transaction", 1e6, time.Now())
		lag.report("old timestamps", 5, old)
		assert.False(t, folding.patient(began))

		lag.report("behind", 1e6, old)
		assert.True(t, folding.patient(began))
		assert.False(t, folding.patient(began.Add(-patience)))
		assert.False(t, (&pace{backlog: lag}).patient(began))

		time.Sleep(behindAge + time.Millisecond)
		assert.False(t, folding.patient(began), "the partition has moved away")
	})
}

func TestSlowWindowsStretchTheNextWithinALimit(t *testing.T) {
	t.Parallel()
	for took, want := range map[time.Duration]time.Duration{time.Second: time.Second, 2 * time.Second: 6 * time.Second, time.Hour: 8 * time.Second} {
		folding, other := newPace(time.Second, true, 4, nil), newPace(time.Second, false, 4, nil)
		folding.took.Store(int64(took))
		other.took.Store(int64(took))
		assert.Equal(t, want, folding.interval())
		assert.Equal(t, time.Second, other.interval())
	}
}
