package clusterprofile_test

import (
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	inventory "sigs.k8s.io/cluster-inventory-api/apis/v1alpha1"
	"sigs.k8s.io/cluster-inventory-api/apis/v1alpha2"
	"sigs.k8s.io/cluster-inventory-api/pkg/access"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/hub"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

func profileOf(shoot *fleet.Shoot) *inventory.ClusterProfile {
	return &inventory.ClusterProfile{ObjectMeta: named(shoot.Namespace, shoot.Name)}
}

func awaitProfile(t *testing.T, shoot *fleet.Shoot, holds func(*inventory.ClusterProfile) bool) (profile *inventory.ClusterProfile) {
	t.Helper()
	sandboxtest.Eventually(t, func() error {
		profile = profileOf(shoot)
		if err := platform.Get(t.Context(), client.ObjectKeyFromObject(shoot), profile); err != nil || holds(profile) {
			return err
		}
		return fmt.Errorf("the profile is %+v", profile)
	})
	return profile
}

func healthIs(status metav1.ConditionStatus, offers int) func(*inventory.ClusterProfile) bool {
	return func(profile *inventory.ClusterProfile) bool {
		return meta.IsStatusConditionPresentAndEqual(profile.Status.Conditions, inventory.ClusterConditionControlPlaneHealthy, status) &&
			len(profile.Status.AccessProviders) == offers
	}
}

func TestAPublishedProfileDescribesItsShootAndLeadsToIt(t *testing.T) {
	installCRD(t)
	namespace := newNamespace(t)
	startHub(t, hub.Config{Enable: []string{publishing}})
	shoot := createDirectShoot(t, namespace, "eu")
	awaitProfile(t, shoot, healthIs(metav1.ConditionUnknown, 0))
	edit(t, shoot, func() {
		shoot.Labels = map[string]string{"env": "prod", inventory.LabelClusterManagerKey: "forged", "kustomize.toolkit.fluxcd.io/name": "fleet"}
		shoot.Spec.Provider = &fleet.Component{Type: "aws"}
	})
	storeKubeconfig(t, shoot, set.Shoots[0].Config().Host)
	await(t, shoot, ready, "Connected")
	profile := awaitProfile(t, shoot, healthIs(metav1.ConditionTrue, 1))

	id := shoot.Status.ClusterID
	if want := map[string]string{"env": "prod", inventory.LabelClusterManagerKey: "trellis", inventory.LabelInventoryMemberIDKey: id}; !maps.Equal(profile.Labels, want) {
		t.Errorf("the labels are %v, want %v", profile.Labels, want)
	}
	if want := []inventory.Property{{Name: "cluster.clusterset.k8s.io", Value: id}, {Name: "trellis.dev/provider", Value: "aws"}}; !slices.Equal(profile.Status.Properties, want) {
		t.Errorf("the properties are %v, want %v", profile.Status.Properties, want)
	}
	if profile.Spec.DisplayName != "eu" || profile.Spec.ClusterManager.Name != "trellis" || profile.Status.Version.Kubernetes != shoot.Status.KubernetesVersion {
		t.Errorf("the profile is %+v", profile)
	}
	consume(t, shoot)

	wanted := profile.DeepCopy()
	asBefore := func(profile *inventory.ClusterProfile) bool {
		return profile.Spec == wanted.Spec && maps.Equal(profile.Labels, wanted.Labels) && healthIs(metav1.ConditionTrue, 1)(profile) &&
			equality.Semantic.DeepEqual(profile.Status.AccessProviders, wanted.Status.AccessProviders)
	}
	edit(t, profile, func() {
		profile.Labels, profile.Spec.DisplayName = map[string]string{"env": "dev"}, "edited"
		profile.Status.Conditions, profile.Status.AccessProviders[0].Cluster.CertificateAuthorityData = nil, nil
	})
	awaitProfile(t, shoot, asBefore)
	must(t, platform.Delete(t.Context(), profile))
	awaitProfile(t, shoot, asBefore)

	edit(t, shoot, func() { shoot.Annotations[fleet.AnnotationAbandon] = "true" })
	must(t, platform.Delete(t.Context(), shoot))
	awaitGone(t, profile)
}

// consume does what the manual tells another tool to do, with the standard's own library and plugin.
func consume(t *testing.T, shoot *fleet.Shoot) {
	t.Helper()
	request := &fleet.AccessRequest{ObjectMeta: named(shoot.Namespace, shoot.Name)}
	request.Spec = fleet.AccessRequestSpec{ShootRef: common.Reference{Name: shoot.Name}, RoleRefs: []fleet.RoleReference{{Kind: "ClusterRole", Name: "view"}}}
	must(t, platform.Create(t.Context(), request))
	command := filepath.Join(t.TempDir(), "plugin")
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s -w", "-o", command, upstream+"/plugins/kubeconfig-secretreader/cmd/plugin").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	sandboxtest.Eventually(t, func() error {
		must(t, platform.Get(t.Context(), client.ObjectKeyFromObject(request), request))
		if !reconciler.IsTrue(request, ready) {
			return fmt.Errorf("the request is not ready: %v", request.Status.Conditions)
		}
		return nil
	})

	profile := &v1alpha2.ClusterProfile{}
	must(t, platform.Get(t.Context(), client.ObjectKeyFromObject(shoot), profile))
	config, err := access.New([]access.Provider{{Name: "trellis", ExecConfig: &clientcmdapi.ExecConfig{
		APIVersion: "client.authentication.k8s.io/v1", Command: command, ProvideClusterInfo: true,
		// In a Pod, the plugin would prefer the cluster that runs the tests.
		Env: []clientcmdapi.ExecEnvVar{{Name: "KUBECONFIG", Value: set.Platform.KubeconfigPath}, {Name: "KUBERNETES_SERVICE_HOST"}},
	}}}).BuildConfigFromCP(profile)
	must(t, err)
	consumer, err := kubernetes.NewForConfig(config)
	must(t, err)
	sandboxtest.Eventually(t, func() error {
		system, err := consumer.CoreV1().Namespaces().Get(t.Context(), metav1.NamespaceSystem, metav1.GetOptions{})
		if err == nil && string(system.UID) != shoot.Status.ClusterID {
			t.Fatalf("the profile leads to cluster %s, want %s", system.UID, shoot.Status.ClusterID)
		}
		return err
	})
	if _, err := consumer.CoreV1().Secrets(corev1.NamespaceDefault).List(t.Context(), metav1.ListOptions{}); !apierrors.IsForbidden(err) {
		t.Errorf("listing Secrets with the role view gave %v", err)
	}
}

