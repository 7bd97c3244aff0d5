package rootaccount

import (
	"fmt"
	"os"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

var (
	set   *clusters.Set
	first = types.NamespacedName{Namespace: "default", Name: "first"}
)

// The Namespace has one name, so each test that runs in parallel has its own cluster.
func TestMain(m *testing.M) {
	os.Exit(sandboxtest.Main(m, sandboxtest.Options{Shoots: 2, SkipOnboarding: true}, &set))
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func as(t *testing.T, cluster *clusters.Cluster, account *Account) client.Client {
	t.Helper()
	config := rest.AnonymousClientConfig(cluster.Config())
	config.BearerToken = account.Token
	return must(newClient(config))(t)
}

func namespace() *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: Namespace}}
}

func awaitGone(t *testing.T, c client.Client, object client.Object) {
	t.Helper()
	sandboxtest.Eventually(t, func() error {
		if err := c.Get(t.Context(), client.ObjectKeyFromObject(object), object); !apierrors.IsNotFound(err) {
			return fmt.Errorf("%s is still there: %w", object.GetName(), err)
		}
		return nil
	})
}

func TestAccountsRemoveThemselves(t *testing.T) {
	t.Parallel()
	ctx, cluster := t.Context(), set.Shoots[0]
	admin := must(newClient(cluster.Config()))(t)
	second := types.NamespacedName{Namespace: "default", Name: "second"}
	asFirst := as(t, cluster, must(Create(ctx, cluster.Config(), first))(t))
	asSecond := as(t, cluster, must(Create(ctx, cluster.Config(), second))(t))

	check(t, Remove(ctx, asFirst, first))
	awaitGone(t, admin, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: Namespace, Name: accountName(first)}})
	check(t, Remove(ctx, asFirst, first))
	check(t, Remove(ctx, admin, first))
	shared := namespace()
	check(t, asSecond.Get(ctx, client.ObjectKeyFromObject(shared), shared))
	if shared.DeletionTimestamp != nil {
		t.Fatal("the Namespace went while another Shoot's account was in it")
	}

	// Straight after the last owner's removal, Create has to wait for a new Namespace.
	check(t, Remove(ctx, asSecond, second))
	asFirst = as(t, cluster, must(Create(ctx, cluster.Config(), first))(t))
	renewed := namespace()
	check(t, asFirst.Get(ctx, client.ObjectKeyFromObject(renewed), renewed))
	if renewed.UID == shared.UID {
		t.Error("Create used a Namespace that was bound to be deleted")
	}
}

func TestTokensAreReplacedInTwoSteps(t *testing.T) {
	t.Parallel()
	ctx, cluster := t.Context(), set.Shoots[1]
	admin := must(newClient(cluster.Config()))(t)
	expect := func(want ...*Account) {
		t.Helper()
		var secrets corev1.SecretList
		check(t, admin.List(ctx, &secrets, client.InNamespace(Namespace)))
		if len(secrets.Items) != len(want) {
			t.Fatalf("there are %d tokens, want %d", len(secrets.Items), len(want))
		}
		for _, account := range want {
			check(t, as(t, cluster, account).Get(ctx, client.ObjectKeyFromObject(account.tokenSecret), &corev1.Secret{}))
		}
	}

	old := must(Create(ctx, cluster.Config(), first))(t)
	unused := must(Create(ctx, cluster.Config(), first))(t)
	expect(old, unused)
	check(t, unused.Discard(ctx))
	expect(old)

	replacement := must(Create(ctx, cluster.Config(), first))(t)
	check(t, replacement.RevokeOlderTokens(ctx))
	expect(replacement)
}

func TestClusterWithoutAnAccount(t *testing.T) {
	t.Parallel()
	ctx, cluster := t.Context(), set.Platform
	admin := must(newClient(cluster.Config()))(t)
	binding := &rbacv1.ClusterRoleBinding{ObjectMeta: metav1.ObjectMeta{Name: accountName(first)}}

	t.Run("a user without the rights creates nothing and removes nothing", func(t *testing.T) {
		limited := cluster.Config()
		limited.Impersonate.UserName = "someone"
		if _, err := Create(ctx, limited, first); err == nil || !strings.Contains(err.Error(), "bind clusterroles/cluster-admin") {
			t.Errorf("Create: %v", err)
		}
		for _, object := range []client.Object{binding, namespace()} {
			if err := admin.Get(ctx, client.ObjectKeyFromObject(object), object); !apierrors.IsNotFound(err) {
				t.Errorf("%s: %v", object.GetName(), err)
			}
		}
		if err := Remove(ctx, must(newClient(limited))(t), first); !apierrors.IsForbidden(err) {
			t.Errorf("Remove: %v", err)
		}
	})

	other := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: Namespace, Name: "of-a-request"}}
	check(t, admin.Create(ctx, namespace()))
	check(t, admin.Create(ctx, other))

	t.Run("a Namespace that is in use survives Discard and Remove", func(t *testing.T) {
		check(t, must(Create(ctx, cluster.Config(), first))(t).Discard(ctx))
		awaitGone(t, admin, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: Namespace, Name: accountName(first)}})
		check(t, Remove(ctx, admin, first))
		kept := namespace()
		check(t, admin.Get(ctx, client.ObjectKeyFromObject(kept), kept))
		if kept.DeletionTimestamp != nil || len(kept.OwnerReferences) > 0 {
			t.Errorf("the Namespace is %+v", kept.ObjectMeta)
		}
	})

	t.Run("an unused Namespace goes", func(t *testing.T) {
		check(t, admin.Delete(ctx, other))
		check(t, Remove(ctx, admin, first))
		check(t, Remove(ctx, admin, first))
		awaitGone(t, admin, namespace())
		check(t, Remove(ctx, admin, first))
	})
}
