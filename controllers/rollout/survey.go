package rollout

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/types"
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

// survey asks demand's own function what each shoot should have, and so never reports on a fleet that demand has yet to reach.
func (h *handler) survey(ctx context.Context, all demand.Offers, offer *demand.Offer) (fleetView, error) {
	shoots, installations := &fleet.ShootList{}, &install.ControllerInstallationList{}
	err := errors.Join(
		h.client.List(ctx, shoots, client.UnsafeDisableDeepCopy),
		h.client.List(ctx, installations, index.ByRegistration(offer.Name()), client.UnsafeDisableDeepCopy))
	own := make(map[types.NamespacedName]*install.ControllerInstallation, len(installations.Items))
	for i := range installations.Items {
		own[client.ObjectKeyFromObject(&installations.Items[i])] = &installations.Items[i]
	}
	decide := func(shoot types.NamespacedName) *demand.Decision {
		state, stateErr := offers.StateOf(ctx, h.client, shoot)
		err = errors.Join(err, stateErr)
		return demand.Decide(state, all)
	}

	var view fleetView
	for i := 0; i < len(shoots.Items) && err == nil; i++ {
		shoot := &shoots.Items[i]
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
