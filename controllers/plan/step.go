package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/inputs"
	"github.com/trellis-hub/trellis/internal/lookup"
	"github.com/trellis-hub/trellis/internal/plan"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

// step is one change to one release, before the shoot has been asked about it.
type step struct {
	plan.Entry
	fate *plan.Fate
	// assigned is the revision that the installation has now, or nil.
	assigned *install.DeploymentRevision
	// values are nil for a removal.
	values     *inputs.Resolved
	needsShoot bool
	readOnly   bool
	// afterOthers means that a dependency changes first.
	afterOthers bool
}

// classify returns nil if a release stays as it is.
func (p *proposal) classify(ctx context.Context, shoot *fleet.Shoot, fate *plan.Fate) (*step, error) {
	s := &step{fate: fate, readOnly: shoot.IsReadOnly(), Entry: plan.Entry{
		Shoot:  client.ObjectKeyFromObject(shoot),
		Change: install.ReleaseChange{Registration: fate.Registration(), Release: fate.Release().String(), Verdict: install.VerdictPlanned},
	}}
	if before := fate.Before; before != nil && before.Spec.RevisionRef != nil {
		var err error
		if s.assigned, err = lookup.Find[install.DeploymentRevision](ctx, p.Client, types.NamespacedName{Name: before.Spec.RevisionRef.Name}, client.UnsafeDisableDeepCopy); err != nil {
			return nil, err
		}
		if running := before.Status.Running; running != nil {
			s.Change.From = running.Name + " " + running.Version
		}
	}
	if reconciler.IsPaused(shoot) {
		s.note("the Shoot is paused, so this waits")
	}
	if s.readOnly {
		s.note("the Shoot is read-only, so this waits")
	}
	for _, exception := range exceptionsOf(shoot, fate) {
		s.note("it is %s, so this waits", exception)
	}
	if present := p.present.Get(fate.Registration()); present != nil && reconciler.IsPaused(present.Registration) {
		s.note("the registration is paused, so this waits")
	}
	switch {
	case fate.Offer != nil:
		return p.classifyWanted(ctx, shoot, s)
	case fate.Before.Spec.RevisionRef == nil, fate.After != nil && fate.Hold == nil:
		return nil, nil
	case fate.Orphaned:
		s.Change.Action = install.ReleaseOrphan
	default:
		s.Change.Action, s.needsShoot = install.ReleaseRemove, true
	}
	if hold := fate.Hold; hold != nil {
		if s.Change.AwaitsApproval = hold.Reason == demand.ReasonAwaitingApproval && fate.Held != nil; !s.Change.AwaitsApproval {
			s.note("%s", hold.Message)
		}
	}
	return s, nil
}

func (p *proposal) classifyWanted(ctx context.Context, shoot *fleet.Shoot, s *step) (_ *step, err error) {
	fate, offer := s.fate, s.fate.Offer
	if s.Change.Action = install.ReleaseUpgrade; s.Change.From == "" {
		s.Change.Action = install.ReleaseInstall
	}
	if fate.Obstacle != nil {
		verdict := install.VerdictFails
		if fate.Obstacle.Passing {
			verdict = install.VerdictUnknown
		}
		s.Entry = *s.ending(verdict, fate.Obstacle.Message)
		return s, nil
	}
	chart, _ := p.Inputs.Chart(offer.Revision, shoot)
	s.Change.To = chart.Name + " " + chart.Version
	if err := p.pace(ctx, shoot, s); err != nil {
		return nil, err
	}
	s.values, err = p.Inputs.Resolve(ctx, offer.Revision, shoot, fate.After.Spec.ExtensionType)
	if _, invalid := errors.AsType[inputs.InvalidError](err); invalid {
		s.Entry = *s.ending(install.VerdictFails, "the values cannot be completed: "+err.Error())
		return s, nil
	} else if err != nil {
		return nil, err
	}

	before := fate.Before
	if s.isHandover() {
		s.note("it is taken over from %s", before.Spec.Source.Name)
	}
	s.needsShoot = s.assigned == nil || s.assigned.Spec.Helm.ChartWith(before.Spec.ChartDigest).Digest != chart.Digest || before.Spec.InputsDigest != s.values.Digest ||
		!before.Status.IsTrue(install.ConditionInstalled, before.Generation)
	if !s.needsShoot {
		entry := s.unchanged()
		if entry == nil {
			return nil, nil
		}
		s.Entry = *entry
	}
	return s, nil
}

func (s *step) isHandover() bool {
	return s.fate.Before != nil && s.fate.Before.Spec.Source != s.fate.Offer.Source()
}

// unchanged returns what is left of a step whose release already has the content: a handover, or nil.
func (s *step) unchanged() *plan.Entry {
	if !s.isHandover() {
		return nil
	}
	entry := s.Entry
	entry.Change.Action = install.ReleaseHandover
	return &entry
}

// followDependencies notes the dependencies that change on the same shoot.
func (s *step) followDependencies(onShoot []*step) {
	if s.values == nil {
		return
	}
	for _, other := range onShoot {
		if other.values != nil && other.needsShoot && slices.Contains(s.fate.After.Spec.DependsOn, common.Reference{Name: other.Change.Registration}) {
			s.afterOthers = true
			s.note("it depends on %s, which the dry run saw as it is now", other.Change.Registration)
		}
	}
}

func (s *step) note(format string, args ...any) {
	s.Change.Notes = append(s.Change.Notes, reconciler.Shorten(fmt.Sprintf(format, args...)))
}
