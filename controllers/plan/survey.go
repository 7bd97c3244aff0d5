package plan

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/offers"
	"github.com/trellis-hub/trellis/internal/plan"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

const (
	parallelPreviews = 32
	// A preview gives up its turn after this long, so that slow shoots delay no others.
	longestTurn = 2 * time.Second
)

// survey returns every change in the fleet.
func (p *proposal) survey(ctx context.Context) ([]plan.Entry, error) {
	shoots := &fleet.ShootList{}
	if err := p.Client.List(ctx, shoots, client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	var steps []*step
	for i := range shoots.Items {
		found, err := p.stepsOn(ctx, client.ObjectKeyFromObject(&shoots.Items[i]))
		if err != nil {
			return nil, err
		}
		steps = append(steps, found...)
	}
	if err := p.applyBudgets(ctx, steps); err != nil {
		return nil, err
	}

	entries := make([]*plan.Entry, len(steps))
	turns := make(chan struct{}, parallelPreviews)
	var previews sync.WaitGroup
	for i, s := range steps {
		turns <- struct{}{}
		previews.Go(func() {
			leave := sync.OnceFunc(func() { <-turns })
			defer leave()
			defer time.AfterFunc(longestTurn, leave).Stop()
			entries[i] = p.askInTime(ctx, s)
		})
	}
	previews.Wait()

	var changes []plan.Entry
	for _, entry := range entries {
		if entry != nil {
			changes = append(changes, *entry)
		}
	}
	return changes, ctx.Err()
}

// stepsOn returns what the edit does on one shoot, as far as the platform can tell.
func (p *proposal) stepsOn(ctx context.Context, key types.NamespacedName) ([]*step, error) {
	state, err := offers.StateOf(ctx, p.Client, key)
	if err != nil || state.Shoot == nil || !state.Shoot.DeletionTimestamp.IsZero() {
		return nil, err
	}
	state.Now = time.Now()
	anyway := plan.Simulate(state, p.present)
	present := state.Shoot
	if labels, edited := p.labels[key]; edited {
		state.Shoot = present.DeepCopy()
		state.Shoot.Labels = labels
	}
	fates := plan.Simulate(state, p.proposed)

	var steps []*step
	for _, name := range slices.Sorted(maps.Keys(fates)) {
		fate := fates[name]
		// What is under way for other registrations is not this edit's doing.
		if !p.edited[fate.Registration()] && fate.SameEnd(anyway[name]) && p.sameInputs(ctx, fate, present, state.Shoot) {
			continue
		}
		for _, exception := range exceptionsOf(state.Shoot, fate) {
			p.reminders = append(p.reminders, fmt.Sprintf("%s on %s is %s", fate.Registration(), key, exception))
		}
		s, err := p.classify(ctx, state.Shoot, fate)
		if err != nil {
			return nil, err
		}
		if s != nil {
			steps = append(steps, s)
		}
	}
	for _, s := range steps {
		s.followDependencies(steps)
	}
	return steps, nil
}

// sameInputs reports whether a release's values are the same under both sets of labels.
func (p *proposal) sameInputs(ctx context.Context, fate *plan.Fate, present, proposed *fleet.Shoot) bool {
	if present == proposed || fate.Offer == nil || fate.After == nil {
		return true
	}
	digest := func(shoot *fleet.Shoot) string {
		values, err := p.Inputs.Resolve(ctx, fate.Offer.Revision, shoot, fate.After.Spec.ExtensionType)
		if err != nil {
			return ""
		}
		return values.Digest + values.ChartDigest
	}
	return digest(present) == digest(proposed)
}

// askInTime returns nil if the shoot turns out to need no change. A template cannot be interrupted, so it is not awaited.
func (p *proposal) askInTime(ctx context.Context, s *step) *plan.Entry {
	if !s.needsShoot {
		return &s.Entry
	}
	ctx, cancel := context.WithTimeout(ctx, p.shootTimeout)
	defer cancel()
	answer := make(chan *plan.Entry, 1)
	go func() {
		defer func() {
			// One chart must not take the hub down. The cause may hold values.
			if recover() != nil {
				answer <- s.ending(install.VerdictFails, "the Helm action crashed")
			}
		}()
		answer <- p.ask(ctx, s)
	}()
	select {
	case entry := <-answer:
		if entry == nil || entry.Change.Verdict == install.VerdictPlanned || !errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return entry
		}
	case <-ctx.Done():
	}
	return s.ending(install.VerdictUnknown, fmt.Sprintf("the shoot did not answer within %s", p.shootTimeout))
}

// ending returns the step's entry with a verdict. The message must be free of secrets.
func (s *step) ending(verdict install.PlanVerdict, message string) *plan.Entry {
	entry := s.Entry
	entry.Change.Verdict, entry.Change.Message = verdict, reconciler.Shorten(message)
	return &entry
}
