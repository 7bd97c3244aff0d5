package demand

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// maxDependents bounds an installation's reasons.
const maxDependents = 32

// Want is a registration that a shoot should have.
type Want struct {
	Offer   *Offer
	Reasons []install.Reason
	// Obstacle keeps the registration from the shoot or, if it is there already, is a fault to report. It is nil if all is well.
	Obstacle *Obstacle
}

// Obstacle is what stands between a shoot and something that it should have.
type Obstacle struct {
	Reason, Message string
	// Passing means that it will go without anybody's help.
	Passing bool
}

func obstacle(reason, format string, args ...any) *Obstacle {
	return &Obstacle{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

func passing(reason, format string, args ...any) *Obstacle {
	o := obstacle(reason, format, args...)
	o.Passing = true
	return o
}

// electPrimaries picks the one primary of each needed pair. Whoever does the work already goes on doing it.
func (d *Decision) electPrimaries() {
	for _, need := range d.Needs {
		best := 0
		consider := func(name string, installation *install.ControllerInstallation) {
			claim := 1
			if installation != nil && isPrimary(installation, need.Pair) {
				if claim++; ExistsFor(installation, need.Pair) {
					claim++
				}
			}
			if claim > best {
				best, d.primaries[need.Pair] = claim, name
			}
		}
		for _, offer := range d.offers.sorted {
			if resource, serves := offer.resource(need.Pair); serves && resource.IsPrimary() && offer.Covers(d.state.Shoot) {
				consider(offer.Name(), d.installationOf(offer))
			}
		}
		for i := range d.state.Installations {
			if installation := &d.state.Installations[i]; d.offers.isFrozen(installation) && isPrimary(installation, need.Pair) {
				consider(installation.Spec.Source.Name, installation)
			}
		}
		if best == 0 {
			d.Unserved = append(d.Unserved, need.Pair)
		}
	}
}

// findWants gathers the registrations that the shoot should have, and then their dependencies.
func (d *Decision) findWants() {
	var unvisited []*Want
	for _, offer := range d.offers.sorted {
		if !offer.Covers(d.state.Shoot) {
			continue
		}
		if want := d.directWant(offer); len(want.Reasons) > 0 {
			d.Wants[offer.Name()] = want
			unvisited = append(unvisited, want)
		}
	}
	pull := func(dependent string, dependencies []common.Reference) {
		for _, dependency := range dependencies {
			offer := d.offers.Get(dependency.Name)
			if offer == nil || !offer.Covers(d.state.Shoot) {
				continue
			}
			want := d.Wants[offer.Name()]
			if want == nil {
				want = &Want{Offer: offer}
				d.Wants[offer.Name()] = want
				unvisited = append(unvisited, want)
			}
			reason := install.Reason{Cause: install.CauseDependency, Dependent: dependent}
			if !slices.Contains(want.Reasons, reason) {
				want.Reasons = append(want.Reasons, reason)
			}
		}
	}
	for i := range d.state.Installations {
		// One that is frozen, or held by the guard, keeps its reasons and so its dependencies.
		if installation := &d.state.Installations[i]; installation.DeletionTimestamp.IsZero() && len(installation.Spec.Reasons) > 0 {
			pull(installation.Spec.Source.Name, installation.Spec.DependsOn)
		}
	}
	for ; len(unvisited) > 0; unvisited = unvisited[1:] {
		// What cannot come to the shoot brings nothing along.
		if want := unvisited[0]; d.installationOf(want.Offer) != nil || want.Obstacle == nil && want.Offer.Cycle == nil && d.isAvailable(want.Offer) {
			pull(want.Offer.Name(), want.Offer.Registration.Spec.DependsOn)
		}
	}
	for _, want := range d.Wants {
		boundDependents(want)
		if want.Obstacle == nil {
			want.Obstacle = d.obstacleTo(want.Offer)
		}
	}
}

// boundDependents sorts the dependents among the reasons, which come last, and keeps the first few.
func boundDependents(want *Want) {
	first := slices.IndexFunc(want.Reasons, func(reason install.Reason) bool { return reason.Cause == install.CauseDependency })
	if first >= 0 {
		slices.SortFunc(want.Reasons[first:], func(a, b install.Reason) int { return strings.Compare(a.Dependent, b.Dependent) })
		want.Reasons = want.Reasons[:min(len(want.Reasons), first+maxDependents)]
	}
}

func (d *Decision) directWant(offer *Offer) *Want {
	want := &Want{Offer: offer}
	if offer.Registration.Spec.Deployment.Policy == install.PolicyAlways {
		want.Reasons = append(want.Reasons, install.Reason{Cause: install.CauseAlways})
	}
	for _, need := range d.Needs {
		resource, serves := offer.resource(need.Pair)
		if !serves {
			continue
		}
		want.Reasons = append(want.Reasons, install.Reason{Cause: need.Cause, Resource: &need.Pair})
		if primary := d.primaries[need.Pair]; resource.IsPrimary() && primary != offer.Name() && want.Obstacle == nil {
			want.Obstacle = obstacle("SecondPrimary", "%s has the primary %s, so %s cannot be one too; set primary: false, or change a selector", need.Pair, primary, offer.Name())
		}
	}
	return want
}

func (d *Decision) isAvailable(offer *Offer) bool {
	return !offer.paused() && offer.admits(d.state.Shoot)
}

// obstacleTo returns what keeps an offer from being installed now. Only a cycle matters once it is there.
func (d *Decision) obstacleTo(offer *Offer) *Obstacle {
	switch {
	case offer.Cycle != nil:
		return offer.CycleObstacle()
	case d.installationAt(offer) != nil:
		return nil
	case offer.paused():
		return passing("Paused", "ControllerRegistration %s is paused", offer.Name())
	case !offer.admits(d.state.Shoot):
		return passing("DeploymentNotReady", "ControllerDeployment %s of %s is missing or not ready", offer.Registration.Spec.Deployment.DeploymentRef.Name, offer.Name())
	}
	for _, ref := range offer.Registration.Spec.DependsOn {
		dependency := d.offers.Get(ref.Name)
		switch {
		case dependency == nil:
			return obstacle("DependencyMissing", "%s depends on %s, and there is no such ControllerRegistration", offer.Name(), ref.Name)
		case !dependency.Covers(d.state.Shoot):
			return obstacle("DependencyMissing", "%s depends on %s, which cannot come to this shoot: %s", offer.Name(), ref.Name, d.whyNotCovered(dependency))
		case dependency.Cycle != nil:
			return dependency.CycleObstacle()
		}
		installation := d.installationOf(dependency)
		if installation == nil || !installation.DeletionTimestamp.IsZero() || !installation.Status.IsTrue(common.ConditionReady, installation.Generation) {
			return passing("WaitingForDependency", "%s waits for %s to be ready", offer.Name(), ref.Name)
		}
	}
	return nil
}

// CycleObstacle names the offer's cycle.
func (o *Offer) CycleObstacle() *Obstacle {
	return obstacle("DependencyCycle", "dependsOn has a cycle: %s; remove one of these", strings.Join(o.Cycle, " → "))
}

// installationOf returns an installation that the offer has on the shoot, if possible that of its present release.
func (d *Decision) installationOf(offer *Offer) *install.ControllerInstallation {
	var found *install.ControllerInstallation
	for i := range d.state.Installations {
		if installation := &d.state.Installations[i]; installation.Spec.Source == offer.Source() && (found == nil || installation.Spec.Release == offer.Release) {
			found = installation
		}
	}
	return found
}

// installationAt returns the offer's installation of its present release, unless that is being deleted.
func (d *Decision) installationAt(offer *Offer) *install.ControllerInstallation {
	if installation := d.installationOf(offer); installation != nil && installation.Spec.Release == offer.Release && installation.DeletionTimestamp.IsZero() {
		return installation
	}
	return nil
}
