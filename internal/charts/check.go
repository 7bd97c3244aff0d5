package charts

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"text/template/parse"

	chart "helm.sh/helm/v4/pkg/chart/v2"
)

const (
	chartFile   = "Chart.yaml"
	libraryType = "library"
)

// check finds what would fail on every shoot alike, whatever the values.
func check(c *chart.Chart) error {
	if v := c.Metadata.APIVersion; v != chart.APIVersionV1 && v != chart.APIVersionV2 {
		return fmt.Errorf("%s: apiVersion %q is not supported: use v2", chartFile, v)
	}
	if c.Metadata.Type == libraryType {
		return fmt.Errorf("%s: a library chart cannot be installed", chartFile)
	}
	if err := checkDependencies(c); err != nil {
		return err
	}
	return checkFiles(c, "")
}

// checkDependencies, like Helm, asks only for the top chart's dependencies.
func checkDependencies(c *chart.Chart) error {
	var missing []string
	for _, dep := range c.Metadata.Dependencies {
		present := slices.ContainsFunc(c.Dependencies(), func(sub *chart.Chart) bool { return sub.Name() == dep.Name })
		if !present && !slices.Contains(missing, dep.Name) {
			missing = append(missing, dep.Name)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("%s: dependencies are missing from charts/: %s; run helm dependency build", chartFile, strings.Join(missing, ", "))
	}
	return nil
}

// checkFiles checks the templates and schemas of c, which is in dir, and of its subcharts.
func checkFiles(c *chart.Chart, dir string) error {
	for _, file := range c.Templates {
		// Of a library, Helm reads only the partials.
		if c.Metadata.Type == libraryType && !strings.HasPrefix(path.Base(file.Name), "_") {
			continue
		}
		tree := parse.New(path.Join(dir, file.Name))
		tree.Mode = parse.SkipFuncCheck
		if _, err := tree.Parse(string(file.Data), "", "", map[string]*parse.Tree{}); err != nil {
			return err
		}
	}
	if c.Schema != nil {
		if err := checkSchema(c.Schema); err != nil {
			return fmt.Errorf("%s: %w", path.Join(dir, schemaFile), err)
		}
	}
	for _, sub := range c.Dependencies() {
		if err := checkFiles(sub, path.Join(dir, "charts", sub.Name())); err != nil {
			return err
		}
	}
	return nil
}
