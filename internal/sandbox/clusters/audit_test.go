package clusters_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
)

func TestWrites(t *testing.T) {
	ctx, shoot := t.Context(), fleet.Shoots[0]
	admin := connect(t, shoot.Config())
	namespace := newNamespace(t, admin)
	config := shoot.Config()
	config.Impersonate.UserName = "guest"
	guest := connect(t, config)
	before, err := shoot.Writes(ctx)
	check(t, err)

	dryRun := []string{metav1.DryRunAll}
	quotas := admin.CoreV1().ResourceQuotas(namespace)
	_, err = quotas.Create(ctx, &corev1.ResourceQuota{ObjectMeta: named("a")}, create)
	check(t, err)
	_, err = quotas.Get(ctx, "a", get)
	check(t, err)
	_, err = guest.AuthorizationV1().SelfSubjectRulesReviews().Create(ctx,
		&authorizationv1.SelfSubjectRulesReview{Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: namespace}}, create)
	check(t, err)
	_, err = quotas.Patch(ctx, "a", types.MergePatchType, []byte("{}"), metav1.PatchOptions{DryRun: dryRun}, "status")
	check(t, err)
	if err := guest.AppsV1().Deployments(namespace).Delete(ctx, "b", metav1.DeleteOptions{}); !apierrors.IsForbidden(err) {
		t.Fatalf("a guest's deletion: %v, want Forbidden", err)
	}
	check(t, quotas.Delete(ctx, "a", metav1.DeleteOptions{DryRun: dryRun}))
	check(t, quotas.Delete(ctx, "a", metav1.DeleteOptions{}))

	after, err := shoot.Writes(ctx)
	check(t, err)
	const user = clusters.AdminUser
	got := slices.DeleteFunc(after[len(before):], func(w clusters.Write) bool { return w.User != user })
	want := []clusters.Write{
		{User: user, Verb: "create", Resource: "resourcequotas", Namespace: namespace, Name: "a", Code: 201},
		{User: user, Verb: "patch", Resource: "resourcequotas", Subresource: "status", Namespace: namespace, Name: "a", Code: 200, DryRun: true},
		{User: user, ImpersonatedUser: "guest", Verb: "delete", Group: "apps", Resource: "deployments", Namespace: namespace, Name: "b", Code: 403},
		{User: user, Verb: "delete", Resource: "resourcequotas", Namespace: namespace, Name: "a", Code: 200, DryRun: true},
		{User: user, Verb: "delete", Resource: "resourcequotas", Namespace: namespace, Name: "a", Code: 200},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("writes (-want +got):\n%s", diff)
	}
}
