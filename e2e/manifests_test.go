//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/trellis-hub/trellis/e2e/harness"
)

const (
	// alertText is what Helm and its post-renderer would be likeliest to change.
	alertText = "{{ $labels.job }} has <no value>\n---\n${HOME}\n"

	manifestsThatStay = `
apiVersion: v1
kind: ConfigMap
metadata: {name: NAME}
data:
  alert: |
    {{ $labels.job }} has <no value>
    ---
    ${HOME}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  selector: {matchLabels: {app: app}}
  template:
    metadata: {labels: {app: app}}
    spec: {containers: [{name: app, image: "app:1", resources: {requests: {cpu: 0.5}}}]}
`
	manifestThatGoes = "{apiVersion: v1, kind: Secret, metadata: {name: old}, stringData: {password: hunter22}}"
)

func TestManifestsFromAdoptionToLeaving(t *testing.T) {
	a := sharedAddon(t, "plain")
	folder := harness.WriteFiles(t, chartTree{"app.yaml": a.expand(manifestsThatStay), "old.yaml": manifestThatGoes})
	a.kubectl("create", "namespace", a.name)
	a.kubectl("apply", "-f", folder)
	applied, secret := harness.Named[appsv1.Deployment](a.name, "app"), harness.Named[corev1.Secret](a.name, "old")
	a.shoot.AwaitExists(t, applied)
	wantSamePods := func() {
		t.Helper()
		live := applied.DeepCopy()
		harness.Check(t, a.shoot.Refresh(t, live))
		if diff := cmp.Diff(applied.Spec.Template, live.Spec.Template); diff != "" || live.UID != applied.UID {
			t.Fatalf("the Deployment was replaced, or its pod template changed:\n%s", diff)
		}
	}

	// Only --adopt takes what kubectl has applied, and it changes nothing.
	harness.Contains(t, a.planned(2, a.planArgs(folder)...).Stdout, "exists")
	if summary := a.planJSON(0, a.planArgs(folder, "--adopt")...).Summary; summary.Adopt != 1 {
		t.Fatalf("want one adoption, got %+v", summary)
	}
	a.install(folder, "--adopt")
	wantSamePods()
	a.awaitData(a.shoot, a.name, map[string]string{"alert": alertText})
	if spec := a.Platform.Kubectl(t, "get", "controllerdeployment", a.name, "-o", "yaml").Must(t).Stdout; strings.Contains(spec, "hunter22") {
		t.Fatalf("the Secret's data is in the deployment:\n%s", spec)
	}
	harness.Contains(t, a.MustTrellis(t, "why", a.shoot.Name).Stdout, a.name+" 0.0.0+")

	// An upgrade from a kustomize folder, which drops the Secret and gains an object.
	overlay := harness.WriteFiles(t, chartTree{
		"app.yaml":           a.expand(manifestsThatStay),
		"kustomization.yaml": "resources: [app.yaml]\nconfigMapGenerator: [{name: new, literals: ['shoot=${shoot.name}'], options: {disableNameSuffixHash: true}}]",
	})
	patch := harness.WriteFile(t, "patch.yaml", a.expand("{target: {name: NAME}, patch: [{op: add, path: /data/version, value: '{{ two }}'}]}"))
	forGit := a.submit(overlay, "--patch", patch, "--dry-run", "-o", "yaml").Must(t).Stdout
	plan := a.planned(1, "--filename", harness.WriteFile(t, "git.yaml", forGit)).Stdout
	harness.Contains(t, plan, "Secret plain/old", "ConfigMap plain/new", "{{ two }}")
	if strings.Contains(plan, "hunter22") || strings.Contains(plan, "aHVudGVyMjI") || strings.Contains(plan, "Deployment plain/app") {
		t.Fatalf("the plan shows the Secret's data, or an object that stays as it is:\n%s", plan)
	}
	a.install(overlay, "--patch", patch)
	a.shoot.AwaitGone(t, secret)
	a.awaitData(a.shoot, "new", map[string]string{"shoot": a.shoot.Name})
	a.planned(0, a.planArgs(overlay, "--patch", patch)...)

	// Repair.
	a.kubectl("delete", "configmap", a.name)
	a.awaitData(a.shoot, a.name, map[string]string{"alert": alertText, "version": "{{ two }}"})

	// A bad edit names its line, and the release outlives the install.
	a.patchDeployment(`{manifests: {yaml: "apiVersion: v1\nkind: [\n"}}`)
	harness.Contains(t, a.AwaitNotReady(t, a.deployment(), "InvalidManifests").Message, "spec.manifests.yaml: line 2")
	a.MustTrellis(t, "uninstall", a.name, "--orphan", "--yes", "--wait", "--timeout", "2m")
	a.wantHistory(a.shoot, "1 superseded, 2 deployed")
	wantSamePods()
	a.helm("uninstall", a.name).Must(t)
	a.shoot.AwaitGone(t, applied)
}

func TestBrokenManifestsAreRolledBack(t *testing.T) {
	s := sharedStage(t, "plain-broken", 2)
	withImage := func(image string) string {
		return harness.WriteFile(t, "app.yaml", strings.Replace(s.expand(manifestsThatStay), "app:1", image, 1))
	}
	s.install(withImage("app:1"))
	s.patchRegistration("rollout: {waves: [{name: canary, shootSelector: {matchLabels: {name: shoot-1}}}]}")
	s.awaitRun(1, "RolledOut")

	s.try(withImage("app:broken")).MustFail(t, "shoot-1")
	s.awaitRun(2, "RolledBack")
	s.wantImages("app:1")
	s.wantHistories(thereAndBack, untouched)
}
