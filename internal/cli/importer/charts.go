package importer

import (
	"fmt"
	"path"
	"strings"
	"sync"

	releasev1 "helm.sh/helm/v4/pkg/release/v1"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/charts"
)

// Charts finds the chart of a release. It is safe for concurrent use.
type Charts struct {
	urls map[string]string
	// local is keyed by name and version.
	local map[[2]string]chartOf
	// rebuilt holds a chartOf for each digest, so that a fleet's equal charts are checked and kept once.
	rebuilt sync.Map
}

// NewCharts takes the values of --chart: URLs that end in a chart's name, folders and archives.
func NewCharts(locations []string) (*Charts, error) {
	c := &Charts{urls: map[string]string{}, local: map[[2]string]chartOf{}}
	for _, location := range locations {
		if err := c.add(location); err != nil {
			return nil, fmt.Errorf("--chart: %w", err)
		}
	}
	return c, nil
}

func (c *Charts) add(location string) error {
	if !strings.Contains(location, "://") {
		archive, err := charts.Pack(location)
		if err != nil {
			return err
		}
		key := [2]string{archive.Name, archive.Version}
		if other, twice := c.local[key]; twice && other.archive.Digest != archive.Digest {
			return fmt.Errorf("two different charts are %s %s", archive.Name, archive.Version)
		}
		c.local[key], err = stored(archive)
		return err
	}
	if err := charts.ValidateURL(location); err != nil {
		return err
	}
	name := path.Base(location)
	switch {
	case strings.ContainsAny(name, ":@?#") || charts.IsArchiveName(name):
		return fmt.Errorf("a URL ends in the chart's name, not in %q: each shoot keeps its own version", name)
	case c.urls[name] != "" && c.urls[name] != location:
		return fmt.Errorf("the chart %s has two URLs: import its releases in two runs, with --release", name)
	}
	c.urls[name] = location
	return nil
}

func stored(archive *charts.Archive) (chartOf, error) {
	loaded, err := charts.Load(archive)
	if err != nil {
		return chartOf{}, err
	}
	return chartOf{name: archive.Name, source: install.ChartSource{Digest: archive.Digest}, archive: archive, private: chartHoldsSecret(loaded.Chart())}, nil
}

// resolve prefers what the user says, then Flux's source, then the record. The caveat is what is left for the user.
func (c *Charts) resolve(record *releasev1.Release, from origin) (_ chartOf, caveat string, _ error) {
	name, version := record.Chart.Name(), record.Chart.Metadata.Version
	if local, found := c.local[[2]string{name, version}]; found {
		return local, "", nil
	}
	if url := c.urls[name]; url != "" {
		source := install.ChartSource{URL: url, Version: version}
		if from.renamed {
			source.Version = from.Version
		}
		return chartOf{name: name, source: source}, from.renaming(name), nil
	}
	if from.URL == "" || from.renamed {
		rebuilt, err := c.rebuild(record)
		if err == nil {
			return rebuilt, fmt.Sprintf("The chart %s is rebuilt from Helm's record; to fetch it from its repository instead, add --chart URL", name), nil
		}
		if from.URL == "" {
			return chartOf{}, "", refuse("its chart %s %s cannot be rebuilt from Helm's record, as %v; give its URL, folder or archive with --chart", name, version, err)
		}
	}
	return chartOf{name: name, source: from.ChartSource}, strings.Trim(from.renaming(name)+". "+from.login(name), ". "), nil
}

func (o origin) renaming(chart string) string {
	if !o.renamed {
		return ""
	}
	return fmt.Sprintf("Flux has added a digest to the version of chart %s, so labels with that version will change: see `trellis plan`", chart)
}

func (o origin) login(chart string) string {
	var needed []string
	for _, ref := range []*common.Reference{o.SecretRef, o.CASecretRef} {
		if ref != nil {
			needed = append(needed, ref.Name)
		}
	}
	switch {
	case len(needed) > 0:
		return fmt.Sprintf("The hub needs a copy of Flux's Secret %s in %s to fetch chart %s", strings.Join(needed, " and "), common.HubNamespace, chart)
	case o.cloudLogin:
		return fmt.Sprintf("Flux fetches chart %s with a cloud identity: set spec.helm.chart.secretRef", chart)
	}
	return ""
}
