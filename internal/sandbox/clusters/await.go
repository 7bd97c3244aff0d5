package clusters

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/trellis-hub/trellis/internal/sandbox/process"
)

const (
	pollInterval = 50 * time.Millisecond
	startTimeout = 3 * time.Minute
)

var errStartTimeout = fmt.Errorf("not ready after %s", startTimeout)

// whileRunning returns a context that ends with p, with p's exit as its cause.
func whileRunning(ctx context.Context, p *process.Process) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		select {
		case <-p.Done():
			cancel(p.ExitError())
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil) }
}

// await polls check until it passes, and gives up as soon as p ends.
func await(ctx context.Context, p *process.Process, check func(context.Context) error) error {
	ctx, cancel := whileRunning(ctx, p)
	defer cancel()
	ctx, cancelTimeout := context.WithTimeoutCause(ctx, startTimeout, errStartTimeout)
	defer cancelTimeout()
	for {
		err := check(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			cause := context.Cause(ctx)
			if errors.Is(cause, errStartTimeout) {
				return fmt.Errorf("%w: %w; the server's log ends with:\n%s", cause, err, p.Tail())
			}
			return cause
		}
	}
}
