package clusteraccess_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/clusteraccess"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newManager(t *testing.T, controller string) *clusteraccess.Manager {
	t.Helper()
	m, err := clusteraccess.New(platform, clusteraccess.Options{Controller: controller})
	must(t, err)
	return m
}

func toList(resource string) clusteraccess.Rights {
	return clusteraccess.Rights{Permissions: []fleet.Permission{{
		Rules: []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{resource}, Verbs: []string{"list"}}},
	}}}
}

func awaitGrant(t *testing.T, m *clusteraccess.Manager, rights clusteraccess.Rights) *fleet.AccessRequest {
	t.Helper()
	sandboxtest.Eventually(t, func() error {
		result, err := m.Reconcile(t.Context(), eu1, rights)
		if must(t, err); !result.Ready {
			return fmt.Errorf("not ready: %+v", result)
		}
		return nil
	})
	request := &fleet.AccessRequest{}
	must(t, platform.Get(t.Context(), m.RequestKey(eu1), request))
	return request
}

func clientOf(t *testing.T, m *clusteraccess.Manager) client.Client {
	t.Helper()
	c, err := m.Client(t.Context(), eu1)
	must(t, err)
	return c
}

func awaitRefusal(t *testing.T, c client.Client, list client.ObjectList) {
	t.Helper()
	sandboxtest.Eventually(t, func() error {
		if err := c.List(t.Context(), list); !apierrors.IsForbidden(err) && !apierrors.IsUnauthorized(err) {
			return fmt.Errorf("%T is not refused (error: %w)", list, err)
		}
		return nil
	})
}

// whoami asks the shoot who the client is. The credential's ID differs for each token.
func whoami(t *testing.T, c client.Client) (user, credential string) {
	t.Helper()
	review := &authenticationv1.SelfSubjectReview{}
	must(t, c.Create(t.Context(), review))
	return review.Status.UserInfo.Username, fmt.Sprint(review.Status.UserInfo.Extra["authentication.kubernetes.io/credential-id"])
}

func TestRightsFollowReconcileAndEndWithReconcileDelete(t *testing.T) {
	t.Parallel()
	m := newManager(t, "rights")
	if _, err := m.Client(t.Context(), eu1); !errors.Is(err, clusteraccess.ErrNotReady) {
		t.Errorf("before Reconcile, Client gives %v", err)
	}
	first := awaitGrant(t, m, toList("pods"))
	c := clientOf(t, m)
	sandboxtest.Eventually(t, func() error { return c.List(t.Context(), &corev1.PodList{}) })
	awaitRefusal(t, c, &corev1.NodeList{})
	if again := awaitGrant(t, m, toList("pods")); again.ResourceVersion != first.ResourceVersion {
		t.Error("asking for the same rights changed the request")
	}

	if result, err := m.Reconcile(t.Context(), eu1, toList("nodes")); err != nil || result.Ready {
		t.Errorf("new rights are at once %+v, %v", result, err)
	}
	awaitGrant(t, m, toList("nodes"))
	sandboxtest.Eventually(t, func() error { return c.List(t.Context(), &corev1.NodeList{}) })
	awaitRefusal(t, c, &corev1.PodList{})

	sandboxtest.Eventually(t, func() error {
		gone, err := m.ReconcileDelete(t.Context(), eu1)
		if must(t, err); !gone {
			return errors.New("the request is still there")
		}
		return nil
	})
	awaitRefusal(t, c, &corev1.NodeList{})
	if _, err := m.Client(t.Context(), eu1); !errors.Is(err, clusteraccess.ErrNotReady) {
		t.Errorf("after ReconcileDelete, Client gives %v", err)
	}
}

func TestClientFollowsRotation(t *testing.T) {
	t.Parallel()
	m := newManager(t, "rotation")
	request := awaitGrant(t, m, toList("pods"))
	c := clientOf(t, m)
	_, old := whoami(t, c)

	// Within the same second, the new token would have the old one's expiry, as no real renewal does.
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: request.Namespace, Name: request.Status.SecretRef.Name}}
	due := fmt.Sprintf(`{"metadata": {"annotations": {%q: %q}}}`, fleet.AnnotationRenewAt, time.Now().Add(2*time.Second).Format(time.RFC3339))
	must(t, platform.Patch(t.Context(), secret, client.RawPatch(types.MergePatchType, []byte(due))))
	sandboxtest.Eventually(t, func() error {
		if clientOf(t, m) != c {
			t.Fatal("the client was replaced")
		}
		if _, credential := whoami(t, c); credential == old {
			return errors.New("the client still sends the old token")
		}
		return nil
	})
}

func TestAHeldClientFollowsANewAccount(t *testing.T) {
	t.Parallel()
	m := newManager(t, "recreated")
	old := awaitGrant(t, m, toList("pods"))
	c := clientOf(t, m)
	sandboxtest.Eventually(t, func() error { return c.List(t.Context(), &corev1.PodList{}) })

	must(t, platform.Delete(t.Context(), old))
	request := awaitGrant(t, m, toList("pods"))
	// Neither account may do this. The first refusal makes the client look for a new token.
	err := c.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "x"}})
	if user, _ := whoami(t, c); !apierrors.IsForbidden(err) || user != request.Status.Username || user == old.Status.Username {
		t.Errorf("after %v, the client is %s, want the new account %s", err, user, request.Status.Username)
	}
	sandboxtest.Eventually(t, func() error { return c.List(t.Context(), &corev1.PodList{}) })
}

func TestNames(t *testing.T) {
	t.Parallel()
	if _, err := clusteraccess.New(platform, clusteraccess.Options{Controller: "My Controller"}); err == nil {
		t.Error("a name that fits no label is accepted")
	}
	long := strings.Repeat("x", 62)
	seen := map[string]bool{}
	for _, row := range []struct{ why, controller, shoot string }{
		{"a dash in the controller", "a-b", "c"},
		{"reads like one in the shoot", "a", "b-c"},
		{"and like a dot", "a", "b.c"},
		{"a difference past the cut", long, "1"},
		{"still counts", long, "2"},
	} {
		name := newManager(t, row.controller).RequestKey(types.NamespacedName{Name: row.shoot}).Name
		if seen[name] || len(validation.IsDNS1123Label(name)) > 0 {
			t.Errorf("%s: %s is taken or invalid", row.why, name)
		}
		seen[name] = true
	}
}
