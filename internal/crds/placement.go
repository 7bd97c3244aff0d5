package crds

import (
	"cmp"
	"slices"
	"strings"
)

// Cluster is a role in which a cluster holds CRDs.
type Cluster int

// The clusters whose CRDs the hub applies at its start.
const (
	Platform Cluster = iota
	Onboarding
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

func (c Cluster) holds(file string, enabled []string) bool {
	group, _, _ := strings.Cut(file, "_")
	part := cmp.Or(partOf[file], partOf[group])
	return slices.Contains(tenantFiles, file) == (c == Onboarding) && (part == "" || slices.Contains(enabled, part))
}
