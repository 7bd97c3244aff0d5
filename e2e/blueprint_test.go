//go:build e2e

package e2e

import (
	"context"
	_ "embed" // for the template
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	infrastructure "github.com/trellis-hub/trellis/api/infrastructure/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/sandbox/clusterapi"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
)

const (
	inventoryNamespace       = "metal"
	firstVersion, newVersion = "v1.35.2", "v1.36.3"
)

//go:embed testdata/topology.yaml
var topologyTemplate string

// claimedCluster is the one that a tenant's claim has, from a class with one slot.
type claimedCluster struct {
	managedCluster
	tenant   tenant
	class    *fleet.ShootClass
	claim    *fleet.ShootClaim
	instance *fleet.BlueprintInstance
}

func newClaimedCluster(t *testing.T) *claimedCluster {
	t.Helper()
	c := &claimedCluster{managedCluster: managedCluster{Fleet: harness.Private(t, harness.Options{ClusterAPI: true}), port: harness.FreePort(t)}}
	t.Cleanup(func() {
		if t.Failed() {
			instances := &fleet.BlueprintInstanceList{}
			t.Log(c.Platform.List(context.Background(), instances))
			for _, instance := range instances.Items {
				t.Logf("%s: %+v", instance.Name, instance.Status)
			}
		}
	})
	c.AddHosts(t, inventoryNamespace, 5)
	c.Platform.Kubectl(t, "apply", "-f", "testdata/provider.yaml").Must(t)
	c.tenant, c.class = newTenant(t, c.Fleet, "team-a"), harness.Named[fleet.ShootClass]("", "metal")
	c.class.Spec.Access.ClusterRoles = []string{"view"}
	c.class.Spec.Source.Blueprint = &fleet.Blueprint{
		Recipe: fleet.Recipe{Template: clusterapi.Template, SecretRefs: []common.Reference{{Name: "provider"}}, Parameters: []fleet.Parameter{
			{Name: "WORKER_MACHINE_COUNT", Default: intstr.FromInt32(2), Integer: &fleet.IntegerBounds{Minimum: 1, Maximum: 3}},
			{Name: "KUBERNETES_VERSION", Default: intstr.FromString(firstVersion), Choices: []string{firstVersion, newVersion, "v1.38.0"}},
		}},
		Shoot: fleet.ShootTemplate{Labels: map[string]string{"env": "metal"}},
	}
	return c
}

// follow points at the cluster of a claim, as soon as the hub has a record of it.
func (c *claimedCluster) follow(t *testing.T, claim *fleet.ShootClaim) {
	t.Helper()
	c.claim, c.name = claim, bindingOfClaim(t, c.Fleet, claim).Spec.Seat.ShootRef.Name
	c.namespace, c.instance = c.name, harness.Named[fleet.BlueprintInstance]("", c.name)
	c.Platform.AwaitExists(t, c.instance)
}

func (c *claimedCluster) set(t *testing.T, variable string) harness.Result {
	t.Helper()
	return c.tenant.trellis(t, "claim", c.claim.Name, "--var", variable, "--wait", "--timeout", "2m")
}

// machines lists their names, of the control plane's or of the workers'.
func (c *claimedCluster) machines(t *testing.T, label string) string {
	t.Helper()
	list := &clusterv1.MachineList{}
	harness.Check(t, c.Platform.List(t.Context(), list, client.InNamespace(c.namespace), client.HasLabels{label}))
	var names []string
	for _, machine := range list.Items {
		names = append(names, machine.Name)
	}
	return strings.Join(names, " ")
}

// workerWrites counts the hub's writes to the workers, without dry runs.
func (c *claimedCluster) workerWrites(t *testing.T) int {
	t.Helper()
	return len(slices.DeleteFunc(c.Platform.HubWrites(t), func(w clusters.Write) bool { return w.DryRun || w.Resource != "machinedeployments" }))
}

func (c *claimedCluster) awaitAllReturned(t *testing.T) {
	t.Helper()
	c.Platform.AwaitGone(t, c.instance)
	c.Platform.AwaitGone(t, harness.Named[corev1.Namespace]("", c.namespace))
	secrets := &corev1.SecretList{}
	harness.Check(t, c.Platform.List(t.Context(), secrets, client.InNamespace(inventoryNamespace)))
	harness.Check(t, sameAs("the copies of bootstrap data", len(secrets.Items), 0))
}

