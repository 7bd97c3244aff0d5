//go:build e2e

package e2e

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/charts/chartstest"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/workloads"
)

// marketWorkload exists only with the value hold, and is unready while that is "true".
const marketWorkload = `{{ if .Values.hold }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: app
  annotations: {` + workloads.HoldAnnotation + `: {{ quote .Values.hold }}}
spec:
  selector: {matchLabels: {app: app}}
  template:
    metadata: {labels: {app: app}}
    spec: {containers: [{name: app, image: "app:1"}]}
{{ end }}`

// market is a fleet with one stored chart, which any number of registrations offer. The
// chart has a ConfigMap named after its release, with the value message.
type market struct {
	*harness.Fleet
	t             *testing.T
	chart, digest string
	// one is the first shoot, which most scenarios use.
	one *harness.Cluster
}

// listing describes a registration and its deployment. The texts are entries of YAML flow collections.
type listing struct {
	// serves are pairs, as kind/type, each with further entries after a space.
	serves    []string
	dependsOn string
	// always, if set, has the labels of a registration with that policy; selector has those of one on demand.
	always, selector string
	helm, spec       string
	rollout          string
}

// newMarket stores the chart through an install, called name, that selects no shoot.
func newMarket(t *testing.T, f *harness.Fleet, name string) *market {
	t.Helper()
	files := chartstest.Files(name, "1.0.0")
	files["templates/workload.yaml"] = marketWorkload
	m := &market{Fleet: f, t: t, chart: harness.WriteFiles(t, files), one: f.Shoots[0]}
	f.MustTrellis(t, "install", name, m.chart, "-l", "name=none")
	deployment := harness.Named[install.ControllerDeployment]("", name)
	harness.Check(t, f.Platform.Refresh(t, deployment))
	m.digest = deployment.Spec.Helm.Chart.Digest
	return m
}

// run runs a scenario, whose failure ends the test: it may have left the Shoots in any state.
func (m *market) run(name string, scenario func(*market)) {
	m.t.Helper()
	harness.Step(m.t, name, func(t *testing.T) {
		own := *m
		own.t = t
		scenario(&own)
	})
}

func (m *market) deploy(name string, l listing) {
	m.t.Helper()
	m.Apply(m.t, m.deploymentYAML(name, l))
}

func (m *market) offer(name string, l listing) {
	m.t.Helper()
	m.Apply(m.t, m.deploymentYAML(name, l)+"\n---\n"+l.registrationYAML(name))
}

func (m *market) deploymentYAML(name string, l listing) string {
	return fmt.Sprintf(`
apiVersion: install.trellis.dev/v1alpha1
kind: ControllerDeployment
metadata: {name: %s}
spec: {helm: {chart: {digest: %q}, %s}, %s}`, name, m.digest, l.helm, l.spec)
}

func (l listing) registrationYAML(name string) string {
	var resources []string
	for _, served := range l.serves {
		pair, more, _ := strings.Cut(served, " ")
		kind, pairType, _ := strings.Cut(pair, "/")
		resources = append(resources, fmt.Sprintf("{kind: %s, type: %s, %s}", kind, pairType, more))
	}
	policy, dependsOn := install.PolicyOnDemand, ""
	if l.always != "" {
		policy = install.PolicyAlways
	}
	if l.dependsOn != "" {
		dependsOn = "{name: " + l.dependsOn + "}"
	}
	return fmt.Sprintf(`
apiVersion: install.trellis.dev/v1alpha1
kind: ControllerRegistration
metadata: {name: %[1]s}
spec:
  resources: [%[2]s]
  dependsOn: [%[3]s]
  deployment: {deploymentRef: {name: %[1]s}, policy: %[4]s, shootSelector: {matchLabels: {%[5]s}}}
  rollout: {%[6]s}
`, name, strings.Join(resources, ", "), dependsOn, policy, cmp.Or(l.always, l.selector), l.rollout)
}

// deleteApproved deletes a registration, with the approval that lets its releases go.
func deleteApproved(t *testing.T, f *harness.Fleet, name string) {
	t.Helper()
	registration := harness.Named[install.ControllerRegistration]("", name)
	f.Platform.Annotate(t, registration, install.AnnotationApproveRemoval, install.ApproveDeletion)
	harness.Check(t, f.Platform.Delete(t.Context(), registration))
}

