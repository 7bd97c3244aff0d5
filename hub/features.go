package hub

import (
	"fmt"
	"slices"
	"strings"
)

// The parts that are off until Config.Enable names them.
const (
	featureCrossplane        = "crossplane"
	featureClusterAPI        = "cluster-api"
	featureBOSH              = "bosh"
	featureClusterProfiles   = "cluster-profiles"
	featureProfilePublishing = "cluster-profile-publishing"
)

var features = []string{featureCrossplane, featureClusterAPI, featureBOSH, featureClusterProfiles, featureProfilePublishing}

func checkFeatures(enabled []string) error {
	for _, name := range enabled {
		if !slices.Contains(features, name) {
			return fmt.Errorf("enable: there is no part %q; there are %s", name, strings.Join(features, ", "))
		}
	}
	return nil
}

func (c Config) enabled(feature string) bool { return slices.Contains(c.Enable, feature) }
