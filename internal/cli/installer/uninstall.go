package installer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/platform"
	"github.com/trellis-hub/trellis/internal/view/state"
)

// Removal is what uninstalling a name would do.
type Removal struct {
	// Shoots has namespace/name for each release that goes.
	Shoots []string
	// SharedWith are the registrations for whose sake the deployment stays.
	SharedWith []string
	// Holds says which releases will not go at once.
	Holds []string
	// Leaving has the shoots where an uninstall has begun, which orphaning does not stop.
	Leaving []string

	name     string
	platform *platform.Platform
	found    pair
	shown    []*install.ControllerInstallation
	// letGo means that Delete first sets the policy Orphan.
	letGo bool
}

// PrepareRemoval writes nothing.
func PrepareRemoval(ctx context.Context, p *platform.Platform, name string) (*Removal, error) {
	return prepareRemoval(ctx, p, name, false)
}

// PrepareOrphaning is PrepareRemoval for releases that stay, whatever the registration's policy.
func PrepareOrphaning(ctx context.Context, p *platform.Platform, name string) (*Removal, error) {
	return prepareRemoval(ctx, p, name, true)
}

func prepareRemoval(ctx context.Context, p *platform.Platform, name string, orphan bool) (*Removal, error) {
	found, err := findPair(ctx, p, name)
	if err != nil {
		return nil, err
	}
	r := &Removal{name: name, platform: p, found: found, letGo: orphan && found.registration != nil && !orphans(found.registration)}
	if found.deployment != nil {
		if r.SharedWith, err = otherUsers(ctx, p, name); err != nil {
			return nil, err
		}
	}
	if found.registration == nil && (found.deployment == nil || len(r.SharedWith) > 0) {
		return nil, fmt.Errorf("there is no install called %q: `trellis status` lists them", name)
	}
	installations, err := platform.ListInstallations(ctx, p, name)
	if err != nil {
		return nil, err
	}
	r.shown, r.Shoots = installations, shootsOf(installations)
	if r.Orphans() {
		r.Leaving = shootsOf(slices.DeleteFunc(slices.Clone(installations), func(i *install.ControllerInstallation) bool {
			return i.DeletionTimestamp == nil || i.Spec.DeletionPolicy != fleet.DeletionPolicyUninstall
		}))
		return r, nil
	}
	r.Holds, err = holdNotes(ctx, p, installations)
	return r, err
}

// Approved reports whether the registration is already deleted, and nothing is left to approve.
func (r *Removal) Approved() bool {
	registration := r.found.registration
	if registration == nil || registration.DeletionTimestamp == nil || r.letGo {
		return false
	}
	return r.Orphans() || !slices.ContainsFunc(r.shown, func(i *install.ControllerInstallation) bool {
		return i.DeletionTimestamp == nil && len(i.Spec.Reasons) > 0 && !state.DeletionApproved(i, registration)
	})
}

// Orphans reports whether the releases stay behind.
func (r *Removal) Orphans() bool { return r.letGo || orphans(r.found.registration) }

func orphans(r *install.ControllerRegistration) bool {
	return r != nil && r.Spec.Removal.Policy == install.RemovalOrphan
}

// Paused reports whether the hub would leave the releases in place for now.
func (r *Removal) Paused() bool {
	return r.found.registration != nil && common.HasFlag(r.found.registration, common.AnnotationPaused)
}

// Delete deletes the objects that PrepareRemoval saw, and no successor of them. Only then does it
// approve the installations that it saw, so that a failure leaves no approval on a live registration's.
func (r *Removal) Delete(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	if r.letGo {
		// This comes first, since an approval that was given beforehand would let the deletion uninstall.
		patch := fmt.Appendf(nil, `{"metadata":{"uid":%q},"spec":{"removal":{"policy":%q}}}`, r.found.registration.UID, install.RemovalOrphan)
		if err := r.platform.Patch(ctx, r.found.registration, client.RawPatch(types.MergePatchType, patch)); err != nil {
			return fmt.Errorf("setting removal.policy of %s to Orphan: %w", r.name, err)
		}
	}
	var objects []client.Object
	if r.found.registration != nil {
		objects = append(objects, r.found.registration)
	}
	if r.found.deployment != nil && len(r.SharedWith) == 0 {
		objects = append(objects, r.found.deployment)
	}
	for _, object := range objects {
		err := r.platform.Delete(ctx, object, client.Preconditions{UID: new(object.GetUID())})
		if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	if r.found.registration == nil || r.Orphans() {
		return nil
	}
	if err := r.platform.ApproveRemovals(ctx, r.shown, func(*install.ControllerInstallation) string { return install.ApproveDeletion }); err != nil {
		return fmt.Errorf("%s is deleted, but not all of its removals are approved; run this again: %w", r.name, err)
	}
	return nil
}

// othersHeld returns the installations that wait for an approval which Delete has not given.
func (r *Removal) othersHeld(registration *install.ControllerRegistration, left []*install.ControllerInstallation) (held []*install.ControllerInstallation) {
	if registration.Status.Removals == nil {
		return nil
	}
	shown := make(map[types.UID]bool, len(r.shown))
	for _, i := range r.shown {
		shown[i.UID] = true
	}
	for _, i := range left {
		if !shown[i.UID] && state.AwaitsApproval(i, registration) {
			held = append(held, i)
		}
	}
	return held
}

// Wait returns once the hub has removed every release, and the objects are gone.
func (r *Removal) Wait(ctx context.Context, progress *display.Progress) error {
	m := mirrorOf(r.platform, r.name)

	var rows []display.Row
	hubSeen := false
	err := m.Until(ctx, func() (bool, error) {
		registration, deployment := m.registrations.One(), m.deployments.One()
		gone := (registration == nil || registration.DeletionTimestamp == nil) && (deployment == nil || deployment.DeletionTimestamp == nil)
		var left []*install.ControllerInstallation
		if !gone {
			left = platform.FromRegistration(m.installations.List())
		}
		rows = r.rows(left)
		progress.Show(display.Count(len(left), "release")+" left", rows)
		if registration != nil && !gone {
			verdict := state.Of(registration)
			if verdict.State == state.Paused {
				return false, fmt.Errorf("the ControllerRegistration %s is paused: %s", r.name, verdict.Cause())
			}
			if held := r.othersHeld(registration, left); len(held) > 0 {
				return false, fmt.Errorf("%s still has %s that this command did not show, on %s: to approve that too, run `trellis uninstall %[1]s` again",
					r.name, display.Count(len(held), "release"), display.Some(shootsOf(held)))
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

func (r *Removal) rows(left []*install.ControllerInstallation) []display.Row {
	done := "Removed"
	if r.Orphans() {
		done = "Left running"
	}
	rows := map[string]display.Row{}
	for _, shoot := range r.Shoots {
		rows[shoot] = display.Row{Name: shoot, State: done, Done: true}
	}
	for _, shoot := range r.Leaving {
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
