//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrastructure "github.com/trellis-hub/trellis/api/infrastructure/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/metal"
	"github.com/trellis-hub/trellis/internal/sandbox/hardware"
)

const (
	siteNamespace = "default"
	hostImage     = "https://images.example.org/node.qcow2"
)

// site is a platform with simulated hosts. The test plays Cluster API's managers, on Cluster API's own CRDs.
type site struct {
	*harness.Fleet
	cluster *clusterv1.Cluster
}

func newSite(t *testing.T, shoots int) *site {
	t.Helper()
	return &site{Fleet: harness.Private(t, harness.Options{Shoots: shoots, Unregistered: true, HubValues: []string{"enable={cluster-api}"}})}
}

// equip installs the CRDs of Cluster API and Metal3, and runs the hardware until the end of owner.
func (s *site) equip(owner *testing.T) {
	owner.Helper()
	module, err := exec.CommandContext(owner.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/cluster-api").Output()
	harness.Check(owner, err)
	for _, plural := range []string{"clusters", "machines"} {
		file := filepath.Join(strings.TrimSpace(string(module)), "core/config/crd/bases/cluster.x-k8s.io_"+plural+".yaml")
		s.Platform.Kubectl(owner, "create", "-f", file).Must(owner)
	}
	harness.Check(owner, s.Platform.Create(owner.Context(), harness.HostCRD(owner)))
	for _, list := range []client.ObjectList{&clusterv1.ClusterList{}, &clusterv1.MachineList{}, &metal.BareMetalHostList{}} {
		harness.Eventually(owner, func() error { return s.Platform.List(owner.Context(), list) })
	}
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- hardware.Run(ctx, s.Platform) }()
	owner.Cleanup(func() {
		stop()
		if err := <-ended; err != nil {
			owner.Errorf("the hardware simulator: %v", err)
		}
	})
}

func ownedBy(owner client.Object, kind string) []metav1.OwnerReference {
	return []metav1.OwnerReference{{APIVersion: clusterv1.GroupVersion.String(), Kind: kind, Name: owner.GetName(), UID: owner.GetUID()}}
}

func infrastructureRef(kind, name string) clusterv1.ContractVersionedObjectReference {
	return clusterv1.ContractVersionedObjectReference{APIGroup: infrastructure.GroupVersion.Group, Kind: kind, Name: name}
}

func (s *site) addCluster(t *testing.T) {
	t.Helper()
	s.cluster = harness.Named[clusterv1.Cluster](siteNamespace, "edge")
	s.cluster.Spec.InfrastructureRef = infrastructureRef(infrastructure.KindBareMetalCluster, s.cluster.Name)
	harness.Check(t, s.Platform.Create(t.Context(), s.cluster))
}

func (s *site) reportInfrastructure(t *testing.T) {
	t.Helper()
	before := s.cluster.DeepCopy()
	s.cluster.Status.Initialization.InfrastructureProvisioned = new(true)
	harness.Check(t, s.Platform.Status().Patch(t.Context(), s.cluster, client.MergeFrom(before)))
}

func (s *site) addHost(t *testing.T, name, rack string) *metal.BareMetalHost {
	t.Helper()
	host := harness.Named[metal.BareMetalHost](siteNamespace, name)
	host.Labels = map[string]string{metal.LabelFailureDomain: rack}
	harness.Check(t, s.Platform.Create(t.Context(), host))
	return host
}

// addMachine takes an empty rack for any, and empty bootstrap data for none yet.
func (s *site) addMachine(t *testing.T, name, rack, bootstrapData string, edits ...func(*infrastructure.BareMetalMachineSpec)) *infrastructure.BareMetalMachine {
	t.Helper()
	owner := harness.Named[clusterv1.Machine](siteNamespace, name)
	owner.Spec = clusterv1.MachineSpec{ClusterName: s.cluster.Name, FailureDomain: rack, InfrastructureRef: infrastructureRef(infrastructure.KindBareMetalMachine, name)}
	owner.Spec.Bootstrap.DataSecretName = &bootstrapData
	harness.Check(t, s.Platform.Create(t.Context(), owner))
	machine := harness.Named[infrastructure.BareMetalMachine](siteNamespace, name)
	machine.Labels, machine.OwnerReferences = map[string]string{clusterv1.ClusterNameLabel: s.cluster.Name}, ownedBy(owner, "Machine")
	machine.Spec.Image = infrastructure.Image{URL: hostImage, Checksum: hostImage + ".sha256"}
	for _, edit := range edits {
		edit(&machine.Spec)
	}
	harness.Check(t, s.Platform.Create(t.Context(), machine))
	return machine
}

func describeHost(host *metal.BareMetalHost) string {
	return fmt.Sprintf("%s for %q, image %t, on %t", host.Status.Provisioning.State, host.Consumer().Name, host.Spec.Image != nil, host.Status.PoweredOn)
}

const freeHost = `available for "", image false, on false`

func (s *site) awaitHost(t *testing.T, host *metal.BareMetalHost, want string) {
	t.Helper()
	harness.Eventually(t, func() error {
		harness.Check(t, s.Platform.Refresh(t, host))
		return sameAs("host "+host.Name, describeHost(host), want)
	})
}

const blockMove = "clusterctl.cluster.x-k8s.io/block-move"

func (s *site) awaitBlockMove(t *testing.T, machine *infrastructure.BareMetalMachine, want string) {
	t.Helper()
	harness.Eventually(t, func() error {
		harness.Check(t, s.Platform.Refresh(t, machine))
		return sameAs("what blocks a move", machine.Annotations[blockMove], want)
	})
}

// awaitMessage waits until Ready is false for a reason, and its message has the text.
func (s *site) awaitMessage(t *testing.T, object harness.Object, reason, text string) {
	t.Helper()
	harness.Eventually(t, func() error {
		if message := s.AwaitNotReady(t, object, reason).Message; !strings.Contains(message, text) {
			return fmt.Errorf("%q is missing from %q", text, message)
		}
		return nil
	})
}
