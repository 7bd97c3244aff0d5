//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

const marketMark = "Marked"

// mark spoils a condition. That wakes nothing, and the next pass over the object mends it.
func (m *market) mark(object harness.Object, conditionType string) {
	m.t.Helper()
	harness.Eventually(m.t, func() error {
		harness.Check(m.t, m.Platform.Refresh(m.t, object))
		condition := meta.FindStatusCondition(object.CommonStatus().Conditions, conditionType)
		if condition == nil {
			return fmt.Errorf("%s has no condition %s yet", object.GetName(), conditionType)
		}
		condition.Reason = marketMark
		return m.Platform.Status().Update(m.t.Context(), object)
	})
}

func (m *market) isMarked(object harness.Object, conditionType string) bool {
	m.t.Helper()
	harness.Check(m.t, m.Platform.Refresh(m.t, object))
	return meta.FindStatusCondition(object.CommonStatus().Conditions, conditionType).Reason == marketMark
}

func (m *market) awaitWoken(shoot string) {
	m.t.Helper()
	harness.Eventually(m.t, func() error {
		if m.isMarked(m.shoot(shoot), fleet.ConditionDemandServed) {
			return fmt.Errorf("demand has not looked at %s", shoot)
		}
		return nil
	})
}

// drain returns once demand has looked at every shoot that was woken, since its one worker takes them in turn.
func (m *market) drain() {
	m.t.Helper()
	m.mark(m.shoot("last"), fleet.ConditionDemandServed)
	m.Platform.Annotate(m.t, m.shoot("last"), "example.org/after", m.t.Name())
	m.awaitWoken("last")
}

// wakes runs a scenario, and checks that demand has still not looked at any bystander. Demand's own
// safety net takes half an hour, so whatever the scenario waits for is the work of a watch.
func (m *market) wakes(name string, bystanders []string, scenario func(*market)) {
	m.t.Helper()
	m.run(name, func(m *market) {
		scenario(m)
		m.drain()
		for _, bystander := range bystanders {
			if !m.isMarked(m.shoot(bystander), fleet.ConditionDemandServed) {
				m.t.Errorf("%s was woken", bystander)
			}
		}
	})
}

func TestDemandEvents(t *testing.T) {
	t.Parallel()
	m := newMarket(t, harness.Private(t, harness.Options{Shoots: 1, HubFlags: []string{"--workers", "demand=1", "--workers", "installer=3,rollout=2"}}), "stock")
	m.run("workers are set for each controller", demandWorkers)

	// One bystander needs nothing, one needs another pair, and one needs the same pair but is never selected.
	bystanders := []string{"idle", "other", "unselected"}
	for _, name := range []string{"idle", "other", "a", "b", "last"} {
		m.ghost(name, map[string]string{"events": "in"})
	}
	m.ghost("unselected", nil)
	m.patch("other", "spec: {networking: {type: other}}")
	m.patch("unselected", "spec: {networking: {type: net}}")
	m.awaitServed("idle")
	m.awaitObstacle("other", "Unserved")
	m.awaitObstacle("unselected", "Unserved")
	m.drain()
	for _, name := range bystanders {
		m.mark(m.shoot(name), fleet.ConditionDemandServed)
	}
	net := listing{serves: []string{"Network/net"}, selector: "events: in"}

	m.wakes("Shoot", bystanders, func(m *market) {
		m.patch("a", "spec: {networking: {type: net}}")
		harness.Contains(m.t, m.awaitObstacle("a", "Unserved"), "Network/net")
	})
	m.wakes("ControllerRegistration", bystanders, func(m *market) {
		m.Apply(m.t, net.registrationYAML("net"))
		m.awaitObstacle("a", "DeploymentNotReady")
	})
	m.wakes("ControllerDeployment", bystanders, func(m *market) {
		m.deploy("net", net)
		m.awaitServed("a")
		m.awaitCounts("net", install.ShootCounts{Wanted: 1, Progressing: 1})

		net.helm = "releaseName: renamed"
		m.deploy("net", net)
		m.awaitDeletingOrGone(m.slot("a", "net"))
	})
	m.wakes("ControllerInstallation, deleted", bystanders, func(m *market) {
		m.offer("infra", listing{serves: []string{"Infrastructure/infra"}})
		m.patch("shoot-1", "spec: {provider: {type: infra}}")
		installation, config := m.slot("shoot-1", "infra"), m.config("infra")
		m.AwaitReady(m.t, installation)
		m.wantStaying(m.one, config)
		unpin := m.pin(installation)
		harness.Check(m.t, m.Platform.Delete(m.t.Context(), installation))
		m.awaitObstacle("shoot-1", "Removing")
		unpin()
		m.awaitSuccessor(m.Platform, installation)
		m.AwaitReady(m.t, installation)
		// A deletion by hand uninstalls nothing.
		m.wantStaying(m.one, config)
		m.wantRevisions(m.one, "infra", 1)
	})
	m.wakes("BackupBucket", bystanders, func(m *market) {
		m.awaitServed("b")
		m.Apply(m.t, marketBucket("one", "b", "tape"))
		harness.Contains(m.t, m.awaitObstacle("b", "Unserved"), "BackupBucket/tape")
	})
	m.wakes("BackupEntry", bystanders, func(m *market) {
		m.Apply(m.t, marketEntry("one", "shoot-1", "one"))
		harness.Contains(m.t, m.awaitObstacle("shoot-1", "Unserved"), "BackupEntry/tape")
		harness.Check(m.t, m.Platform.Delete(m.t.Context(), harness.Named[install.BackupEntry](harness.Namespace, "one")))
		m.awaitServed("shoot-1")
	})
	m.wakes("BackupBucket, for the shoots of its entries", bystanders, func(m *market) {
		m.mark(m.shoot("shoot-1"), fleet.ConditionDemandServed)
		m.Apply(m.t, marketEntry("two", "shoot-1", "two"))
		m.awaitWoken("shoot-1")
		m.Apply(m.t, marketBucket("two", "b", "disk"))
		harness.Contains(m.t, m.awaitObstacle("shoot-1", "Unserved"), "BackupEntry/disk")
	})
	for _, kind := range []string{install.KindSecret, install.KindConfigMap} {
		m.wakes(kind, bystanders, func(m *market) { demandResourceEvents(m, kind) })
	}
	m.run("a registration's status is bounded", demandBoundedStatus)
}

