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

func TestWorstLagCountsOldBoardsAndSilence(t *testing.T) {
	// A board that is 300 ms old arrives after 1 s and after 2 s; then the stream is silent.
	for silence, want := range map[time.Duration]time.Duration{0: 1300 * time.Millisecond, 5 * time.Second: 5300 * time.Millisecond} {
		synctest.Test(t, func(t *testing.T) {
			stream, server := io.Pipe()
			go func() {
				defer server.Close()
				for range 2 {
					time.Sleep(time.Second)
					asOf := time.Now().Add(-300 * time.Millisecond).Format(time.RFC3339Nano)
					_, _ = fmt.Fprintf(server, "event: board\ndata: {\"as_of\":%q,\"items\":[]}\n\n", asOf)
				}
				time.Sleep(silence)
			}()
			got, err := worstLag(stream, time.Now())
			require.ErrorIs(t, err, io.EOF)
			assert.Equal(t, want, got)
		})
	}
}
