package release

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"

	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

var (
	podTemplates = [][]string{{"spec", "template"}, {"spec", "jobTemplate", "spec", "template"}}
	checksum     = regexp.MustCompile(`^[0-9a-f]{32,}$`)
)

func hasPods(object *unstructured.Unstructured) bool {
	return slices.ContainsFunc(podTemplates, func(at []string) bool {
		_, found, _ := unstructured.NestedFieldNoCopy(object.Object, at...)
		return found
	})
}

// runningRelease is nil if there is none. loadEarlier has read it.
func (o *operation) runningRelease() *releasev1.Release {
	if running := o.history.Running(); running != nil {
		return o.records.loaded[running.Version]
	}
	return nil
}

// chartOf returns the chart for one action. Flux adds a digest to the version, which charts put into their pods' labels.
func (o *operation) chartOf(content Content) *chart.Chart {
	fresh := content.Chart.Chart()
	if running := o.runningRelease(); o.adoption != nil && running != nil && strings.HasPrefix(running.Chart.Metadata.Version, fresh.Metadata.Version+"+") {
		fresh.Metadata.Version = running.Chart.Metadata.Version
	}
	return fresh
}

// keepWhatRuns changes a rendering so that it generates nothing anew.
func (o *operation) keepWhatRuns(rendered []*unstructured.Unstructured, content Content) ([]*unstructured.Unstructured, error) {
	if err := o.keepGenerated(rendered, content); err != nil {
		return nil, err
	}
	running := o.runningRelease()
	if running == nil || len(content.Patches) > 0 || !isMadeFrom(running, o.chartOf(content), content.Values) {
		return rendered, nil
	}
	// Whatever else the templates read, such as the cluster's version, has had its say already.
	stored, err := parse(running.Manifest)
	catalog := o.catalog.with(kindsDefinedBy(stored))
	for i, object := range stored {
		if catalog.kinds[object.GroupVersionKind()] == nil {
			return rendered, nil
		}
		stored[i] = dropMetadata(object, gitOpsLabels, nil)
	}
	hooks := slices.DeleteFunc(rendered, func(object *unstructured.Unstructured) bool { return !isHook(Object{Unstructured: object}) })
	return append(stored, hooks...), err
}

// isMadeFrom cannot compare subcharts, which a record lacks.
func isMadeFrom(release *releasev1.Release, c *chart.Chart, values map[string]any) bool {
	identity := func(c *chart.Chart, values map[string]any) string {
		files := map[string][]byte{}
		for _, file := range slices.Concat(c.Templates, c.Files) {
			files[file.Name] = file.Data
		}
		complete, err := commonutil.CoalesceValues(&chart.Chart{Metadata: c.Metadata, Values: c.Values}, values)
		encoded, _ := json.Marshal([]any{c.Metadata.Name, c.Metadata.Version, c.Metadata.AppVersion, files, complete, err})
		return string(encoded)
	}
	// Helm stores a chart with its subcharts' defaults merged in.
	return chartutil.ProcessDependencies(c, values) == nil && identity(release.Chart, release.Config) == identity(c, values)
}

// keepGenerated gives each value that differs from one rendering to the next the one that the shoot has.
func (o *operation) keepGenerated(rendered []*unstructured.Unstructured, content Content) error {
	again, err := o.renderLater(content)
	if err != nil {
		return err
	}
	catalog, configChanges := o.catalog.with(kindsDefinedBy(rendered)), false
	type workload struct{ kept, live, fresh *unstructured.Unstructured }
	var workloads []workload
	for _, object := range rendered {
		mapping, err := catalog.mapping(object.GroupVersionKind())
		other := Namesake(object, again)
		if err != nil || other == nil {
			continue
		}
		fresh := place(object.DeepCopy(), mapping, o.release.Namespace)
		live, err := o.look(fresh.ID())
		if err != nil {
			return err
		}
		if live == nil {
			continue
		}
		keepDiffering(object.Object, other.Object, live.Object)
		if kind := object.GetKind(); (kind == "Secret" || kind == "ConfigMap") && !isHook(fresh) {
			configChanges = configChanges || !hasAll(live.Object["data"], object.Object["data"])
		}
		workloads = append(workloads, workload{kept: object, live: live, fresh: fresh.Unstructured})
	}
	// A checksum is there to restart pods when their configuration changes, and the first install's is often of other random values.
	for _, w := range workloads {
		if configChanges {
			copyChecksums(w.kept, w.fresh)
		} else {
			copyChecksums(w.kept, w.live)
		}
	}
	return nil
}

// hasAll overlooks keys that the chart leaves empty for others to fill.
func hasAll(live, rendered any) bool {
	found, _ := live.(map[string]any)
	wanted, _ := rendered.(map[string]any)
	for key, value := range wanted {
		if value != nil && value != "" && !reflect.DeepEqual(found[key], value) {
			return false
		}
	}
	return true
}

func copyChecksums(to, from *unstructured.Unstructured) {
	for _, template := range podTemplates {
		at := append(slices.Clip(template), "metadata", "annotations")
		source, _, _ := unstructured.NestedStringMap(from.Object, at...)
		field, _, _ := unstructured.NestedFieldNoCopy(to.Object, at...)
		annotations, _ := field.(map[string]any)
		for key, value := range annotations {
			if text, _ := value.(string); strings.Contains(strings.ToLower(key), "checksum") && checksum.MatchString(text) && source[key] != "" {
				annotations[key] = source[key]
			}
		}
	}
}
