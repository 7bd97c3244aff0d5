//go:build e2e

package e2e

import (
	"fmt"
	"maps"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

// generatedSecret differs at each rendering, and so would restart the pods.
const generatedSecret = `
apiVersion: v1
kind: Secret
metadata: {name: app}
stringData: {generated: {{ randAlphaNum 16 | quote }}, given: {{ .Values.password | quote }}}`

// running is what may not change when a namespace's workload is adopted.
type running struct {
	Template corev1.PodTemplateSpec
	Data     map[string][]byte
	UIDs     string
}

func runningIn(t *testing.T, shoots []*harness.Cluster, namespaces ...string) map[string]running {
	t.Helper()
	found := map[string]running{}
	for _, shoot := range shoots {
		for _, namespace := range namespaces {
			workload, secret := harness.Named[appsv1.Deployment](namespace, "app"), harness.Named[corev1.Secret](namespace, "app")
			harness.Check(t, shoot.Refresh(t, workload))
			harness.Check(t, shoot.Refresh(t, secret))
			found[shoot.Name+"/"+namespace] = running{workload.Spec.Template, secret.Data, fmt.Sprint(workload.UID, secret.UID)}
		}
	}
	return found
}

func TestMovingInAndAnIncident(t *testing.T) {
	s := sharedStage(t, "moved", 3)
	plain := stageOn(t, s.Fleet, "applied", 3)
	step := func(name string, run func(t *testing.T)) {
		harness.Step(t, name, func(t *testing.T) { s.t, plain.t = t, t; run(t) })
	}
	files := maps.Clone(stagedChart)
	files["templates/secret.yaml"] = generatedSecret
	chart := s.chart("1.0.0", files)
	manifests := harness.WriteFile(t, "app.yaml", plain.shoot.Helm(t, "template", plain.name, chart, "--set", "shoot=any,password=plain").Must(t).Stdout)
	for i, shoot := range s.members {
		shoot.Helm(t, "install", s.name, s.chart([]string{"1.0.0", "1.0.0", "0.9.0"}[i], files), "-n", s.name, "--create-namespace",
			"--set", fmt.Sprintf("shoot=%s,message=%s,password=secret-of-%[1]s", shoot.Name, []string{"common", "special", "common"}[i]), fmt.Sprint("--server-side=", i == 0)).Must(t)
		shoot.Kubectl(t, "create", "namespace", plain.name).Must(t)
		shoot.Kubectl(t, "apply", "-n", plain.name, "-f", manifests, fmt.Sprint("--server-side=", i == 0)).Must(t)
	}
	before := runningIn(t, s.members, s.name, plain.name)

	step("what runs is imported and adopted with an empty plan", func(t *testing.T) {
		imported := harness.WriteFile(t, "fleet.yaml", s.MustTrellis(t, "import", "-l", s.selector, "--release", s.name, "--prepare").Stdout)
		harness.Contains(t, s.planned(0, "--filename", imported).Stdout, "No release would change. 3 would be adopted as they are.")
		harness.Contains(t, plain.planned(0, plain.planArgs(manifests, "--adopt")...).Stdout, "No release would change. 3 would be adopted as they are.")

		s.Platform.Kubectl(t, "apply", "--server-side", "-f", imported).Must(t)
		plain.install(manifests, "--adopt")
		s.awaitRollout()
		if diff := cmp.Diff(before, runningIn(t, s.members, s.name, plain.name)); diff != "" {
			t.Fatalf("the adoption has changed (-before +after):\n%s", diff)
		}
		s.wantHistories(changedOnce)
		s.planned(0, "--filename", imported)
	})
	step("a rollout stops at an approval, and two shoots are held and pinned", func(t *testing.T) {
		s.patchRegistration("rollout: {waves: [{name: canary, shootSelector: {matchLabels: {name: shoot-1}}}, {name: rest, approval: Manual}]}")
		s.change("image: app:2")
		s.awaitRun(2, "AwaitingApproval")
		s.MustTrellis(t, "hold", "shoot-2", s.name, "--for", "4h", "--reason", "debugging")
		s.member(2).Kubectl(t, "set", "image", "-n", s.name, "deployment/app", "app=app:debug").Must(t)
		s.MustTrellis(t, "pin", "shoot-3", s.name, "--reason", "legacy clients")
		s.wantImages("app:2", "app:debug", "app:1")
	})
	step("an expedited run still stops at a failure", func(t *testing.T) {
		s.steer("pause")
		s.change("image: app:broken")
		s.awaitRun(3, "RolloutPaused")
		s.Trellis(t, "rollout", "expedite", s.name).MustFail(t, "--reason")
		s.steer("expedite", "--reason", "too hasty")
		s.steer("resume")
		s.awaitRun(3, "RolledBack")
		s.wantImages("app:2", "app:debug", "app:1")
	})
	step("a hotfix skips soak and approval but neither the hold nor the pin", func(t *testing.T) {
		s.patchRegistration("rollout: {waves: [{name: canary, shootSelector: {matchLabels: {name: shoot-1}}, soak: 24h}, {name: rest, approval: Manual}]}")
		s.change("image: app:3")
		s.awaitRun(4, "Soaking")
		s.steer("expedite", "--reason", "CVE-2027-1")
		s.awaitStatus("NoHealthySuccess", "the first wave passed", func(status install.ControllerRegistrationStatus) bool { return status.Rollout.Waves[0].Passed })
		s.wantImages("app:3", "app:debug", "app:1")
		s.wantExceptions("Hold shoot-2", "Drift shoot-2", "Pin shoot-3")

		s.MustTrellis(t, "unhold", "shoot-2", s.name)
		s.awaitRun(4, "RolledOut")
		s.wantImages("app:3", "app:3", "app:1")
		harness.Contains(t, s.steer("history", "-o", "json").Stdout, "CVE-2027-1")
		s.MustTrellis(t, "unpin", "shoot-3", s.name)
		s.awaitHistory(s.member(3), thereAndBack)
		s.awaitRollout()
		s.wantImages("app:3")
	})
	step("after the registration lets go stock helm upgrades the release", func(t *testing.T) {
		s.MustTrellis(t, "uninstall", s.name, "--orphan", "--yes", "--wait")
		s.helm("upgrade", s.name, s.chart("2.0.0", files), "--reuse-values", "--set", "image=app:4").Must(t)
		s.wantImages("app:4", "app:3")
		s.awaitData(s.shoot, s.name, map[string]string{"version": "2.0.0", "message": "common"})
	})
}
