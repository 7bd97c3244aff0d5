//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/metal"
	"github.com/trellis-hub/trellis/internal/sandbox/clusterapi"
)

// managedCluster is one that Cluster API's real managers build from the sandbox's template.
type managedCluster struct {
	*harness.Fleet
	namespace, name string
	port            int
	workload        *harness.Cluster
}

func (m *managedCluster) apply(t *testing.T, version string, workers int) {
	t.Helper()
	manifest, err := clusterapi.Render(m.name, m.port, map[string]string{"KUBERNETES_VERSION": version, "WORKER_MACHINE_COUNT": fmt.Sprint(workers)})
	harness.Check(t, err)
	m.Platform.ApplyYAML(t, manifest, "-n", m.namespace, "--validate=false").Must(t)
}

// awaitSettled waits until the managers report one control-plane machine and the workers, all ready and up to date.
func (m *managedCluster) awaitSettled(t *testing.T, workers int32) {
	t.Helper()
	plane := harness.Named[controlplanev1.KubeadmControlPlane](m.namespace, m.name)
	group := harness.Named[clusterv1.MachineDeployment](m.namespace, m.name+"-workers")
	cluster := harness.Named[clusterv1.Cluster](m.namespace, m.name)
	settled := func(object client.Object, conditions []metav1.Condition, want int32, counts ...*int32) error {
		available := meta.FindStatusCondition(conditions, clusterv1.AvailableCondition)
		if available == nil || available.Status != metav1.ConditionTrue || available.ObservedGeneration != object.GetGeneration() ||
			slices.ContainsFunc(counts, func(count *int32) bool { return ptr.Deref(count, 0) != want }) {
			return fmt.Errorf("%T has not settled at %d machines: %+v", object, want, conditions)
		}
		return nil
	}
	harness.Eventually(t, func() error {
		harness.Check(t, errors.Join(m.Platform.Refresh(t, plane), m.Platform.Refresh(t, group), m.Platform.Refresh(t, cluster)))
		return errors.Join(
			settled(plane, plane.Status.Conditions, 1, plane.Status.Replicas, plane.Status.ReadyReplicas, plane.Status.UpToDateReplicas),
			settled(group, group.Status.Conditions, workers, group.Status.Replicas, group.Status.ReadyReplicas, group.Status.UpToDateReplicas),
			settled(cluster, cluster.Status.Conditions, 0),
		)
	})
}

// awaitNodes waits until there are that many Nodes, each with a providerID, a version and a status of Ready.
func (m *managedCluster) awaitNodes(t *testing.T, count int, version string, ready corev1.ConditionStatus) []corev1.Node {
	t.Helper()
	nodes := &corev1.NodeList{}
	harness.Eventually(t, func() error {
		harness.Check(t, m.workload.List(t.Context(), nodes))
		var have []string
		for _, node := range nodes.Items {
			provider, _, _ := strings.Cut(node.Spec.ProviderID, ":")
			have = append(have, fmt.Sprintln(provider, node.Status.NodeInfo.KubeletVersion, node.Status.Conditions[0].Status))
		}
		return sameAs("the Nodes", strings.Join(have, ""), strings.Repeat(fmt.Sprintln("baremetal", version, ready), count))
	})
	return nodes.Items
}

func (m *managedCluster) awaitHostsInUse(t *testing.T, want int) {
	t.Helper()
	harness.Eventually(t, func() error {
		hosts := &metal.BareMetalHostList{}
		harness.Check(t, m.Platform.List(t.Context(), hosts))
		used := slices.DeleteFunc(hosts.Items, func(host metal.BareMetalHost) bool { return describeHost(&host) == freeHost })
		return sameAs("hosts in use", len(used), want)
	})
}

func hostNetworkDaemonSet(name string) *appsv1.DaemonSet {
	labels := map[string]string{"app": name}
	set := harness.Named[appsv1.DaemonSet](metav1.NamespaceSystem, name)
	set.Spec.Selector, set.Spec.Template.Labels = &metav1.LabelSelector{MatchLabels: labels}, labels
	set.Spec.Template.Spec = corev1.PodSpec{HostNetwork: true, Containers: []corev1.Container{{Name: name, Image: name}}}
	return set
}

