//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

func permitted(namespace, verb, resource string) fleet.Permission {
	return fleet.Permission{Namespace: namespace, Rules: []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{resource}, Verbs: []string{verb}}}}
}

func TestAccessHasExactlyTheRightsAskedFor(t *testing.T) {
	t.Parallel()
	f := harness.Shared(t)
	f.Shoots[0].Kubectl(t, "create", "namespace", "exact").Must(t)
	f.Shoots[0].Kubectl(t, "create", "role", "jobs", "-n", "exact", "--verb=delete", "--resource=jobs").Must(t)
	request := viewRequest("exact", "shoot-1")
	request.Spec.RoleRefs = []fleet.RoleReference{{Kind: "ClusterRole", Name: "view", Namespace: "exact"}, {Kind: "Role", Name: "jobs", Namespace: "exact"}}
	request.Spec.Permissions = []fleet.Permission{permitted("exact", "create", "configmaps"), permitted("", "list", "nodes")}
	holder := grantAccess(t, f, request)
	holder.awaitRights(t, map[string]bool{
		"list pods exact": true, "list pods default": false, "get secrets exact": false,
		"delete jobs.batch exact": true, "delete jobs.batch default": false,
		"create configmaps exact": true, "create configmaps default": false, "delete configmaps exact": false,
		"list nodes": true, "delete nodes": false,
	})

	harness.Step(t, "a narrower spec takes rights from a token that is already out", func(t *testing.T) {
		f.Platform.Edit(t, request, func() {
			request.Spec.RoleRefs, request.Spec.Permissions = nil, []fleet.Permission{permitted("exact", "delete", "configmaps")}
		})
		f.AwaitReady(t, request)
		holder.awaitRights(t, map[string]bool{
			"list pods exact": false, "delete jobs.batch exact": false, "create configmaps exact": false, "list nodes": false,
			"delete configmaps exact": true,
		})
	})
	harness.Step(t, "rules that the shoot refuses do not leave the earlier ones in force", func(t *testing.T) {
		f.Platform.Edit(t, request, func() { request.Spec.Permissions[0].Rules[0].APIGroups = nil })
		harness.Contains(t, f.AwaitNotReady(t, request, "InvalidRules").Message, "spec.permissions", "apiGroups")
		holder.awaitRights(t, map[string]bool{"delete configmaps exact": false})
	})
}

func TestAccessNamesWhatIsMissing(t *testing.T) {
	t.Parallel()
	f := harness.Shared(t)
	orphan := viewRequest("no-shoot", "never-registered")
	harness.Check(t, f.Platform.Create(t.Context(), orphan))
	harness.Contains(t, f.AwaitNotReady(t, orphan, "ShootNotFound").Message, "default/never-registered")
	harness.Check(t, f.Platform.Delete(t.Context(), orphan))
	f.Platform.AwaitGone(t, orphan)

	request := viewRequest("misspelt", "shoot-1")
	request.Spec.RoleRefs[0].Name, request.Spec.Permissions = "veiw", []fleet.Permission{permitted("nowhere", "get", "pods")}
	harness.Check(t, f.Platform.Create(t.Context(), request))
	stalled := f.Await(t, request, common.ConditionStalled, metav1.ConditionTrue, "NotFoundInShoot")
	harness.Contains(t, stalled.Message, `ClusterRole "veiw"`, `namespace "nowhere"`)
	if request.Status.SecretRef != nil {
		t.Error("a request that is not granted has a Secret")
	}
	f.Trellis(t, "access", "shoot-1", "--cluster-role", "veiw", "--ttl", "1h").MustFail(t, `ClusterRole "veiw"`)
}

