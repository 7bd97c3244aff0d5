package installer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/cli/display"
	"github.com/trellis-hub/trellis/internal/cli/platform"
	"github.com/trellis-hub/trellis/internal/cli/state"
	"github.com/trellis-hub/trellis/internal/mirror"
)

// Removal is what uninstalling a name would do.
type Removal struct {
	// Shoots has namespace/name for each release that goes.
	Shoots []string
	// SharedWith are the registrations for whose sake the deployment stays.
	SharedWith []string
	// Holds says which releases will not go at once.
	Holds []string

	name     string
	platform *platform.Platform
	found    pair
}

// PrepareRemoval writes nothing.
func PrepareRemoval(ctx context.Context, p *platform.Platform, name string) (*Removal, error) {
	found, err := findPair(ctx, p, name)
	if err != nil {
		return nil, err
	}
	r := &Removal{name: name, platform: p, found: found}
	if found.deployment != nil {
		if r.SharedWith, err = otherUsers(ctx, p, name); err != nil {
			return nil, err
		}
	}
	if found.registration == nil && (found.deployment == nil || len(r.SharedWith) > 0) {
		return nil, fmt.Errorf("there is no install called %q: `trellis status` lists them", name)
	}
	installations, err := listInstallations(ctx, p, name)
	if err != nil {
		return nil, err
	}
	r.Shoots = shootsOf(installations)
	r.Holds, err = holdNotes(ctx, p, installations)
	return r, err
}

// Underway reports whether an earlier command has already deleted the registration.
func (r *Removal) Underway() bool {
	return r.found.registration != nil && r.found.registration.DeletionTimestamp != nil
}

// Paused reports whether the hub would leave the releases in place for now.
func (r *Removal) Paused() bool {
	return r.found.registration != nil && common.HasFlag(r.found.registration, common.AnnotationPaused)
}

// Delete deletes the objects that PrepareRemoval saw, and no successor of them.
func (r *Removal) Delete(ctx context.Context) error {
	var objects []client.Object
	if r.found.registration != nil {
		objects = append(objects, r.found.registration)
	}
	if r.found.deployment != nil && len(r.SharedWith) == 0 {
		objects = append(objects, r.found.deployment)
	}
	for _, object := range objects {
		err := r.platform.Delete(context.WithoutCancel(ctx), object, client.Preconditions{UID: new(object.GetUID())})
		if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

// Wait returns once the hub has removed every release, and the objects are gone.
func (r *Removal) Wait(ctx context.Context, progress *display.Progress) error {
	m := mirror.New(r.platform.Watcher)
	deployments := mirror.Add(m, &install.ControllerDeployment{}, &install.ControllerDeploymentList{}, mirror.Named(client.ObjectKey{Name: r.name}))
	registrations := mirror.Add(m, &install.ControllerRegistration{}, &install.ControllerRegistrationList{}, mirror.Named(client.ObjectKey{Name: r.name}))
	installations := mirror.Add(m, &install.ControllerInstallation{}, &install.ControllerInstallationList{}, installationsOf(r.name))

	var rows []display.Row
	hubSeen := false
	err := m.Until(ctx, func() (bool, error) {
		registration, deployment := registrations.One(), deployments.One()
		gone := (registration == nil || registration.DeletionTimestamp == nil) && (deployment == nil || deployment.DeletionTimestamp == nil)
		var left []*install.ControllerInstallation
		if !gone {
			left = fromRegistration(installations.List())
		}
		rows = removalRows(r.Shoots, left)
		progress.Show(display.Count(len(left), "release")+" left", rows)
		if registration != nil && !gone {
			verdict := state.Of(registration)
			if verdict.State == state.Paused {
				return false, fmt.Errorf("the ControllerRegistration %s is paused: %s", r.name, verdict.Cause())
			}
			hubSeen = hubSeen || registration.Status.ObservedGeneration == registration.Generation
		}
		return gone, nil
	})
	switch {
	case !errors.Is(err, context.DeadlineExceeded):
		return err
	case !hubSeen:
		return fmt.Errorf("timed out, and %s has no status for its deletion: is a hub running?", r.name)
	}
	return fmt.Errorf("timed out uninstalling %s; the hub keeps trying:%s", r.name, unfinished(rows))
}

func removalRows(shoots []string, left []*install.ControllerInstallation) []display.Row {
	rows := map[string]display.Row{}
	for _, shoot := range shoots {
		rows[shoot] = display.Row{Name: shoot, State: "Removed", Done: true}
	}
	for _, i := range left {
		row := display.Row{Name: state.ShootOf(i), State: string(state.Pending)}
		if verdict := state.OfInstallation(i, nil); verdict.State == state.Deleting || verdict.State == state.Paused {
			row.State, row.Detail = string(verdict.State), verdict.Cause()
		}
		rows[row.Name] = row
	}
	return slices.SortedFunc(maps.Values(rows), func(a, b display.Row) int { return cmp.Compare(a.Name, b.Name) })
}
