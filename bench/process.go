package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/hotboard/hotboard/bench/load"
)

// A process is a contender's program, running as our child.
type process struct {
	cmd    *exec.Cmd
	output bytes.Buffer
	cancel context.CancelFunc
	exited chan struct{}
	died   error // set before exited is closed, if nobody asked it to stop
}

// start runs a program until the trial ends. None of the caller's hotboard settings reach it.
func (t *trial) start(ctx context.Context, env []string, program string, args ...string) (*process, error) {
	ctx, cancel := context.WithCancel(ctx)
	p := &process{cmd: exec.CommandContext(ctx, program, args...), cancel: cancel, exited: make(chan struct{})}
	p.cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "HOTBOARD_") }), env...)
	p.cmd.Stdout, p.cmd.Stderr = &p.output, &p.output
	p.cmd.Cancel = func() error { return p.cmd.Process.Signal(syscall.SIGTERM) }
	p.cmd.WaitDelay = time.Minute
	if err := p.cmd.Start(); err != nil {
		cancel()
		return nil, fmt.Errorf("start %s: %w", program, err)
	}
	go func() {
		defer close(p.exited)
		_ = p.cmd.Wait() // any end that was not asked for is a failure, whatever its status
		if ctx.Err() == nil {
			p.died = fmt.Errorf("%s ended early: %s", program, p.cmd.ProcessState)
		}
	}()
	t.processes = append(t.processes, p)
	t.later(func() error { p.stop(); return nil })
	return p, nil
}

func (p *process) stop() {
	p.cancel()
	<-p.exited
}

// lastWords returns the end of what a stopped process wrote.
func (p *process) lastWords() string {
	text := p.output.String()
	return text[max(0, len(text)-4000):]
}

// await polls until check returns nil. It gives up, with check's last error, if p dies or ctx ends.
func (p *process) await(ctx context.Context, check func() error) error {
	var last error
	for {
		err := check()
		if err == nil {
			return nil
		}
		if ctx.Err() == nil {
			last = err
		}
		select {
		case <-p.exited:
			return errors.Join(p.died, ctx.Err(), last)
		case <-ctx.Done():
			return errors.Join(ctx.Err(), last)
		case <-time.After(25 * time.Millisecond):
		}
	}
}

func (p *process) awaitReady(ctx context.Context, api load.Client) error {
	return p.await(ctx, func() error { return api.Call(ctx, http.MethodGet, "/readyz", nil, nil) })
}

// usage is what a process has cost so far, its children aside.
type usage struct {
	cpu        time.Duration
	peakRSS    int64
	machineCPU time.Duration // of all processes together
}

func (p *process) usage() (usage, error) {
	dir := "/proc/" + strconv.Itoa(p.cmd.Process.Pid)
	stat, statErr := os.ReadFile(dir + "/stat")
	status, statusErr := os.ReadFile(dir + "/status")
	// Fields 14 and 15 are user and system time; field 2 ends in a bracket.
	var user, system, kilobytes int64
	_, fields, _ := strings.Cut(string(stat), ") ")
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	_, cpuErr := fmt.Sscanf(fields, strings.Repeat("%s ", 11)+"%d %d", append(slices.Repeat([]any{new(string)}, 11), &user, &system)...)
	_, peakErr := fmt.Sscan(peak, &kilobytes)
	if err := errors.Join(statErr, statusErr, cpuErr, peakErr); err != nil {
		return usage{}, fmt.Errorf("read a process's CPU time and memory: %w", err)
	}
	machine, err := machineCPU()
	return usage{cpu: time.Duration(user+system) * tick, peakRSS: kilobytes << 10, machineCPU: machine}, err
}

// tick is the unit of CPU time in /proc.
const tick = 10 * time.Millisecond

func machineCPU() (time.Duration, error) {
	var user, nice, system, idle, iowait, irq, softIRQ int64
	stat, readErr := os.ReadFile("/proc/stat")
	_, scanErr := fmt.Sscan(string(stat), new(string), &user, &nice, &system, &idle, &iowait, &irq, &softIRQ)
	if err := errors.Join(readErr, scanErr); err != nil {
		return 0, fmt.Errorf("read the machine's CPU time: %w", err)
	}
	return time.Duration(user+nice+system+irq+softIRQ) * tick, nil
}

// freeAddress returns a loopback address on which nothing listens.
func freeAddress(ctx context.Context) (string, error) {
	l, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", fmt.Errorf("find a free port: %w", err)
	}
	return l.Addr().String(), l.Close()
}
