package crossplane

import (
	_ "embed" // for the chart's files
	"fmt"
	"strings"
)

var (
	//go:embed chart/values.yaml
	chartValues string
	//go:embed chart/templates/accounts.yaml
	chartAccounts string
	//go:embed chart/templates/deployments.yaml
	chartDeployments string
	//go:embed chart/templates/secrets.yaml
	chartSecrets string
)

const chartMetadata = `apiVersion: v2
name: crossplane
description: A stand-in for Crossplane's chart, for the sandbox's simulator.
version: %[1]q
appVersion: %[1]q
`

// Chart returns the files of a stand-in for Crossplane's chart, by their paths
// inside it. As in the real chart, the version loses a leading "v".
func Chart(version string) map[string]string {
	return map[string]string{
		"Chart.yaml":                 fmt.Sprintf(chartMetadata, strings.TrimPrefix(version, "v")),
		"values.yaml":                chartValues,
		"templates/accounts.yaml":    chartAccounts,
		"templates/deployments.yaml": chartDeployments,
		"templates/secrets.yaml":     chartSecrets,
	}
}
