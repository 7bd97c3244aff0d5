package spoke

import (
	"fmt"
	"io"
	"testing"
	"time"

	"github.com/trellis-hub/trellis/internal/tunnel"
)

func TestWaitBeforeReconnecting(t *testing.T) {
	for name, c := range map[string]struct {
		lasted, longest time.Duration
		err             error
	}{
		"a gateway that stays away is spared":       {0, 30 * time.Second, io.EOF},
		"a steady tunnel forgives earlier failures": {time.Minute, 250 * time.Millisecond, io.EOF},
		"a successor is found soon":                 {0, 2 * time.Second, fmt.Errorf("dial: %w", &tunnel.Refusal{Reason: tunnel.ReasonHandover})},
	} {
		if wait := reconnectPace.Wait(countedFailures(20, c.lasted, c.err)); wait > c.longest || wait <= c.longest/2 {
			t.Errorf("%s: it waits %s, want %s less jitter", name, wait, c.longest)
		}
	}
}
