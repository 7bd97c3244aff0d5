//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/view/why"
)

// Each scenario leaves both Shoots asking for nothing, but the last two, which replace shoot-2.
func TestDemand(t *testing.T) {
	t.Parallel()
	m := newMarket(t, harness.Private(t, harness.Options{Shoots: 2}), "stock")
	m.run("a kind without a CRD counts as empty", demandNoCRD)
	m.run("provider, networking and extensions are pairs, and an unserved one holds up nothing", demandPairs)
	m.run("autoEnable reaches every shoot that does not disable it", demandAutoEnable)
	m.run("buckets and entries bring their controllers", demandBackups)
	m.run("a second primary is reported, and a secondary is installed", demandPrimaries)
	m.run("dependsOn orders installs by readiness, and removals in reverse", demandDependencies)
	m.run("a cycle is named", demandCycle)
	m.run("install and uninstall respect demand", demandCommands)
	m.run("an object that somebody else made keeps the controller", demandForeignObject)
	m.run("an installation deleted by hand while Required is not uninstalled", demandDeletedByHand)
	m.run("case: an extension is switched off and quickly on again", demandOffAndOn)
	m.run("case: an Always registration is deleted", demandAlwaysDeleted)
	m.run("case: a label change hands a release over", demandHandover)
	m.run("case: a label that feeds the values changes", demandLabelInValues)
	m.run("case: a referenced Secret changes, and is deleted", demandReferencedSecret)
	m.run("an unreachable shoot counts as still requiring", demandUnreachable)
	m.run("case: the hub restarts while a shoot with Uninstall terminates", demandTermination)
	m.run("case: names of 63 characters", demandLongNames)
}

func demandPairs(m *market) {
	t := m.t
	m.offer("aws", listing{serves: []string{"Infrastructure/aws"}})
	m.offer("cilium", listing{serves: []string{"Network/cilium"}})
	m.offer("dns", listing{serves: []string{"Extension/dns"}})
	m.offer("gcp", listing{serves: []string{"Infrastructure/gcp"}})
	m.offer("us-only", listing{always: "region: us"})
	harness.Respond(t, m.one, "dns")
	m.patch("shoot-1", "spec: {provider: {type: aws}, networking: {type: cilium}, extensions: [{type: dns}, {type: nobody}]}")

	harness.Contains(t, m.awaitObstacle("shoot-1", "Unserved"), "Extension/nobody")
	for name, reason := range map[string]string{
		"aws":    "the shoot's spec.provider asks for Infrastructure/aws",
		"cilium": "the shoot's spec.networking asks for Network/cilium",
		"dns":    "the shoot's spec.extensions asks for Extension/dns",
	} {
		m.awaitReasons(m.slot("shoot-1", name), reason)
		m.awaitCounts(name, install.ShootCounts{Wanted: 1, Ready: 1})
		m.awaitMessage(m.one, name, "hello")
		m.wantAbsent(m.Platform, m.slot("shoot-2", name))
	}
	m.awaitCounts("gcp", install.ShootCounts{})
	m.AwaitReady(t, m.shoot("shoot-1"))
	m.Await(t, m.slot("shoot-1", "dns"), install.ConditionRequired, metav1.ConditionTrue, "ObjectsExist")
	harness.Contains(t, m.Await(t, m.shoot("shoot-1"), fleet.ConditionExtensionsReady, metav1.ConditionFalse, "NoController").Message, "nobody")

	m.why("shoot-1", "Extension/nobody: no ControllerRegistration", "aws 1.0.0 (release aws/aws): Ready", "because:  the shoot's spec.provider asks",
		"required: the shoot holds Extension dns", "dns: Ready", "gcp: the shoot has no need of Infrastructure/gcp",
		"us-only: its selector asks for region=us, and the shoot has region=eu")
	var explained why.Explanation
	harness.Check(t, json.Unmarshal([]byte(m.MustTrellis(t, "why", "shoot-2", "-o", "json").Stdout), &explained))
	if len(explained.Installations) != 1 || explained.Installations[0].Reasons[0].Cause != install.CauseAlways || len(explained.Unserved) != 0 {
		t.Errorf("shoot-2 has only us-only, by policy, but why says %+v", explained)
	}
	m.Trellis(t, "why", "shoot-9").MustFail(t, `no Shoot "shoot-9"`)
	harness.Contains(t, m.MustTrellis(t, "status").Stdout, "<on demand>", "shoot shoot-1: Failed: no ControllerRegistration", "extension nobody")

	m.patch("shoot-1", "spec: {provider: null, networking: null, extensions: null}")
	for _, name := range []string{"aws", "cilium", "dns"} {
		m.Platform.AwaitGone(t, m.slot("shoot-1", name))
		m.wantAbsent(m.one, m.config(name))
	}
	m.awaitServed("shoot-1")
	m.withdraw("us-only")
}

