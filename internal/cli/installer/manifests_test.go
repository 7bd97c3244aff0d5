package installer

import (
	"strings"
	"testing"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/demand"
)

const (
	plainObject  = "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: app\n"
	secretObject = "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: hunter2}}"
)

func TestAnInstallChangesForm(t *testing.T) {
	inFolder(t, map[string]string{"plain.yaml": plainObject, "secret.yaml": secretObject, "chart/Chart.yaml": "{apiVersion: v2, name: a, version: 1.0.0}"})
	from := func(path string) Options { return Options{Name: "forms", Chart: ChartOptions{Location: path}} }
	first := from("chart")
	first.ReleaseNamespace, first.Set = "apps", []string{"a=b"}
	got, _ := run(t, first)
	// With a second writer, an apply would leave the chart beside the manifests.
	edit(t, got.deployment, `{"spec":{"helm":{"ignore":[{"kind":"Service"}]}}}`)

	for _, step := range []struct {
		path                  string
		inline, stored, chart bool
	}{{path: "plain.yaml", inline: true}, {path: "secret.yaml", stored: true}, {path: "plain.yaml", inline: true}, {path: "chart", chart: true}} {
		got, written := run(t, from(step.path))
		spec := got.deployment.Spec
		forms := []bool{spec.Manifests != nil && spec.Manifests.YAML == plainObject, spec.Manifests != nil && spec.Manifests.Digest != "", spec.Helm.Chart.Digest != ""}
		expect(t, step.path+": the form", forms, []bool{step.inline, step.stored, step.chart})
		expect(t, step.path+": something is stored", written[0] == "secrets", !step.inline)
		expect(t, step.path+": the release", demand.ReleaseOf("forms", *spec.Settings()), install.Release{Namespace: "apps", Name: "forms"})
		expect(t, step.path+": ignore", spec.Settings().Ignore, []install.IgnoreRule{{Kind: "Service"}})
		_, written = run(t, from(step.path))
		expect(t, step.path+": the second writes", written, nil)
	}
}

func TestManifestsRefuseWhatIsForCharts(t *testing.T) {
	inFolder(t, map[string]string{"a.yaml": plainObject})
	for want, change := range map[string]func(*Options){
		"no values for -f or --set": func(o *Options) { o.Set = []string{"a=b"} },
		"takes none of --version":   func(o *Options) { o.Chart.Version = "1.0.0" },
		"gone.yaml: no such file":   func(o *Options) { o.Chart.Location = "gone.yaml" },
		"download the file":         func(o *Options) { o.Chart.Location = "https://example.org/install.yaml" },
		"can be read only once":     func(o *Options) { o.Chart.Location, o.PatchFiles = "-", []string{"-"} },
	} {
		o := Options{Name: "a", Chart: ChartOptions{Location: "a.yaml"}}
		change(&o)
		if _, err := New(o, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
