package charts

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"k8s.io/apimachinery/pkg/runtime"
)

// Loaded is a parsed chart that any number of goroutines can install from.
type Loaded struct {
	chart *chart.Chart
	size  int64
}

// Load parses an archive. It makes the checks of Open, so a Loaded is safe to
// install however the Archive was made.
func Load(a *Archive) (*Loaded, error) {
	loaded, err := load(a.Data)
	if err != nil {
		return nil, invalidf("chart %s: %w", cmp.Or(a.Name, a.Digest), err)
	}
	return loaded, nil
}

func load(data []byte) (*Loaded, error) {
	if len(data) > MaxPackedBytes {
		return nil, errPackedSize
	}
	var u unpacker
	files, err := u.unpack(data, 0)
	if err != nil {
		return nil, err
	}
	c, err := loader.LoadFiles(files)
	if invalid := chart.ValidationError(""); errors.As(err, &invalid) {
		return nil, fmt.Errorf("%s: %w", chartFile, err)
	} else if err != nil {
		return nil, err
	}
	sortSubcharts(c)
	if err := check(c); err != nil {
		return nil, err
	}
	return &Loaded{chart: c, size: u.used}, nil
}

// sortSubcharts replaces the random order in which Helm loads subcharts.
func sortSubcharts(c *chart.Chart) {
	slices.SortFunc(c.Dependencies(), func(a, b *chart.Chart) int {
		return cmp.Or(cmp.Compare(a.Name(), b.Name()), cmp.Compare(a.Metadata.Version, b.Metadata.Version))
	})
	for _, sub := range c.Dependencies() {
		sortSubcharts(sub)
	}
}

// Size returns the unpacked size in bytes, a measure of the memory that l holds.
func (l *Loaded) Size() int64 { return l.size }

// Chart returns a private copy for one Helm action, which changes its chart
// while it resolves subcharts. Copies share only the bytes of files.
func (l *Loaded) Chart() *chart.Chart { return copyChart(l.chart) }

func copyChart(in *chart.Chart) *chart.Chart {
	out := *in
	out.Metadata = copyMetadata(in.Metadata)
	out.Values = runtime.DeepCopyJSON(in.Values)
	out.Raw = copyEach(in.Raw)
	out.Templates = copyEach(in.Templates)
	out.Files = copyEach(in.Files)
	if in.Lock != nil {
		lock := *in.Lock
		lock.Dependencies = copyDependencies(lock.Dependencies)
		out.Lock = &lock
	}
	out.SetDependencies()
	for _, sub := range in.Dependencies() {
		out.AddDependency(copyChart(sub))
	}
	return &out
}

func copyMetadata(in *chart.Metadata) *chart.Metadata {
	out := *in
	out.Sources = slices.Clone(in.Sources)
	out.Keywords = slices.Clone(in.Keywords)
	out.Annotations = maps.Clone(in.Annotations)
	out.Maintainers = copyEach(in.Maintainers)
	out.Dependencies = copyDependencies(in.Dependencies)
	return &out
}

func copyDependencies(in []*chart.Dependency) []*chart.Dependency {
	out := copyEach(in)
	for _, dep := range out {
		if dep == nil {
			continue
		}
		dep.Tags = slices.Clone(dep.Tags)
		dep.ImportValues = slices.Clone(dep.ImportValues)
		for i, value := range dep.ImportValues {
			dep.ImportValues[i] = runtime.DeepCopyJSONValue(value)
		}
	}
	return out
}

// copyEach makes a shallow copy of every element, in two allocations.
func copyEach[T any](in []*T) []*T {
	out := slices.Clone(in)
	elements := make([]T, len(in))
	for i, element := range in {
		if element != nil {
			elements[i] = *element
			out[i] = &elements[i]
		}
	}
	return out
}
