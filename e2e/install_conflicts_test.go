//go:build e2e

package e2e

import (
	"testing"

	"github.com/trellis-hub/trellis/e2e/harness"
)

func TestInstallLeavesAForeignRelease(t *testing.T) {
	a := sharedAddon(t, "foreign-release")
	chart := a.chart("1.0.0", nil)
	a.helm("install", a.name, chart, "--create-namespace", "--set", "message=theirs").Must(t)
	a.try(chart).MustFail(t, "shoot-1", "installed by someone else")
	a.AwaitNotReady(t, a.installation(a.shoot), "Conflict")
	a.uninstall()
	if writes := a.writes(a.shoot); len(writes) > 0 {
		t.Fatalf("the hub wrote %v", writes)
	}

	a.try(chart).MustFail(t, "installed by someone else")
	a.helm("uninstall", a.name).Must(t)
	a.awaitRollout()
	a.awaitMessage(a.shoot, "hello")
}

func TestInstallLeavesAForeignObject(t *testing.T) {
	a := sharedAddon(t, "foreign-object")
	a.kubectl("create", "namespace", a.name)
	a.kubectl("create", "configmap", a.name, "--from-literal", "message=theirs")
	chart := a.chart("1.0.0", chartTree{"crds/a.yaml": crdTemplate("Apple", "field"), "templates/app.yaml": workloadTemplate})
	a.try(chart).MustFail(t, "shoot-1", "ConfigMap foreign-object/foreign-object")
	a.AwaitNotReady(t, a.installation(a.shoot), "Conflict")
	a.uninstall()
	if writes := a.writes(a.shoot); len(writes) > 0 {
		t.Fatalf("the hub wrote %v", writes)
	}

	a.try(chart).MustFail(t, "ConfigMap")
	a.kubectl("delete", "configmap", a.name)
	a.awaitRollout()
	a.awaitMessage(a.shoot, "hello")
}

func TestInstallGivesAReleaseToOneRegistration(t *testing.T) {
	holder := sharedAddon(t, "holder")
	rival := addonOn(t, holder.Fleet, "rival")
	chart := holder.chart("1.0.0", nil)
	sameRelease := []string{"--release-name", holder.name, "--release-namespace", holder.name, "--set", "message=rival"}
	holder.install(chart)
	before := holder.writes(holder.shoot)
	rival.try(chart, sameRelease...).MustFail(t, "shoot-1", "ControllerRegistration holder")
	rival.uninstall()
	if writes := holder.writes(holder.shoot)[len(before):]; len(writes) > 0 {
		t.Fatalf("the rival caused %v", writes)
	}

	// When the holder goes, the release is upgraded in place.
	rival.try(chart, sameRelease...).MustFail(t, "ControllerRegistration holder")
	holder.uninstall()
	rival.awaitRollout()
	holder.awaitMessage(holder.shoot, "rival")
	holder.wantHistory(holder.shoot, "1 superseded, 2 deployed")
	harness.Contains(t, holder.helm("list").Must(t).Stdout, "deployed")
}