func TestOthersProfilesAreLeftAloneAndNoneLoops(t *testing.T) {
	installCRD(t)
	namespace := newNamespace(t)
	startHub(t, hub.Config{Enable: []string{connecting, publishing}})
	foreign := createProfile(t, namespace, "taken", offer("any"))
	// A label does not make a profile the hub's.
	edit(t, foreign, func() { foreign.Labels = map[string]string{inventory.LabelClusterManagerKey: "trellis"} })
	version := foreign.ResourceVersion
	taken := createDirectShoot(t, namespace, "taken")
	await(t, taken, fleet.ConditionProfilePublished, "NameTaken", "other-manager")
	must(t, platform.Delete(t.Context(), taken))
	awaitGone(t, taken)

	moved := createDirectShoot(t, namespace, "moved")
	await(t, moved, fleet.ConditionProfilePublished, "Published")
	echo := createProfileShoot(t, namespace, "echo", "moved", true)
	await(t, echo, ready, "ProfileIsOwn")
	edit(t, moved, func() {
		moved.Spec.Connection = fleet.Connection{ClusterProfile: &fleet.ClusterProfileConnection{Reference: common.Reference{Name: foreign.Name}}}
	})
	awaitGone(t, profileOf(moved))

	left := &inventory.ClusterProfileList{}
	must(t, platform.List(t.Context(), left, client.InNamespace(namespace)))
	if len(left.Items) != 1 || left.Items[0].ResourceVersion != version {
		t.Errorf("want only the other manager's profile, unchanged; have %+v", left.Items)
	}
}

func TestARestartWritesOnlyWhatChanged(t *testing.T) {
	installCRD(t)
	namespace, path := newNamespace(t), newRelay(t)
	config := hub.Config{Enable: []string{publishing}}
	stop := startHub(t, config)
	kept, lost := createDirectShoot(t, namespace, "kept"), createDirectShoot(t, namespace, "lost")
	storeKubeconfig(t, kept, path.url)
	awaitProfile(t, kept, healthIs(metav1.ConditionTrue, 1))
	await(t, kept, fleet.ConditionProfilePublished, "Published")
	await(t, lost, fleet.ConditionProfilePublished, "Published")
	stop()
	forceDelete(t, lost)
	earlier, err := set.Platform.Writes(t.Context())
	must(t, err)

	// First while the shoot is still connecting, then once it has connected.
	for _, hold := range []bool{true, false} {
		path.hold.Store(hold)
		stop = startHub(t, config)
		awaitGone(t, profileOf(lost))
		if !hold {
			request := &fleet.AccessRequest{ObjectMeta: named(namespace, "connected")}
			request.Spec = fleet.AccessRequestSpec{ShootRef: common.Reference{Name: kept.Name}, RoleRefs: []fleet.RoleReference{{Kind: "ClusterRole", Name: "view"}}}
			must(t, platform.Create(t.Context(), request))
			await(t, request, ready, "Granted")
		}
		// The queue is in order, so the others have had their pass when a newcomer has had its own.
		await(t, createDirectShoot(t, namespace, fmt.Sprint("marker-", hold)), fleet.ConditionProfilePublished, "Published")
		stop()
	}
	later, err := set.Platform.Writes(t.Context())
	must(t, err)
	for _, write := range later[len(earlier):] {
		if write.Namespace == namespace && write.Name == kept.Name {
			t.Errorf("nothing changed, but: %s", write)
		}
	}

	path.refuse.Store(true)
	startHub(t, config)
	down := awaitProfile(t, kept, healthIs(metav1.ConditionFalse, 1))
	if server := down.Status.AccessProviders[0].Cluster.Server; server != path.url || down.Status.Version.Kubernetes == "" {
		t.Errorf("an outage lost the address or the version: %+v", down.Status)
	}
}