// withdraw deletes registrations with their releases, and waits until they are gone.
func (m *market) withdraw(names ...string) {
	m.t.Helper()
	for _, name := range names {
		deleteApproved(m.t, m.Fleet, name)
	}
	for _, name := range names {
		m.Platform.AwaitGone(m.t, m.registration(name))
	}
}

func (*market) registration(name string) *install.ControllerRegistration {
	return harness.Named[install.ControllerRegistration]("", name)
}

func (*market) shoot(name string) *fleet.Shoot {
	return harness.Named[fleet.Shoot](harness.Namespace, name)
}

// slot is the installation of a release that has its default namespace and name.
func (*market) slot(shoot, registration string) *install.ControllerInstallation {
	return harness.Named[install.ControllerInstallation](harness.Namespace, demand.InstallationName(shoot, demand.ReleaseOf(registration, install.HelmSettings{})))
}

func (*market) extension(name string) *extensions.Extension {
	return harness.Named[extensions.Extension]("", name)
}

// patch merges YAML into a Shoot.
func (m *market) patch(shoot, yaml string) {
	m.t.Helper()
	m.Platform.Kubectl(m.t, "patch", "shoot", shoot, "-n", harness.Namespace, "--type=merge", "-p", yaml).Must(m.t)
}

// ask replaces a Shoot's extensions. A type with a leading dash is disabled.
func (m *market) ask(name string, types ...string) {
	m.t.Helper()
	shoot := m.shoot(name)
	m.Platform.Edit(m.t, shoot, func() {
		shoot.Spec.Extensions = nil
		for _, extensionType := range types {
			extensionType, disabled := strings.CutPrefix(extensionType, "-")
			shoot.Spec.Extensions = append(shoot.Spec.Extensions, fleet.Extension{Type: extensionType, Disabled: disabled})
		}
	})
}

// ghost creates a Shoot without a cluster, which demand counts like any other.
func (m *market) ghost(name string, labels map[string]string) {
	m.t.Helper()
	shoot := m.shoot(name)
	shoot.Labels = labels
	shoot.Spec.Connection.Kubeconfig = &fleet.KubeconfigConnection{SecretRef: fleet.SecretKeyReference{Reference: common.Reference{Name: "none"}}}
	harness.Check(m.t, m.Platform.Create(m.t.Context(), shoot))
}

func (m *market) awaitServed(shoot string) {
	m.t.Helper()
	m.Await(m.t, m.shoot(shoot), fleet.ConditionDemandServed, metav1.ConditionTrue, "")
}

// awaitObstacle returns the message of a Shoot's DemandServed.
func (m *market) awaitObstacle(shoot, reason string) string {
	m.t.Helper()
	return m.Await(m.t, m.shoot(shoot), fleet.ConditionDemandServed, metav1.ConditionFalse, reason).Message
}

// awaitReasons waits until an installation records exactly these reasons, in words.
func (m *market) awaitReasons(installation *install.ControllerInstallation, want ...string) {
	m.t.Helper()
	harness.Eventually(m.t, func() error {
		if err := m.Platform.Refresh(m.t, installation); err != nil {
			return err
		}
		var got []string
		for _, reason := range installation.Spec.Reasons {
			got = append(got, demand.Describe(reason))
		}
		if !slices.Equal(got, want) {
			return fmt.Errorf("%s has the reasons %q, want %q", installation.Name, got, want)
		}
		return nil
	})
}

func (m *market) awaitCounts(name string, want install.ShootCounts) *install.ControllerRegistration {
	m.t.Helper()
	registration := m.registration(name)
	harness.Eventually(m.t, func() error {
		harness.Check(m.t, m.Platform.Refresh(m.t, registration))
		if status := registration.Status; status.Shoots != want || status.RevisionRef == nil {
			return fmt.Errorf("%s has %+v, want the counts %+v", name, status, want)
		}
		return nil
	})
	return registration
}

func (*market) config(release string) *corev1.ConfigMap {
	return harness.Named[corev1.ConfigMap](release, release)
}

func (m *market) awaitMessage(cluster *harness.Cluster, release, want string) {
	m.t.Helper()
	harness.Eventually(m.t, func() error {
		config := m.config(release)
		if err := cluster.Refresh(m.t, config); err != nil || config.Data["message"] == want {
			return err
		}
		return fmt.Errorf("%s: release %s has the message %q, want %q", cluster.Name, release, config.Data["message"], want)
	})
}

