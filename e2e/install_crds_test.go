//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
)

func TestInstallCRDsWhereverTheChartKeepsThem(t *testing.T) {
	a := sharedAddon(t, "crds")
	const dependencies = "dependencies: [{name: used, version: 1.0.0}, {name: unused, version: 1.0.0, condition: unused.enabled}]\n"
	// The objects use the one field of their kind, so they are refused unless the CRDs came first.
	chart := func(version, field, apple, berry string) string {
		return a.chart(version, chartTree{
			"Chart.yaml": "apiVersion: v2\nname: NAME\nversion: " + version + "\n" + dependencies, "values.yaml": "unused: {enabled: false}\n",
			apple + "/apple.yaml": crdTemplate("Apple", field), berry + "/berry.yaml": crdTemplate("Berry", field),
			"charts/used/Chart.yaml": "apiVersion: v2\nname: used\nversion: 1.0.0\n", "charts/used/crds/c.yaml": crdTemplate("Cherry", field),
			"charts/unused/Chart.yaml": "apiVersion: v2\nname: unused\nversion: 1.0.0\n", "charts/unused/crds/d.yaml": crdTemplate("Date", field),
			"templates/objects.yaml": customTemplate("Apple", field) + customTemplate("Berry", field) + customTemplate("Cherry", field),
		})
	}
	crds := func() []string {
		listed := a.kubectl("get", "crds", "-o", `jsonpath={range .items[*]}{.metadata.name} {.metadata.uid} {.metadata.deletionTimestamp}{"\n"}{end}`)
		return slices.DeleteFunc(strings.Split(listed, "\n"), func(line string) bool { return !strings.Contains(line, ".crds.example.org") })
	}

	a.install(chart("1.0.0", "first", "crds", "templates"))
	first := crds()
	if len(first) != 3 {
		t.Fatalf("want three CRDs, without the disabled subchart's: %q", first)
	}
	if writes := a.writes(a.shoot); slices.ContainsFunc(writes[:3], func(write clusters.Write) bool { return write.Resource != "customresourcedefinitions" }) {
		t.Errorf("the CRDs were not written first: %v", writes)
	}
	for _, step := range []struct {
		why string
		run func()
	}{
		{"an upgrade", func() { a.install(chart("2.0.0", "second", "crds", "templates")) }},
		{"a move between crds and templates", func() { a.install(chart("3.0.0", "third", "templates", "crds")) }},
		{"a move back", func() { a.install(chart("4.0.0", "fourth", "crds", "templates")) }},
		{"an uninstall", a.uninstall},
		{"a new install", func() { a.install(chart("4.0.0", "fourth", "crds", "templates")) }},
		{"an upgrade that drops them", func() { a.install(a.chart("5.0.0", nil)) }},
	} {
		if step.run(); !slices.Equal(crds(), first) {
			t.Fatalf("after %s the CRDs are %q, want %q", step.why, crds(), first)
		}
	}
}

func TestInstallSeesTheShootsCapabilities(t *testing.T) {
	a := sharedAddon(t, "capabilities")
	more := chartTree{"crds/own.yaml": crdTemplate("Own", "field"), "templates/seen.yaml": `
apiVersion: v1
kind: ConfigMap
metadata: {name: seen}
data:
  version: {{ .Capabilities.KubeVersion.Version }}
  own: "{{ .Capabilities.APIVersions.Has "NAME.example.org/v1/Own" }}"
  later: "{{ .Capabilities.APIVersions.Has "NAME.example.org/v1/Later" }}"`}
	server, err := a.shoot.Clientset.Discovery().ServerVersion()
	harness.Check(t, err)
	a.install(a.chart("1.0.0", more))
	a.awaitData(a.shoot, "seen", map[string]string{"version": server.GitVersion, "own": "true", "later": "false"})

	a.haltOnFailure()
	more["templates/later.yaml"] = customTemplate("Later", "field")
	a.try(a.chart("2.0.0", more)).MustFail(t, "Later", "install its CRD")
	a.shoot.ApplyYAML(t, a.expand(crdTemplate("Later", "field"))).Must(t)
	a.awaitRollout()
	a.awaitData(a.shoot, "seen", map[string]string{"later": "true"})
	a.wantHistory(a.shoot, "1 superseded, 2 deployed")
}

func TestInstallBringsBackADeletedCRD(t *testing.T) {
	a := sharedAddon(t, "lost-crd")
	a.install(a.chart("1.0.0", chartTree{
		"crds/apple.yaml": crdTemplate("Apple", "field"), "templates/berry.yaml": crdTemplate("Berry", "field"),
		"templates/objects.yaml": customTemplate("Apple", "field") + customTemplate("Berry", "field"),
	}))
	for kind, crd := range map[string]string{"Apple": "apples.lost-crd.example.org", "Berry": "berrys.lost-crd.example.org"} {
		object := harness.Named[unstructured.Unstructured](a.name, "one")
		object.SetGroupVersionKind(schema.GroupVersionKind{Group: "lost-crd.example.org", Version: "v1", Kind: kind})
		a.shoot.AwaitExists(t, object)
		lost := object.GetUID()
		a.kubectl("delete", "crd", crd, "--wait=false")
		harness.Eventually(t, func() error {
			if err := a.shoot.Refresh(t, object); err != nil || object.GetUID() != lost {
				return err
			}
			return fmt.Errorf("the %s is still the old one", kind)
		})
		a.AwaitReady(t, a.installation(a.shoot))
	}
}
