package binding

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

const maxInstalled = 64

// view takes reasons and never messages, which can name addresses, Secrets and other shoots.
func (h *handler) view(ctx context.Context, binding *fleet.ShootBinding, shoot *fleet.Shoot) error {
	view := fleet.ShootView{KubernetesVersion: shoot.Status.KubernetesVersion, Namespace: binding.Spec.Seat.Namespace}
	installations := &install.ControllerInstallationList{}
	if binding.Spec.Seat.Tenancy != fleet.TenancyShared {
		if err := h.Client.List(ctx, installations, index.ByShoot(client.ObjectKeyFromObject(shoot)), client.UnsafeDisableDeepCopy); err != nil {
			return err
		}
	}
	slices.SortFunc(installations.Items, func(a, b install.ControllerInstallation) int {
		return cmp.Or(cmp.Compare(a.Spec.Release.Name, b.Spec.Release.Name), cmp.Compare(a.Name, b.Name))
	})
	for i := range min(len(installations.Items), maxInstalled) {
		installation := &installations.Items[i]
		entry := fleet.Installed{Name: installation.Spec.Release.Name, Ready: reconciler.IsTrue(installation, common.ConditionReady)}
		if running := installation.Status.Running; running != nil {
			entry.Version = running.Version
		}
		if !entry.Ready {
			entry.Reason = cmp.Or(reconciler.Current(installation, common.ConditionReady), &metav1.Condition{Reason: "Pending"}).Reason
		}
		view.Installed = append(view.Installed, entry)
	}
	binding.Status.ShootView = view
	return nil
}

func readiness(binding *fleet.ShootBinding, shoot *fleet.Shoot) reconciler.Outcome {
	if outcome := shootReadiness(binding, shoot); !outcome.IsDone() {
		return outcome
	}
	for _, wanted := range binding.Spec.Extensions {
		i := slices.IndexFunc(shoot.Status.Extensions, func(status fleet.ExtensionStatus) bool { return status.Type == wanted.Type })
		switch {
		case slices.ContainsFunc(shoot.Spec.Extensions, func(entry fleet.Extension) bool { return entry.Type == wanted.Type && entry.Disabled }):
			return reconciler.Stalled("ExtensionDisabled", "an operator has disabled the extension %s on this shoot; ask them, or take it out of the claim", wanted.Type)
		case i < 0:
			return reconciler.Waiting("ExtensionNotReady", "waiting for the extension %s", wanted.Type)
		case !shoot.Status.Extensions[i].Ready:
			return reconciler.Waiting("ExtensionNotReady", "the extension %s is not ready (%s); if that lasts, ask the operators", wanted.Type, shoot.Status.Extensions[i].Reason)
		}
	}
	return reconciler.Done("Bound", "the shoot is ready; get a kubeconfig with an AccessClaim, or `trellis kubeconfig %s`", binding.Spec.ClaimRef.Name)
}

func shootReadiness(binding *fleet.ShootBinding, shoot *fleet.Shoot) reconciler.Outcome {
	// Of any generation: a change of extensions makes a new one, and leaves the connection as it is.
	ready := cmp.Or(meta.FindStatusCondition(shoot.Status.Conditions, common.ConditionReady), &metav1.Condition{Reason: "Connecting"})
	imported := binding.Spec.Seat.Tenancy == fleet.TenancyImported
	switch {
	case imported && shoot.AcceptedSpokeKey() == "":
		return reconciler.Waiting("AwaitingJoin", "run the command from the Secret in status.joinSecretRef against your cluster")
	case ready.Status == metav1.ConditionTrue:
		return reconciler.Proceed()
	case imported:
		return reconciler.Waiting("ShootNotReady", "your cluster is not connected (%s); see the log of its spoke", ready.Reason)
	}
	return reconciler.Waiting("ShootNotReady", "the shoot is not ready (%s); if that lasts, ask the operators", ready.Reason)
}
