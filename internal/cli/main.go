// Package cli is the trellis command line: flags, help and messages.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/go-logr/logr"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/klog/v2"

	"github.com/trellis-hub/trellis/internal/display"
)

const (
	exitFailed      = 1
	exitChanges     = 1
	exitFindings    = 1
	exitDiffFailed  = 2
	exitUnchecked   = 3
	exitInterrupted = 130
)

// A command with this annotation exits as diff does: 1 if it has found something, and 2 for a failure.
const exitsAsDiff = "trellis.dev/exits-as-diff"

// exitStatus ends a command that has said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Main runs the process's command line and returns its exit code.
func Main() int {
	// client-go logs the errors that it also returns.
	klog.SetLogger(logr.Discard())

	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		cancel()
		<-signals
		os.Exit(exitInterrupted)
	}()
	return run(ctx, os.Args[1:], genericiooptions.IOStreams{In: os.Stdin, Out: os.Stdout, ErrOut: os.Stderr})
}

func run(ctx context.Context, args []string, streams genericiooptions.IOStreams) int {
	root := newRoot(&app{IOStreams: streams})
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	status, said := errors.AsType[exitStatus](err)
	switch {
	case err == nil:
		return 0
	case said:
		return int(status)
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		display.Say(streams.ErrOut, "Interrupted.")
		return exitInterrupted
	}
	_, _ = fmt.Fprintln(streams.ErrOut, "Error: "+display.Lines(strings.TrimSpace(err.Error())))
	if cmd.Annotations[exitsAsDiff] != "" {
		return exitDiffFailed
	}
	return exitFailed
}
