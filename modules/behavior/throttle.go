package behavior

import (
	"hash/maphash"
	"net/netip"
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/time/rate"
)

const (
	// maxPublicViews is the most views in one request, and in one burst from an address.
	maxPublicViews = 1000
	// maxThrottled addresses take about 20 MB. The cache keeps the busiest.
	maxThrottled = 100_000
)

// A throttle limits the views that each address sends to this replica.
type throttle struct {
	perSecond rate.Limit
	seed      maphash.Seed
	buckets   *otter.Cache[uint64, *rate.Limiter]
}

func newThrottle(perSecond int) *throttle {
	return &throttle{
		perSecond: rate.Limit(perSecond), seed: maphash.MakeSeed(),
		buckets: otter.Must(&otter.Options[uint64, *rate.Limiter]{MaximumSize: maxThrottled}),
	}
}

// take counts n views against an address and returns 0, or counts none and
// returns how long it will be until they fit.
func (t *throttle) take(address netip.Addr, n int, now time.Time) time.Duration {
	if address.Is6() {
		// One subscriber has a whole /64 to choose from.
		address = netip.PrefixFrom(address, 64).Masked().Addr()
	}
	bucket, _ := t.buckets.ComputeIfAbsent(maphash.Comparable(t.seed, address), func() (*rate.Limiter, bool) {
		return rate.NewLimiter(t.perSecond, maxPublicViews), false
	})
	if bucket.AllowN(now, n) {
		return 0
	}
	return max(time.Duration((float64(n)-bucket.TokensAt(now))/float64(t.perSecond)*float64(time.Second)), time.Nanosecond)
}
