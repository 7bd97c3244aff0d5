//go:build e2e

package e2e

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

func TestHoldFromThePlatform(t *testing.T) {
	a := sharedAddon(t, "held")
	a.install(a.chart("1.0.0", nil))
	a.Trellis(t, "hold", "shoot-1", a.name, "--for", "200h").MustFail(t, "168h")
	a.Trellis(t, "hold", "shoot-1", "no-such", "--for", "1h").MustFail(t, `no install called "no-such"`)

	a.MustTrellis(t, "hold", "shoot-1", a.name, "--for", "1h", "--reason", "chasing 502s")
	a.editByHand("debug")
	a.awaitDrifted("Held")
	next := a.chart("1.1.0", nil)
	harness.Contains(t, a.planned(1, a.planArgs(next)...).Stdout, "chasing 502s")
	a.submit(next).Must(t)
	harness.Contains(t, a.AwaitNotReady(t, a.registration(), "NoHealthySuccess").Message, "held")
	a.wantExceptions("Hold shoot-1", "Drift shoot-1")
	harness.Contains(t, a.MustTrellis(t, "why", "shoot-1").Stdout, "chasing 502s")
	a.awaitMessage(a.shoot, "debug")
	a.wantHistory(a.shoot, untouched)

	// A hold ends by itself.
	a.MustTrellis(t, "hold", "shoot-1", a.name, "--for", "5s")
	a.awaitRollout()
	a.awaitData(a.shoot, a.name, map[string]string{"version": "1.1.0", "message": "hello"})
	a.wantExceptions()

	a.MustTrellis(t, "hold", "shoot-1", a.name, "--for", "1h")
	a.MustTrellis(t, "uninstall", a.name, "--yes")
	a.AwaitNotReady(t, a.installation(a.shoot), "Held")
	a.wantHistory(a.shoot, changedOnce)
	a.MustTrellis(t, "unhold", "shoot-1", a.name)
	a.shoot.AwaitGone(t, a.configMap())
}

func TestHoldFromTheShoot(t *testing.T) {
	a := sharedAddon(t, "held-inside")
	a.install(a.chart("1.0.0", chartTree{"templates/workload.yaml": workloadTemplate}))
	annotate := func(value string) {
		a.kubectl("annotate", "--overwrite", "deployment/app", install.AnnotationHoldUntil+value)
	}

	annotate("=" + inTime(30*24*time.Hour))
	harness.Contains(t, a.awaitShootEvent(install.ReasonHoldRefused), "holds nothing")
	a.Await(t, a.installation(a.shoot), install.ConditionHeld, metav1.ConditionFalse, install.ReasonHoldRefused)
	a.wantExceptions("HoldRefused shoot-1")
	a.editByHand("debug")
	a.awaitMessage(a.shoot, "hello")
	annotate("-")

	// The event says how to hold, in a command that works as it stands.
	told, command, _ := strings.Cut(a.awaitShootEvent("DriftRepaired"), "first run: kubectl ")
	harness.Contains(t, told, "ConfigMap held-inside/held-inside", "/data/message", "kubectl-patch")
	a.shoot.Kubectl(t, strings.Fields(command)...).Must(t)
	a.editByHand("debug")
	a.kubectl("scale", "deployment/app", "--replicas=5")
	a.awaitDrifted("Held")
	harness.Contains(t, a.MustTrellis(t, "why", "shoot-1").Stdout, "by an annotation on ConfigMap held-inside/held-inside")
	harness.Contains(t, a.MustTrellis(t, "unhold", "shoot-1", a.name).Stderr, "is still held")
	a.awaitMessage(a.shoot, "debug")

	a.kubectl("annotate", "configmap/"+a.name, install.AnnotationHoldUntil+"-")
	a.awaitMessage(a.shoot, "hello")
	a.kubectl("wait", "deployment/app", "--for=jsonpath={.spec.replicas}=2")

	// An upgrade waits for it too.
	annotate("=" + inTime(time.Hour))
	a.Await(t, a.installation(a.shoot), install.ConditionHeld, metav1.ConditionTrue, "Held")
	a.submit(a.chart("1.1.0", chartTree{"templates/workload.yaml": workloadTemplate})).Must(t)
	harness.Contains(t, a.AwaitNotReady(t, a.registration(), "NoHealthySuccess").Message, "held")
	a.wantHistory(a.shoot, untouched)
	annotate("-")
	a.awaitRollout()
	a.awaitData(a.shoot, a.name, map[string]string{"version": "1.1.0"})
}

func TestRepairThatOnlyReports(t *testing.T) {
	a := sharedAddon(t, "report-only")
	a.install(a.chart("1.0.0", nil))
	a.patchDeployment("{repair: Report}")
	a.awaitRollout()
	a.editByHand("debug")
	harness.Contains(t, a.awaitDrifted("ReportOnly"), "/data/message", "kubectl-patch")
	harness.Contains(t, a.awaitShootEvent("DriftDetected"), "only reports")
	a.wantExceptions("Drift shoot-1")
	a.awaitMessage(a.shoot, "debug")

	a.patchDeployment("{repair: Enforce}")
	a.awaitMessage(a.shoot, "hello")
	a.awaitRollout()
	a.wantExceptions()
	a.wantHistory(a.shoot, untouched)

	a.patchDeployment("{repair: Report}")
	a.awaitRollout()
	a.helm("upgrade", a.name, a.chart("1.0.0", nil), "--set", "message=mine").Must(t)
	harness.Contains(t, a.awaitDrifted("ReportOnly"), "revision 2", "running helm")
	a.AwaitReady(t, a.installation(a.shoot))
	a.wantHistory(a.shoot, changedOnce)
	a.patchDeployment("{repair: Enforce}")
	a.awaitMessage(a.shoot, "hello")
}

func TestHoldOnAReleaseThatHasNeverBeenDeployed(t *testing.T) {
	a := sharedAddon(t, "held-early")
	a.try(a.chart("1.0.0", chartTree{"templates/hook.yaml": hookTemplate("post-install", "run:broken", "")})).MustFail(t)
	a.kubectl("annotate", "configmap/"+a.name, install.AnnotationHoldUntil+"="+inTime(time.Hour))
	a.Await(t, a.installation(a.shoot), install.ConditionHeld, metav1.ConditionTrue, "Held")
}
