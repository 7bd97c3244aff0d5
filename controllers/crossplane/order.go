package crossplane

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	xp "github.com/trellis-hub/trellis/internal/crossplane"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

// admit says what keeps a Crossplane from having a record.
func (p *pass) admit() reconciler.Outcome {
	switch {
	case p.binding == nil:
		return reconciler.Waiting("ClaimNotFound", "a Crossplane is named after its ShootClaim, and this namespace has no admitted one called %s", p.object.Name)
	case !tenancy.Usable(p.binding):
		return reconciler.Waiting(xp.ReasonNotBound, "ShootClaim %s has no cluster to use; see its status", p.object.Name)
	case p.binding.Taken().Tenancy == fleet.TenancyShared:
		return reconciler.Stalled("SharedCluster", "Crossplane takes a whole cluster, and ShootClaim %s has a namespace of a shared one; claim from another class", p.object.Name)
	case p.config == nil || !p.config.DeletionTimestamp.IsZero():
		return reconciler.Stalled(xp.ReasonNotOffered, "the operators offer no Crossplane at present")
	case p.binding.Taken().Tenancy == fleet.TenancyImported && !xp.Trusts(p.config, fleet.TrustTenant):
		return xp.NotTrusted()
	}
	return reconciler.Proceed()
}

// open makes the record.
func (p *pass) open(ctx context.Context) reconciler.Outcome {
	if outcome := p.admit(); !outcome.IsDone() {
		return outcome
	}
	if err := xp.Hold(ctx, p.Platform.Client, p.binding); err != nil {
		return tenancy.Hide(ctx, err)
	}
	seat, seen := p.binding.Taken(), xp.See(p.object)
	instance := &services.CrossplaneInstance{
		ObjectMeta: metav1.ObjectMeta{Name: p.binding.Name, Labels: map[string]string{fleet.LabelBinding: p.binding.Name}, Finalizers: []string{common.Finalizer}},
		Spec:       services.CrossplaneInstanceSpec{ClaimRef: p.binding.Spec.ClaimRef, ShootRef: seat.ShootRef, Seen: seen, Order: seen.Items},
	}
	err := p.Platform.Client.Create(ctx, instance)
	if err == nil {
		err = p.undoIfLate(ctx, instance)
	}
	if client.IgnoreAlreadyExists(err) != nil {
		return tenancy.Hide(ctx, err)
	}
	return reconciler.Waiting(xp.ReasonPending, "the order has been passed on")
}

// undoIfLate covers a binding that was released while the cache still showed it, as nothing else would remove the record.
func (p *pass) undoIfLate(ctx context.Context, instance *services.CrossplaneInstance) error {
	binding, err := tenancy.Binding(ctx, p.Platform.Live, instance.Spec.ClaimRef.Key())
	if err != nil || binding != nil && controllerutil.ContainsFinalizer(binding, services.BindingFinalizer) {
		return err
	}
	return p.Platform.Client.Delete(ctx, instance)
}

func (p *pass) reorder(ctx context.Context) error {
	spec, seen := &p.instance.Spec, xp.See(p.object)
	return reconciler.Patch(ctx, p.Platform.Client, p.instance, func() { spec.Order, spec.Seen = xp.Reorder(spec, seen), seen })
}