func demandAutoEnable(m *market) {
	m.ask("shoot-2", "-audit")
	m.offer("audit", listing{serves: []string{"Extension/audit autoEnable: true"}})
	m.awaitReasons(m.slot("shoot-1", "audit"), "Extension/audit is enabled automatically")
	m.awaitCounts("audit", install.ShootCounts{Wanted: 1, Ready: 1})
	m.one.AwaitExists(m.t, m.extension("audit"))
	m.wantAbsent(m.Platform, m.slot("shoot-2", "audit"))
	m.why("shoot-2", "audit: the shoot disables Extension/audit")

	m.withdraw("audit")
	m.wantAbsent(m.one, m.extension("audit"))
	m.ask("shoot-2")
}

func demandBackups(m *market) {
	t := m.t
	m.Apply(t, marketBucket("vault", "shoot-1", "s3")+marketEntry("etcd", "shoot-2", "vault"))
	bucket, entry := harness.Named[install.BackupBucket](harness.Namespace, "vault"), harness.Named[install.BackupEntry](harness.Namespace, "etcd")
	m.AwaitNotReady(t, bucket, "")
	harness.Contains(t, m.MustTrellis(t, "status").Stdout, "BackupBucket/vault on shoot-1: ", "BackupEntry/etcd on shoot-2: ")

	harness.Respond(t, m.one, "s3")
	harness.Respond(t, m.Shoots[1], "s3")
	m.offer("s3", listing{serves: []string{"BackupBucket/s3", "BackupEntry/s3"}})
	m.awaitReasons(m.slot("shoot-1", "s3"), "a BackupBucket asks for BackupBucket/s3")
	m.awaitReasons(m.slot("shoot-2", "s3"), "a BackupEntry asks for BackupEntry/s3")
	m.AwaitReady(t, entry)

	harness.Check(t, m.Platform.Delete(t.Context(), entry))
	m.Platform.AwaitGone(t, m.slot("shoot-2", "s3"))
	m.wantStaying(m.Platform, m.slot("shoot-1", "s3"))
	harness.Check(t, m.Platform.Delete(t.Context(), bucket))
	m.Platform.AwaitGone(t, m.slot("shoot-1", "s3"))
}

func demandPrimaries(m *market) {
	t := m.t
	// The older registration joins later, so age cannot be what keeps the first in place.
	m.offer("cert-a", listing{})
	m.offer("cert-b", listing{serves: []string{"Extension/cert"}})
	m.ask("shoot-1", "cert")
	first, object := m.slot("shoot-1", "cert-b"), m.extension("cert")
	m.awaitCounts("cert-b", install.ShootCounts{Wanted: 1, Ready: 1})
	m.AwaitReady(t, first)
	m.one.AwaitExists(t, object)
	generation := first.Generation

	m.offer("cert-a", listing{serves: []string{"Extension/cert"}})
	m.offer("cert-audit", listing{serves: []string{"Extension/cert primary: false"}})
	harness.Contains(t, m.awaitObstacle("shoot-1", "SecondPrimary"), "has the primary cert-b, so cert-a cannot")
	if failures := m.awaitCounts("cert-a", install.ShootCounts{Wanted: 1, Failed: 1}).Status.Failures; len(failures) != 1 || failures[0].Reason != "SecondPrimary" {
		t.Errorf("cert-a has the failures %+v", failures)
	}
	m.awaitCounts("cert-audit", install.ShootCounts{Wanted: 1, Ready: 1})
	m.wantAbsent(m.Platform, m.slot("shoot-1", "cert-a"))
	m.wantStaying(m.Platform, first)
	m.wantStaying(m.one, object)
	if first.Generation != generation {
		t.Errorf("the first primary's installation was changed: %+v", first.Spec)
	}

	// Neither a secondary nor a primary with a successor has to wait for the object.
	m.withdraw("cert-audit", "cert-b")
	m.awaitCounts("cert-a", install.ShootCounts{Wanted: 1, Ready: 1})
	m.wantStaying(m.one, object)
	m.ask("shoot-1")
	m.withdraw("cert-a")
}

