package release

import (
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"time"

	chartcommon "helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// A chart may generate values, such as passwords. Two renderings show which, so that an adoption or a retry can keep them.

// renderLater renders as the action does, but at another time and for another revision.
func (o *operation) renderLater(content Content) ([]*unstructured.Unstructured, error) {
	const farAhead = 1000
	c, upgrade := o.chartOf(content), o.history.Running() != nil
	if err := chartutil.ProcessDependencies(c, content.Values); err != nil {
		return nil, err
	}
	options := chartcommon.ReleaseOptions{Name: o.release.Name, Namespace: o.release.Namespace, Revision: farAhead, IsInstall: !upgrade, IsUpgrade: upgrade}
	if last := o.history.Last(); last != nil {
		options.Revision += last.Version
	}
	values, err := commonutil.ToRenderValuesWithSchemaValidation(c, content.Values, options, o.catalog.capabilities, true)
	if err != nil {
		return nil, err
	}
	functions := template.FuncMap{"now": func() time.Time { return time.Now().AddDate(1, 1, 1).Add(time.Hour + time.Minute + time.Second) }}
	maps.Copy(functions, o.configuration().CustomTemplateFuncs)
	files, err := engine.Engine{CustomTemplateFuncs: functions}.Render(c, values)
	if err != nil {
		return nil, err
	}
	var manifest strings.Builder
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !strings.HasPrefix(path.Base(name), "_") && !strings.HasSuffix(name, "NOTES.txt") {
			// Helm trims each document, which decides how a last block of text ends.
			for _, document := range documentBreak.Split(files[name], -1) {
				manifest.WriteString("---\n" + strings.TrimSpace(document) + "\n")
			}
		}
	}
	return parsePatched(manifest.String(), content.Patches)
}

var documentBreak = regexp.MustCompile(`(?m)^---`)

// keepDiffering changes rendered in place, and returns it or what replaces it.
func keepDiffering(rendered, again, live any) any {
	if live == nil || again == nil || reflect.DeepEqual(rendered, again) {
		return rendered
	}
	switch value := rendered.(type) {
	case map[string]any:
		other, _ := again.(map[string]any)
		found, _ := live.(map[string]any)
		for key := range value {
			value[key] = keepDiffering(value[key], other[key], found[key])
		}
	case []any:
		other, _ := again.([]any)
		found, _ := live.([]any)
		for i := range min(len(value), len(other)) {
			value[i] = keepDiffering(value[i], other[i], counterpart(value, i, found))
		}
	default:
		if text, isText := rendered.(string); !isText || !sameButForEnds(text, again) {
			return live
		}
	}
	return rendered
}

func sameButForEnds(text string, other any) bool {
	otherText, _ := other.(string)
	return strings.TrimSpace(text) == strings.TrimSpace(otherText)
}

// counterpart finds a list's entry in another, by its name if it has one.
func counterpart(list []any, i int, other []any) any {
	nameOf := func(entry any) string {
		fields, _ := entry.(map[string]any)
		name, _ := fields["name"].(string)
		return name
	}
	if name := nameOf(list[i]); name != "" {
		i = slices.IndexFunc(other, func(entry any) bool { return nameOf(entry) == name })
	} else if len(list) != len(other) {
		return nil
	}
	if i < 0 {
		return nil
	}
	return other[i]
}
