package baremetal

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	infrastructure "github.com/trellis-hub/trellis/api/infrastructure/v1alpha1"
	"github.com/trellis-hub/trellis/internal/metal"
	"github.com/trellis-hub/trellis/internal/optionalkind"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

// labelMove makes clusterctl take a host, and the BMC Secret that it owns, along with its cluster.
const labelMove = "clusterctl.cluster.x-k8s.io/move-hierarchy"

// claim takes three conditional writes: the choice on the machine, the claim on the host, and then the machine again.
// So no two machines get one host, and a hub that dies in between leaves no machine with two.
func (p *pass) claim(ctx context.Context) reconciler.Outcome {
	selector, err := metav1.LabelSelectorAsSelector(cmp.Or(p.object.Spec.HostSelector, &metav1.LabelSelector{}))
	if err != nil {
		return reconciler.Stalled("InvalidSelector", "spec.hostSelector: %v", err)
	}
	wish := metal.Wish{Machine: client.ObjectKeyFromObject(p.object), Selector: selector, FailureDomain: p.machine.Spec.FailureDomain}
	if !p.holds(p.host) {
		if outcome := p.recoverHost(ctx); !outcome.IsDone() {
			return outcome
		}
	}
	if !p.holds(p.host) {
		if outcome := p.checkLender(ctx); !outcome.IsDone() {
			return outcome
		}
	}
	if p.object.Spec.Host == nil {
		if outcome := p.choose(ctx, wish); !outcome.IsDone() {
			return outcome
		}
	}
	if !p.holds(p.host) && (p.host == nil || wish.Objection(p.host) != "") {
		if err := p.editSpec(ctx, func(spec *infrastructure.BareMetalMachineSpec) { spec.Host = nil }); err != nil {
			return reconciler.Failed("PlatformError", err)
		}
		// The edit brings the next pass.
		return reconciler.Silent()
	}
	userData, err := p.userData(ctx)
	if err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	if err := reconciler.Patch(ctx, p.Client, p.host, func() { p.provision(userData) }); err != nil {
		return reconciler.Failed("HostRefused", err)
	}
	if err := p.editSpec(ctx, func(spec *infrastructure.BareMetalMachineSpec) { spec.Host.ClaimedAt = new(metav1.Now()) }); err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	return reconciler.Proceed()
}

func (p *pass) cachedHosts(ctx context.Context) ([]metal.BareMetalHost, error) {
	cache, err := p.Hosts.Client()
	if err != nil {
		return nil, err
	}
	hosts := &metal.BareMetalHostList{}
	err = cache.List(ctx, hosts, client.InNamespace(hostNamespaceOf(p.object)), client.UnsafeDisableDeepCopy)
	return hosts.Items, err
}

// unrecordedHosts returns those that name the machine although it does not record them, as after a restore of an older backup.
func (p *pass) unrecordedHosts(ctx context.Context) (unrecorded []*metal.BareMetalHost, _ error) {
	hosts, err := p.cachedHosts(ctx)
	for i := range hosts {
		if choice := p.object.Spec.Host; p.holds(&hosts[i]) && (choice == nil || choice.Name != hosts[i].Name) {
			unrecorded = append(unrecorded, hosts[i].DeepCopy())
		}
	}
	return unrecorded, err
}

// recoverHost puts a host that names the machine in the place of any other choice.
func (p *pass) recoverHost(ctx context.Context) reconciler.Outcome {
	switch unrecorded, err := p.unrecordedHosts(ctx); {
	case err != nil:
		return optionalkind.Unreadable(metal3, err)
	case len(unrecorded) > 0:
		return p.intend(ctx, unrecorded[0].Name)
	}
	return reconciler.Proceed()
}

func (p *pass) choose(ctx context.Context, wish metal.Wish) reconciler.Outcome {
	hosts, err := p.cachedHosts(ctx)
	if err != nil {
		return optionalkind.Unreadable(metal3, err)
	}
	others, wanted := &infrastructure.BareMetalMachineList{}, map[string]bool{}
	if err := p.Client.List(ctx, others, takingHostsOf(hostNamespaceOf(p.object)), client.UnsafeDisableDeepCopy); err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	for i := range others.Items {
		if choice := others.Items[i].Spec.Host; choice != nil && choice.ClaimedAt == nil && others.Items[i].UID != p.object.UID {
			wanted[choice.Name] = true
		}
	}
	name, census := wish.Choose(hosts, wanted)
	if name == "" {
		return reconciler.Waiting("NoHost", "no BareMetalHost in namespace %s fits: %s", hostNamespaceOf(p.object), census)
	}
	return p.intend(ctx, name)
}

// intend records the choice of a host, and reads that host.
func (p *pass) intend(ctx context.Context, name string) reconciler.Outcome {
	err := p.editSpec(ctx, func(spec *infrastructure.BareMetalMachineSpec) {
		spec.Host = &infrastructure.HostChoice{Reference: common.Reference{Name: name}}
	})
	if err == nil {
		err = p.readHost(ctx)
	}
	if err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	return reconciler.Proceed()
}

// provision leaves an image that is there, as on a host whose machine comes from an older backup.
func (p *pass) provision(userData string) {
	host := p.host
	host.Spec.ConsumerRef = metal.ConsumerRef(client.ObjectKeyFromObject(p.object))
	metav1.SetMetaDataLabel(&host.ObjectMeta, clusterv1.ClusterNameLabel, p.cluster.Name)
	if !p.borrows() {
		metav1.SetMetaDataLabel(&host.ObjectMeta, labelMove, "")
	}
	if host.Spec.Image == nil {
		host.Spec.Image, host.Spec.Online = new(p.object.Spec.Image), true
		host.Spec.UserData = &corev1.SecretReference{Namespace: host.Namespace, Name: userData}
	}
}
