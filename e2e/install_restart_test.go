//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/sandbox/workloads"
)

// These kill the hub or change a Shoot, so they take turns on a fleet of their own.
func TestInstallOnAPrivateFleet(t *testing.T) {
	t.Parallel()
	f := harness.Private(t, harness.Options{Shoots: 2})
	t.Run("a killed hub finishes its work", func(t *testing.T) { testKilledHub(addonOn(t, f, "killed")) })
	t.Run("a restart with nothing to do writes nothing", func(t *testing.T) { testIdleRestart(addonOn(t, f, "idle")) })
	t.Run("the Shoot's own fields count", func(t *testing.T) { testShootInputs(addonOn(t, f, "inputs")) })
	t.Run("a tenant's shoot needs trust", func(t *testing.T) { testTrust(addonOn(t, f, "trusted")) })
}

func testKilledHub(a *addon) {
	t := a.t
	// The simulator holds the hook of a first try. The hook of a second finds the test's mark, and runs.
	const hold = workloads.HoldAnnotation + `: "{{ empty (lookup "v1" "ConfigMap" "default" (print "go-" .Chart.Version)) }}"`
	more := chartTree{"templates/hooks.yaml": hookTemplate("post-install", "run:1", hold) + hookTemplate("pre-upgrade", "run:1", hold) + hookTemplate("pre-delete", "run:1", "")}
	for _, step := range []struct{ version, hook, cutOff, finished string }{
		{"1.0.0", "post-install", "1 pending-install", "1 failed, 2 deployed"},
		{"2.0.0", "pre-upgrade", "1 failed, 2 deployed, 3 pending-upgrade", "1 failed, 2 superseded, 3 failed, 4 deployed"},
	} {
		a.submit(a.chart(step.version, more)).Must(t)
		hook := harness.Named[batchv1.Job](a.name, step.hook)
		a.shoot.AwaitExists(t, hook)
		a.Hub.Kill()
		a.wantHistory(a.shoot, step.cutOff)
		harness.Check(t, a.shoot.Create(t.Context(), harness.Named[corev1.ConfigMap]("default", "go-"+step.version)))
		a.Hub.Start(t)
		a.awaitRollout()
		a.wantHistory(a.shoot, step.finished)
		a.awaitData(a.shoot, a.name, map[string]string{"version": step.version})
		if harness.Check(t, a.shoot.Refresh(t, hook)); hook.Status.Succeeded != 1 {
			t.Errorf("the %s hook has not run", step.hook)
		}
	}
	for _, write := range a.writes(a.shoot) {
		if write.Verb == "delete" && write.Resource != "jobs" || write.Name == "pre-delete" {
			t.Errorf("the hub uninstalled: %s", write)
		}
	}
}

func testIdleRestart(a *addon) {
	t := a.t
	a.selector = "env"
	a.install(a.chart("1.0.0", chartTree{
		"crds/a.yaml": crdTemplate("Apple", "field"), "templates/b.yaml": crdTemplate("Berry", "field"),
		"templates/objects.yaml": workloadTemplate + customTemplate("Apple", "field") + hookTemplate("post-install", "run:1", ""),
		"templates/secret.yaml":  `{apiVersion: v1, kind: Secret, metadata: {name: app}, stringData: {password: "{{ randAlpha 9 }}"}}`,
	}), "--set", "message=${shoot.name}")
	a.Hub.Stop(t)
	onPlatform, onShoots := len(a.Platform.HubWrites(t)), []int{len(a.Shoots[0].HubWrites(t)), len(a.Shoots[1].HubWrites(t))}
	a.Hub.Start(t)

	// The first repair may be part of the first pass, so only a second proves that this has ended.
	const repairs = 2
	for range repairs {
		for _, shoot := range a.Shoots {
			a.awaitPass(shoot)
		}
	}
	for i, shoot := range a.Shoots {
		harness.Eventually(t, func() error {
			var written []string
			for _, write := range shoot.HubWrites(t)[onShoots[i]:] {
				written = append(written, write.Resource+" in "+write.Namespace)
			}
			if want := slices.Repeat([]string{"configmaps in " + a.name, "events in " + a.name}, repairs); !slices.Equal(written, want) {
				return fmt.Errorf("%s: want only the repairs that were asked for, each with its event, got %q", shoot.Name, written)
			}
			return nil
		})
	}
	for _, write := range a.Platform.HubWrites(t)[onPlatform:] {
		if write.Resource == "events" && write.Namespace == harness.Namespace {
			event := harness.Named[corev1.Event](write.Namespace, write.Name)
			if harness.Check(t, a.Platform.Refresh(t, event)); event.Reason == "DriftRepaired" {
				continue
			}
		}
		if write.Resource != "leases" {
			t.Errorf("on the platform: %s", write)
		}
	}
}

func testShootInputs(a *addon) {
	t := a.t
	shoot := harness.Named[fleet.Shoot](harness.Namespace, a.shoot.Name)
	patch := func(patch string) {
		t.Helper()
		a.Platform.Kubectl(t, "patch", "shoot", shoot.Name, "--type=merge", "-p", patch).Must(t)
	}
	chart := a.chart("1.0.0", showValues)
	a.try(chart, "--set", "tier=${shoot.labels.tier},zones=${shoot.vars.zones}").MustFail(t, "shoot-1", "tier")
	patch(`{"metadata":{"labels":{"tier":"gold"}},"spec":{"vars":{"zones":["a",2]}}}`)
	a.awaitData(a.shoot, "shown", map[string]string{"values": `{"tier":"gold","zones":["a",2]}`})
	a.awaitRollout()

	patch(`{"metadata":{"labels":{"unused":"x"}}}`)
	a.Platform.Annotate(t, shoot, common.AnnotationPaused, "true")
	a.Await(t, shoot, common.ConditionPaused, metav1.ConditionTrue, "")
	patch(`{"metadata":{"labels":{"tier":"silver"}}}`)
	harness.Contains(t, a.AwaitNotReady(t, a.registration(), "Progressing").Message, "shoot-1", "paused")
	// The rollout passes a paused shoot by, so it takes another edit to leave the installation behind its spec.
	installation := a.installation(a.shoot)
	a.Platform.Edit(t, installation, func() { installation.Spec.DeletionPolicy = fleet.DeletionPolicyOrphan })
	a.AwaitNotReady(t, installation, "ShootPaused")
	a.wantHistory(a.shoot, "1 deployed")
	a.Platform.Annotate(t, shoot, common.AnnotationPaused, "")
	a.awaitData(a.shoot, "shown", map[string]string{"values": `{"tier":"silver","zones":["a",2]}`})
	a.awaitHistory(a.shoot, "1 superseded, 2 deployed")
}

func testTrust(a *addon) {
	t := a.t
	a.selector = "env"
	tenants := a.Shoots[1]
	shoot := harness.Named[fleet.Shoot](harness.Namespace, tenants.Name)
	a.Platform.Edit(t, shoot, func() { shoot.Spec.Trust = fleet.TrustTenant })
	a.AwaitReady(t, shoot)
	a.install(a.chart("1.0.0", nil))
	registration := a.registration()
	a.AwaitReady(t, registration)
	if got, writes := registration.Status.Shoots, a.writes(tenants); got != (install.ShootCounts{Wanted: 1, Ready: 1}) || len(writes) > 0 {
		t.Errorf("the counts are %+v, and the tenant's shoot got %v", got, writes)
	}
	a.Platform.Edit(t, registration, func() { registration.Spec.Deployment.Trust = []fleet.Trust{fleet.TrustOperator, fleet.TrustTenant} })
	a.awaitMessage(tenants, "hello")
}
