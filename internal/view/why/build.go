package why

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/rollout"
	"github.com/trellis-hub/trellis/internal/tenancy"
	"github.com/trellis-hub/trellis/internal/view/state"
)

// Explain describes a shoot that exists.
func Explain(shoot demand.State, offers demand.Offers) *Explanation {
	decision := demand.Decide(shoot, offers)
	e := &Explanation{
		Shoot: client.ObjectKeyFromObject(shoot.Shoot).String(), Verdict: state.OfShoot(shoot.Shoot),
		Unserved: append([]install.Pair{}, decision.Unserved...), Installations: []Installation{}, Absent: []Absent{}, Extensions: []Extension{},
	}
	present := map[install.Source]bool{}
	var installations []*install.ControllerInstallation
	for i := range shoot.Installations {
		installations = append(installations, &shoot.Installations[i])
		present[shoot.Installations[i].Spec.Source] = true
		e.Installations = append(e.Installations, describe(&shoot.Installations[i], decision, offers))
	}
	for _, offer := range offers.All() {
		if present[offer.Source()] {
			continue
		}
		cause := cmp.Or(causeOf(decision.WhyNot(offer)), &Cause{"Pending", "nothing keeps it away; if this lasts, check that a hub is running and that the Shoot is not paused"})
		e.Absent = append(e.Absent, Absent{Name: offer.Name(), Wanted: decision.Wants[offer.Name()] != nil, Cause: *cause})
	}
	for _, result := range shoot.Shoot.Status.Extensions {
		e.Extensions = append(e.Extensions, Extension{Type: result.Type, Ready: result.Ready, Cause: Cause{result.Reason, result.Message}})
	}
	slices.SortFunc(e.Installations, func(a, b Installation) int {
		return cmp.Or(cmp.Compare(a.Source.Name, b.Source.Name), cmp.Compare(a.Name, b.Name))
	})
	slices.SortFunc(e.Absent, func(a, b Absent) int { return cmp.Compare(a.Name, b.Name) })
	e.addTenants(shoot.Shoot)
	e.Exceptions = append([]state.Exception{}, state.ExceptionsOn(shoot.Shoot, installations, time.Now())...)
	return e
}

func (e *Explanation) addTenants(shoot *fleet.Shoot) {
	marks := tenancy.Marks(shoot)
	e.Tenants, e.ReservedFor = []Tenant{}, shoot.Annotations[fleet.AnnotationReservedFor]
	for _, binding := range slices.Sorted(maps.Keys(marks)) {
		e.Tenants = append(e.Tenants, Tenant{Binding: binding, Tenancy: marks[binding]})
	}
	if claim, released := shoot.Annotations[fleet.AnnotationReleased]; released {
		e.Released = &claim
	}
}

func describe(in *install.ControllerInstallation, decision *demand.Decision, offers demand.Offers) Installation {
	entry := Installation{
		Name: in.Name, Source: in.Spec.Source, Release: in.Spec.Release, Verdict: state.OfInstallation(in, nil),
		Reasons: []Reason{}, Hold: causeOf(decision.Holds[in.Name]),
	}
	if in.Status.Running != nil {
		entry.RunningVersion = in.Status.Running.Version
	}
	for _, reason := range in.Spec.Reasons {
		entry.Reasons = append(entry.Reasons, Reason{reason, demand.Describe(reason)})
	}
	if required := state.Required(in); required != nil {
		entry.Required = &Cause{required.Reason, required.Message}
	}
	if in.Spec.Source.Kind != install.KindControllerRegistration {
		return entry
	}
	isIt := func(other *install.ControllerInstallation) bool { return other.Name == in.Name }
	switch want := decision.Wants[in.Spec.Source.Name]; {
	case want != nil:
		entry.Fault, entry.Rollout = causeOf(want.Obstacle), rolloutOf(in, want.Offer)
	case entry.Hold == nil && in.DeletionTimestamp == nil && !slices.ContainsFunc(slices.Concat(decision.Update, decision.Delete), isIt):
		entry.Hold = whyFrozen(in.Spec.Source.Name, offers)
	}
	return entry
}

// rolloutOf is nil where the rollout keeps nothing from an installation.
func rolloutOf(in *install.ControllerInstallation, offer *demand.Offer) *Cause {
	r := offer.Registration
	verdict, _ := state.OfInstall(r, offer.Deployment)
	switch run := r.Status.Rollout; {
	case run == nil || verdict.State == state.Pending || in.Spec.Pin != nil:
		return nil
	case state.HasStopped(run.Phase):
		return &Cause{string(run.Phase), fmt.Sprintf("run %d is %s: %s", run.Run, run.Phase, verdict.Cause())}
	case common.HasFlag(r, install.AnnotationRolloutPaused):
		return &Cause{rollout.WaitPaused, "it is paused until `trellis rollout resume " + r.Name + "`"}
	case !state.Same(in.Spec.RevisionRef, r.Status.RevisionRef):
		return &Cause{state.ReasonNotUpdated, strings.TrimSuffix(fmt.Sprintf("run %d has not reached this shoot: %s", run.Run, verdict.Cause()), ": ")}
	}
	return nil
}

// whyFrozen is for an installation that nothing wants, and that the hub leaves alone all the same.
func whyFrozen(registration string, offers demand.Offers) *Cause {
	switch offer := offers.Get(registration); {
	case offer == nil:
		return &Cause{"RegistrationMissing", "there is no ControllerRegistration " + registration + "; restore it, or delete the installation"}
	case common.HasFlag(offer.Registration, common.AnnotationPaused):
		return &Cause{"Paused", "ControllerRegistration " + registration + " is paused"}
	case offer.Invalid != nil:
		return &Cause{"InvalidSelector", offer.Invalid.Error()}
	default:
		return &Cause{"DeploymentNotReady", "nothing is removed while ControllerDeployment " + offer.Registration.Spec.Deployment.DeploymentRef.Name + " is missing or not ready"}
	}
}

func causeOf(obstacle *demand.Obstacle) *Cause {
	if obstacle == nil {
		return nil
	}
	return &Cause{obstacle.Reason, obstacle.Message}
}
