package accessproviders

import (
	"cmp"
	"fmt"
	"slices"

	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	clientcmdv1 "k8s.io/client-go/tools/clientcmd/api/v1"
	"sigs.k8s.io/cluster-inventory-api/apis/v1alpha2"
	"sigs.k8s.io/cluster-inventory-api/pkg/access"

	"github.com/trellis-hub/trellis/internal/kubeconfig"
)

// Plugin returns how to run a provider's plugin, with as much of a profile's extensions as the provider's policies let in.
func (p Providers) Plugin(name string, extensions []clientcmdv1.NamedExtension) (*clientcmdapi.ExecConfig, error) {
	position := slices.Index(p.Names(), name)
	if position < 0 {
		return nil, fmt.Errorf("there is no provider %q", name)
	}
	// The library adds a profile's arguments to the provider itself, where the next profile would find them.
	provider := p[position]
	provider.ExecConfig = provider.ExecConfig.DeepCopy()

	offer := v1alpha2.AccessProvider{Name: name}
	for _, extension := range extensions {
		if len(extension.Extension.Raw) > 0 {
			offer.Cluster.Extensions = append(offer.Cluster.Extensions, v1alpha2.NamedExtension(extension))
		}
	}
	profile := &v1alpha2.ClusterProfile{Status: v1alpha2.ClusterProfileStatus{AccessProviders: []v1alpha2.AccessProvider{offer}}}
	config, err := access.New(Providers{provider}).BuildConfigFromCP(profile)
	if err != nil {
		return nil, fmt.Errorf("extensions: %w", err)
	}

	plugin := config.ExecProvider
	// The library's order is that of a map, and a different order would read as a change.
	slices.SortStableFunc(plugin.Env, func(a, b clientcmdapi.ExecEnvVar) int { return cmp.Compare(a.Name, b.Name) })
	for _, variable := range plugin.Env {
		if kubeconfig.ChangesWhatRuns(variable.Name) && !slices.Contains(p[position].ExecConfig.Env, variable) {
			return nil, fmt.Errorf("extensions: the variable %q is not allowed, because it changes what runs", variable.Name)
		}
	}
	return plugin, nil
}