// Scaling up and upgrades are in TestFromClaimToMetal.
func TestClusterAPIManagers(t *testing.T) {
	t.Parallel()
	m := &managedCluster{Fleet: harness.Private(t, harness.Options{ClusterAPI: true}), namespace: "metal", name: "edge", port: harness.FreePort(t)}
	m.AddHosts(t, m.namespace, 5)
	shoot := harness.Named[fleet.Shoot](m.namespace, m.name)

	harness.Step(t, "three hosts boot, and the Shoot is Ready before any Node is", func(t *testing.T) {
		m.apply(t, firstVersion, 2)
		m.workload = m.Booted(t, m.port)
		m.AwaitReady(t, shoot)
		m.awaitNodes(t, 3, firstVersion, corev1.ConditionFalse)
		m.awaitHostsInUse(t, 3)
	})

	harness.Step(t, "a network plugin makes all of it ready", func(t *testing.T) {
		harness.Check(t, m.workload.Create(t.Context(), hostNetworkDaemonSet("cni")))
		m.awaitNodes(t, 3, firstVersion, corev1.ConditionTrue)
		m.awaitSettled(t, 2)
	})

	harness.Step(t, "the webhooks convert and validate", func(t *testing.T) {
		old := m.Platform.Kubectl(t, "get", "-n", m.namespace, "clusters.v1beta1.cluster.x-k8s.io", m.name, "-o", "jsonpath={.spec.infrastructureRef.apiVersion}").Must(t)
		harness.Check(t, sameAs("the reference in v1beta1", old.Stdout, "infrastructure.trellis.dev/v1alpha1"))
		m.Platform.Kubectl(t, "patch", "-n", m.namespace, "kubeadmcontrolplane", m.name, "--type=merge", "-p", `{"spec": {"version": "v1.38.0"}}`).MustFail(t, "cannot update Kubernetes version")
	})

	harness.Step(t, "a worker is drained before its host is freed", func(t *testing.T) {
		machines := &clusterv1.MachineList{}
		harness.Check(t, m.Platform.List(t.Context(), machines, client.HasLabels{clusterv1.MachineDeploymentNameLabel}))
		leaving := &machines.Items[0]
		m.Platform.Annotate(t, leaving, clusterv1.DeleteMachineAnnotation, "true")
		pod := harness.Named[corev1.Pod](metav1.NamespaceDefault, "slow")
		pod.Finalizers = []string{"example.org/slow"}
		pod.Spec = corev1.PodSpec{NodeName: leaving.Status.NodeRef.Name, Containers: []corev1.Container{{Name: "app", Image: "app"}}}
		harness.Check(t, m.workload.Create(t.Context(), pod))
		m.apply(t, firstVersion, 1)
		harness.Eventually(t, func() error {
			harness.Check(t, m.workload.Refresh(t, pod))
			return sameAs("evicted", slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.DisruptionTarget }), true)
		})
		m.awaitHostsInUse(t, 3)
		m.workload.Edit(t, pod, func() { pod.Finalizers = nil })
		m.Platform.AwaitGone(t, leaving)
		m.awaitSettled(t, 1)
		m.awaitHostsInUse(t, 2)
	})

	harness.Step(t, "deleting the Cluster returns every host, and ends its server and its Shoot", func(t *testing.T) {
		cluster := harness.Named[clusterv1.Cluster](m.namespace, m.name)
		harness.Check(t, m.Platform.Delete(t.Context(), cluster))
		m.Platform.AwaitGone(t, cluster)
		m.awaitHostsInUse(t, 0)
		m.Platform.AwaitGone(t, shoot)
		if _, err := m.workload.Clientset.Discovery().ServerVersion(); err == nil {
			t.Error("the cluster's API server still answers")
		}
	})
}