func demandDependencies(m *market) {
	t := m.t
	m.offer("base", listing{helm: `values: {hold: "true"}`})
	m.offer("top", listing{serves: []string{"Network/top"}, dependsOn: "base"})
	m.patch("shoot-1", "spec: {networking: {type: top}}")
	base, top := m.slot("shoot-1", "base"), m.slot("shoot-1", "top")
	m.awaitReasons(base, "top depends on it")
	m.AwaitNotReady(t, base, "Progressing")
	harness.Contains(t, m.awaitObstacle("shoot-1", "WaitingForDependency"), "top waits for base")
	m.awaitCounts("top", install.ShootCounts{Wanted: 1, Progressing: 1})
	m.wantAbsent(m.Platform, top)
	m.wantAbsent(m.Platform, m.slot("shoot-2", "base"))
	m.why("shoot-1", "Needed, but not installed:\n  top: top waits for base")

	m.deploy("base", listing{helm: `values: {hold: "false"}`})
	m.awaitCounts("top", install.ShootCounts{Wanted: 1, Ready: 1})
	m.Trellis(t, "uninstall", "base").MustFail(t, "until what depends on it is gone: top", "nothing was removed")

	unpin := m.pin(top)
	m.patch("shoot-1", "spec: {networking: null}")
	m.awaitReasons(base)
	m.one.AwaitGone(t, m.config("top"))
	m.awaitCounts("base", install.ShootCounts{Removing: 1})
	m.why("shoot-1", "held:     it stays for top")
	m.wantStaying(m.Platform, base)

	// The order holds even against a deletion by hand.
	harness.Check(t, m.Platform.Delete(t.Context(), base))
	m.AwaitNotReady(t, base, "NeededByDependents")
	m.wantStaying(m.one, m.config("base"))
	unpin()
	m.Platform.AwaitGone(t, base)
	m.wantOrder("top removed before base", m.deletionAt(m.one, "configmaps", "top"), m.deletionAt(m.one, "configmaps", "base"))
}

func demandCycle(m *market) {
	m.offer("hen", listing{always: "name: shoot-1", dependsOn: "egg"})
	harness.Contains(m.t, m.awaitObstacle("shoot-1", "DependencyMissing"), "hen depends on egg")
	m.offer("egg", listing{dependsOn: "hen"})
	harness.Contains(m.t, m.awaitObstacle("shoot-1", "DependencyCycle"), "hen → egg → hen")
	harness.Contains(m.t, m.Await(m.t, m.registration("egg"), common.ConditionStalled, metav1.ConditionTrue, "DependencyCycle").Message, "egg → hen → egg")
	m.Await(m.t, m.registration("hen"), common.ConditionStalled, metav1.ConditionTrue, "DependencyCycle")
	m.wantAbsent(m.Platform, m.slot("shoot-1", "hen"))

	m.offer("egg", listing{})
	m.awaitCounts("hen", install.ShootCounts{Wanted: 1, Ready: 1})
	m.withdraw("egg", "hen")
}

func demandCommands(m *market) {
	t := m.t
	m.offer("mesh", listing{serves: []string{"Extension/mesh"}})
	m.ask("shoot-1", "mesh")
	m.Await(t, m.slot("shoot-1", "mesh"), install.ConditionRequired, metav1.ConditionTrue, "ObjectsExist")

	result := m.MustTrellis(t, "install", "mesh", m.chart, "--set", "message=again", "--wait", "--timeout", "2m")
	harness.Contains(t, result.Stderr, "keeps its policy OnDemand")
	m.awaitMessage(m.one, "mesh", "again")
	if spec := m.awaitCounts("mesh", install.ShootCounts{Wanted: 1, Ready: 1}).Spec; spec.Deployment.Policy != install.PolicyOnDemand || len(spec.Resources) != 1 {
		t.Errorf("install changed the registration to %+v", spec)
	}

	harness.Contains(t, m.MustTrellis(t, "uninstall", "mesh", "--yes").Stderr, "On default/shoot-1 the release stays until")
	m.awaitReasons(m.slot("shoot-1", "mesh"))
	m.Await(t, m.slot("shoot-1", "mesh"), install.ConditionRequired, metav1.ConditionTrue, "ObjectsExist")
	harness.Eventually(t, func() error {
		// On a busy machine it can time out before it has read anything.
		if result := m.Trellis(t, "uninstall", "mesh", "--wait", "--timeout", "1s").MustFail(t); !strings.Contains(result.Stderr, "default/shoot-1: the shoot holds Extension mesh") {
			return fmt.Errorf("it does not say what holds the release: %s", result)
		}
		return nil
	})
	m.ask("shoot-1")
	m.Platform.AwaitGone(t, m.registration("mesh"))
	m.wantAbsent(m.one, m.config("mesh"))
}
