package installer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/platform"
	"github.com/trellis-hub/trellis/internal/view/state"
)

// Wait follows the hub's work after Write, and returns both objects once every wanted shoot is ready.
// Removals that are held do not make it fail: see HeldNote.
func (c *Change) Wait(ctx context.Context, progress *display.Progress) ([]client.Object, error) {
	name := c.registration.Name
	m := mirrorOf(c.platform, name)

	readOnly := c.readOnlyShoots(ctx)
	var live pair
	last := outcome{state: state.Pending}
	err := m.Until(ctx, func() (bool, error) {
		live = pair{m.deployments.One(), m.registrations.One()}
		last = judge(c.after, live, platform.FromRegistration(m.installations.List()))
		markReadOnly(last.rows, readOnly)
		if last.state != state.Failed || len(last.rows) > 0 {
			progress.Show(last.summary, last.rows)
		}
		return last.state == state.Ready || last.state == state.Failed, nil
	})
	switch timedOut := errors.Is(err, context.DeadlineExceeded); {
	case timedOut && last.state == state.Pending:
		return nil, fmt.Errorf("timed out, and %s has no status for this change: is a hub running?", name)
	case timedOut:
		c.blameShoots(context.WithoutCancel(ctx), last.rows)
		return nil, fmt.Errorf("timed out waiting for %s: %s%s", name, last.summary, unfinished(last.rows))
	case err != nil:
		return nil, err
	case last.state == state.Failed:
		return nil, fmt.Errorf("%s failed: %s%s", name, last.summary, unfinished(last.rows))
	}
	c.held = last.held
	return []client.Object{live.deployment, live.registration}, nil
}

// blameShoots says why a rollout has passed a shoot by, which its installation cannot.
func (c *Change) blameShoots(ctx context.Context, rows []display.Row) {
	shoots := &fleet.ShootList{}
	_ = c.platform.List(ctx, shoots) // The timeout is the error to report.
	for i := range shoots.Items {
		verdict, name := state.Of(&shoots.Items[i]), client.ObjectKeyFromObject(&shoots.Items[i]).String()
		row := slices.IndexFunc(rows, func(row display.Row) bool { return row.Name == name && row.State == string(state.Pending) })
		if row >= 0 && verdict.State != state.Ready {
			rows[row].Detail = "the Shoot is not ready: " + cmp.Or(verdict.Cause(), "it has no status yet")
		}
	}
}

// HeldNote says which removals were held when Wait returned. It is empty if none was.
func (c *Change) HeldNote() string {
	if len(c.held) == 0 {
		return ""
	}
	return fmt.Sprintf("The removal of %s is held, on %s. Unwanted releases keep running until you undo the edit, or run `trellis rollout approve %s`.",
		display.Count(len(c.held), "release"), display.Some(shootsOf(c.held)), c.registration.Name)
}
