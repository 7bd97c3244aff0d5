package crds

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// Cluster is a role in which a cluster holds CRDs.
type Cluster string

// The hub applies the CRDs of the first two at its start.
const (
	Platform   Cluster = "platform"
	Onboarding Cluster = "onboarding"
	Shoot      Cluster = "shoot"
)

// tenantFiles hold the kinds of the onboarding cluster.
var tenantFiles = []string{
	"fleet.trellis.dev_shootclaims.yaml", "fleet.trellis.dev_accessclaims.yaml", "fleet.trellis.dev_catalogs.yaml",
	"services.trellis.dev_crossplanes.yaml",
	"bosh.trellis.dev_teams.yaml", "bosh.trellis.dev_releases.yaml", "bosh.trellis.dev_baseimages.yaml", "bosh.trellis.dev_azs.yaml",
	"bosh.trellis.dev_networks.yaml", "bosh.trellis.dev_extensions.yaml", "bosh.trellis.dev_roles.yaml", "bosh.trellis.dev_deployments.yaml",
}

// partOf names the optional part that an API group, or one file, comes with.
var partOf = map[string]string{
	"bosh.trellis.dev": "bosh", "services.trellis.dev": "crossplane", "infrastructure.trellis.dev": "cluster-api", "fleet.trellis.dev_blueprintinstances.yaml": "cluster-api",
}

// placeOf returns the cluster that holds a file's CRD, and the optional part that it comes with, if any.
func placeOf(file string) (home Cluster, part string) {
	group, _, _ := strings.Cut(file, "_")
	part = cmp.Or(partOf[file], partOf[group])
	switch {
	case path.Dir(file) == "shoot":
		return Shoot, part
	case slices.Contains(tenantFiles, file):
		return Onboarding, part
	}
	return Platform, part
}

func (c Cluster) holds(file string, enabled []string) bool {
	home, part := placeOf(file)
	return home == c && (part == "" || slices.Contains(enabled, part))
}
