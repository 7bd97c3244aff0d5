package harness

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// commandLimit ends a command that hangs, so that the test fails with its output.
const commandLimit = 3 * time.Minute

// Command is a program to run to its end.
type Command struct {
	Path string
	Args []string
	// Env is added to the test's environment.
	Env        []string
	Dir, Stdin string
}

// Result is how a Command ended.
type Result struct {
	Stdout, Stderr string
	ExitCode       int

	line string
}

// Run runs a command. It fails the test only if the command cannot start or does not end.
func Run(t testing.TB, command Command) Result {
	t.Helper()
	// Not t.Context, which has ended by the time that cleanups run.
	ctx, cancel := context.WithTimeout(context.Background(), commandLimit)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, command.Path, command.Args...)
	// No default may lead to the developer's own cluster.
	cmd.Env = append(append(os.Environ(), "KUBECONFIG="+filepath.Join(workDir, "no-kubeconfig"), "KUBERNETES_SERVICE_HOST="), command.Env...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = command.Dir, strings.NewReader(command.Stdin), &stdout, &stderr
	cmd.WaitDelay = 5 * time.Second
	err := cmd.Run()
	result := Result{
		Stdout: stdout.String(), Stderr: stderr.String(), ExitCode: cmd.ProcessState.ExitCode(),
		line: filepath.Base(command.Path) + " " + strings.Join(command.Args, " "),
	}
	if exit := new(exec.ExitError); ctx.Err() != nil || err != nil && !errors.As(err, &exit) {
		t.Fatalf("%v\n%s", errors.Join(ctx.Err(), err), result)
	}
	return result
}

func (r Result) String() string {
	return fmt.Sprintf("$ %s\nexit code %d\nstdout:\n%s\nstderr:\n%s", r.line, r.ExitCode, r.Stdout, r.Stderr)
}

// Must fails the test unless the command succeeded.
func (r Result) Must(t testing.TB) Result {
	t.Helper()
	if r.ExitCode != 0 {
		t.Fatalf("the command failed:\n%s", r)
	}
	return r
}

// MustFail fails the test unless the command failed, with each of the texts on standard error.
func (r Result) MustFail(t testing.TB, texts ...string) Result {
	t.Helper()
	if r.ExitCode == 0 {
		t.Fatalf("the command should have failed:\n%s", r)
	}
	Contains(t, r.Stderr, texts...)
	return r
}

// Contains marks the test as failed unless each of the parts is in text.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}