func TestAccessPutsBackTampering(t *testing.T) {
	t.Parallel()
	f := harness.Shared(t)
	shoot := f.Shoots[1]
	request := viewRequest("tampered", "shoot-2")
	request.Spec.RoleRefs, request.Spec.Permissions = nil, []fleet.Permission{permitted("default", "list", "pods"), permitted("", "list", "nodes")}
	holder := grantAccess(t, f, request)
	name := "trellis:" + accountNameOf(request)
	role, binding := harness.Named[rbacv1.Role]("default", name), harness.Named[rbacv1.RoleBinding]("default", name)
	clusterRole, clusterBinding := harness.Named[rbacv1.ClusterRole]("", name), harness.Named[rbacv1.ClusterRoleBinding]("", name)

	type rights struct {
		Labels      []map[string]string
		Rules       [][]rbacv1.PolicyRule
		Subjects    [][]rbacv1.Subject
		Roles       []rbacv1.RoleRef
		Aggregation *rbacv1.AggregationRule
	}
	read := func(t *testing.T) (found rights, err error) {
		for _, object := range []client.Object{role, binding, clusterRole, clusterBinding} {
			if err := shoot.Refresh(t, object); err != nil {
				return found, err
			}
			found.Labels = append(found.Labels, object.GetLabels())
		}
		found.Rules, found.Aggregation = [][]rbacv1.PolicyRule{role.Rules, clusterRole.Rules}, clusterRole.AggregationRule
		found.Subjects, found.Roles = [][]rbacv1.Subject{binding.Subjects, clusterBinding.Subjects}, []rbacv1.RoleRef{binding.RoleRef, clusterBinding.RoleRef}
		return found, nil
	}
	original, err := read(t)
	harness.Check(t, err)

	secrets, stranger := permitted("", "get", "secrets").Rules, rbacv1.Subject{Kind: rbacv1.UserKind, Name: "stranger"}
	edit := func(object client.Object, change func()) func(*testing.T) {
		return func(t *testing.T) { shoot.Edit(t, object, change) }
	}
	remove := func(object client.Object) func(*testing.T) {
		return func(t *testing.T) { harness.Check(t, shoot.Delete(t.Context(), object)) }
	}
	for _, row := range []struct {
		why    string
		tamper func(*testing.T)
	}{
		{"a Role is widened", edit(role, func() { role.Rules = secrets })},
		{"a ClusterRole is widened", edit(clusterRole, func() { clusterRole.Rules = secrets })},
		{"a ClusterRole is made to aggregate others", edit(clusterRole, func() {
			clusterRole.AggregationRule = &rbacv1.AggregationRule{ClusterRoleSelectors: []metav1.LabelSelector{{MatchLabels: map[string]string{"any": "thing"}}}}
		})},
		{"a RoleBinding gains a subject", edit(binding, func() { binding.Subjects = append(binding.Subjects, stranger) })},
		{"a ClusterRoleBinding is given to another", edit(clusterBinding, func() { clusterBinding.Subjects = []rbacv1.Subject{stranger} })},
		{"the change also hides the object from the watch", edit(role, func() { role.Labels, role.Annotations, role.Rules = nil, nil, secrets })},
		{"a Role is deleted", remove(role)},
		{"a RoleBinding is deleted", remove(binding)},
		{"a ClusterRole is deleted", remove(clusterRole)},
		{"a ClusterRoleBinding is deleted", remove(clusterBinding)},
		{"a binding is replaced by one to another role, which cannot be patched back", func(t *testing.T) {
			f.Platform.Annotate(t, request, common.AnnotationPaused, "true")
			f.Await(t, request, common.ConditionPaused, metav1.ConditionTrue, "")
			remove(clusterBinding)(t)
			clusterBinding.ResourceVersion, clusterBinding.RoleRef.Name = "", "view"
			// This would find the hub's own binding there if a pause did not stop repairs.
			harness.Check(t, shoot.Create(t.Context(), clusterBinding))
			f.Platform.Annotate(t, request, common.AnnotationPaused, "")
		}},
	} {
		harness.Step(t, row.why, func(t *testing.T) {
			row.tamper(t)
			harness.Eventually(t, func() error {
				found, err := read(t)
				if diff := cmp.Diff(original, found); err == nil && diff != "" {
					return fmt.Errorf("not put back (-want +have):\n%s", diff)
				}
				return err
			})
		})
	}

	secret := harness.Named[corev1.Secret](request.Namespace, request.Status.SecretRef.Name)
	for _, row := range []struct {
		why    string
		tamper func(*testing.T)
	}{
		{"the account is deleted, which ends its token", remove(harness.Named[corev1.ServiceAccount]("trellis-access", accountNameOf(request)))},
		{"the Secret is deleted", func(t *testing.T) { harness.Check(t, f.Platform.Delete(t.Context(), secret)) }},
		{"the Secret is overwritten", func(t *testing.T) { storeKubeconfig(t, f, secret.Name, []byte("junk")) }},
	} {
		harness.Step(t, row.why, func(t *testing.T) {
			row.tamper(t)
			holder = awaitNewToken(t, f, request, holder)
			holder.awaitRights(t, map[string]bool{"list pods default": true, "list nodes": true, "get secrets default": false})
		})
	}
}
