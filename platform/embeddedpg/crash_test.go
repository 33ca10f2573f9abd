package embeddedpg_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/platform/embeddedpg"
)

// hostVar names a data folder, and turns the test binary into a stand-in for hotboard.
const hostVar = "HOTBOARD_TEST_EMBEDDED_HOST"

func TestMain(m *testing.M) {
	dir := os.Getenv(hostVar)
	if dir == "" {
		m.Run()
		return
	}
	if err := host(dir); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// host prints the database's URL, waits for Ctrl-C, and needs the database once more to drain.
func host(dir string) (err error) {
	ctx := context.Background()
	interrupted, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()

	server, err := embeddedpg.Start(ctx, embeddedpg.Config{Dir: dir})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Stop()) }()
	fmt.Println(server.URL())

	<-interrupted.Done()
	conn, err := pgx.Connect(ctx, server.URL())
	if err != nil {
		return err
	}
	return errors.Join(conn.Ping(ctx), conn.Close(ctx))
}

// startHost runs host as a shell would: as the leader of a process group.
func startHost(t *testing.T, dir string) (cmd *exec.Cmd, url string) {
	t.Helper()
	cmd = exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = append(os.Environ(), hostVar+"="+dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Stderr = t.Output()
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })

	url, err = bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	return cmd, strings.TrimSpace(url)
}

func TestCtrlCLeavesTheDatabaseUpForDraining(t *testing.T) {
	t.Parallel()
	cmd, _ := startHost(t, t.TempDir())

	require.NoError(t, syscall.Kill(-cmd.Process.Pid, syscall.SIGINT))

	assert.NoError(t, cmd.Wait())
}

func TestRestartRightAfterTheHostIsKilled(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	cmd, url := startHost(t, dir)
	keepRow(t, url)
	socketDir := query(t, url, "SHOW unix_socket_directories")

	require.NoError(t, cmd.Process.Kill())
	require.Error(t, cmd.Wait())

	assertRowKept(t, start(t, embeddedpg.Config{Dir: dir}).URL())
	assert.NoDirExists(t, socketDir)
}

func TestServerEndsWithAKilledHost(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells a child that its parent has died")
	}
	dir := t.TempDir()
	cmd, url := startHost(t, dir)
	socketDir := query(t, url, "SHOW unix_socket_directories")

	require.NoError(t, cmd.Process.Kill())

	assert.Eventually(t, func() bool { return os.Remove(socketDir) == nil }, time.Minute, 20*time.Millisecond)
	assert.Eventually(t, func() bool {
		_, err := os.Stat(filepath.Join(dir, "postgres", "postmaster.pid"))
		return errors.Is(err, os.ErrNotExist)
	}, time.Minute, 20*time.Millisecond)
}

func TestKilledServerIsNoticedAndRecovers(t *testing.T) {
	t.Parallel()
	cfg := embeddedpg.Config{Dir: t.TempDir()}
	server := start(t, cfg)
	keepRow(t, server.URL())
	socketDir := query(t, server.URL(), "SHOW unix_socket_directories")
	pid, err := strconv.Atoi(query(t, server.URL(), `SELECT split_part(pg_read_file('postmaster.pid'), E'\n', 1)`))
	require.NoError(t, err)

	require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))

	<-server.Done()
	require.ErrorContains(t, server.Stop(), "signal: killed")
	assert.NoDirExists(t, socketDir)
	assertRowKept(t, start(t, cfg).URL())
}
