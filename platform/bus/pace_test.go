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

func TestOnlyLastingOverloadEarnsOneLongWindow(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		p := newPace(time.Second, true, 4, nil)
		after := func(took time.Duration) time.Duration {
			began := time.Now()
			time.Sleep(took)
			p.handled(began)
			return p.interval(time.Now())
		}
		assert.Equal(t, time.Second, after(time.Hour), "one stall")
		assert.Equal(t, time.Second, after(0))

		for range 8 {
			assert.Equal(t, time.Second, after(2*time.Second))
		}
		assert.Equal(t, 8*time.Second, after(2*time.Second))
		time.Sleep(8 * time.Second)
		assert.Equal(t, time.Second, after(5*time.Second), "the long window")
	})
}
