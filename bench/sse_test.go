package main

import (
	"fmt"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWorstLagSeesCountsThatTrailAPunctualStream(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// After 10 shares, three more are accepted. A board arrives every second.
		start := time.Now()
		accepted := []time.Time{start, start.Add(500 * time.Millisecond), start.Add(3 * time.Second)}
		stream, server := io.Pipe()
		go func() {
			defer server.Close()
			for _, shares := range []int{10, 11, 11, 13} {
				time.Sleep(time.Second)
				_, _ = fmt.Fprintf(server, "event: board\ndata: "+`{"items":[{"article":{"id":"a"},"counts":{"shares":99}},`+
					`{"article":{"id":"probe"},"counts":{"shares":%d}}]}`+"\n\n", shares)
			}
		}()
		var w watcher
		require.ErrorIs(t, w.read(stream, "probe"), io.EOF)
		assert.Equal(t, 3500*time.Millisecond, w.worstLag(10, accepted))
	})
}
