//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

// One cluster plays both roles here, which is where a tenant is closest to the platform.
func TestClaimsShareAShoot(t *testing.T) {
	t.Parallel()
	f := harness.Private(t, harness.Options{Shoots: 2})
	shared := func(roles string) string {
		return `source: {pool: {shootSelector: {matchLabels: {env: prod}}, shared: {capacity: 2, quota: {pods: 5}, containerLimits: {memory: 64Mi}}}}, access: {clusterRoles: [` + roles + `]}`
	}
	applyClass(t, f, "small", shared("admin"))
	// Joined by a dash, these two tenants' names are the same.
	first, second := newTenant(t, f, "a-b"), newTenant(t, f, "a")
	mine := first.claim(t, "c", "small")
	clusterOf := func(claim *fleet.ShootClaim) *harness.Cluster {
		name := bindingOfClaim(t, f, claim).Taken().ShootRef.Name
		return f.Shoots[slices.IndexFunc(f.Shoots, func(c *harness.Cluster) bool { return c.Name == name })]
	}
	var neighbour *fleet.ShootClaim

	harness.Step(t, "the API server refuses classes that would be unsafe", func(t *testing.T) {
		for spec, want := range map[string]string{
			shared("cluster-admin"):                          "could lift a shared namespace's quota",
			shared("view") + ", extensions: [{type: store}]": "a shared pool offers none",
			"source: {pool: {shootSelector: {}}}":            "the whole fleet",
		} {
			f.Platform.ApplyYAML(t, classYAML("unsafe", spec)).MustFail(t, want)
		}
	})
	harness.Step(t, "claims go to the least loaded shoot, up to its capacity", func(t *testing.T) {
		first.await(t, mine, "Bound")
		theirs := second.claim(t, "b-c", "small")
		if second.await(t, theirs, "Bound"); clusterOf(theirs) == clusterOf(mine) {
			t.Fatal("the second claim went to the shoot that has a tenant")
		}
		for _, name := range []string{"c", "kube-system"} {
			claim := second.claim(t, name, "small")
			if second.await(t, claim, "Bound"); clusterOf(claim) == clusterOf(mine) {
				neighbour = claim
			}
		}
		second.await(t, second.claim(t, "fifth", "small"), "NoFreeShoot")
	})
	harness.Step(t, "a namespace has its fence before its tenant has access", func(t *testing.T) {
		namespace, holder := mine.Status.Namespace, first.holder(t, first.access(t, "admin", "c", "admin"))
		holder.awaitRights(t, map[string]bool{
			"create secrets " + namespace: true, "list pods": false, "list pods default": false, "update namespaces " + namespace: false,
			"delete resourcequotas " + namespace: false, "delete limitranges " + namespace: false,
		})
		quota, err := holder.CoreV1().ResourceQuotas(namespace).Get(t.Context(), "trellis", metav1.GetOptions{})
		harness.Check(t, err)
		harness.Check(t, sameAs("the quota", quota.Spec.Hard.Pods().Value(), 5))
		harness.Check(t, clusterOf(mine).Refresh(t, harness.Named[networkingv1.NetworkPolicy](namespace, "trellis")))
		clusterOf(mine).AwaitExists(t, harness.Named[corev1.ServiceAccount](namespace, "default"))
		pod := harness.Named[corev1.Pod](namespace, "root")
		pod.Spec.Containers = []corev1.Container{{Name: "root", Image: "root"}}
		_, err = holder.CoreV1().Pods(namespace).Create(t.Context(), pod, metav1.CreateOptions{})
		harness.Contains(t, fmt.Sprint(err), `violates PodSecurity "restricted`)
	})
	harness.Step(t, "the second tenant reaches nothing of the first, whatever its names", func(t *testing.T) {
		// Its names are the first tenant's, and it carries what the hub puts on its own records.
		access := harness.Named[fleet.AccessClaim](second.namespace, "admin")
		access.Labels = map[string]string{fleet.LabelBinding: bindingOfClaim(t, f, mine).Name}
		access.Annotations = map[string]string{fleet.AnnotationAccessClaim: "a-b/admin"}
		access.Spec = fleet.AccessClaimSpec{ClusterRole: "admin"}
		access.Spec.ShootClaimRef.Name = neighbour.Name
		harness.Check(t, second.Create(t.Context(), access))
		second.holder(t, access).awaitRights(t, map[string]bool{
			"list secrets " + neighbour.Status.Namespace: true, "list secrets " + mine.Status.Namespace: false, "list namespaces": false, "list secrets trellis-access": false,
		})
		second.await(t, second.access(t, "by-binding", bindingOfClaim(t, f, mine).Name, "admin"), "NoShoot")
		access.ResourceVersion, access.Name, access.Spec.ShootClaimRef.Name = "", "by-path", "a-b/c"
		harness.Check(t, sameAs("whether a path is invalid", apierrors.IsInvalid(second.Create(t.Context(), access)), true))

		for _, list := range []client.ObjectList{&corev1.SecretList{}, &fleet.ShootClaimList{}, &fleet.ShootList{}, &fleet.AccessRequestList{}, &fleet.ShootBindingList{}, &fleet.ShootClassList{}} {
			for _, namespace := range []string{first.namespace, harness.Namespace, "trellis-system"} {
				if err := second.List(t.Context(), list, client.InNamespace(namespace)); !apierrors.IsForbidden(err) {
					t.Errorf("listing %T in %s: %v", list, namespace, err)
				}
			}
		}
		awaitRights(t, f.Platform, "system:serviceaccount:a:tenant", false,
			"create shoots.fleet.trellis.dev a", "create accessrequests.fleet.trellis.dev a", "patch shootclaims.fleet.trellis.dev/status a")
	})
	harness.Step(t, "a restart writes nothing of a claim, and a new quota reaches each tenant", func(t *testing.T) {
		f.Hub.Stop(t)
		before := len(f.Platform.HubWrites(t))
		f.Apply(t, classYAML("small", strings.Replace(shared("admin"), "pods: 5", "pods: 6", 1)))
		probe := first.claim(t, "probe", "none")
		f.Hub.Start(t)
		first.await(t, probe, "ClassNotFound")
		for _, claim := range []*fleet.ShootClaim{mine, neighbour} {
			cluster, quota := clusterOf(claim), harness.Named[corev1.ResourceQuota](claim.Status.Namespace, "trellis")
			harness.Eventually(t, func() error {
				harness.Check(t, cluster.Refresh(t, quota))
				return sameAs("the quota", quota.Spec.Hard.Pods().Value(), 6)
			})
		}
		for _, write := range f.Platform.HubWrites(t)[before:] {
			if write.Name != probe.Name && (write.Group == fleet.GroupVersion.Group && write.Resource != "shootclasses" || write.Namespace == first.namespace) {
				t.Errorf("the hub wrote %s", write)
			}
		}
	})
	harness.Step(t, "a release takes that tenant's namespace alone, and frees its seat", func(t *testing.T) {
		cluster := clusterOf(mine)
		second.remove(t, neighbour.DeepCopy())
		harness.Check(t, sameAs("whether the namespace is gone", apierrors.IsNotFound(cluster.Refresh(t, harness.Named[corev1.Namespace]("", neighbour.Status.Namespace))), true))
		second.await(t, harness.Named[fleet.ShootClaim](second.namespace, "fifth"), "Bound")
		first.holder(t, harness.Named[fleet.AccessClaim](first.namespace, "admin")).awaitRights(t, map[string]bool{"create secrets " + mine.Status.Namespace: true})
	})
}
