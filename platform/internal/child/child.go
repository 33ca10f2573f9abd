// Package child runs a server as a child process whose life follows its parent's.
package child

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"
)

// ToolsDir is where, under the home folder, scripts/need puts programs for an ordinary user.
const ToolsDir = ".local/lib/hotboard/bin"

const pollInterval = 20 * time.Millisecond

// Options says how to run a program.
type Options struct {
	// StopSignal asks the program to shut down. On Linux it is also sent when the parent dies.
	StopSignal syscall.Signal
	// Account is the user to run as. Nil means the parent's.
	Account *syscall.Credential
	// Log, if set, receives each line that the program prints.
	Log func(line string)
}

// Process is a started program. Its methods are safe for concurrent use.
type Process struct {
	cmd        *exec.Cmd
	stopSignal syscall.Signal
	output     *output
	done       chan struct{}
	exit       error // set before done is closed
}

// Start runs cmd in a session of its own, where Ctrl-C on the terminal cannot reach it:
// the parent decides when it stops.
func Start(cmd *exec.Cmd, opts Options) (*Process, error) {
	p := &Process{cmd: cmd, stopSignal: opts.StopSignal, output: &output{log: opts.Log}, done: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = p.output, p.output
	cmd.WaitDelay = time.Second // its own children may keep the output pipe open
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: opts.Account}
	signalOnParentDeath(cmd.SysProcAttr, opts.StopSignal)

	started := make(chan error)
	go func() {
		// Linux sends the parent-death signal when the forking thread ends, not the
		// process, so that thread must be held for as long as the child lives.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()

		err := cmd.Start()
		started <- err
		if err == nil {
			p.exit = cmd.Wait()
			close(p.done)
		}
	}()
	if err := <-started; err != nil {
		return nil, fmt.Errorf("start %s: %w", p.name(), err)
	}
	return p, nil
}

// Run runs cmd to its end. If it fails, the error quotes its last output.
func Run(cmd *exec.Cmd, opts Options) error {
	p, err := Start(cmd, opts)
	if err != nil {
		return err
	}
	<-p.done
	return p.exitError()
}

// Pid returns the process id.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Done is closed once the process has exited.
func (p *Process) Done() <-chan struct{} { return p.done }

// Await polls until ready reports true. It gives up when the process exits or ctx ends.
func (p *Process) Await(ctx context.Context, ready func() bool) error {
	for !ready() {
		select {
		case <-p.done:
			return p.failure(fmt.Errorf("exited while starting: %s", p.cmd.ProcessState))
		case <-ctx.Done():
			return p.failure(fmt.Errorf("not ready: %w", ctx.Err()))
		case <-time.After(pollInterval):
		}
	}
	return nil
}

// Stop asks the process to shut down and waits for it, killing it once grace has passed.
// It returns an error unless the process ended cleanly, now or earlier.
func (p *Process) Stop(grace time.Duration) error {
	if err := p.signal(p.stopSignal); err != nil {
		return err
	}
	select {
	case <-p.done:
		return p.exitError()
	case <-time.After(grace):
		return errors.Join(p.failure(fmt.Errorf("killed after ignoring a stop for %s", grace)), p.Kill())
	}
}

// Kill ends the process as a crash would and waits until it is gone.
func (p *Process) Kill() error {
	if err := p.signal(syscall.SIGKILL); err != nil {
		return err
	}
	<-p.done
	return nil
}

func (p *Process) signal(sig syscall.Signal) error {
	if err := p.cmd.Process.Signal(sig); err != nil && !errors.Is(err, os.ErrProcessDone) {
		return fmt.Errorf("signal %s: %w", p.name(), err)
	}
	return nil
}

func (p *Process) exitError() error {
	// A JVM that has shut down in good order still reports the signal that asked it to.
	const signalBase = 128
	if p.exit == nil || p.cmd.ProcessState.ExitCode() == signalBase+int(p.stopSignal) {
		return nil
	}
	return p.failure(p.exit)
}

func (p *Process) failure(cause error) error {
	return fmt.Errorf("%s: %w; its last output:\n%s", p.name(), cause, p.output.tail())
}

func (p *Process) name() string { return filepath.Base(p.cmd.Path) }
