package hotness

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A cacheRig has a database whose revision rises with every read, and whose boards can be slow.
type cacheRig struct {
	*cache
	down atomic.Bool
}

var errDown = errors.New("the database is down")

func newCacheRig(making func(boardKey) time.Duration) *cacheRig {
	var revision atomic.Int64
	r := new(cacheRig)
	read := func(context.Context) (int64, error) {
		if r.down.Load() {
			return 0, errDown
		}
		return revision.Add(1), nil
	}
	r.cache = newCache(&probe{read: read}, func(_ context.Context, key boardKey, revision int64, _ *board) (*board, time.Time, error) {
		time.Sleep(making(key))
		return &board{Revision: revision}, time.Now(), nil
	}, slog.New(slog.DiscardHandler))
	return r
}

func (r *cacheRig) revision(t *testing.T) int64 {
	t.Helper()
	b, err := r.get(t.Context(), boardKey{})
	require.NoError(t, err)
	return b.Revision
}

func TestASlowBoardIsAwaitedAndNotServedStale(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newCacheRig(func(boardKey) time.Duration { return 10 * time.Second })
		first := r.revision(t)
		time.Sleep(time.Hour)
		assert.Greater(t, r.revision(t), first)
	})
}

func TestTheLastBoardOutlastsASyncButNotAnEdit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newCacheRig(func(boardKey) time.Duration { return time.Millisecond })
		first := r.revision(t)
		r.invalidate()
		r.down.Store(true)
		assert.Equal(t, first, r.revision(t))

		r.discard()
		_, err := r.get(t.Context(), boardKey{})
		require.ErrorIs(t, err, errDown)
	})
}

func TestACrawlerHoldsUpNoBoardInDemand(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newCacheRig(func(key boardKey) time.Duration { return time.Duration(len(key.Tag)) * time.Second })
		first := r.revision(t)
		for i := range cap(r.unknown.places) {
			go r.get(t.Context(), boardKey{Tag: fmt.Sprint(i)}) //nolint:errcheck // most time out
		}
		time.Sleep(900 * time.Millisecond)
		began := time.Now()
		_, err := r.get(t.Context(), boardKey{Tag: "one too many"})
		require.ErrorIs(t, err, errTooManyBoards)
		assert.Greater(t, r.revision(t), first)
		assert.Zero(t, time.Since(began))
		time.Sleep(2 * checkTimeout)
	})
}
