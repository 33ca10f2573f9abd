package child_test

import (
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/platform/internal/child"
)

func TestFailureQuotesTheLastOutput(t *testing.T) {
	t.Parallel()
	cmd := exec.CommandContext(t.Context(), "sh", "-c", "seq 1 100; printf 'no newline' >&2; exit 3")

	err := child.Run(cmd, child.Options{StopSignal: syscall.SIGTERM})

	require.ErrorContains(t, err, "sh: exit status 3; its last output:\n81\n82\n")
	assert.ErrorContains(t, err, "\n100\nno newline")
}

func TestProcessThatIgnoresAStopIsKilled(t *testing.T) {
	t.Parallel()
	deaf := make(chan struct{})
	cmd := exec.CommandContext(t.Context(), "sh", "-c", "trap '' TERM; echo deaf; exec sleep 600")
	process, err := child.Start(cmd, child.Options{StopSignal: syscall.SIGTERM, Log: func(string) { close(deaf) }})
	require.NoError(t, err)
	<-deaf

	require.ErrorContains(t, process.Stop(time.Millisecond), "killed after ignoring a stop")
	<-process.Done()
}
