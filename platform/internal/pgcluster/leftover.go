package pgcluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// claim locks the data folder, first stopping a server that an earlier run left behind.
//
// Every process of a server inherits this lock, so it tells for certain whether any of them
// is alive. The pid file cannot: after a reboot, or in a new container, its number may
// belong to a stranger, who must not be signalled and who would make PostgreSQL refuse to start.
func (c *cluster) claim(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, StopGrace)
	defer cancel()

	for signalled := false; ; {
		err := syscall.Flock(int(c.folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return c.removeStalePidFile()
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return fmt.Errorf("lock it: %w", err)
		}
		if pid := c.readPidFile().pid; pid > 0 && !signalled {
			// If this fails the postmaster is gone, and its backends are leaving by themselves.
			_ = syscall.Kill(pid, fastShutdown)
			signalled = true
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("wait for the postgres processes of an earlier run to end: %w", ctx.Err())
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// recordPid notes, beside the data folder, which server we started last.
func (c *cluster) recordPid(pid int) error {
	return os.WriteFile(c.recordPath(), []byte(strconv.Itoa(pid)), 0o600)
}

func (c *cluster) recordPath() string { return c.folder.Name() + ".pid" }

// removeStalePidFile spares the file of a server that someone started by hand: that one
// holds no lock of ours, and its pid file is what keeps a second server off the data.
func (c *cluster) removeStalePidFile() error {
	ours, _ := os.ReadFile(c.recordPath()) // without a record, no pid file is ours
	if string(ours) != strconv.Itoa(c.readPidFile().pid) {
		return nil
	}
	return os.Remove(c.pidFilePath())
}

func (c *cluster) pidFilePath() string { return filepath.Join(c.folder.Name(), "postmaster.pid") }

type pidFile struct {
	pid   int
	ready bool
}

// readPidFile returns zero values for whatever the server has not written yet.
func (c *cluster) readPidFile() pidFile {
	const statusLine = 7

	text, _ := os.ReadFile(c.pidFilePath())
	lines := strings.Split(string(text), "\n")
	pid, _ := strconv.Atoi(lines[0])
	return pidFile{pid: pid, ready: len(lines) > statusLine && strings.TrimSpace(lines[statusLine]) == "ready"}
}
