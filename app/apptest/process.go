package apptest

import (
	"bufio"
	"os"
	"os/exec"
	"regexp"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app"
	"github.com/hotboard/hotboard/platform/testenv"
)

const asProgram = "APPTEST_RUN_HOTBOARD"

// Main is the TestMain of a package of end-to-end tests. It lets the test binary stand in for hotboard's.
func Main(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		os.Exit(app.Main(os.Args[1:], os.Stdout, os.Stderr))
	}
	testenv.Main(m)
}

// Command returns a hotboard command line, ready to run.
func Command(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.Command(self, args...) //nolint:noctx // whoever starts it ends it, and gently
	cmd.Env = append(os.Environ(), asProgram+"=1")
	return cmd
}

// A Process is a hotboard in a process of its own, on the real clock.
type Process struct {
	Client
	// Output has the lines that it prints after its address.
	Output *bufio.Scanner

	cmd  *exec.Cmd
	wait func() error
}

// Spawn runs a replica as a process.
func (s *Site) Spawn(flags ...string) *Process {
	s.t.Helper()
	return Spawn(s.t, Command(s.t, append([]string{"serve"}, s.Flags(flags...)...)...))
}

var address = regexp.MustCompile(`http://\S+`)

// Spawn starts a command that serves, and returns once it has printed its address.
func Spawn(t *testing.T, cmd *exec.Cmd) *Process {
	t.Helper()
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	if cmd.Stderr == nil {
		cmd.Stderr = t.Output()
	}
	require.NoError(t, cmd.Start())
	p := &Process{Output: bufio.NewScanner(out), cmd: cmd, wait: sync.OnceValue(cmd.Wait)}
	t.Cleanup(func() {
		_ = p.Stop()
		t.Logf("the hotboard at %s ended with %s", p.URL, cmd.ProcessState)
	})
	require.True(t, p.Output.Scan(), "hotboard did not start")
	p.Client = NewClient(t, address.FindString(p.Output.Text()), AdminKey)
	return p
}

// Signal sends a signal, unless the process has ended.
func (p *Process) Signal(signal syscall.Signal) { _ = p.cmd.Process.Signal(signal) }

// Kill ends the process at once, as kill -9 does.
func (p *Process) Kill() {
	p.Signal(syscall.SIGKILL)
	_ = p.wait()
}

// Stop asks the process to shut down, and returns how it ended.
func (p *Process) Stop() error {
	p.Signal(syscall.SIGTERM)
	p.Signal(syscall.SIGCONT)
	return p.wait()
}
