package installer

import (
	"context"
	"fmt"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/view/state"
)

// holdNotes says which of the releases that are to go will not go at once.
func holdNotes(ctx context.Context, c client.Reader, going []*install.ControllerInstallation) ([]string, error) {
	if len(going) == 0 {
		return nil, nil
	}
	var all install.ControllerInstallationList
	if err := c.List(ctx, &all); err != nil {
		return nil, err
	}
	byShoot := map[string][]install.ControllerInstallation{}
	for i := range all.Items {
		shoot := state.ShootOf(&all.Items[i])
		byShoot[shoot] = append(byShoot[shoot], all.Items[i])
	}
	var required, needed, dependents, notes []string
	for _, i := range going {
		shoot := state.ShootOf(i)
		if state.Required(i) != nil {
			required = append(required, shoot)
		}
		if found := demand.Dependents(i, byShoot[shoot]); len(found) > 0 {
			needed, dependents = append(needed, shoot), append(dependents, found...)
		}
	}
	if len(required) > 0 {
		notes = append(notes, fmt.Sprintf("On %s the release stays until its controller has no extension, bucket or entry left to finalize; see `trellis why SHOOT`.", display.Some(required)))
	}
	if len(needed) > 0 {
		slices.Sort(dependents)
		notes = append(notes, fmt.Sprintf("On %s the release stays until what depends on it is gone: %s.", display.Some(needed), display.Some(slices.Compact(dependents))))
	}
	return notes, nil
}

func shootsOf(installations []*install.ControllerInstallation) []string {
	shoots := make([]string, len(installations))
	for i, installation := range installations {
		shoots[i] = state.ShootOf(installation)
	}
	return shoots
}
