// Package demand decides which installations a shoot should have. It is pure: it reads and writes nothing.
package demand

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/names"
)

// Decision is what to do about one shoot's installations.
type Decision struct {
	// Create holds new installations. Update holds edited copies of existing ones.
	Create, Update, Delete []*install.ControllerInstallation
	Conflicts              []Conflict
}

// Conflict is a registration that wants a release which something else has.
type Conflict struct {
	Registration string
	Release      install.Release
	Holder       install.Source
}

// InstallationName names the one installation that a release on a shoot can have.
func InstallationName(shoot string, release install.Release) string {
	readable := shoot + "-" + release.Name
	return names.Suffixed(readable, shoot, release.Namespace, release.Name)
}

// Decide compares what is offered with what a shoot has. The shoot is nil if it does not exist.
// What is unknown changes nothing: an installation goes only when it is known to be unwanted.
func Decide(shoot *fleet.Shoot, offers Offers, existing []install.ControllerInstallation) Decision {
	contenders := map[install.Release][]*Offer{}
	for _, offer := range offers.oldestFirst() {
		if offer.Wants(shoot) && offer.admits(shoot) {
			contenders[offer.Release] = append(contenders[offer.Release], offer)
		}
	}

	var d Decision
	for i := range existing {
		installation := &existing[i]
		release := installation.Spec.Release
		waiting := contenders[release]
		delete(contenders, release)
		switch holder := offers.sourceOf(installation); {
		case !installation.DeletionTimestamp.IsZero():
			// The removal finishes first. Its end leads to another decision.
		case offers.Keeps(shoot, installation):
			if slices.Contains(waiting, holder) {
				d.assign(installation, holder)
			}
			d.refuse(waiting, installation.Spec.Source)
		case len(waiting) > 0:
			d.assign(installation, waiting[0])
			d.refuse(waiting, waiting[0].Source())
		default:
			d.Delete = append(d.Delete, installation)
		}
	}
	for _, waiting := range contenders {
		d.Create = append(d.Create, newInstallation(shoot, waiting[0]))
		d.refuse(waiting, waiting[0].Source())
	}
	slices.SortFunc(d.Create, func(a, b *install.ControllerInstallation) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortFunc(d.Conflicts, func(a, b Conflict) int { return cmp.Compare(a.Registration, b.Registration) })
	return d
}

// Keeps reports whether an installation stays with its source.
func (o Offers) Keeps(shoot *fleet.Shoot, installation *install.ControllerInstallation) bool {
	holder := o.sourceOf(installation)
	switch {
	case installation.Spec.Source.Kind != install.KindControllerRegistration:
		return true
	case shoot != nil && !shoot.DeletionTimestamp.IsZero():
		return false
	case holder == nil:
		// A restore may not have reached the registration yet. What never had a revision has nothing to lose.
		return installation.Spec.RevisionRef != nil
	case holder.paused():
		return true
	case !holder.Registration.DeletionTimestamp.IsZero():
		return false
	case shoot == nil, !holder.settled:
		return true
	}
	return holder.Wants(shoot) && holder.Release == installation.Spec.Release
}

func (d *Decision) refuse(waiting []*Offer, holder install.Source) {
	for _, offer := range waiting {
		if offer.Source() != holder {
			d.Conflicts = append(d.Conflicts, Conflict{Registration: offer.Registration.Name, Release: offer.Release, Holder: holder})
		}
	}
}

// assign gives an installation to an offer. A handover changes no more than this, so the release is upgraded in place.
func (d *Decision) assign(installation *install.ControllerInstallation, offer *Offer) {
	if installation.Spec.Source == offer.Source() && installation.Spec.ExtensionType == offer.ExtensionType() {
		return
	}
	updated := installation.DeepCopy()
	setSource(updated, offer)
	d.Update = append(d.Update, updated)
}

func setSource(installation *install.ControllerInstallation, offer *Offer) {
	installation.Spec.Source, installation.Spec.ExtensionType = offer.Source(), offer.ExtensionType()
	metav1.SetMetaDataLabel(&installation.ObjectMeta, install.LabelSource, offer.Registration.Name)
}

func newInstallation(shoot *fleet.Shoot, offer *Offer) *install.ControllerInstallation {
	installation := &install.ControllerInstallation{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:  shoot.Namespace,
			Name:       InstallationName(shoot.Name, offer.Release),
			Labels:     map[string]string{install.LabelShoot: shoot.Name},
			Finalizers: []string{common.Finalizer},
		},
		Spec: install.ControllerInstallationSpec{ShootRef: common.Reference{Name: shoot.Name}, Release: offer.Release},
	}
	setSource(installation, offer)
	return installation
}
