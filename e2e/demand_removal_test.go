//go:build e2e

package e2e

import (
	"fmt"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

const marketCRDBan = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: no-crds}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [apiextensions.k8s.io], apiVersions: ["*"], operations: [CREATE], resources: ["*"]}]}
  validations: [{expression: "false", message: CRDs are banned}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: no-crds}
spec: {policyName: no-crds, validationActions: [Deny]}
`

const marketProbeCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: probes.example.org}
spec:
  group: example.org
  scope: Cluster
  names: {kind: Probe, plural: probes}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`

// demandNoCRD needs a shoot that has never had the hub's CRDs.
func demandNoCRD(m *market) {
	t, cluster := m.t, m.Shoots[1]
	awaitBan := func(want bool) {
		harness.Eventually(t, func() error {
			if result := cluster.ApplyYAML(t, marketProbeCRD, "--dry-run=server"); strings.Contains(result.Stderr, "CRDs are banned") != want {
				return fmt.Errorf("want the ban to be %t: %s", want, result)
			}
			return nil
		})
	}
	cluster.ApplyYAML(t, marketCRDBan).Must(t)
	awaitBan(true)

	m.offer("idle", listing{serves: []string{"BackupEntry/idle"}, always: "name: shoot-2"})
	m.awaitCounts("idle", install.ShootCounts{Wanted: 1, Ready: 1})
	m.Await(t, m.slot("shoot-2", "idle"), install.ConditionRequired, metav1.ConditionFalse, "NoObjects")
	m.withdraw("idle")
	m.wantAbsent(cluster, m.config("idle"))
	m.wantAbsent(cluster, harness.Named[apiextensionsv1.CustomResourceDefinition]("", "backupentries.extensions.trellis.dev"))

	cluster.Kubectl(t, "delete", "validatingadmissionpolicybinding", "no-crds").Must(t)
	awaitBan(false)
}

func demandForeignObject(m *market) {
	t := m.t
	m.offer("logs", listing{serves: []string{"Extension/logs"}, always: "name: shoot-1"})
	m.awaitCounts("logs", install.ShootCounts{Wanted: 1, Ready: 1})
	installation := m.slot("shoot-1", "logs")
	m.Await(t, installation, install.ConditionRequired, metav1.ConditionFalse, "NoObjects")
	foreign, unrelated := m.extension("by-hand"), m.extension("unrelated")
	foreign.Spec.Type, unrelated.Spec.Type = "logs", "other"
	harness.Eventually(t, func() error { return m.one.Create(t.Context(), unrelated) })
	harness.Check(t, m.one.Create(t.Context(), foreign))

	deleteApproved(t, m.Fleet, "logs")
	m.awaitReasons(installation)
	harness.Contains(t, m.Await(t, installation, install.ConditionRequired, metav1.ConditionTrue, "ObjectsExist").Message, "holds Extension by-hand, which")
	m.why("shoot-1", "logs 1.0.0 (release logs/logs): Deleting", "held:     the shoot holds Extension by-hand")
	m.wantStaying(m.Platform, installation)
	m.wantStaying(m.one, foreign)

	// The object of another type keeps nothing.
	harness.Check(t, m.one.Delete(t.Context(), foreign))
	m.Platform.AwaitGone(t, m.registration("logs"))
	m.wantAbsent(m.one, m.config("logs"))
	harness.Check(t, m.one.Delete(t.Context(), unrelated))
}

func demandDeletedByHand(m *market) {
	t := m.t
	responder := harness.Respond(t, m.one, "keys")
	m.offer("keys", listing{serves: []string{"Extension/keys"}})
	m.ask("shoot-1", "keys")
	installation, object, config := m.slot("shoot-1", "keys"), m.extension("keys"), m.config("keys")
	m.Await(t, m.shoot("shoot-1"), fleet.ConditionExtensionsReady, metav1.ConditionTrue, "")
	m.AwaitReady(t, installation)
	m.wantStaying(m.one, object)
	m.wantStaying(m.one, config)

	// While it is wanted, a new installation takes the release over.
	harness.Check(t, m.Platform.Delete(t.Context(), installation))
	m.awaitSuccessor(m.Platform, installation)
	m.AwaitReady(t, installation)
	m.wantStaying(m.one, object)
	m.wantStaying(m.one, config)
	m.wantRevisions(m.one, "keys", 1)

	// While it is not, the uninstall waits for the object.
	responder.Hold()
	m.ask("shoot-1")
	m.awaitDeleting(m.one, object)
	harness.Check(t, m.Platform.Delete(t.Context(), installation))
	m.AwaitNotReady(t, installation, "Required")
	m.wantStaying(m.one, config)
	responder.Release()
	m.Platform.AwaitGone(t, installation)
	m.wantAbsent(m.one, config)
}

func demandUnreachable(m *market) {
	t, cluster := m.t, m.Shoots[1]
	m.offer("far", listing{serves: []string{"Extension/far"}, always: "name: shoot-2"})
	m.awaitCounts("far", install.ShootCounts{Wanted: 1, Ready: 1})
	installation := m.slot("shoot-2", "far")
	m.Await(t, installation, install.ConditionRequired, metav1.ConditionFalse, "NoObjects")

	// The last listing was empty, but it is not fresh.
	cluster.Stop()
	deleteApproved(t, m.Fleet, "far")
	m.awaitReasons(installation)
	m.Await(t, installation, install.ConditionRequired, metav1.ConditionTrue, "Unknown")
	m.why("shoot-2", "cannot be asked")
	m.wantStaying(m.Platform, installation)

	harness.Check(t, cluster.Start(t.Context()))
	m.Platform.AwaitGone(t, m.registration("far"))
	m.wantAbsent(cluster, m.config("far"))
}
