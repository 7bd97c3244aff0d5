//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	infrastructure "github.com/trellis-hub/trellis/api/infrastructure/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/metal"
	"github.com/trellis-hub/trellis/internal/sandbox/hardware"
	"github.com/trellis-hub/trellis/internal/sandbox/workloads"
)

func TestBareMetalLifecycle(t *testing.T) {
	t.Parallel()
	s := newSite(t, 1)
	workload := s.Shoots[0]
	cluster := harness.Named[infrastructure.BareMetalCluster](siteNamespace, "edge")
	var first, second *infrastructure.BareMetalMachine
	var a, b *metal.BareMetalHost
	same := func(t *testing.T, what, have, want string) {
		t.Helper()
		harness.Check(t, sameAs(what, have, want))
	}
	movesAlong := func(host *metal.BareMetalHost) bool {
		return metav1.HasLabel(host.ObjectMeta, "clusterctl.cluster.x-k8s.io/move-hierarchy")
	}

	harness.Step(t, "without Cluster API's CRDs the hub runs on, and says what it lacks", func(t *testing.T) {
		cluster.Spec.ControlPlaneEndpoint = infrastructure.Endpoint{Host: "https://edge.example.org", Port: 6443}
		cluster.Spec.FailureDomains = []infrastructure.FailureDomain{{Name: "rack-a", ControlPlane: true}, {Name: "rack-b"}}
		harness.Check(t, s.Platform.Create(t.Context(), cluster))
		s.awaitMessage(t, cluster, "NotInstalled", "Cluster API")
	})
	s.equip(t)

	harness.Step(t, "the cluster validates its endpoint and reports its failure domains", func(t *testing.T) {
		s.AwaitNotReady(t, cluster, "WaitingForCluster")
		s.addCluster(t)
		s.Platform.Edit(t, cluster, func() { cluster.OwnerReferences = ownedBy(s.cluster, clusterv1.ClusterKind) })
		s.awaitMessage(t, cluster, "InvalidEndpoint", "leave out any scheme")
		s.Platform.Edit(t, cluster, func() { cluster.Spec.ControlPlaneEndpoint.Host = "edge.example.org" })
		s.AwaitReady(t, cluster)
		same(t, "its status", fmt.Sprint(cluster.Status.Initialization, cluster.Status.FailureDomains), "{true} [{rack-a true} {rack-b false}]")
	})

	harness.Step(t, "a machine waits for Cluster API, and then takes a host in its failure domain", func(t *testing.T) {
		a, b = s.addHost(t, "a", "rack-a"), s.addHost(t, "b", "rack-b")
		first = s.addMachine(t, "first", "rack-a", "")
		s.AwaitNotReady(t, first, "WaitingForCluster")
		s.reportInfrastructure(t)
		s.AwaitNotReady(t, first, "WaitingForBootstrapData")
		owner := harness.Named[clusterv1.Machine](siteNamespace, first.Name)
		s.Platform.Edit(t, owner, func() { owner.Spec.Bootstrap.DataSecretName = new("first-data") })
		s.awaitHost(t, a, `provisioned for "first", image true, on true`)
		same(t, "what the host boots", a.Spec.Image.URL+" "+a.Spec.UserData.Name, hostImage+" first-data")
		s.awaitHost(t, b, freeHost)
	})

	harness.Step(t, "its Node gets its providerID, without a Shoot", func(t *testing.T) {
		s.awaitMessage(t, first, "WaitingForNode", "does not answer yet")
		node := harness.Named[corev1.Node]("", "a")
		node.Labels = map[string]string{"metal3.io/uuid": string(a.UID)}
		harness.Check(t, workload.Create(t.Context(), node))
		kubeconfig, err := os.ReadFile(workload.KubeconfigPath)
		harness.Check(t, err)
		secret := harness.Named[corev1.Secret](siteNamespace, "edge-kubeconfig")
		secret.Data = map[string][]byte{"value": kubeconfig}
		harness.Check(t, s.Platform.Create(t.Context(), secret))
		s.AwaitReady(t, first)
		harness.Check(t, workload.Refresh(t, node))
		same(t, "the providerIDs", first.Spec.ProviderID+" "+node.Spec.ProviderID, "baremetal://default/a/first baremetal://default/a/first")
		same(t, "its status", fmt.Sprint(first.Status.Initialization, first.Status.FailureDomain, first.Status.Addresses[0], len(first.Status.Addresses)), "{true}rack-a{Hostname a} 3")
		s.Platform.Kubectl(t, "patch", "-n", siteNamespace, "bmmachine", first.Name, "--type=merge", "-p", `{"spec": {"host": {"name": "b"}}}`).MustFail(t, "a host that is claimed cannot change")
	})

	harness.Step(t, "a move loses all status, and re-images nothing", func(t *testing.T) {
		s.awaitBlockMove(t, first, "true")
		same(t, "whether the claimed host and the free one move along", fmt.Sprint(movesAlong(a), movesAlong(b)), "true false")
		s.Platform.Edit(t, s.cluster, func() { s.cluster.Spec.Paused = new(true) })
		s.Await(t, first, common.ConditionPaused, metav1.ConditionTrue, "")
		s.Await(t, cluster, common.ConditionPaused, metav1.ConditionTrue, "")
		s.awaitBlockMove(t, first, "")
		s.Platform.Annotate(t, first, "clusterctl.cluster.x-k8s.io/delete-for-move", "true")
		harness.Check(t, s.Platform.Refresh(t, a))
		copiedHost := &metal.BareMetalHost{ObjectMeta: metav1.ObjectMeta{Namespace: siteNamespace, Name: a.Name, Labels: a.Labels, Annotations: a.Annotations}, Spec: a.Spec}
		copied := &infrastructure.BareMetalMachine{ObjectMeta: metav1.ObjectMeta{Namespace: siteNamespace, Name: first.Name, Labels: first.Labels, OwnerReferences: first.OwnerReferences}, Spec: first.Spec}
		harness.Check(t, s.Platform.Delete(t.Context(), first))
		s.Platform.AwaitGone(t, first)
		s.awaitHost(t, a, `provisioned for "first", image true, on true`)
		harness.Check(t, s.Platform.Delete(t.Context(), a))
		// A host that had to be provisioned again would now fail.
		copiedHost.Annotations[hardware.FailAnnotation] = "imaged again"
		harness.Check(t, s.Platform.Create(t.Context(), copiedHost))
		harness.Check(t, s.Platform.Create(t.Context(), copied))
		s.Platform.Edit(t, s.cluster, func() { s.cluster.Spec.Paused = nil })
		s.AwaitReady(t, first)
		same(t, "its status", fmt.Sprint(first.Status.Initialization, first.Status.HostState), "{true}provisioned")
	})

	harness.Step(t, "if no host fits they are counted, and a freed one is taken once it is blank", func(t *testing.T) {
		second = s.addMachine(t, "second", "rack-a", "second-data", func(spec *infrastructure.BareMetalMachineSpec) {
			spec.HostSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"size": "large"}}
		})
		s.awaitMessage(t, second, "NoHost", "fits: 2 not selected")
		for _, host := range []*metal.BareMetalHost{a, b} {
			s.Platform.Edit(t, host, func() { host.Labels["size"] = "large" })
		}
		s.awaitMessage(t, second, "NoHost", "1 in another failure domain, 1 in use")
		s.Platform.Annotate(t, a, workloads.HoldAnnotation, "true")
		harness.Check(t, s.Platform.Delete(t.Context(), first))
		s.AwaitNotReady(t, first, "Deprovisioning")
		s.awaitHost(t, a, `provisioned for "first", image false, on true`)
		s.Platform.Annotate(t, a, workloads.HoldAnnotation, "")
		s.Platform.AwaitGone(t, first)
		s.awaitHost(t, a, `provisioning for "second", image true, on true`)
	})

	harness.Step(t, "a host's error shows, and the cluster outlives the machine that is deleted from there", func(t *testing.T) {
		s.awaitMessage(t, second, "HostError", "imaged again")
		harness.Check(t, s.Platform.Delete(t.Context(), cluster))
		s.AwaitNotReady(t, cluster, "WaitingForMachines")
		harness.Check(t, s.Platform.Delete(t.Context(), second))
		s.Platform.AwaitGone(t, cluster)
		s.awaitHost(t, a, freeHost)
	})

	harness.Step(t, "a paused machine that is deleted keeps its host's image until the pause ends", func(t *testing.T) {
		machine := s.addMachine(t, "paused", "rack-b", "paused-data")
		s.AwaitNotReady(t, machine, "WaitingForNode")
		s.Platform.Annotate(t, machine, clusterv1.PausedAnnotation, "true")
		harness.Check(t, s.Platform.Delete(t.Context(), machine))
		s.Await(t, machine, common.ConditionPaused, metav1.ConditionTrue, "")
		// Each paused pass takes the annotation off, so the second shows that a whole one has ended.
		for range 2 {
			s.Platform.Annotate(t, machine, blockMove, "true")
			s.awaitBlockMove(t, machine, "")
		}
		s.awaitHost(t, b, `provisioned for "paused", image true, on true`)
		s.Platform.Annotate(t, machine, clusterv1.PausedAnnotation, "")
		s.Platform.AwaitGone(t, machine)
		s.awaitHost(t, b, freeHost)
		same(t, "whether the freed host moves along", fmt.Sprint(movesAlong(b)), "false")
	})

	// Without bootstrap data, the hub takes a claim no further than the test has.
	deleteUnclaimed := func(t *testing.T, name string, choice *metal.BareMetalHost) {
		t.Helper()
		machine := s.addMachine(t, name, "", "", func(spec *infrastructure.BareMetalMachineSpec) {
			if choice != nil {
				spec.Host = &infrastructure.HostChoice{Reference: common.Reference{Name: choice.Name}}
			}
		})
		s.AwaitNotReady(t, machine, "WaitingForBootstrapData")
		harness.Check(t, s.Platform.Delete(t.Context(), machine))
		s.Platform.AwaitGone(t, machine)
	}

	occupy := func(t *testing.T, host *metal.BareMetalHost, machine string) {
		t.Helper()
		s.Platform.Edit(t, host, func() {
			host.Spec.ConsumerRef = metal.ConsumerRef(types.NamespacedName{Namespace: siteNamespace, Name: machine})
			host.Spec.Image, host.Spec.Online = new(first.Spec.Image), true
		})
		s.awaitHost(t, host, fmt.Sprintf("provisioned for %q, image true, on true", machine))
	}

	harness.Step(t, "a machine that has only chosen a host goes without writing to it", func(t *testing.T) {
		untouched := b.ResourceVersion
		deleteUnclaimed(t, "chosen", b)
		harness.Check(t, s.Platform.Refresh(t, b))
		same(t, "the host's version", b.ResourceVersion, untouched)
	})

	harness.Step(t, "a host that names a machine is released, whatever the machine records", func(t *testing.T) {
		for name, choice := range map[string]*metal.BareMetalHost{"records-none": nil, "records-no-claim": b, "records-another": a} {
			occupy(t, b, name)
			deleteUnclaimed(t, name, choice)
			s.awaitHost(t, b, freeHost)
		}
	})

	harness.Step(t, "a machine from an older backup takes no second host, and a deletion frees all that name it", func(t *testing.T) {
		free, held := s.addHost(t, "c", "rack-c"), s.addHost(t, "d", "rack-c")
		s.awaitHost(t, free, freeHost)
		s.awaitHost(t, held, freeHost)
		occupy(t, held, "restored")
		machine := s.addMachine(t, "restored", "rack-c", "restored-data", func(spec *infrastructure.BareMetalMachineSpec) {
			spec.Host = &infrastructure.HostChoice{Reference: common.Reference{Name: free.Name}}
		})
		s.AwaitNotReady(t, machine, "WaitingForNode")
		same(t, "its host", machine.Spec.Host.Name, held.Name)
		s.awaitHost(t, free, freeHost)
		occupy(t, free, "restored")
		harness.Check(t, s.Platform.Delete(t.Context(), machine))
		s.Platform.AwaitGone(t, machine)
		s.awaitHost(t, held, freeHost)
		s.awaitHost(t, free, freeHost)
	})

	harness.Step(t, "a host that another consumer holds is never written to", func(t *testing.T) {
		machine := s.addMachine(t, "third", "rack-b", "third-data")
		s.awaitHost(t, b, `provisioned for "third", image true, on true`)
		s.AwaitNotReady(t, machine, "WaitingForNode")
		s.Platform.Edit(t, b, func() { b.Spec.ConsumerRef.Kind = "Metal3Machine" })
		taken := b.ResourceVersion
		s.AwaitNotReady(t, machine, "HostLost")
		harness.Check(t, s.Platform.Delete(t.Context(), machine))
		s.Platform.AwaitGone(t, machine)
		harness.Check(t, s.Platform.Refresh(t, b))
		same(t, "the host's version", b.ResourceVersion, taken)
	})

	harness.Step(t, "a machine on a dead host can be abandoned", func(t *testing.T) {
		machine := s.addMachine(t, "fourth", "rack-a", "fourth-data")
		s.AwaitNotReady(t, machine, "HostError")
		s.Platform.Annotate(t, a, workloads.HoldAnnotation, "true")
		harness.Check(t, s.Platform.Delete(t.Context(), machine))
		s.awaitMessage(t, machine, "Deprovisioning", fleet.AnnotationAbandon)
		s.Platform.Annotate(t, machine, fleet.AnnotationAbandon, "true")
		s.Platform.AwaitGone(t, machine)
		s.awaitHost(t, a, `provisioning for "fourth", image false, on true`)
	})
}
