package clusterapi

import (
	_ "embed" // for the template
	"maps"
	"strconv"

	"github.com/drone/envsubst/v2"
)

// Template is a clusterctl template for a cluster on simulated hosts. It needs CLUSTER_NAME and ENDPOINT_PORT.
//
//go:embed template.yaml
var Template string

// Render fills Template in, as clusterctl would.
func Render(name string, port int, variables map[string]string) (string, error) {
	all := map[string]string{"CLUSTER_NAME": name, "ENDPOINT_PORT": strconv.Itoa(port)}
	maps.Copy(all, variables)
	return envsubst.Eval(Template, func(variable string) string { return all[variable] })
}
