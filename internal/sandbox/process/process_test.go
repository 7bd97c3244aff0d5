package process

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func startScript(t *testing.T, group *Group, log, script string) *Process {
	t.Helper()
	p, err := group.Start("script", exec.Command("/bin/sh", "-c", script), log)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func newGroup(t *testing.T, held ...*os.File) *Group {
	t.Helper()
	group, err := NewGroup(held...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(group.Close)
	return group
}

func TestCloseEndsGrandchildren(t *testing.T) {
	// The pipe ends only when every process that inherited it has.
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	group := newGroup(t, writer)
	startScript(t, group, filepath.Join(t.TempDir(), "log"), "sleep 3600 & echo started >&3; wait")
	_ = writer.Close()
	lines := bufio.NewReader(reader)
	if _, err := lines.ReadString('\n'); err != nil {
		t.Fatal(err)
	}

	group.Close()
	if _, err := lines.ReadByte(); !errors.Is(err, io.EOF) {
		t.Fatalf("read after Close: %v, want EOF", err)
	}
}

func TestFailureQuotesOnlyItsOwnRun(t *testing.T) {
	group, log := newGroup(t), filepath.Join(t.TempDir(), "log")
	if err := startScript(t, group, log, "echo earlier").Wait(t.Context()); err != nil {
		t.Fatal(err)
	}
	err := startScript(t, group, log, "echo the cause >&2; exit 3").Wait(t.Context())
	if err == nil {
		t.Fatal("a failed process gave no error")
	}
	if want := "script ended (exit status 3); its log " + log + " ends with:\nthe cause"; err.Error() != want {
		t.Errorf("got %q, want %q", err, want)
	}
}

func TestTailIsBounded(t *testing.T) {
	p := startScript(t, newGroup(t), filepath.Join(t.TempDir(), "log"), "i=0; while [ $i -lt 5000 ]; do i=$((i+1)); echo $i; done")
	<-p.Done()
	if lines := strings.Fields(p.Tail()); len(lines) != tailLines || lines[len(lines)-1] != "5000" {
		t.Errorf("tail = %v, want the last %d lines", lines, tailLines)
	}
}

func TestWaitKillsWhenTheContextEnds(t *testing.T) {
	p := startScript(t, newGroup(t), filepath.Join(t.TempDir(), "log"), "exec sleep 3600")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := p.Wait(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("Wait = %v, want context.Canceled", err)
	}
	select {
	case <-p.Done():
	default:
		t.Error("the process still runs")
	}
}
