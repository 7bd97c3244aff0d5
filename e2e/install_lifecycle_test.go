//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/sandbox/workloads"
)

func TestInstallReportsConditionsAndVersions(t *testing.T) {
	a := sharedAddon(t, "conditions")
	installation := a.installation(a.shoot)
	want := func(reason, summary string) {
		t.Helper()
		harness.Eventually(t, func() error {
			harness.Check(t, a.Platform.Refresh(t, installation))
			status, got := installation.Status, ""
			for _, condition := range []string{install.ConditionValid, install.ConditionInstalled, install.ConditionHealthy, common.ConditionReady, common.ConditionStalled} {
				if status.IsTrue(condition, installation.Generation) {
					got += condition + " "
				}
			}
			ready := status.Current(common.ConditionReady, installation.Generation)
			if ready == nil || ready.Reason != reason || status.Running == nil || got+status.Wanted.Version+" "+status.Running.Version != summary {
				return fmt.Errorf("want %s, %q; have %+v, wanted %+v, running %+v", reason, summary, status.Conditions, status.Wanted, status.Running)
			}
			return nil
		})
	}
	workload := chartTree{"templates/app.yaml": workloadTemplate}
	a.install(a.chart("1.0.0", workload))
	want("Ready", "Valid Installed Healthy Ready 1.0.0 1.0.0")
	a.haltOnFailure()

	a.try(a.chart("2.0.0", chartTree{"templates/app.yaml": `{{ required "set a domain" .Values.domain }}`})).MustFail(t, "templates/app.yaml", "set a domain")
	want("RenderFailed", "Healthy Stalled 2.0.0 1.0.0")

	a.try(a.chart("3.0.0", workload), "--set", "image=app:broken").MustFail(t, "shoot-1", "Deployment conditions/app", "app:broken")
	want("Unhealthy", "Valid Installed Stalled 3.0.0 3.0.0")

	app := harness.Named[appsv1.Deployment](a.name, "app")
	a.shoot.Annotate(t, app, workloads.HoldAnnotation, "true")
	a.submit(a.chart("4.0.0", workload)).Must(t)
	want("Progressing", "Valid Installed 4.0.0 4.0.0")
	a.shoot.Annotate(t, app, workloads.HoldAnnotation, "")
	want("Ready", "Valid Installed Healthy Ready 4.0.0 4.0.0")

	// Only the watch can tell of a change in status.
	harness.Check(t, a.shoot.Refresh(t, app))
	app.Status.AvailableReplicas = 0
	harness.Check(t, a.shoot.Status().Update(t.Context(), app))
	want("Progressing", "Valid Installed 4.0.0 4.0.0")
}

func TestInstallFollowsItsSelector(t *testing.T) {
	a := sharedAddon(t, "selected")
	chart := a.chart("1.0.0", nil)
	want := func(histories ...string) {
		t.Helper()
		for i, shoot := range a.Shoots {
			if a.wantHistory(shoot, histories[i]); histories[i] == "" {
				shoot.AwaitGone(t, a.configMap())
				a.Platform.AwaitGone(t, a.installation(shoot))
			}
		}
	}
	wantRevisions := func(count int) {
		t.Helper()
		revisions := &install.DeploymentRevisionList{}
		harness.Check(t, a.Platform.List(t.Context(), revisions, client.MatchingLabels{install.LabelDeployment: a.name}))
		if len(revisions.Items) != count {
			t.Errorf("%d revisions, want %d", len(revisions.Items), count)
		}
	}
	a.selector = "env=prod"
	a.install(chart)
	want("1 deployed", "1 deployed", "")
	a.selector = "region=eu"
	a.submit(chart).Must(t)
	a.AwaitNotReady(t, a.registration(), install.ReasonRemovalHeld)
	want("1 deployed", "1 deployed", "1 deployed")
	a.MustTrellis(t, "rollout", "approve", a.name, "--yes")
	a.awaitRollout()
	want("1 deployed", "", "1 deployed")
	wantRevisions(1)

	a.uninstall()
	want("", "", "")
	a.Platform.AwaitGone(t, a.registration())
	a.Platform.AwaitGone(t, a.deployment())
	wantRevisions(0)
}

func TestUninstallThatFailsNamesTheWayOut(t *testing.T) {
	a := sharedAddon(t, "stuck")
	a.install(a.chart("1.0.0", chartTree{"templates/hook.yaml": hookTemplate("pre-delete", "run:broken", "")}))
	a.MustTrellis(t, "uninstall", a.name, "--yes")
	installation := a.installation(a.shoot)
	harness.Contains(t, a.AwaitNotReady(t, installation, "HookFailed").Message, "Job stuck/pre-delete", "Orphan")
	a.Platform.Edit(t, installation, func() { installation.Spec.DeletionPolicy = fleet.DeletionPolicyOrphan })
	a.Platform.AwaitGone(t, a.registration())
	a.awaitMessage(a.shoot, "hello")
}

func TestInstallPauses(t *testing.T) {
	a := sharedAddon(t, "paused")
	a.selector = "env=prod"
	a.install(a.chart("1.0.0", nil))
	paused, witness := a.Shoots[0], a.Shoots[1]
	installation := a.installation(paused)
	a.Platform.Annotate(t, installation, common.AnnotationPaused, "true")
	a.Await(t, installation, common.ConditionPaused, metav1.ConditionTrue, "")

	before := a.writes(paused)
	a.kubectl("patch", "configmap", a.name, "-p", `{"data":{"version":"drifted"}}`)
	a.patchDeployment(`{helm: {values: {message: new}}}`)
	a.awaitMessage(witness, "new")
	// The rollout passes a paused installation by, so it takes another edit to leave it behind its spec.
	a.Platform.Kubectl(t, "patch", "controllerregistration", a.name, "--type=merge", "-p", "spec: {resources: [{kind: Network, type: paused}]}").Must(t)
	a.AwaitNotReady(t, installation, "Paused")
	if writes := a.writes(paused)[len(before):]; len(writes) > 0 {
		t.Errorf("during the pause the hub wrote %v", writes)
	}
	a.Platform.Annotate(t, installation, common.AnnotationPaused, "")
	a.awaitData(paused, a.name, map[string]string{"version": "1.0.0", "message": "new"})

	// A paused registration passes nothing on, and what runs is still repaired.
	registration := a.registration()
	a.awaitRollout()
	a.Platform.Annotate(t, registration, common.AnnotationPaused, "true")
	a.Await(t, registration, common.ConditionPaused, metav1.ConditionTrue, "")
	a.patchDeployment(`{helm: {values: {message: newer}}}`)
	a.AwaitReady(t, a.deployment())
	a.awaitPass(witness)
	a.wantHistory(witness, "1 superseded, 2 deployed")
	a.Platform.Annotate(t, registration, common.AnnotationPaused, "")
	a.awaitMessage(witness, "newer")
}
