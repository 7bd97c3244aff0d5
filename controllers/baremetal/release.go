package baremetal

import (
	"cmp"
	"context"
	"errors"
	"slices"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	infrastructure "github.com/trellis-hub/trellis/api/infrastructure/v1alpha1"
	"github.com/trellis-hub/trellis/internal/metal"
	"github.com/trellis-hub/trellis/internal/optionalkind"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

// Finalize waits for nothing of Cluster API's but its pause, so it works from every phase.
func (h *machines) Finalize(ctx context.Context, object *infrastructure.BareMetalMachine) reconciler.Outcome {
	p, err := h.begin(ctx, object)
	if isMoved(object) {
		return reconciler.Proceed()
	} else if h.GivenUp(ctx, object) {
		return p.deleteUserData(ctx)
	}
	if err != nil && !errors.Is(err, optionalkind.ErrNotServed) {
		return optionalkind.Unreadable(optionalkind.ClusterAPI, err)
	}
	held, err := p.unrecordedHosts(ctx)
	switch {
	case errors.Is(err, optionalkind.ErrNotServed) && object.Spec.Host == nil:
		return reconciler.Proceed()
	case err == nil:
		err = p.readHost(ctx)
	}
	if err != nil {
		return optionalkind.Unreadable(metal3, err)
	}
	if p.holds(p.host) {
		held = slices.Insert(held, 0, p.host)
	} else if len(held) > 0 {
		p.host = held[0]
	}
	if outcome := p.heedPause(ctx); !outcome.IsDone() {
		return outcome
	}
	for _, host := range held {
		if outcome := p.release(ctx, host); !outcome.IsDone() {
			return outcome
		}
	}
	return p.deleteUserData(ctx)
}

// release keeps the host claimed until it is blank, so that nobody gets one that still runs this cluster's Node.
func (p *pass) release(ctx context.Context, host *metal.BareMetalHost) reconciler.Outcome {
	err := reconciler.Patch(ctx, p.Client, host, func() {
		host.Spec.Image, host.Spec.CustomDeploy, host.Spec.UserData, host.Spec.Online = nil, nil, nil, host.Spec.DisablePowerOff
	})
	if err != nil {
		return reconciler.Failed("HostRefused", err)
	}
	if p.object.Status.HostState = host.Status.Provisioning.State; !host.IsBlank() {
		return reconciler.Waiting("Deprovisioning", "waiting for host %s, which is %s%s; if it is dead, annotate this with %s=true, which leaves it claimed",
			host.Name, cmp.Or(host.Status.Provisioning.State, "not registered"), faultOf(host), fleet.AnnotationAbandon)
	}
	err = reconciler.Patch(ctx, p.Client, host, func() {
		host.Spec.ConsumerRef = nil
		delete(host.Labels, clusterv1.ClusterNameLabel)
		delete(host.Labels, labelMove)
	})
	if client.IgnoreNotFound(err) != nil {
		return reconciler.Failed("HostRefused", err)
	}
	return reconciler.Proceed()
}

func faultOf(host *metal.BareMetalHost) string {
	if host.Status.ErrorMessage == "" {
		return ""
	}
	return " (" + host.Status.ErrorMessage + ")"
}
