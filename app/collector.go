package app

import (
	"os"
	"runtime/debug"
	"sync"
)

// headroom is never touched, so it takes no memory; the collector counts it all the same.
var headroom []byte //nolint:unused // it only has to exist

// paceCollector lets garbage reach 50 MB plus a fifth of the live heap,
// unless GOGC or GOMEMLIMIT is set. Go's default of one whole heap suits neither end:
// a small server would collect hundreds of times a second, and the remembered
// keys, which cost next to nothing to scan, would take twice their size.
var paceCollector = sync.OnceFunc(func() {
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") == "" {
		headroom = make([]byte, 256<<20)
		debug.SetGCPercent(20)
	}
})
