// Package demand decides which installations a shoot should have. It is pure: it reads and writes nothing.
package demand

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/names"
)

// Decision is what to do about one shoot's installations, and why.
type Decision struct {
	// Create holds new installations, and Update edited copies of existing ones. They are carried out in this order.
	Create, Update, Delete []*install.ControllerInstallation

	// Needs is the shoot's demand, and Unserved the part of it that has no primary.
	Needs    []Need
	Unserved []install.Pair
	// Wants holds the registrations that the shoot should have, by name.
	Wants map[string]*Want
	// Holds says what keeps each unwanted installation, by its name.
	Holds map[string]*Obstacle

	state     State
	offers    Offers
	primaries map[install.Pair]string
}

// InstallationName names the one installation that a release on a shoot can have.
func InstallationName(shoot string, release install.Release) string {
	return names.Suffixed(shoot+"-"+release.Name, shoot, release.Namespace, release.Name)
}

// Decide compares what is offered with what a shoot needs and has.
// What is unknown changes nothing: an installation goes only when it is known to be unwanted.
func Decide(state State, offers Offers) *Decision {
	d := &Decision{
		Needs: Needs(state, offers), Wants: map[string]*Want{}, Holds: map[string]*Obstacle{},
		state: state, offers: offers, primaries: map[install.Pair]string{},
	}
	d.electPrimaries()
	d.findWants()

	for i := range state.Installations {
		d.settle(&state.Installations[i])
	}
	for _, want := range d.wantsInOrder() {
		release := want.Offer.Release
		if want.Obstacle == nil && !slices.ContainsFunc(state.Installations, func(installation install.ControllerInstallation) bool { return installation.Spec.Release == release }) {
			d.Create = append(d.Create, d.assigned(d.emptySlot(release), want))
			d.refuseOthers(release, want.Offer.Source())
		}
	}
	return d
}

func (d *Decision) wantsInOrder() []*Want {
	wants := make([]*Want, 0, len(d.Wants))
	for _, offer := range d.offers.sorted {
		if want := d.Wants[offer.Name()]; want != nil {
			wants = append(wants, want)
		}
	}
	return wants
}

// contenders returns the wants for one release.
func (d *Decision) contenders(release install.Release) []*Want {
	return slices.DeleteFunc(d.wantsInOrder(), func(want *Want) bool { return want.Offer.Release != release })
}

// settle decides on an installation that exists.
func (d *Decision) settle(installation *install.ControllerInstallation) {
	release := installation.Spec.Release
	contenders := d.contenders(release)
	own := slices.IndexFunc(contenders, func(want *Want) bool { return want.Offer.Source() == installation.Spec.Source })
	heir := slices.IndexFunc(contenders, func(want *Want) bool { return want.Obstacle == nil })
	leaving := d.state.Shoot != nil && !d.state.Shoot.DeletionTimestamp.IsZero() && installation.Spec.Source.Kind == install.KindControllerRegistration

	switch holder := d.offers.sourceOf(installation); {
	case !installation.DeletionTimestamp.IsZero():
		d.awaitRemoval(installation, contenders)
	case leaving:
		d.retire(installation)
	case own >= 0 && holder.open && !holder.paused():
		d.update(installation, d.assigned(installation, contenders[own]))
		d.refuseOthers(release, installation.Spec.Source)
	case d.offers.isFrozen(installation), d.state.Shoot == nil && holder != nil && !holder.deleted():
		d.refuseOthers(release, installation.Spec.Source)
	case heir >= 0:
		// A handover changes only the installation, so the release is upgraded in place.
		d.update(installation, d.assigned(installation, contenders[heir]))
		d.refuseOthers(release, contenders[heir].Offer.Source())
	case len(contenders) > 0:
		d.update(installation, d.relieved(installation))
		next := contenders[0]
		d.Holds[installation.Name] = &Obstacle{Reason: "AwaitingHandover", Message: "it stays for " + next.Offer.Name() + " to take over: " + next.Obstacle.Message, Passing: next.Obstacle.Passing}
	default:
		d.retire(installation)
	}
}

func (d *Decision) refuseOthers(release install.Release, holder install.Source) {
	for _, want := range d.contenders(release) {
		if want.Offer.Source() != holder && (want.Obstacle == nil || want.Obstacle.Passing) {
			want.Obstacle = obstacle(install.ReasonConflict, "ControllerRegistration %s wants release %s, which %s %s has; change a selector or a releaseName",
				want.Offer.Name(), release, holder.Kind, holder.Name)
		}
	}
}

func (d *Decision) update(before, after *install.ControllerInstallation) (changed bool) {
	if changed = !equality.Semantic.DeepEqual(before.Spec, after.Spec); changed {
		d.Update = append(d.Update, after)
	}
	return changed
}

// assigned returns a copy of an installation that records a want.
func (d *Decision) assigned(installation *install.ControllerInstallation, want *Want) *install.ControllerInstallation {
	installation = installation.DeepCopy()
	offer, spec := want.Offer, &installation.Spec
	handedOver := spec.Source != offer.Source()
	metav1.SetMetaDataLabel(&installation.ObjectMeta, install.LabelSource, offer.Name())
	spec.Source, spec.Reasons, spec.ExtensionType, spec.Serves = offer.Source(), want.Reasons, offer.extensionType(), nil
	for _, resource := range offer.Registration.Spec.Resources {
		primary, needed := d.primaries[resource.Pair]
		spec.Serves = append(spec.Serves, install.Duty{Pair: resource.Pair, Primary: resource.IsPrimary() && (!needed || primary == offer.Name())})
	}
	// Undoing an edit clears the hold, and any approval of it.
	if spec.Removal != nil || handedOver {
		spec.Removal = nil
		delete(installation.Annotations, install.AnnotationApproveRemoval)
	}
	if spec.DeletionPolicy = ""; offer.orphans() {
		spec.DeletionPolicy = fleet.DeletionPolicyOrphan
	}
	if offer.Cycle == nil {
		spec.DependsOn = slices.Clone(offer.Registration.Spec.DependsOn)
	}
	return installation
}

func (d *Decision) emptySlot(release install.Release) *install.ControllerInstallation {
	shoot := d.state.Shoot
	return &install.ControllerInstallation{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:  shoot.Namespace,
			Name:       InstallationName(shoot.Name, release),
			Labels:     map[string]string{install.LabelShoot: shoot.Name},
			Finalizers: []string{common.Finalizer},
		},
		Spec: install.ControllerInstallationSpec{ShootRef: common.Reference{Name: shoot.Name}, Release: release},
	}
}
