// Package process runs programs that cannot outlive the process that started them.
package process

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
)

// watchdogScript blocks until its input ends, then kills its own process group.
const watchdogScript = `read -r _; kill -s KILL 0`

// Group is a process group that ends with this process, however that ends.
//
// Its leader is a shell that reads a pipe whose other end only this process
// holds, and which the kernel closes even after SIGKILL. Unlike Pdeathsig, that
// works on macOS, reaches grandchildren and is not tied to an OS thread. Being
// a group of its own also keeps a terminal's Ctrl-C away from the members, so
// that their owner can stop them in order.
type Group struct {
	watchdog *exec.Cmd
	lifeline io.Closer
	held     []*os.File
}

// NewGroup starts an empty group. Every member keeps the held files open, so a
// lock on one of them lasts until the last member is gone.
func NewGroup(held ...*os.File) (*Group, error) {
	watchdog := exec.Command("/bin/sh", "-c", watchdogScript)
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := watchdog.StdinPipe()
	if err != nil {
		return nil, fmt.Errorf("start the process watchdog: %w", err)
	}
	if err := watchdog.Start(); err != nil {
		return nil, fmt.Errorf("start the process watchdog: %w", err)
	}
	return &Group{watchdog: watchdog, lifeline: lifeline, held: held}, nil
}

// Close kills whatever still runs in the group.
func (g *Group) Close() {
	_ = g.lifeline.Close()
	_ = g.watchdog.Wait() // It kills itself too, so this always reports a signal.
}

// Start runs cmd in the group and appends its output to the file at logPath.
// A Stdout that is already set stays. The name stands for the process in errors.
func (g *Group) Start(name string, cmd *exec.Cmd, logPath string) (*Process, error) {
	log, err := os.OpenFile(logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, fmt.Errorf("open the log of %s: %w", name, err)
	}
	defer func() { _ = log.Close() }()
	logStart, err := log.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, fmt.Errorf("open the log of %s: %w", name, err)
	}

	if cmd.Stderr = log; cmd.Stdout == nil {
		cmd.Stdout = log
	}
	cmd.ExtraFiles = g.held
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.watchdog.Process.Pid}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("start %s: %w", name, err)
	}

	p := &Process{name: name, cmd: cmd, logPath: logPath, logStart: logStart, done: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // The outcome is in cmd.ProcessState.
		close(p.done)
	}()
	return p, nil
}