func (m *market) awaitDeletingOrGone(object client.Object) {
	m.t.Helper()
	harness.Eventually(m.t, func() error {
		if err := m.Platform.Refresh(m.t, object); err != nil || object.GetDeletionTimestamp() != nil {
			return client.IgnoreNotFound(err)
		}
		return fmt.Errorf("%s is not being deleted", object.GetName())
	})
}

// demandResourceEvents needs the release infra on shoot-1, which refers to nothing.
func demandResourceEvents(m *market, kind string) {
	t, name := m.t, strings.ToLower(kind)
	write := func(value string) {
		field := map[string]string{install.KindSecret: "stringData", install.KindConfigMap: "data"}[kind]
		m.Apply(t, fmt.Sprintf("\n---\n{apiVersion: v1, kind: %s, metadata: {name: input, namespace: %s}, %s: {key: %s}}", kind, common.HubNamespace, field, value))
	}
	m.offer(name, listing{always: "name: shoot-1", helm: `values: {message: "${resources.in.key}"}`, spec: "resources: [{name: in, resourceRef: {kind: " + kind + ", name: input}}]"})
	m.AwaitNotReady(t, m.slot("shoot-1", name), "MissingInput")

	// The installer's safety net may reach the bystander in one round, but only a watch would in all.
	bystander, spared := m.slot("shoot-1", "infra"), 0
	for round := range 3 {
		m.mark(bystander, install.ConditionValid)
		value := fmt.Sprintf("round-%d", round)
		write(value)
		m.awaitMessage(m.one, name, value)
		m.AwaitReady(t, m.slot("shoot-1", name))
		if m.isMarked(bystander, install.ConditionValid) {
			spared++
		}
	}
	if spared == 0 {
		t.Errorf("each change of the %s woke an installation that does not use it", kind)
	}
}

func demandWorkers(m *market) {
	for controller, want := range map[string]float64{"demand": 1, "installer": 3, "rollout": 2, "deployment": 16} {
		m.Hub.AwaitMetric(m.t, want, "controller_runtime_max_concurrent_reconciles", `controller="`+controller+`"`)
	}
	for value, says := range map[string]string{"nobody=1": `no controller "nobody"; there are access,`, "demand=0": "demand=0 is not between 1 and", "demand": "--workers", "demand=many": "--workers"} {
		m.Trellis(m.t, "hub", "--health-addr", "0", "--metrics-addr", "0", "--workers", value).MustFail(m.t, says)
	}
}

func demandBoundedStatus(m *market) {
	for i := range 7 {
		m.ghost(fmt.Sprintf("many-%d", i), map[string]string{"many": "in"})
	}
	m.offer("many", listing{always: "many: in", dependsOn: "missing"})
	var got []string
	for _, failure := range m.awaitCounts("many", install.ShootCounts{Wanted: 7, Failed: 7}).Status.Failures {
		got = append(got, failure.Shoot)
		harness.Contains(m.t, failure.Message, "many depends on missing")
	}
	if want := []string{"default/many-0", "default/many-1", "default/many-2", "default/many-3", "default/many-4"}; !slices.Equal(got, want) {
		m.t.Errorf("the failures are %q, want %q", got, want)
	}
}
