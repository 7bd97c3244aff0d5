package rollout

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/inputs"
	"github.com/trellis-hub/trellis/internal/offers"
)

// fleetView is where one registration stands. Its objects are the cache's own.
type fleetView struct {
	targets []target
	// leaving are the installations that the registration has and no longer wants.
	leaving []*install.ControllerInstallation
}

// target is a shoot that should have the release.
type target struct {
	shoot types.NamespacedName
	// installation is nil until the registration has one there.
	installation *install.ControllerInstallation
	conflict     *demand.Conflict
	inputsDigest string
}

func (t target) isAssigned(revision *install.DeploymentRevision) bool {
	spec := t.installation.Spec
	return spec.RevisionRef != nil && spec.RevisionRef.Name == revision.Name && spec.InputsDigest == t.inputsDigest
}

func (h *handler) survey(ctx context.Context, offer *demand.Offer) (fleetView, error) {
	shoots, installations := &fleet.ShootList{}, &install.ControllerInstallationList{}
	all, err := offers.All(ctx, h.client)
	err = errors.Join(err,
		h.client.List(ctx, shoots, client.UnsafeDisableDeepCopy),
		h.client.List(ctx, installations, index.ByRegistration(offer.Registration.Name), client.UnsafeDisableDeepCopy))
	if err != nil {
		return fleetView{}, err
	}
	own := make(map[types.NamespacedName]*install.ControllerInstallation, len(installations.Items))
	for i := range installations.Items {
		own[client.ObjectKeyFromObject(&installations.Items[i])] = &installations.Items[i]
	}

	var view fleetView
	for i := range shoots.Items {
		shoot := &shoots.Items[i]
		if !offer.Wants(shoot) {
			continue
		}
		t := target{shoot: client.ObjectKeyFromObject(shoot)}
		key := types.NamespacedName{Namespace: shoot.Namespace, Name: demand.InstallationName(shoot.Name, offer.Release)}
		if installation := own[key]; installation == nil {
			t.conflict, err = h.findConflict(ctx, all, offer, shoot, key)
		} else if installation.DeletionTimestamp.IsZero() {
			delete(own, key)
			t.installation = installation
			t.inputsDigest, err = h.inputsDigest(ctx, offer.Revision, shoot, installation)
		}
		if err != nil {
			return fleetView{}, err
		}
		view.targets = append(view.targets, t)
	}
	for _, installation := range own {
		view.leaving = append(view.leaving, installation)
	}
	return view, nil
}

func (h *handler) findConflict(ctx context.Context, all demand.Offers, offer *demand.Offer, shoot *fleet.Shoot, key types.NamespacedName) (*demand.Conflict, error) {
	held := &install.ControllerInstallation{}
	if err := h.client.Get(ctx, key, held, client.UnsafeDisableDeepCopy); apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if held.Spec.Source == offer.Source() || !held.DeletionTimestamp.IsZero() || !all.Keeps(shoot, held) {
		return nil, nil
	}
	return &demand.Conflict{Registration: offer.Registration.Name, Release: offer.Release, Holder: held.Spec.Source}, nil
}

// inputsDigest keeps the last digest when an input is missing. The installer then says what it is, and the release keeps running.
func (h *handler) inputsDigest(ctx context.Context, revision *install.DeploymentRevision, shoot *fleet.Shoot, installation *install.ControllerInstallation) (string, error) {
	resolved, err := h.Inputs.Resolve(ctx, revision, shoot, installation.Spec.ExtensionType)
	if _, invalid := errors.AsType[inputs.InvalidError](err); invalid {
		if ref := installation.Spec.RevisionRef; ref != nil && ref.Name == revision.Name {
			return installation.Spec.InputsDigest, nil
		}
		return "", nil
	} else if err != nil {
		return "", err
	}
	return resolved.Digest, nil
}