func networkPluginChart(t *testing.T) string {
	t.Helper()
	return harness.WriteFiles(t, map[string]string{"Chart.yaml": "{apiVersion: v2, name: cni, version: 1.0.0}", "templates/agent.yaml": `
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: cni}
spec:
  selector: {matchLabels: {app: cni}}
  template: {metadata: {labels: {app: cni}}, spec: {hostNetwork: true, containers: [{name: cni, image: "cni:1"}]}}`})
}

func TestFromClaimToMetal(t *testing.T) {
	t.Parallel()
	c := newClaimedCluster(t)
	source := func() *fleet.Blueprint { return c.class.Spec.Source.Blueprint }
	provider := harness.Named[corev1.Secret](common.HubNamespace, "provider")
	var next *fleet.ShootClaim

	harness.Step(t, "a class names what its template lacks, and the catalogue what a tenant may set", func(t *testing.T) {
		harness.Check(t, c.Platform.Create(t.Context(), c.class))
		harness.Contains(t, c.AwaitNotReady(t, c.class, "InvalidSpec").Message, "spec.source.blueprint.template:", "ENDPOINT_PORT has no value")
		c.Platform.Edit(t, c.class, func() {
			source().Slots = []fleet.Slot{{Name: "only", Variables: fleet.Variables{"ENDPOINT_PORT": intstr.FromInt(c.port)}}}
		})
		c.AwaitReady(t, c.class)
		c.tenant.awaitCatalog(t, "a whole number from 1 to 3")
		c.tenant.trellis(t, "claim", "bad", "--var", "WORKER_MACHINE_COUNT=1\n  paused: true").MustFail(t, "must be a whole number from 1 to 3")
		c.tenant.await(t, harness.Named[fleet.ShootClaim]("team-a", "bad"), fleet.ReasonDenied)
	})

	harness.Step(t, "a claim waits for its Secret, and for hosts to be offered to it", func(t *testing.T) {
		claim := c.tenant.claim(t, "app", "metal")
		harness.Contains(t, c.tenant.await(t, claim, "ClusterNotReady"), "SecretNotFound")
		c.follow(t, claim)
		provider.StringData = map[string]string{"key": "first"}
		harness.Check(t, c.Platform.Create(t.Context(), provider))
		harness.Eventually(t, func() error {
			listed := c.Platform.Kubectl(t, "get", "baremetalmachines", "-n", c.namespace).String()
			return sameAs("whether a machine is refused, in "+listed, strings.Contains(listed, "HostsNotOffered"), true)
		})
		c.awaitHostsInUse(t, 0)
		c.Platform.Annotate(t, harness.Named[corev1.Namespace]("", inventoryNamespace), infrastructure.AnnotationHostsFor, "fleet.trellis.dev/class=metal")
	})

	harness.Step(t, "its Shoot gets the network plugin before any Node is ready, and then the claim is", func(t *testing.T) {
		c.workload = c.Booted(t, c.port)
		c.AwaitReady(t, harness.Named[fleet.Shoot](c.namespace, c.name))
		c.awaitNodes(t, 3, firstVersion, corev1.ConditionFalse)
		c.tenant.await(t, c.claim, "Provisioning")
		c.MustTrellis(t, "install", "cni", networkPluginChart(t), "-l", "env=metal", "--wait")
		c.tenant.await(t, c.claim, "Bound")
		c.awaitNodes(t, 3, firstVersion, corev1.ConditionTrue)
		c.awaitHostsInUse(t, 3)
		harness.Check(t, sameAs("what is installed", fmt.Sprint(c.claim.Status.Installed), "[{cni 1.0.0 true }]"))
		access := harness.WriteFile(t, "kubeconfig", c.tenant.trellis(t, "kubeconfig", "app", "--cluster-role", "view").Must(t).Stdout)
		harness.Contains(t, c.tenant.kubectl(t, "", "--kubeconfig", access, "get", "daemonsets", "-A").Must(t).Stdout, "cni")
	})

	harness.Step(t, "a rotated Secret is passed on, and a second claim waits for the slot", func(t *testing.T) {
		c.Platform.Edit(t, provider, func() { provider.Data["key"] = []byte("second") })
		copied := harness.Named[corev1.Secret](c.namespace, provider.Name)
		harness.Eventually(t, func() error {
			harness.Check(t, c.Platform.Refresh(t, copied))
			return sameAs("the copy", string(copied.Data["key"]), "second")
		})
		next = c.tenant.claim(t, "next", "metal")
		c.tenant.await(t, next, "NoFreeShoot")
		c.tenant.remove(t, next)
	})

	harness.Step(t, "the worker count takes and returns hosts", func(t *testing.T) {
		c.set(t, "WORKER_MACHINE_COUNT=4").MustFail(t, "from 1 to 3", "the cluster stays as it is")
		c.set(t, "WORKER_MACHINE_COUNT=3").Must(t)
		harness.Check(t, sameAs("the workers", len(strings.Fields(c.machines(t, clusterv1.MachineDeploymentNameLabel))), 3))
		c.set(t, "WORKER_MACHINE_COUNT=1").Must(t)
		c.awaitHostsInUse(t, 2)
	})

	harness.Step(t, "a version that the control plane refuses reaches no worker, and the next one replaces every Node", func(t *testing.T) {
		before := c.workerWrites(t)
		c.set(t, "KUBERNETES_VERSION=v1.38.0").MustFail(t, "Cluster API refuses")
		harness.Contains(t, c.AwaitNotReady(t, c.instance, "Refused").Message, "cannot update Kubernetes version")
		harness.Check(t, sameAs("writes to the workers", c.workerWrites(t), before))
		c.set(t, "KUBERNETES_VERSION="+newVersion).Must(t)
		c.awaitNodes(t, 2, newVersion, corev1.ConditionTrue)
	})

	harness.Step(t, "an edit of the class waits for its rollout, rolls only the group that changed, and prunes its template", func(t *testing.T) {
		plane, workers, writes := c.machines(t, clusterv1.MachineControlPlaneLabel), c.machines(t, clusterv1.MachineDeploymentNameLabel), c.workerWrites(t)
		c.Platform.Edit(t, c.class, func() { source().Template += "      preKubeadmCommands: [\"true\"]\n" })
		harness.Contains(t, c.AwaitReady(t, c.class).Message, "1 clusters keep an earlier revision")
		c.Hub.Kill()
		c.Hub.Start(t)
		c.set(t, "WORKER_MACHINE_COUNT=9").MustFail(t, "from 1 to 3")
		c.set(t, "WORKER_MACHINE_COUNT=1").Must(t)
		harness.Check(t, sameAs("writes to the workers", c.workerWrites(t), writes))

		c.MustTrellis(t, "blueprint", "rollout", "metal", "--wait", "--timeout", "2m")
		harness.Check(t, sameAs("the control plane", c.machines(t, clusterv1.MachineControlPlaneLabel), plane))
		if now := c.machines(t, clusterv1.MachineDeploymentNameLabel); strings.Contains(now, workers) {
			t.Errorf("the workers are %s, and were %s", now, workers)
		}
		templates := c.Platform.Kubectl(t, "get", "kubeadmconfigtemplates", "-A", "-o", "jsonpath={range .items[*]}<{.spec.template.spec.preKubeadmCommands}>{end}").Must(t)
		harness.Check(t, sameAs("the commands of all templates", templates.Stdout, `<["true"]>`))
	})

	harness.Step(t, "the cluster is retained, whatever the class says by now, until an operator destroys it", func(t *testing.T) {
		c.Trellis(t, "blueprint", "destroy", c.name).MustFail(t, "still has its claim")
		c.Platform.Edit(t, c.class, func() { source().ReclaimPolicy = fleet.ReclaimDelete })
		c.tenant.remove(t, c.claim)
		c.Await(t, c.instance, common.ConditionReady, "True", "Retained")
		c.awaitHostsInUse(t, 2)
		next = c.tenant.claim(t, "app", "metal")
		c.tenant.await(t, next, "NoFreeShoot")
		c.Platform.Annotate(t, c.class, common.AnnotationPaused, "true")
		cluster := harness.Named[clusterv1.Cluster](c.namespace, c.name)
		c.Platform.Edit(t, cluster, func() { cluster.Spec.Paused = new(true) })
		c.MustTrellis(t, "blueprint", "destroy", c.name)
		harness.Eventually(t, func() error {
			harness.Check(t, c.Platform.Refresh(t, c.instance))
			return sameAs("whether destruction has begun", c.instance.DeletionTimestamp != nil, true)
		})
		c.AwaitNotReady(t, c.instance, "Paused")
		c.Platform.Edit(t, cluster, func() { cluster.Spec.Paused = nil })
		c.awaitAllReturned(t)
		c.awaitHostsInUse(t, 0)
	})

	harness.Step(t, "a paused class gives no slot out", func(t *testing.T) {
		c.follow(t, next)
		harness.Contains(t, c.AwaitNotReady(t, c.instance, "NoFreeSlot").Message, "is paused")
	})

	harness.Step(t, "deleting an instance destroys nothing, and under Delete a claim's end destroys a cluster that is half made", func(t *testing.T) {
		harness.Check(t, c.Platform.Delete(t.Context(), c.instance))
		c.Platform.Annotate(t, c.class, common.AnnotationPaused, "")
		c.awaitHostsInUse(t, 1)
		c.tenant.remove(t, next)
		c.awaitAllReturned(t)
		c.awaitHostsInUse(t, 0)
	})

	harness.Step(t, "a topology is Ready only when its machines are, and its class and Cluster can change together", func(t *testing.T) {
		c.Platform.Edit(t, c.class, func() { source().Template, source().Parameters[0].Default = topologyTemplate, intstr.FromInt32(1) })
		c.AwaitReady(t, c.class)
		claim := c.tenant.claim(t, "topology", "metal")
		c.tenant.await(t, claim, "Bound")
		c.follow(t, claim)
		plane := c.machines(t, clusterv1.MachineControlPlaneLabel)
		c.set(t, "WORKER_MACHINE_COUNT=2").Must(t)
		phases := c.Platform.Kubectl(t, "get", "machines", "-n", c.namespace, "-o", "jsonpath={.items[*].status.phase}").Must(t)
		harness.Check(t, sameAs("the machines", phases.Stdout, "Running Running Running"))

		c.Platform.Edit(t, c.class, func() {
			source().Variables = fleet.Variables{"WORKER_CLASS": intstr.FromString("renamed"), "WORKER_HOSTS": intstr.FromString("nowhere")}
		})
		c.MustTrellis(t, "blueprint", "rollout", "metal")
		harness.Eventually(t, func() error {
			listed := c.Platform.Kubectl(t, "get", "baremetalmachines", "-n", c.namespace).String()
			return sameAs("whether the edit has reached a machine, in "+listed, strings.Contains(listed, "HostsNotOffered"), true)
		})
		harness.Contains(t, c.AwaitNotReady(t, c.class, "RollingOut").Message, "waiting for "+c.name)
		c.Platform.Edit(t, c.class, func() { delete(source().Variables, "WORKER_HOSTS") })
		c.MustTrellis(t, "blueprint", "rollout", "metal", "--wait", "--timeout", "2m")
		harness.Check(t, sameAs("the control plane", c.machines(t, clusterv1.MachineControlPlaneLabel), plane))
		classes := c.Platform.Kubectl(t, "get", "clusterclasses", "-n", c.namespace, "-o", "name").Must(t)
		harness.Check(t, sameAs("the number of ClusterClasses", len(strings.Fields(classes.Stdout)), 1))
		identities := c.Platform.Kubectl(t, "get", "toyidentities", "-n", c.namespace, "-o", "jsonpath={.items[*].metadata.name}").Must(t)
		harness.Check(t, sameAs("the other provider's objects", identities.Stdout, "renamed"))
	})

	harness.Step(t, "a claim with access can end after an operator has deleted its Cluster, and one that waits holds no deleted class", func(t *testing.T) {
		c.tenant.trellis(t, "kubeconfig", c.claim.Name, "--cluster-role", "view").Must(t)
		next = c.tenant.claim(t, "late", "metal")
		c.tenant.await(t, next, "NoFreeShoot")
		harness.Check(t, c.Platform.Delete(t.Context(), c.class))
		c.Platform.Kubectl(t, "delete", "cluster", "-n", c.namespace, c.name).Must(t)
		c.AwaitNotReady(t, c.instance, "ClusterGone")
		c.awaitHostsInUse(t, 0)
		c.tenant.remove(t, c.claim)
		c.awaitAllReturned(t)
		c.Platform.AwaitGone(t, c.class)
	})

	harness.Step(t, "an instance whose binding went without its finalizer can be destroyed", func(t *testing.T) {
		c.follow(t, next)
		c.Hub.Kill()
		binding := harness.Named[fleet.ShootBinding]("", c.instance.Spec.BindingName)
		c.Platform.Edit(t, binding, func() { binding.Finalizers = nil })
		harness.Check(t, c.Platform.Delete(t.Context(), binding))
		c.MustTrellis(t, "blueprint", "destroy", c.name)
		c.Hub.Start(t)
		c.Platform.AwaitGone(t, c.instance)
	})
}
