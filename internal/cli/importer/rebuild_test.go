package importer

import (
	"testing"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
)

func TestSubchartsThatChartYAMLDoesNotList(t *testing.T) {
	for _, row := range []struct {
		why, template, manifest string
		want                    bool
	}{
		{why: "a template of its own", template: `{{- define "web.name" }}a{{ end }}{{ include "web.name" . }}`},
		{why: "the notes of helm create", template: `kubectl get svc --template "{{"{{ .ip }}"}}"`},
		{why: "an example in a comment", template: `{{/* {{ include "other" . }} */}}`},
		{why: "a library's template", template: `{{- include "common.labels" . }}`, want: true},
		{why: "also in a pipeline", template: `{{ $a := (include "common.labels" .) }}`, want: true},
		{why: "a subchart's object", manifest: "# Source: web/charts/db/templates/a.yaml", want: true},
	} {
		record := &releasev1.Release{Manifest: row.manifest, Chart: &chart.Chart{
			Metadata: &chart.Metadata{Name: "web"}, Templates: []*common.File{{Name: "templates/a.yaml", Data: []byte(row.template)}},
		}}
		if hadSubcharts(record) != row.want {
			t.Errorf("%s: want %t", row.why, row.want)
		}
	}
}
