package chaos

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"path"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app/apptest"
)

var (
	long = flag.Bool("chaos", false, "make the long run, and print its progress and figures")
	seed = flag.Uint64("seed", 1, "decides the load and the order of the faults")
)

// patience is how long anything may take before it counts as a hang.
const patience = 3 * time.Minute

// A round is faults that overlap. They begin and end in order, so a replica
// that must start again finds its servers back.
type round []fault

func TestFaultsLoseAndDoubleNothing(t *testing.T) {
	t.Parallel()
	for shape, replicas := range map[Shape]int{apptest.Embedded: 1, apptest.Full: 3} {
		t.Run(string(shape), func(t *testing.T) {
			t.Parallel()
			r := newRig(t, shape, "--window=50ms", "--log-level=warn")
			r.replicas = make([]atomic.Pointer[apptest.Process], replicas)
			for i := range replicas {
				r.spawn(i)
			}
			random := rand.New(rand.NewPCG(*seed, 0))
			l := startLoad(r)
			r.awaitRecovery(l)

			var (
				faults     int
				recoveries []time.Duration
			)
			for _, round := range r.plan(shape, random) {
				names := round.run(random)
				healed := time.Now()
				r.awaitRecovery(l)
				faults, recoveries = faults+len(round), append(recoveries, time.Since(healed).Round(100*time.Millisecond))
				report(t, "%3d %q, recovered in %s", faults, names, recoveries[len(recoveries)-1])
			}
			l.stop()
			r.judge(l)
			slices.Sort(recoveries)
			report(t, "seed %d: %d faults; %s; recovery: median %s, longest %s", *seed, faults, l, recoveries[len(recoveries)/2], slices.Max(recoveries))
		})
	}
}

// plan returns the rounds of a run. The short one takes the first faults of each list.
func (r *rig) plan(shape Shape, random *rand.Rand) (rounds []round) {
	if shape == apptest.Embedded {
		faults := r.embeddedFaults()
		if *long {
			faults = deal(faults, 40, random)
		}
		for _, f := range faults {
			rounds = append(rounds, round{f})
		}
		return rounds
	}
	onServers, onReplicas := r.serverFaults()[:4], r.replicaFaults(random)
	if *long {
		rounds = []round{{r.outage(time.Minute)}}
		onServers, onReplicas = deal(r.serverFaults(), 50, random), deal(onReplicas, 50, random)
	}
	for i := range onServers {
		rounds = append(rounds, round{onServers[i], onReplicas[i]})
	}
	return rounds
}

// deal returns n faults in a random order, with every kind about as often.
func deal(kinds []fault, n int, random *rand.Rand) []fault {
	faults := slices.Repeat(kinds, n)[:n]
	random.Shuffle(n, func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
	return faults
}

func (faults round) run(random *rand.Rand) (names []string) {
	var (
		heals []func()
		ends  []time.Time
	)
	for _, f := range faults {
		heals, names = append(heals, f.inject()), append(names, f.name)
		ends = append(ends, time.Now().Add(f.lasts))
		time.Sleep(time.Duration(100+random.IntN(500)) * time.Millisecond) // the fault's length, not a wait for anything
	}
	for i, heal := range heals {
		time.Sleep(time.Until(ends[i]))
		heal()
	}
	return names
}

// awaitRecovery returns once new events have been accepted, and every replica shows them.
// Without it, most faults would strike a site that is still idle from the one before.
func (r *rig) awaitRecovery(l *load) {
	r.t.Helper()
	before := l.accepted.Load()
	require.Eventually(r.t, func() bool { return l.accepted.Load() > before }, patience, 10*time.Millisecond, "intake does not recover")
	for i := range r.replicas {
		require.EventuallyWithT(r.t, func(c *assert.CollectT) {
			response, err := r.replicas[i].Load().Try("POST /v1/sync", nil)
			require.NoError(c, err)
			assert.Equal(c, http.StatusNoContent, response.Status, response.Body)
		}, patience, 10*time.Millisecond, "counting does not recover")
	}
}

// report prints at once in the long run, whose other output shows only if it fails.
func report(t *testing.T, format string, args ...any) {
	t.Helper()
	t.Logf(format, args...)
	if *long {
		fmt.Printf("%s: %s\n", path.Base(t.Name()), fmt.Sprintf(format, args...))
	}
}
