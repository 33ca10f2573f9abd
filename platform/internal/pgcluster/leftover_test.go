package pgcluster

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/platform/internal/child"
)

func testConfig(t *testing.T) Config {
	t.Helper()
	socketDir, err := os.MkdirTemp("/tmp", "hotboard-socket-") //nolint:usetesting // t.TempDir is too long for a socket
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(socketDir) })
	return Config{Dir: filepath.Join(t.TempDir(), "data"), SocketDir: socketDir, Settings: map[string]string{"fsync": "off"}}
}

func mustStart(t *testing.T, cfg Config) *child.Process {
	t.Helper()
	server, err := Start(t.Context(), cfg)
	require.NoError(t, err)
	t.Cleanup(func() { _ = server.Stop(StopGrace) })
	return server
}

func mustOpen(t *testing.T, dir string) *cluster {
	t.Helper()
	c, err := open(t.Context(), dir)
	require.NoError(t, err)
	t.Cleanup(func() { _ = c.folder.Close() })
	return c
}

func TestLeftoverServerIsShutDownCleanly(t *testing.T) {
	t.Parallel()
	cfg := testConfig(t)
	leftover := mustStart(t, cfg)

	mustStart(t, cfg)

	<-leftover.Done()
	assert.NoError(t, leftover.Stop(StopGrace))
}

func TestStrangerWithTheOldPidIsIgnored(t *testing.T) {
	t.Parallel()
	cfg := testConfig(t)
	crashed := mustStart(t, cfg)
	c := mustOpen(t, cfg.Dir)
	stale, err := os.ReadFile(c.pidFilePath())
	require.NoError(t, err)
	require.NoError(t, crashed.Stop(StopGrace))

	// The folder as a power cut leaves it, with the server's pid now in other hands.
	stranger, err := child.Start(exec.CommandContext(t.Context(), "sleep", "600"),
		child.Options{StopSignal: syscall.SIGTERM, Account: c.account})
	require.NoError(t, err)
	stale = bytes.Replace(stale, []byte(strconv.Itoa(crashed.Pid())), []byte(strconv.Itoa(stranger.Pid())), 1)
	require.NoError(t, os.WriteFile(c.pidFilePath(), stale, 0o644))
	require.NoError(t, c.recordPid(stranger.Pid()))

	mustStart(t, cfg)

	assert.ErrorContains(t, stranger.Stop(StopGrace), "signal: terminated", "this should be the first signal it gets")
}

func TestServerStartedByHandIsRespected(t *testing.T) {
	t.Parallel()
	cfg := testConfig(t)
	require.NoError(t, mustStart(t, cfg).Stop(StopGrace))

	c := mustOpen(t, cfg.Dir)
	cmd := c.command(t.Context(), "postgres", []string{"-c", "listen_addresses=", "-k", cfg.SocketDir})
	byHand, err := child.Start(cmd, child.Options{StopSignal: fastShutdown, Account: c.account})
	require.NoError(t, err)
	require.NoError(t, byHand.Await(t.Context(), func() bool { return c.readPidFile().ready }))

	_, err = Start(t.Context(), cfg)

	require.ErrorContains(t, err, `lock file "postmaster.pid" already exists`)
	assert.Equal(t, pidFile{pid: byHand.Pid(), ready: true}, c.readPidFile())
	assert.NoError(t, byHand.Stop(StopGrace))
}
