package baremetal

import (
	"cmp"
	"context"
	"errors"

	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	infrastructure "github.com/trellis-hub/trellis/api/infrastructure/v1alpha1"
	"github.com/trellis-hub/trellis/internal/lookup"
	"github.com/trellis-hub/trellis/internal/metal"
	"github.com/trellis-hub/trellis/internal/optionalkind"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

const (
	kindMachine = "Machine"
	metal3      = "Metal3"
)

type machines struct {
	Options
	*reconciler.Controller
}

func setupMachines(ctx context.Context, manager mcmanager.Manager, options Options) error {
	h := &machines{options, reconciler.New(manager, "baremetal-machine")}
	reconciler.For(h.Controller, &infrastructure.BareMetalMachine{}, h, nil)
	h.watch()
	return errors.Join(indexMachines(ctx, manager.GetLocalManager().GetCache()), h.Register(options.Workers))
}

// pass is one reconcile of one BareMetalMachine.
type pass struct {
	*machines
	object *infrastructure.BareMetalMachine
	// These are nil if they do not exist.
	machine *clusterv1.Machine
	cluster *clusterv1.Cluster
	host    *metal.BareMetalHost
}

func (h *machines) begin(ctx context.Context, object *infrastructure.BareMetalMachine) (*pass, error) {
	p := &pass{machines: h, object: object}
	var machineErr, clusterErr error
	p.machine, machineErr = lookUp[clusterv1.Machine](ctx, h.Machines, object.Namespace, ownerOf(object, kindMachine))
	name := cmp.Or(cmp.Or(p.machine, &clusterv1.Machine{}).Spec.ClusterName, object.Labels[clusterv1.ClusterNameLabel])
	p.cluster, clusterErr = lookUp[clusterv1.Cluster](ctx, h.Clusters, object.Namespace, name)
	return p, errors.Join(machineErr, clusterErr)
}

// PausedBy adds Cluster API's pause to the hub's own.
func (h *machines) PausedBy(ctx context.Context, object *infrastructure.BareMetalMachine) (cause string, known bool) {
	p, err := h.begin(ctx, object)
	return pauseOf(p.cluster, object), !errors.Is(err, optionalkind.ErrStarting)
}

// HandlesPause lets the host be made ready for a move.
func (*machines) HandlesPause() {}

// GivenUp lets the original of a moved machine go, or one that an operator has abandoned, although it is paused.
func (*machines) GivenUp(_ context.Context, object *infrastructure.BareMetalMachine) bool {
	return isMoved(object) || common.HasFlag(object, fleet.AnnotationAbandon)
}

func (h *machines) Reconcile(ctx context.Context, object *infrastructure.BareMetalMachine) reconciler.Outcome {
	p, err := h.begin(ctx, object)
	if err != nil {
		return optionalkind.Unreadable(optionalkind.ClusterAPI, err)
	}
	if outcome := p.findHost(ctx); !outcome.IsDone() {
		return outcome
	}
	if outcome := p.heedPause(ctx); !outcome.IsDone() {
		return outcome
	}
	if choice := object.Spec.Host; choice == nil || choice.ClaimedAt == nil {
		if outcome := p.awaitClusterAPI(); !outcome.IsDone() {
			return outcome
		}
		if outcome := p.claim(ctx); !outcome.IsDone() {
			return outcome
		}
	}
	if outcome := p.mirror(); !outcome.IsDone() {
		return outcome
	}
	if object.Spec.ProviderID == "" {
		if outcome := p.identifyNode(ctx); !outcome.IsDone() {
			return outcome.Within(nodePoll)
		}
	}
	object.Status.Initialization.Provisioned = true
	return reconciler.Done("Provisioned", "host %s runs the machine", p.host.Name)
}

func (p *pass) holds(host *metal.BareMetalHost) bool {
	return host != nil && host.Consumer() == client.ObjectKeyFromObject(p.object)
}

// findHost reads the recorded host, and asks the API server before it believes that it is not the machine's.
func (p *pass) findHost(ctx context.Context) reconciler.Outcome {
	var err error
	p.host, err = lookUp[metal.BareMetalHost](ctx, p.Hosts, hostNamespaceOf(p.object), cmp.Or(p.object.Spec.Host, &infrastructure.HostChoice{}).Name)
	if err == nil && !p.holds(p.host) {
		err = p.readHost(ctx)
	}
	if err != nil {
		return optionalkind.Unreadable(metal3, err)
	}
	return reconciler.Proceed()
}

func (p *pass) readHost(ctx context.Context) (err error) {
	if p.host = nil; p.object.Spec.Host == nil {
		return nil
	}
	p.host, err = lookup.Find[metal.BareMetalHost](ctx, p.Live, client.ObjectKey{Namespace: hostNamespaceOf(p.object), Name: p.object.Spec.Host.Name})
	return err
}

func (p *pass) awaitClusterAPI() reconciler.Outcome {
	switch {
	case p.machine == nil:
		return reconciler.Waiting("WaitingForMachine", "no Machine has adopted it")
	case !p.machine.DeletionTimestamp.IsZero():
		return reconciler.Waiting("WaitingForMachine", "Machine %s is being deleted", p.machine.Name)
	case p.cluster == nil || !ptr.Deref(p.cluster.Status.Initialization.InfrastructureProvisioned, false):
		return reconciler.Waiting("WaitingForCluster", "the infrastructure of Cluster %s is not provisioned; see its BareMetalCluster", p.machine.Spec.ClusterName)
	case ptr.Deref(p.machine.Spec.Bootstrap.DataSecretName, "") == "":
		return reconciler.Waiting("WaitingForBootstrapData", "Machine %s has no bootstrap data; a worker gets it once the control plane is up", p.machine.Name)
	}
	return reconciler.Proceed()
}

// mirror builds status from the spec and the host alone, and proceeds if the host runs its image.
func (p *pass) mirror() reconciler.Outcome {
	status, name := &p.object.Status, p.object.Spec.Host.Name
	status.Initialization.Provisioned = p.object.Spec.ProviderID != ""
	if !p.holds(p.host) {
		status.HostState, status.Addresses = "", nil
		return reconciler.Stalled("HostLost", "host %s is gone, or has another consumer; delete the Machine to get another", name)
	}
	host := p.host.Status
	status.HostState, status.Addresses, status.FailureDomain = host.Provisioning.State, p.host.Addresses(), p.host.Labels[metal.LabelFailureDomain]
	switch {
	case host.ErrorMessage != "":
		return reconciler.Stalled("HostError", "host %s has a %s: %s", name, cmp.Or(host.ErrorType, "fault"), host.ErrorMessage)
	case p.host.Spec.Image == nil:
		return reconciler.Stalled("HostDeprovisioned", "somebody has taken the image off host %s, and the hub writes one only once; delete the Machine", name)
	case host.Provisioning.State != metal.StateProvisioned:
		return reconciler.Waiting("Provisioning", "host %s is %s", name, cmp.Or(host.Provisioning.State, "not registered"))
	case !host.PoweredOn:
		return reconciler.Waiting("PoweredOff", "host %s is powered off", name)
	}
	return reconciler.Proceed()
}

// editSpec writes a change of the machine's spec, and keeps the status that is not written yet.
func (p *pass) editSpec(ctx context.Context, edit func(*infrastructure.BareMetalMachineSpec)) error {
	status := p.object.Status.DeepCopy()
	err := reconciler.Patch(ctx, p.Client, p.object, func() { edit(&p.object.Spec) })
	p.object.Status = *status
	return err
}
