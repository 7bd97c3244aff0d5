//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"testing"

	corev1 "k8s.io/api/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/rootaccount"
)

func TestClusterAPIDiscovery(t *testing.T) {
	t.Parallel()
	s := newSite(t, 1)
	workload := s.Shoots[0]
	shoot, twin := harness.Named[fleet.Shoot](siteNamespace, "edge"), harness.Named[fleet.Shoot](siteNamespace, "twin")
	admin := harness.Named[corev1.Secret](siteNamespace, "edge-kubeconfig")
	credential := harness.Named[corev1.Secret](siteNamespace, rootaccount.SecretNames(shoot.Name)[1])
	awaitLabels := func(t *testing.T, want string) {
		t.Helper()
		harness.Eventually(t, func() error {
			if err := s.Platform.Refresh(t, shoot); err != nil {
				return err
			}
			return sameAs("the Shoot's labels", fmt.Sprint(shoot.Labels), want)
		})
	}
	writeAdmin := func(t *testing.T) {
		t.Helper()
		kubeconfig, err := os.ReadFile(workload.KubeconfigPath)
		harness.Check(t, err)
		admin.ResourceVersion, admin.Data = "", map[string][]byte{"value": kubeconfig}
		harness.Check(t, s.Platform.Create(t.Context(), admin))
	}
	rootTokens := func(t *testing.T) int {
		t.Helper()
		secrets := &corev1.SecretList{}
		harness.Check(t, workload.List(t.Context(), secrets, client.InNamespace(rootaccount.Namespace), client.MatchingFields{"type": string(corev1.SecretTypeServiceAccountToken)}))
		return len(secrets.Items)
	}

	harness.Step(t, "a Shoot says that Cluster API is missing", func(t *testing.T) {
		twin.Spec.Connection.ClusterAPI = &fleet.ClusterAPIConnection{ClusterRef: common.Reference{Name: "edge"}}
		harness.Check(t, s.Platform.Create(t.Context(), twin.DeepCopy()))
		s.AwaitNotReady(t, twin.DeepCopy(), "NotInstalled")
	})
	s.equip(t)

	harness.Step(t, "one that never had its cluster can be deleted", func(t *testing.T) {
		s.AwaitNotReady(t, twin.DeepCopy(), "ClusterNotFound")
		harness.Check(t, s.Platform.Delete(t.Context(), twin))
		s.Platform.AwaitGone(t, twin.DeepCopy())
	})

	harness.Step(t, "a Cluster that was labelled while the hub was down gets a Shoot", func(t *testing.T) {
		s.Hub.Stop(t)
		s.addCluster(t)
		s.Platform.Edit(t, s.cluster, func() {
			s.cluster.Finalizers = []string{clusterv1.ClusterFinalizer}
			s.cluster.Labels = map[string]string{fleet.LabelRegister: "true", "env": "dev", "ring": "1", "app.kubernetes.io/instance": "git", "kustomize.toolkit.fluxcd.io/name": "git"}
		})
		s.Hub.Start(t)
		awaitLabels(t, "map[env:dev ring:1]")
	})

	harness.Step(t, "it is Ready once the control plane is up, with no Node", func(t *testing.T) {
		s.awaitMessage(t, shoot, "WaitingForControlPlane", "not initialized")
		before := s.cluster.DeepCopy()
		s.cluster.Status.Initialization.ControlPlaneInitialized = new(true)
		harness.Check(t, s.Platform.Status().Patch(t.Context(), s.cluster, client.MergeFrom(before)))
		s.awaitMessage(t, shoot, "WaitingForControlPlane", admin.Name)
		writeAdmin(t)
		s.AwaitReady(t, shoot)
	})

	harness.Step(t, "a second Shoot for the cluster gets no account", func(t *testing.T) {
		harness.Check(t, s.Platform.Create(t.Context(), twin))
		s.awaitMessage(t, twin, "DuplicateCluster", "default/edge")
		harness.Check(t, sameAs("the root tokens", rootTokens(t), 1))
		harness.Check(t, s.Platform.Delete(t.Context(), twin))
		s.Platform.AwaitGone(t, twin)
	})

	harness.Step(t, "installs need nothing of Cluster API's kubeconfig", func(t *testing.T) {
		harness.Check(t, s.Platform.Delete(t.Context(), admin))
		s.Hub.Stop(t)
		s.Hub.Start(t)
		s.MustTrellis(t, "install", "hello", "../examples/charts/hello", "-l", "env=dev", "--wait")
		harness.Contains(t, workload.Helm(t, "list", "-A").Must(t).Stdout, "hello")
	})

	harness.Step(t, "deleting the credential replaces the token", func(t *testing.T) {
		harness.Check(t, s.Platform.Refresh(t, credential))
		old := string(credential.Data[fleet.KubeconfigKey])
		writeAdmin(t)
		harness.Check(t, s.Platform.Delete(t.Context(), credential))
		s.Platform.AwaitExists(t, credential)
		harness.Check(t, sameAs("whether the token is the same", string(credential.Data[fleet.KubeconfigKey]) == old, false))
		harness.Check(t, sameAs("the root tokens", rootTokens(t), 1))
	})

	harness.Step(t, "labels follow the Cluster's, and the Shoot's own stay", func(t *testing.T) {
		s.Platform.Edit(t, shoot, func() { shoot.Labels["team"] = "a" })
		s.Platform.Edit(t, s.cluster, func() {
			delete(s.cluster.Labels, "ring")
			s.cluster.Labels["region"], s.cluster.Labels["team"] = "eu", "b"
		})
		awaitLabels(t, "map[env:dev region:eu team:a]")
	})

	harness.Step(t, "the Shoot and the hub's account go with the Cluster", func(t *testing.T) {
		harness.Check(t, s.Platform.Delete(t.Context(), s.cluster))
		s.Platform.AwaitGone(t, shoot)
		s.Platform.AwaitGone(t, credential)
		harness.Eventually(t, func() error { return sameAs("the root tokens", rootTokens(t), 0) })
	})
}
