package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var chartVersionLine = regexp.MustCompile(`(?m)^(version|appVersion):.*$`)

// stampChart sets the versions of the chart in a folder, in place, and returns its files with names inside the chart.
func stampChart(files []file, folder, number string) ([]file, error) {
	manifest := folder + "/Chart.yaml"
	i := slices.IndexFunc(files, func(f file) bool { return f.name == manifest })
	if i < 0 || len(chartVersionLine.FindAll(files[i].data, -1)) != 2 {
		return nil, fmt.Errorf("%s must have one line for version and one for appVersion", manifest)
	}
	files[i].data = chartVersionLine.ReplaceAll(files[i].data, []byte(`${1}: "`+number+`"`))

	var chart []file
	for _, f := range files {
		if name, inside := strings.CutPrefix(f.name, folder+"/"); inside {
			f.name = name
			chart = append(chart, f)
		}
	}
	return chart, nil
}
