package clusterprofile_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	inventory "sigs.k8s.io/cluster-inventory-api/apis/v1alpha1"
	"sigs.k8s.io/cluster-inventory-api/apis/v1alpha2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/yaml"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/hub"
	"github.com/trellis-hub/trellis/internal/crds"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
	"github.com/trellis-hub/trellis/internal/scheme"
)

const (
	upstream   = "sigs.k8s.io/cluster-inventory-api"
	connecting = "cluster-profiles"
	publishing = "cluster-profile-publishing"
)

// The tests run one after another, each with a hub and a namespace of its own.
var (
	set              *clusters.Set
	platform, target client.Client
	profileCRD       = &apiextensionsv1.CustomResourceDefinition{}
)

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	os.Exit(sandboxtest.Main(m, sandboxtest.Options{Shoots: 1, SkipOnboarding: true, Audit: true}, &set, prepare, readCRD, grantRights))
}

func prepare(ctx context.Context, set *clusters.Set) (err error) {
	kinds := scheme.New()
	if err := v1alpha2.AddToScheme(kinds); err != nil {
		return err
	}
	if platform, err = client.New(set.Platform.Config(), client.Options{Scheme: kinds}); err != nil {
		return err
	}
	if target, err = client.New(set.Shoots[0].Config(), client.Options{Scheme: kinds}); err != nil {
		return err
	}
	return crds.Platform.Apply(ctx, platform, nil)
}

func readCRD(ctx context.Context, _ *clusters.Set) error {
	dir, err := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", upstream).Output()
	if err != nil {
		return err
	}
	data, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "config/crd/bases/multicluster.x-k8s.io_clusterprofiles.yaml"))
	if err != nil {
		return err
	}
	return yaml.Unmarshal(data, profileCRD)
}

// grantRights makes a group for each part, with the documented rights on profiles and none on CRDs.
func grantRights(ctx context.Context, _ *clusters.Set) error {
	profiles := func(resource string, verbs ...string) rbacv1.PolicyRule {
		return rbacv1.PolicyRule{APIGroups: []string{inventory.Group}, Resources: []string{resource}, Verbs: verbs}
	}
	var errs []error
	for group, rules := range map[string][]rbacv1.PolicyRule{
		"hub":      {{APIGroups: []string{"", "events.k8s.io", fleet.GroupVersion.Group, install.GroupVersion.Group}, Resources: []string{"*"}, Verbs: []string{"*"}}},
		connecting: {profiles("clusterprofiles", "get", "list", "watch")},
		publishing: {profiles("clusterprofiles", "get", "list", "watch", "create", "update", "delete"), profiles("clusterprofiles/status", "update")},
	} {
		errs = append(errs,
			platform.Create(ctx, &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: group}, Rules: rules}),
			platform.Create(ctx, binding(group, rbacv1.Subject{Kind: rbacv1.GroupKind, Name: group})))
	}
	return errors.Join(errs...)
}

func binding(role string, subject rbacv1.Subject) *rbacv1.ClusterRoleBinding {
	return &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{GenerateName: role + "-"},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: role},
		Subjects:   []rbacv1.Subject{subject},
	}
}

// startHub runs a hub, with the rights of its parts, until stop is called or the test ends.
func startHub(t *testing.T, config hub.Config) (stop func()) {
	t.Helper()
	if config.Platform == nil {
		config.Platform = as("hub", config.Enable...)
	}
	ctx, cancel := context.WithCancel(context.Background())
	ready, stopped := make(chan struct{}), make(chan error, 1)
	config.SkipCRDs, config.DisableLeaderElection, config.OnReady = true, true, func() { close(ready) }
	go func() { stopped <- hub.Run(ctx, config) }()
	select {
	case <-ready:
	case err := <-stopped:
		cancel()
		t.Fatalf("the hub did not start: %v", err)
	}
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-stopped; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(stop)
	return stop
}

func as(user string, parts ...string) *rest.Config {
	config := set.Platform.Config()
	config.Impersonate = rest.ImpersonationConfig{UserName: user, Groups: append([]string{"hub"}, parts...)}
	return config
}

func installCRD(t *testing.T) {
	t.Helper()
	must(t, client.IgnoreAlreadyExists(platform.Create(t.Context(), profileCRD.DeepCopy())))
	sandboxtest.Eventually(t, func() error {
		return errors.Join(platform.List(t.Context(), &inventory.ClusterProfileList{}), platform.List(t.Context(), &v1alpha2.ClusterProfileList{}))
	})
}

func removeCRD(t *testing.T) {
	t.Helper()
	must(t, client.IgnoreNotFound(platform.Delete(t.Context(), profileCRD.DeepCopy())))
	awaitGone(t, profileCRD.DeepCopy())
}

// newNamespace is called before startHub, so that its Shoots are taken away once the hub has stopped.
func newNamespace(t *testing.T) string {
	t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}
	must(t, platform.Create(t.Context(), namespace))
	t.Cleanup(func() {
		shoots := &fleet.ShootList{}
		must(t, platform.List(context.Background(), shoots, client.InNamespace(namespace.Name)))
		for i := range shoots.Items {
			forceDelete(t, &shoots.Items[i])
		}
	})
	return namespace.Name
}

func forceDelete(t *testing.T, shoot *fleet.Shoot) {
	t.Helper()
	edit(t, shoot, func() { shoot.Finalizers = nil })
	must(t, client.IgnoreNotFound(platform.Delete(context.Background(), shoot)))
}

// edit patches what change does to the object's latest state, status included.
func edit[T client.Object](t *testing.T, object T, change func()) {
	t.Helper()
	ctx := context.Background()
	must(t, platform.Get(ctx, client.ObjectKeyFromObject(object), object))
	patch := client.MergeFrom(reconciler.Clone(object))
	change()
	if profile, ok := client.Object(object).(*inventory.ClusterProfile); ok {
		must(t, platform.Status().Patch(ctx, profile.DeepCopy(), patch))
	}
	must(t, client.IgnoreNotFound(platform.Patch(ctx, object, patch)))
}

// await waits for a condition's reason, and for texts in its message.
func await(t *testing.T, object reconciler.Object, conditionType, reason string, texts ...string) {
	t.Helper()
	sandboxtest.Eventually(t, func() error {
		if err := platform.Get(t.Context(), client.ObjectKeyFromObject(object), object); err != nil {
			return err
		}
		condition := reconciler.Current(object, conditionType)
		if condition == nil || condition.Reason != reason {
			return fmt.Errorf("%s of %s is %v, want the reason %s", conditionType, object.GetName(), condition, reason)
		}
		for _, text := range texts {
			if !strings.Contains(condition.Message, text) {
				return fmt.Errorf("the message %q lacks %q", condition.Message, text)
			}
		}
		return nil
	})
}

func awaitGone(t *testing.T, object client.Object) {
	t.Helper()
	sandboxtest.Eventually(t, func() error {
		if err := platform.Get(t.Context(), client.ObjectKeyFromObject(object), object); !apierrors.IsNotFound(err) {
			return errors.Join(fmt.Errorf("%s is not gone", object.GetName()), err)
		}
		return nil
	})
}

func named(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
