package demand

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// retire takes an unwanted installation out in two steps. First its spec says so, and what becomes of
// the release, which makes the installer list afresh; it is deleted when nothing holds it any more.
func (d *Decision) retire(installation *install.ControllerInstallation) {
	if d.uninstallsNothing(installation) {
		d.Delete = append(d.Delete, installation)
		return
	}
	if holder := d.offers.sourceOf(installation); holder != nil && holder.orphans() {
		orphaned := installation.DeepCopy()
		orphaned.Spec.DeletionPolicy = fleet.DeletionPolicyOrphan
		d.update(installation, orphaned)
		return
	}
	if d.guard(installation) {
		return
	}
	retired := d.retired(installation)
	hold := d.holdOn(installation, retired)
	if hold != nil {
		d.Holds[installation.Name] = hold
	}
	if changed := d.update(installation, retired); !changed && hold == nil {
		d.Delete = append(d.Delete, installation)
	}
}

// relieved returns a copy of an unwanted installation without the duties that have passed on.
func (d *Decision) relieved(installation *install.ControllerInstallation) *install.ControllerInstallation {
	relieved := installation.DeepCopy()
	relieved.Spec.Serves = slices.DeleteFunc(relieved.Spec.Serves, func(duty install.Duty) bool { return d.isRelieved(installation, duty) })
	return relieved
}

func (d *Decision) needs(pair install.Pair) bool {
	return slices.ContainsFunc(d.Needs, func(need Need) bool { return need.Pair == pair })
}

// retired also drops the reasons, and lets the deletion uninstall.
func (d *Decision) retired(installation *install.ControllerInstallation) *install.ControllerInstallation {
	retired := d.relieved(installation)
	spec := &retired.Spec
	spec.DeletionPolicy = fleet.DeletionPolicyUninstall
	// Only a reason tells that an automatic extension is wanted, so it stands until another primary has it.
	spec.Reasons = nil
	for _, need := range d.Needs {
		if need.Cause == install.CauseAutoEnabled && isPrimary(retired, need.Pair) && ExistsFor(installation, need.Pair) {
			spec.Reasons = append(spec.Reasons, install.Reason{Cause: need.Cause, Resource: &need.Pair})
		}
	}
	return retired
}

// uninstallsNothing reports whether deleting the installation leaves the shoot as it is, so that no order is needed.
func (d *Decision) uninstallsNothing(installation *install.ControllerInstallation) bool {
	shoot := d.state.Shoot
	return shoot == nil || common.HasFlag(shoot, fleet.AnnotationAbandon) ||
		!shoot.DeletionTimestamp.IsZero() && shoot.Spec.DeletionPolicy != fleet.DeletionPolicyUninstall ||
		installation.Spec.DeletionPolicy == fleet.DeletionPolicyOrphan || installation.Spec.RevisionRef == nil
}

// isRelieved reports whether a pair's objects are staying, and are somebody else's work.
func (d *Decision) isRelieved(installation *install.ControllerInstallation, duty install.Duty) bool {
	if !d.needs(duty.Pair) {
		return false
	}
	return !duty.Primary || slices.ContainsFunc(d.state.Installations, func(other install.ControllerInstallation) bool {
		return other.Name != installation.Name && Serves(&other, duty.Pair)
	})
}

func (d *Decision) holdOn(installation, retired *install.ControllerInstallation) *Obstacle {
	if len(retired.Spec.Reasons) > 0 {
		return passing("AwaitingHandover", "%s is still enabled, and has no other primary yet", retired.Spec.Reasons[0].Resource)
	}
	if ServesObjects(retired) {
		required := installation.Status.Current(install.ConditionRequired, installation.Generation)
		switch {
		case required == nil:
			return passing(install.ConditionRequired, "the shoot has yet to be asked whether it holds objects to finalize")
		case required.Status != metav1.ConditionFalse:
			return passing(install.ConditionRequired, "%s", required.Message)
		}
	}
	if dependents := Dependents(installation, d.state.Installations); len(dependents) > 0 {
		return passing("NeededByDependents", "it stays for %s, which depends on it", strings.Join(dependents, " and "))
	}
	return nil
}

// Dependents returns the sources of those installations on the same shoot that must go before this one.
func Dependents(installation *install.ControllerInstallation, onShoot []install.ControllerInstallation) []string {
	source := installation.Spec.Source
	// After a change of release name, the new installation serves the dependents.
	if slices.ContainsFunc(onShoot, func(other install.ControllerInstallation) bool {
		return other.Name != installation.Name && other.Spec.Source == source && len(other.Spec.Reasons) > 0
	}) {
		return nil
	}
	dependenciesOf := func(name string) (refs []common.Reference) {
		for i := range onShoot {
			if onShoot[i].Spec.Source.Name == name {
				refs = append(refs, onShoot[i].Spec.DependsOn...)
			}
		}
		return refs
	}
	var dependents []string
	for i := range onShoot {
		other := onShoot[i].Spec
		// Edits can leave a cycle among the recorded dependencies, which must not keep its members for ever.
		if slices.Contains(other.DependsOn, common.Reference{Name: source.Name}) && pathBetween(source.Name, other.Source.Name, dependenciesOf) == nil {
			dependents = append(dependents, other.Source.Name)
		}
	}
	slices.Sort(dependents)
	return slices.Compact(dependents)
}

// awaitRemoval lets a removal finish, after which whatever wants the release gets a new installation.
func (d *Decision) awaitRemoval(installation *install.ControllerInstallation, contenders []*Want) {
	updated := d.relieved(installation)
	for _, want := range contenders {
		if want.Obstacle != nil {
			continue
		}
		want.Obstacle = passing("Removing", "release %s is being removed, and then comes back", installation.Spec.Release)
		// Objects that are wanted never go, so this removal would never finish. The next installation takes the release over as it is.
		// Without Uninstall it does so anyway, and Orphan would override the Shoot's policy if their namespace is being deleted.
		if installation.Spec.DeletionPolicy == fleet.DeletionPolicyUninstall &&
			installation.Status.IsTrue(install.ConditionRequired, installation.Generation) && want.Offer.Source() == installation.Spec.Source {
			updated.Spec.DeletionPolicy = fleet.DeletionPolicyOrphan
		}
	}
	d.update(installation, updated)
}
