package installer

import (
	"context"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/display"
)

// readOnlyShoots returns namespace/name of each.
func (c *Change) readOnlyShoots(ctx context.Context) (names []string) {
	shoots := &fleet.ShootList{}
	_ = c.platform.List(ctx, shoots) // The registration's status counts them in any case.
	for i := range shoots.Items {
		if shoots.Items[i].IsReadOnly() {
			names = append(names, client.ObjectKeyFromObject(&shoots.Items[i]).String())
		}
	}
	return names
}

// markReadOnly closes the rows of the shoots that a rollout passes by, which would else end as Ready.
func markReadOnly(rows []display.Row, shoots []string) {
	for i, row := range rows {
		if slices.Contains(shoots, row.Name) {
			rows[i] = display.Row{Name: row.Name, State: "Read-only", Done: true}
		}
	}
}
