//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/charts/chartstest"
)

func TestPinOutlivesPruning(t *testing.T) {
	s := sharedStage(t, "pin", 2)
	s.install(s.chart("1.0.0", nil))
	first := s.record().Runs[0].Revision
	s.MustTrellis(t, "pin", "shoot-1", s.name, "--reason", "legacy clients")
	s.awaitRolloutPass()
	harness.Contains(t, s.planned(0, s.planArgs(s.chart("1.0.0", nil))...).Stdout, "shoot-1 is pinned to revision "+first+": legacy clients")

	// The second revision is not in use, so its end proves that the first has been passed over.
	for run := 2; run <= 13; run++ {
		s.change(fmt.Sprint("message: v", run))
		s.awaitRun(int32(run), "RolledOut")
	}
	s.Platform.AwaitGone(t, harness.Named[install.DeploymentRevision]("", s.record().Runs[1].Revision))
	harness.Check(t, s.Platform.Refresh(t, harness.Named[install.DeploymentRevision]("", first)))
	s.awaitMessage(s.member(2), "v13")
	s.awaitPass(s.member(1))
	s.wantHistory(s.member(1), untouched)
	s.wantExceptions("Pin shoot-1")
	harness.Contains(t, s.MustTrellis(t, "why", "shoot-1").Stdout, "legacy clients")
	harness.Contains(t, s.planned(1, s.planArgs(s.chart("1.1.0", nil))...).Stdout, "legacy clients, so this waits")

	s.Trellis(t, "pin", "shoot-2", s.name, "--revision", "nonsense").MustFail(t, `no revision "nonsense"`)
	s.MustTrellis(t, "pin", "shoot-2", s.name, "--revision", first, "--reason", "back alone")
	s.awaitMessage(s.member(2), "hello")
	s.MustTrellis(t, "unpin", "shoot-2", s.name)
	s.MustTrellis(t, "pin", "shoot-1", s.name, "--for", "1s")
	s.awaitMessage(s.member(1), "v13")
	s.awaitMessage(s.member(2), "v13")
	s.wantExceptions()
}

// publish serves versions of the addon's chart, and returns its URL.
func (a *addon) publish(more chartTree, versions ...string) string {
	repository := chartstest.NewRepository(a.t, chartstest.Options{})
	for _, version := range versions {
		repository.Push(a.name, version, chartstest.Archive(a.t, a.files(version, more)))
	}
	return repository.URL(a.name)
}

func TestOverridesSetChartAndPatches(t *testing.T) {
	s := sharedStage(t, "variants", 2)
	s.install(s.publish(nil, "1.0.0", "1.1.0"), "--version", "1.0.0")
	s.patchDeployment(`{helm: {
  patches: [{target: {kind: ConfigMap}, patch: "[{op: add, path: /data/all, value: '{{ text }}'}]"}],
  overrides: [{shootSelector: {matchLabels: {name: shoot-2}}, chart: {version: 1.1.0},
    patches: [{patch: "{apiVersion: v1, kind: ConfigMap, metadata: {name: NAME}, data: {message: patched}}"}]}]}}`)
	s.awaitRollout()
	s.awaitData(s.member(1), s.name, map[string]string{"version": "1.0.0", "all": "{{ text }}", "message": "hello"})
	s.awaitData(s.member(2), s.name, map[string]string{"version": "1.1.0", "all": "{{ text }}", "message": "patched"})
	s.shoot = s.member(2)
	s.editByHand("debug")
	s.awaitMessage(s.shoot, "patched")

	s.patchDeployment(`{helm: {patches: [{patch: "not a patch"}]}}`)
	harness.Contains(t, s.AwaitNotReady(t, s.deployment(), "InvalidValues").Message, "patches[0]")
	s.wantHistories(changedOnce)
}

func TestWaveGatedOnChartTests(t *testing.T) {
	s := sharedStage(t, "tested", 2)
	s.install(s.chart("1.0.0", chartTree{"templates/test.yaml": hookTemplate("test", "test:{{ .Values.message }}", "")}))
	s.patchRegistration("rollout: {waves: [{name: canary, shootSelector: {matchLabels: {name: shoot-1}}, helmTest: true}]}")
	s.awaitRun(1, "RolledOut")

	s.change("message: broken")
	s.awaitRun(2, "RolledBack")
	harness.Contains(t, s.steer("history").Stdout, "the chart's tests failed")
	s.wantHistories(thereAndBack, untouched)

	s.change("message: mended")
	s.awaitRun(3, "RolledOut")
	harness.Contains(t, s.helm("status", s.name).Must(t).Stdout, "TEST SUITE:     test", "Succeeded")
	if err := s.member(2).Refresh(t, harness.Named[batchv1.Job](s.name, "test")); !apierrors.IsNotFound(err) {
		t.Fatalf("a wave without helmTest has run the test: %v", err)
	}
}

func TestReturningShootSkipsNoMinorVersion(t *testing.T) {
	s := sharedStage(t, "minors", 2)
	url := s.publish(nil, "1.0.0", "1.1.0", "1.1.1", "1.2.0", "1.5.0")
	s.install(url, "--version", "1.0.0")
	s.patchRegistration("rollout: {minorVersions: Sequential}")
	s.Platform.Annotate(t, s.installation(s.member(2)), common.AnnotationPaused, "true")
	for i, version := range []string{"1.1.0", "1.1.1", "1.2.0"} {
		s.patchDeployment("{helm: {chart: {version: " + version + "}}}")
		harness.Eventually(t, func() error {
			if runs := s.record().Runs; len(runs) != i+2 || runs[i+1].Phase != install.PhaseComplete {
				return fmt.Errorf("the runs are %+v", runs)
			}
			return nil
		})
	}
	s.Platform.Annotate(t, s.installation(s.member(2)), common.AnnotationPaused, "")
	s.awaitRollout()
	var charts []string
	for _, record := range decodeOutput[[]struct{ Chart string }](t, s.member(2).Helm(t, "history", s.name, "-n", s.name, "-o", "json")) {
		charts = append(charts, record.Chart)
	}
	if got, want := fmt.Sprint(charts), s.expand("[NAME-1.0.0 NAME-1.1.1 NAME-1.2.0]"); got != want {
		t.Fatalf("the shoot went through %s, want %s", got, want)
	}

	s.try(url, "--version", "1.5.0").MustFail(t, "would skip a minor version")
	s.awaitData(s.member(1), s.name, map[string]string{"version": "1.2.0"})
}
