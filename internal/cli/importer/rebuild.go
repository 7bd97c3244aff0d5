package importer

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/trellis-hub/trellis/internal/charts"
)

var (
	errSubcharts = errors.New("that leaves out subcharts")
	defined      = regexp.MustCompile(`\b(?:define|block)\s+"([^"]+)"`)
	included     = regexp.MustCompile(`(?:\{\{-?(?:\s*(?:if|with))?|[(|=])\s*(?:include|template)\s+"([^"]+)"`)
	comment      = regexp.MustCompile(`(?s)\{\{-?\s*/\*.*?\*/\s*-?\}\}`)
)

// rebuild packs the chart in a record, unless something of it is missing there.
func (c *Charts) rebuild(record *releasev1.Release) (chartOf, error) {
	if hadSubcharts(record) {
		return chartOf{}, errSubcharts
	}
	data, err := pack(record.Chart)
	if err != nil {
		return chartOf{}, fmt.Errorf("packing it fails: %w", err)
	}
	if earlier, found := c.rebuilt.Load(charts.Digest(data)); found {
		rebuilt, _ := earlier.(chartOf)
		return rebuilt, nil
	}
	archive, err := charts.Open(record.Chart.Name(), data)
	if err != nil {
		return chartOf{}, fmt.Errorf("the hub would refuse it: %w", err)
	}
	rebuilt, err := stored(archive)
	if err == nil {
		c.rebuilt.Store(archive.Digest, rebuilt)
	}
	return rebuilt, err
}

// hadSubcharts also finds those that Chart.yaml does not list, by what they rendered or defined.
func hadSubcharts(record *releasev1.Release) bool {
	c, folder := record.Chart, record.Chart.Name()+"/charts/"
	if len(c.Metadata.Dependencies) > 0 || c.Lock != nil && len(c.Lock.Dependencies) > 0 || strings.Contains(record.Manifest, "# Source: "+folder) ||
		slices.ContainsFunc(record.Hooks, func(hook *releasev1.Hook) bool { return hook != nil && strings.HasPrefix(hook.Path, folder) }) {
		return true
	}
	has, needs := sets.New[string](), sets.New[string]()
	for _, template := range c.Templates {
		if template == nil {
			continue
		}
		text := comment.ReplaceAllString(string(template.Data), "")
		has.Insert(c.Name() + "/" + template.Name)
		for _, match := range defined.FindAllStringSubmatch(text, -1) {
			has.Insert(match[1])
		}
		for _, match := range included.FindAllStringSubmatch(text, -1) {
			needs.Insert(match[1])
		}
	}
	return !has.IsSuperset(needs)
}

// pack writes no times, so that equal charts have one digest on every shoot.
func pack(c *chart.Chart) (_ []byte, err error) {
	files := map[string][]byte{}
	for _, file := range slices.Concat(c.Templates, c.Files) {
		if file != nil {
			files[file.Name] = file.Data
		}
	}
	if files["Chart.yaml"], err = yaml.Marshal(c.Metadata); err != nil {
		return nil, err
	}
	if len(c.Values) > 0 {
		if files["values.yaml"], err = toYAML(c.Values); err != nil {
			return nil, err
		}
	}
	if len(c.Schema) > 0 {
		files["values.schema.json"] = c.Schema
	}
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := archive.WriteHeader(&tar.Header{Name: c.Name() + "/" + name, Mode: 0o644, Size: int64(len(files[name]))}); err != nil {
			return nil, err
		}
		if _, err := archive.Write(files[name]); err != nil {
			return nil, err
		}
	}
	err = errors.Join(archive.Close(), zipped.Close())
	return packed.Bytes(), err
}
