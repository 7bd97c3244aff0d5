package rollout

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/offers"
	"github.com/trellis-hub/trellis/internal/rollout"
)

// fleetView is where one registration stands. Its objects are the cache's own.
type fleetView struct {
	targets []target
	leaving []departure
	// settled counts, for each wave, the shoots that were not looked at.
	settled []int
}

// target is a shoot that should have the release.
type target struct {
	rollout.Member
	obstacle *demand.Obstacle
}

// departure is an installation that the registration has and no longer wants.
type departure struct {
	installation *install.ControllerInstallation
	hold         *demand.Obstacle
}

func (d departure) awaitsApproval() bool {
	return d.hold != nil && d.hold.Reason == demand.ReasonAwaitingApproval
}

func (p *pass) surveyAll(ctx context.Context) (fleetView, error) {
	shoots, installations := &fleet.ShootList{}, &install.ControllerInstallationList{}
	err := errors.Join(
		p.client.List(ctx, shoots, client.UnsafeDisableDeepCopy),
		p.client.List(ctx, installations, index.ByRegistration(p.offer.Name()), client.UnsafeDisableDeepCopy))
	if err != nil {
		return fleetView{}, err
	}
	return p.survey(ctx, shoots.Items, installations.Items)
}

func (p *pass) surveyOnly(ctx context.Context, keys sets.Set[types.NamespacedName]) (fleetView, error) {
	var shoots []fleet.Shoot
	var installations []install.ControllerInstallation
	for key := range keys {
		state, err := offers.StateOf(ctx, p.client, key)
		if err != nil {
			return fleetView{}, err
		}
		if state.Shoot != nil {
			shoots = append(shoots, *state.Shoot)
		}
		for _, installation := range state.Installations {
			if source := installation.Spec.Source; source.Kind == install.KindControllerRegistration && source.Name == p.offer.Name() {
				installations = append(installations, installation)
			}
		}
	}
	return p.survey(ctx, shoots, installations)
}

// survey asks demand's own function what each shoot should have, and so never reports on a fleet that demand has yet to reach.
func (p *pass) survey(ctx context.Context, shoots []fleet.Shoot, installations []install.ControllerInstallation) (view fleetView, err error) {
	offer, own := p.offer, make(map[types.NamespacedName]*install.ControllerInstallation, len(installations))
	for i := range installations {
		own[client.ObjectKeyFromObject(&installations[i])] = &installations[i]
	}
	decide := func(shoot types.NamespacedName) *demand.Decision {
		state, stateErr := offers.StateOf(ctx, p.client, shoot)
		err = errors.Join(err, stateErr)
		return demand.Decide(state, p.offers)
	}

	for i := 0; i < len(shoots) && err == nil; i++ {
		shoot := &shoots[i]
		if !offer.Covers(shoot) {
			continue
		}
		t := target{Member: rollout.Member{Shoot: shoot}}
		key := types.NamespacedName{Namespace: shoot.Namespace, Name: demand.InstallationName(shoot.Name, offer.Release)}
		if installation := own[key]; installation != nil && installation.DeletionTimestamp.IsZero() {
			t.Installation = installation
		}
		// Most installations are there by policy alone, which needs no decision.
		if spec := offer.Registration.Spec; t.Installation == nil || spec.Deployment.Policy != install.PolicyAlways || len(spec.Resources) > 0 {
			want := decide(client.ObjectKeyFromObject(shoot)).Wants[offer.Name()]
			if want == nil {
				continue
			}
			t.obstacle, t.Obstructed = want.Obstacle, want.Obstacle != nil
		}
		if t.Installation != nil {
			delete(own, key)
		}
		view.targets = append(view.targets, t)
	}
	for _, installation := range own {
		view.leaving = append(view.leaving, departure{installation, decide(index.ShootOf(installation, installation.Spec.ShootRef)).Holds[installation.Name]})
	}
	return view, err
}
