package charts_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/trellis-hub/trellis/internal/charts"
)

var umbrella = files{
	"Chart.yaml": chartYAML + `
annotations: {a: b}
maintainers: [{name: someone}]
dependencies:
- {name: db, version: 1.x, alias: first, condition: first.enabled, import-values: [shared, {child: net, parent: imported}]}
- {name: db, version: 1.x, alias: second, condition: second.enabled, tags: [extra]}`,
	"Chart.lock":                        "dependencies: [{name: db, version: 1.0.0}, null]",
	"values.yaml":                       "nested: {list: [1]}",
	"charts/db/Chart.yaml":              "apiVersion: v2\nname: db\nversion: 1.0.0\ndependencies: [{name: disk, version: 1.x, alias: volume}]",
	"charts/db/values.yaml":             "exports: {shared: {fromDB: true}}\nnet: {port: 5432}",
	"charts/db/charts/disk/Chart.yaml":  "apiVersion: v2\nname: disk\nversion: 1.0.0",
	"charts/db/charts/disk/values.yaml": "size: 1",
}

func load(t testing.TB, data []byte) *charts.Loaded {
	t.Helper()
	loaded, err := charts.Load(&charts.Archive{Data: data})
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

// snapshot writes out a chart and its subcharts.
func snapshot(t *testing.T, c *chart.Chart) string {
	t.Helper()
	data, err := json.MarshalIndent(c, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	text := c.ChartFullPath() + string(data)
	for _, sub := range c.Dependencies() {
		if sub.Parent() != c {
			t.Errorf("%s has another copy's parent", sub.Name())
		}
		text += snapshot(t, sub)
	}
	return text
}

func TestChartCopiesAreIndependent(t *testing.T) {
	loaded := load(t, pack(t, umbrella))
	bystander := loaded.Chart()
	before := snapshot(t, bystander)

	var installs sync.WaitGroup
	for _, tc := range []struct{ off, left string }{{"first", "second"}, {"second", "first"}} {
		installs.Go(func() {
			c := loaded.Chart()
			if err := chartutil.ProcessDependencies(c, map[string]any{tc.off: map[string]any{"enabled": false}}); err != nil {
				t.Error(err)
				return
			}
			if subs := c.Dependencies(); len(subs) != 1 || subs[0].Name() != tc.left {
				t.Errorf("with %s off, want only %s: %v", tc.off, tc.left, subs)
			}
			if imported := c.Values["fromDB"] != nil && c.Values["imported"] != nil; imported != (tc.left == "first") {
				t.Errorf("with %s off, the values are %v", tc.off, c.Values)
			}
		})
	}
	installs.Wait()

	c := loaded.Chart()
	c.Metadata.Annotations["a"] = "changed"
	c.Metadata.Maintainers[0].Name = "changed"
	c.Metadata.Dependencies[0].ImportValues[1].(map[string]any)["child"] = "changed"
	c.Metadata.Dependencies[1].Tags[0] = "changed"
	c.Lock.Dependencies[0].Name = "changed"
	c.Values["nested"].(map[string]any)["list"].([]any)[0] = "changed"
	c.Templates[0].Name = "changed"
	c.Dependencies()[0].Dependencies()[0].Values["size"] = "changed"

	for name, other := range map[string]*chart.Chart{"an earlier copy": bystander, "a later copy": loaded.Chart()} {
		if diff := cmp.Diff(before, snapshot(t, other)); diff != "" {
			t.Errorf("%s changed: %s", name, diff)
		}
	}
	if &c.Templates[0].Data[0] != &bystander.Templates[0].Data[0] {
		t.Error("file bytes were copied")
	}
}

func TestLoadChecksAHandMadeArchive(t *testing.T) {
	_, err := charts.Load(&charts.Archive{Name: "app", Data: pack(t, files{"templates/x": "{{"})})
	wantError(t, err, true, "chart app: template: templates/x")
}

func BenchmarkChart(b *testing.B) {
	// About the size of a common controller's chart.
	all := with(umbrella)
	var values strings.Builder
	for i := range 60 {
		all[fmt.Sprintf("templates/%d.yaml", i)] = strings.Repeat("# text\n", 300)
		fmt.Fprintf(&values, "part%d: {enabled: true, image: {name: x, tag: v1}, args: [a, b], labels: {}}\n", i)
	}
	all["values.yaml"] = values.String()
	loaded := load(b, pack(b, all))
	b.ReportAllocs()
	for b.Loop() {
		loaded.Chart()
	}
}
