package clusterprofile

import (
	"cmp"
	"slices"
	"strings"

	inventory "sigs.k8s.io/cluster-inventory-api/apis/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

// choose picks the access provider to connect through. Plugins names those that the hub has a plugin for, best first.
func choose(profile *inventory.ClusterProfile, connection *fleet.ClusterProfileConnection, plugins []string) (inventory.AccessProvider, reconciler.Outcome) {
	offers := map[string]inventory.AccessProvider{}
	var offered []string
	for _, offer := range slices.Concat(profile.Status.AccessProviders, profile.Status.CredentialProviders) {
		if !slices.Contains(offered, offer.Name) {
			offers[offer.Name], offered = offer, append(offered, offer.Name)
		}
	}

	key, candidates := client.ObjectKeyFromObject(profile), offered
	if len(offered) == 0 {
		return inventory.AccessProvider{}, reconciler.Stalled("AccessProviderNotFound",
			"ClusterProfile %s offers no access provider; have its cluster manager, %s, fill in status.accessProviders", key, profile.Spec.ClusterManager.Name)
	}
	if named := connection.AccessProvider; named != "" {
		if !slices.Contains(offered, named) {
			return inventory.AccessProvider{}, reconciler.Stalled("AccessProviderNotFound",
				"spec.connection.clusterProfile.accessProvider: ClusterProfile %s has no %q; name one of %s", key, named, list(offered))
		}
		candidates = []string{named}
	}
	if connection.CredentialsRef != nil {
		return offers[candidates[0]], reconciler.Proceed()
	}
	for _, plugin := range plugins {
		if slices.Contains(candidates, plugin) {
			return offers[plugin], reconciler.Proceed()
		}
	}
	return inventory.AccessProvider{}, reconciler.Stalled("NoCredentials",
		"the hub has no plugin for %s of ClusterProfile %s (it has %s); set spec.connection.clusterProfile.credentialsRef, or add one to the hub's --clusterprofile-provider-file",
		list(candidates), key, list(plugins))
}

func list(names []string) string { return cmp.Or(strings.Join(names, ", "), "none") }
