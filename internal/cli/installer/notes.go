package installer

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/platform"
	"github.com/trellis-hub/trellis/internal/view/state"
)

// Notes returns what the user may not expect of the change. Call it before Write.
func (c *Change) Notes(ctx context.Context) ([]string, error) {
	var notes []string
	if c.manifests == nil && floats(c.deployment.Spec.Helm.Chart) {
		notes = append(notes, "No exact version is given. The hub keeps the chart that it first finds until the URL, --version or --digest changes, so running this again does not upgrade it.")
	}
	if c.registration.Spec.Deployment.Policy == install.PolicyOnDemand {
		notes = append(notes, c.registration.Name+" keeps its policy OnDemand: of the selected shoots, only those that need it get it.")
	}
	if c.selectorChanges() {
		describe := func(r *install.ControllerRegistration) string {
			return cmp.Or(state.SelectorText(r.Spec.Deployment.ShootSelector), "every shoot")
		}
		notes = append(notes, fmt.Sprintf("The selection changes from %s to %s.", describe(c.before.registration), describe(c.registration)))
	}
	if common.HasFlag(c.after.registration, common.AnnotationPaused) || common.HasFlag(c.after.deployment, common.AnnotationPaused) {
		notes = append(notes, fmt.Sprintf("%s is paused: nothing happens until its annotation %s is removed.", c.deployment.Name, common.AnnotationPaused))
	}
	if common.HasFlag(c.after.registration, install.AnnotationRolloutPaused) {
		notes = append(notes, fmt.Sprintf("The rollout of %s is paused: no shoot changes until `trellis rollout resume %[1]s`.", c.registration.Name))
	}
	if before := c.before.deployment; before != nil && len(before.Spec.Settings().Patches) > 0 && len(c.deployment.Spec.Settings().Patches) == 0 {
		notes = append(notes, "This drops the deployment's patches. To keep them, give --patch with every run.")
	}
	if slices.ContainsFunc(c.exact().Spec.Settings().Overrides, func(o install.Override) bool { return o.Chart != nil }) {
		notes = append(notes, fmt.Sprintf("The shoots of an override with a chart keep that chart. To change it, run `kubectl edit controllerdeployment %s`.", c.deployment.Name))
	}
	notes = slices.Concat(notes, c.manifestNotes(), c.paceNotes(), c.resourceNotes(ctx))
	reach, err := c.reachNotes(ctx)
	if apierrors.IsForbidden(err) {
		return append(notes, "The effect on the fleet is unknown: "+err.Error()), nil
	}
	return append(notes, reach...), err
}

func (c *Change) reachNotes(ctx context.Context) ([]string, error) {
	var notes []string
	selected, err := c.selectedShoots(ctx)
	if err != nil {
		return nil, err
	}
	if len(selected) == 0 {
		notes = append(notes, "The selection matches no shoot. Shoots that match later get the release then; `trellis status -A` shows their labels.")
	}
	if passed := slices.DeleteFunc(c.readOnlyShoots(ctx), func(shoot string) bool { return !selected[shoot] }); len(passed) > 0 {
		notes = append(notes, "These shoots are read-only, and get nothing until they are registered again without --read-only: "+display.Some(passed)+".")
	}
	if c.before.deployment != nil && c.deploymentChanges() {
		others, err := otherUsers(ctx, c.platform, c.deployment.Name)
		if err != nil {
			return nil, err
		}
		if len(others) > 0 {
			notes = append(notes, "These registrations use the same deployment, and change with it: "+display.Some(others)+".")
		}
	}
	if c.before.registration == nil {
		return notes, nil
	}
	installations, err := platform.ListInstallations(ctx, c.platform, c.registration.Name)
	if err != nil {
		return nil, err
	}
	removed := removals(installations, selected, demand.ReleaseOf(c.registration.Name, *c.after.deployment.Spec.Settings()))
	if len(removed) > 0 {
		notes = append(notes, removalNote(c.after.registration, removed))
	}
	if orphans(c.after.registration) {
		return notes, nil
	}
	// Where only the release's name changes, the new release takes over its duties.
	holds, err := holdNotes(ctx, c.platform, slices.DeleteFunc(removed, func(i *install.ControllerInstallation) bool { return selected[state.ShootOf(i)] }))
	return append(notes, holds...), err
}

func removalNote(r *install.ControllerRegistration, removed []*install.ControllerInstallation) string {
	what := fmt.Sprintf("This leaves %s unwanted, on %s.", display.Count(len(removed), "release"), display.Some(shootsOf(removed)))
	switch budget := int(r.Spec.Removal.BudgetPerHour); {
	case orphans(r):
		return what + " With removal.policy Orphan such releases stay, and the hub stops managing them."
	case len(removed) <= budget:
		return fmt.Sprintf("%s Such releases are uninstalled without approval if the budget of %d an hour has room, and else keep running until approved with `trellis rollout approve %s`.", what, budget, r.Name)
	}
	return fmt.Sprintf("%s Such releases keep running until approved with `trellis rollout approve %s`.", what, r.Name)
}

// selectedShoots returns namespace/name of the shoots that the new registration reaches.
func (c *Change) selectedShoots(ctx context.Context) (map[string]bool, error) {
	offer := demand.NewOffer(c.after.registration, nil, nil)
	if offer.Invalid != nil {
		return nil, offer.Invalid
	}
	var shoots fleet.ShootList
	if err := c.platform.List(ctx, &shoots); err != nil {
		return nil, err
	}
	selected := map[string]bool{}
	for i := range shoots.Items {
		if shoot := &shoots.Items[i]; offer.Selects(shoot) {
			selected[client.ObjectKeyFromObject(shoot).String()] = true
		}
	}
	return selected, nil
}

// removals returns the installations that are wanted now, and no longer after the change.
func removals(installations []*install.ControllerInstallation, selected map[string]bool, release install.Release) []*install.ControllerInstallation {
	var removed []*install.ControllerInstallation
	for _, i := range installations {
		if i.DeletionTimestamp == nil && len(i.Spec.Reasons) > 0 && (!selected[state.ShootOf(i)] || i.Spec.Release != release) {
			removed = append(removed, i)
		}
	}
	return removed
}
