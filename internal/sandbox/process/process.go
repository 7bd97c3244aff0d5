package process

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	tailBytes = 8 << 10
	tailLines = 20
)

// Process is a running or finished member of a Group.
type Process struct {
	name     string
	cmd      *exec.Cmd
	logPath  string
	logStart int64
	done     chan struct{}
	stopped  atomic.Bool
}

// PID returns the operating system's id of the process.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Done is closed once the process has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Stopped reports whether Kill or Terminate was called.
func (p *Process) Stopped() bool { return p.stopped.Load() }

// Signal sends a signal, unless the process has ended.
func (p *Process) Signal(signal syscall.Signal) error { return p.cmd.Process.Signal(signal) }

// Kill ends the process at once and waits for it.
func (p *Process) Kill() {
	p.stopped.Store(true)
	_ = p.cmd.Process.Kill() // It fails only if the process is already gone.
	<-p.done
}

// Terminate asks the process to end, and kills it if it has not after grace.
func (p *Process) Terminate(grace time.Duration) {
	p.stopped.Store(true)
	_ = p.cmd.Process.Signal(syscall.SIGTERM)
	select {
	case <-p.done:
	case <-time.After(grace):
		p.Kill()
	}
}

// Wait returns nil if the process ends with status 0. It kills the process when ctx ends.
func (p *Process) Wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		p.Kill()
		return fmt.Errorf("%s: %w", p.name, context.Cause(ctx))
	case <-p.done:
	}
	if p.cmd.ProcessState.Success() {
		return nil
	}
	return p.ExitError()
}

// ExitError waits for the process to end and describes how it did, with the end of its log.
func (p *Process) ExitError() error {
	<-p.done
	return fmt.Errorf("%s ended (%s); its log %s ends with:\n%s", p.name, p.cmd.ProcessState, p.logPath, p.Tail())
}

// Tail returns the last lines that this process wrote, without those of earlier runs.
func (p *Process) Tail() string {
	data, err := p.readTail()
	if err != nil {
		return fmt.Sprintf("(unreadable: %v)", err)
	}
	lines := strings.Split(strings.TrimSpace(string(data)), "\n")
	return strings.Join(lines[max(0, len(lines)-tailLines):], "\n")
}

func (p *Process) readTail() ([]byte, error) {
	log, err := os.Open(p.logPath)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	size, err := log.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.NewSectionReader(log, max(p.logStart, size-tailBytes), tailBytes))
}
