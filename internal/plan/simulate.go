// Package plan works out what an edit would do, and puts it into a form that is safe to show.
// It is pure: it reads and writes nothing.
package plan

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/demand"
)

// maxRounds is far more than any chain of dependencies needs.
const maxRounds = 256

// Fate is where one release of a shoot ends up.
type Fate struct {
	// Before is nil for a release that is new, and After for one that goes or cannot come.
	Before, After *install.ControllerInstallation
	// Offer is what the release would be made from. It is nil if it goes, or is left as it is.
	Offer *demand.Offer
	// Obstacle keeps a wanted release from the shoot.
	Obstacle *demand.Obstacle
	// Hold is what an unwanted release waits for.
	Hold *demand.Obstacle
	// Held is the installation as the removal guard has marked it, if it has.
	Held *install.ControllerInstallation
	// Orphaned means that the installation goes and the release stays.
	Orphaned bool
}

// Release names the release.
func (f *Fate) Release() install.Release {
	if f.Offer != nil {
		return f.Offer.Release
	}
	return f.Before.Spec.Release
}

// Registration names the registration that wants the release, or else the one that had it.
func (f *Fate) Registration() string {
	if f.Offer != nil {
		return f.Offer.Name()
	}
	return f.Before.Spec.Source.Name
}

// SameEnd reports whether two simulations leave a release alike. The other fate may be nil.
func (f *Fate) SameEnd(other *Fate) bool {
	revision := func(fate *Fate) string {
		if fate.Offer == nil || fate.Offer.Revision == nil {
			return ""
		}
		return fate.Offer.Revision.Name
	}
	return other != nil && (f.After == nil) == (other.After == nil) && f.Registration() == other.Registration() && revision(f) == revision(other)
}

// Key tells the fates of one shoot apart. Several registrations can be kept from the same release.
func (f *Fate) Key() string {
	if f.Obstacle != nil {
		return f.Release().String() + " " + f.Registration()
	}
	return f.Release().String()
}

// Simulate repeats demand's decision until nothing changes, as if every install
// succeeded and every removal were let through. It returns the fates by Key.
func Simulate(state demand.State, offers demand.Offers) map[string]*Fate {
	s := simulation{state: state, fates: map[string]*Fate{}}
	s.state.Installations = nil
	for i := range state.Installations {
		// One that is being deleted goes whatever the edit.
		if before := &state.Installations[i]; before.DeletionTimestamp.IsZero() {
			s.fates[before.Name] = &Fate{Before: before}
			s.put(before)
		}
	}
	decision := demand.Decide(s.state, offers)
	for round := 0; round < maxRounds && s.carryOut(decision); round++ {
		decision = demand.Decide(s.state, offers)
	}

	fates := map[string]*Fate{}
	placed := map[string]bool{}
	for _, fate := range s.fates {
		if fate.After != nil {
			spec := fate.After.Spec
			if want := decision.Wants[spec.Source.Name]; want != nil && want.Offer.Source() == spec.Source && want.Offer.Release == spec.Release {
				if placed[spec.Source.Name] = true; want.Offer.IsOpen() {
					fate.Offer = want.Offer
				}
			}
		}
		if fate.Before != nil || fate.Offer != nil {
			fates[fate.Key()] = fate
		}
	}
	for name, want := range decision.Wants {
		if !placed[name] && want.Obstacle != nil {
			fate := &Fate{Offer: want.Offer, Obstacle: want.Obstacle}
			fates[fate.Key()] = fate
		}
	}
	return fates
}

type simulation struct {
	state demand.State
	// fates are keyed by installation name.
	fates map[string]*Fate
}

// carryOut reports whether it has changed anything.
func (s *simulation) carryOut(decision *demand.Decision) bool {
	for name, hold := range decision.Holds {
		if fate := s.fates[name]; fate.Hold == nil || hold.Reason == demand.ReasonAwaitingApproval {
			fate.Hold = hold
		}
	}
	for _, installation := range slices.Concat(decision.Create, decision.Update) {
		s.put(installation)
	}
	for _, installation := range decision.Delete {
		s.remove(installation.Name)
	}
	if len(decision.Create)+len(decision.Update)+len(decision.Delete) > 0 {
		return true
	}
	// What is left waits for a person or for the shoot. Letting it go shows what follows.
	for _, name := range slices.Sorted(maps.Keys(decision.Holds)) {
		if reason := decision.Holds[name].Reason; reason == demand.ReasonAwaitingApproval || reason == install.ConditionRequired {
			s.remove(name)
			return true
		}
	}
	return false
}

// put stores an installation as ready, so that its dependents follow.
func (s *simulation) put(installation *install.ControllerInstallation) {
	ready := installation.DeepCopy()
	meta.SetStatusCondition(&ready.Status.Conditions, metav1.Condition{Type: common.ConditionReady, Status: metav1.ConditionTrue, ObservedGeneration: ready.Generation})
	s.state.Installations = append(s.without(ready.Name), *ready)
	if s.fates[ready.Name] == nil {
		s.fates[ready.Name] = &Fate{}
	}
	s.fates[ready.Name].After = ready
}

func (s *simulation) remove(name string) {
	fate := s.fates[name]
	if fate.After.Spec.Removal != nil {
		fate.Held = fate.After
	}
	fate.Orphaned, fate.After = orphans(s.state, fate.After), nil
	s.state.Installations = s.without(name)
}

// without copies, since a decision points into the list.
func (s *simulation) without(name string) []install.ControllerInstallation {
	return slices.DeleteFunc(slices.Clone(s.state.Installations), func(other install.ControllerInstallation) bool { return other.Name == name })
}

func orphans(state demand.State, installation *install.ControllerInstallation) bool {
	return installation.Spec.DeletionPolicy == fleet.DeletionPolicyOrphan || common.HasFlag(state.Shoot, fleet.AnnotationAbandon)
}