// wantRevisions checks how many Helm records a release has.
func (m *market) wantRevisions(cluster *harness.Cluster, release string, want int) {
	m.t.Helper()
	records := &corev1.SecretList{}
	harness.Check(m.t, cluster.List(m.t.Context(), records, client.InNamespace(release), client.MatchingLabels{"owner": "helm"}))
	if len(records.Items) != want {
		m.t.Fatalf("%s: release %s has %d revisions, want %d", cluster.Name, release, len(records.Items), want)
	}
}

func (m *market) wantAbsent(cluster *harness.Cluster, object client.Object) {
	m.t.Helper()
	if err := cluster.Refresh(m.t, object); !apierrors.IsNotFound(err) {
		m.t.Fatalf("%s: %T %s should not exist: %v", cluster.Name, object, object.GetName(), err)
	}
}

// wantStaying checks that an object is the one that it was, and is not being deleted.
func (m *market) wantStaying(cluster *harness.Cluster, object client.Object) {
	m.t.Helper()
	uid := object.GetUID()
	harness.Check(m.t, cluster.Refresh(m.t, object))
	if object.GetDeletionTimestamp() != nil || uid != "" && uid != object.GetUID() {
		m.t.Fatalf("%s: %T %s was deleted", cluster.Name, object, object.GetName())
	}
}

func (m *market) awaitDeleting(cluster *harness.Cluster, object client.Object) {
	m.t.Helper()
	harness.Eventually(m.t, func() error {
		if err := cluster.Refresh(m.t, object); err != nil || object.GetDeletionTimestamp() != nil {
			return err
		}
		return fmt.Errorf("%T %s is not being deleted", object, object.GetName())
	})
}

// awaitSuccessor waits until another object has taken the name of one.
func (m *market) awaitSuccessor(cluster *harness.Cluster, object client.Object) {
	m.t.Helper()
	uid := object.GetUID()
	harness.Eventually(m.t, func() error {
		if err := cluster.Refresh(m.t, object); err != nil || object.GetUID() != uid {
			return err
		}
		return fmt.Errorf("%T %s is still the same: %+v", object, object.GetName(), object)
	})
}

// pin keeps an object from disappearing until the result is called.
func (m *market) pin(object client.Object) (unpin func()) {
	m.t.Helper()
	const finalizer = "e2e.trellis.dev/pin"
	m.Platform.Edit(m.t, object, func() { object.SetFinalizers(append(object.GetFinalizers(), finalizer)) })
	return func() {
		m.t.Helper()
		harness.Eventually(m.t, func() error {
			harness.Check(m.t, m.Platform.Refresh(m.t, object))
			object.SetFinalizers(slices.DeleteFunc(object.GetFinalizers(), func(f string) bool { return f == finalizer }))
			return m.Platform.Update(m.t.Context(), object)
		})
	}
}

// deletionAt returns where in a shoot's audit log the hub first deleted an object, or -1. An empty name is any.
func (m *market) deletionAt(cluster *harness.Cluster, resource, name string) int {
	m.t.Helper()
	return slices.IndexFunc(cluster.HubWrites(m.t), func(write clusters.Write) bool {
		return write.Verb == "delete" && write.Resource == resource && (name == "" || write.Name == name)
	})
}

func (m *market) wantOrder(what string, positions ...int) {
	m.t.Helper()
	if positions[0] < 0 || !slices.IsSorted(positions) {
		m.t.Fatalf("want %s, but their positions in the audit log are %v", what, positions)
	}
}

func (m *market) why(shoot string, parts ...string) {
	m.t.Helper()
	harness.Contains(m.t, m.MustTrellis(m.t, "why", shoot).Stdout, parts...)
}

func marketBucket(name, shoot, providerType string) string {
	return fmt.Sprintf("\n---\n{apiVersion: install.trellis.dev/v1alpha1, kind: BackupBucket, metadata: {name: %s, namespace: default}, spec: {shootRef: {name: %s}, provider: {type: %s}}}", name, shoot, providerType)
}

func marketEntry(name, shoot, bucket string) string {
	return fmt.Sprintf("\n---\n{apiVersion: install.trellis.dev/v1alpha1, kind: BackupEntry, metadata: {name: %s, namespace: default}, spec: {shootRef: {name: %s}, bucketRef: {name: %s}}}", name, shoot, bucket)
}
