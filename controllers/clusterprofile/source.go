package clusterprofile

import (
	"context"
	"errors"
	"fmt"
	"os/exec"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	inventory "sigs.k8s.io/cluster-inventory-api/apis/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/kubeconfig"
	"github.com/trellis-hub/trellis/internal/names"
	"github.com/trellis-hub/trellis/internal/optionalkind"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
	"github.com/trellis-hub/trellis/internal/registry"
)

const (
	// inputField indexes Shoots by the profile and the Secret that they connect with.
	inputField = "clusterProfileInput"
	anyProfile = "*"
)

func inputKey(kind string, key types.NamespacedName) string { return kind + "/" + key.String() }

func inputsOf(object client.Object) []string {
	shoot, ok := object.(*fleet.Shoot)
	if !ok || shoot.Spec.Connection.ClusterProfile == nil {
		return nil
	}
	connection := shoot.Spec.Connection.ClusterProfile
	inputs := []string{anyProfile, inputKey(inventory.ClusterProfileKind, index.ShootOf(shoot, connection.Reference))}
	if connection.CredentialsRef != nil {
		inputs = append(inputs, inputKey(install.KindSecret, index.ShootOf(shoot, *connection.CredentialsRef)))
	}
	return inputs
}

// Source is the connection type clusterProfile.
type Source struct {
	options   Options
	profiles  *optionalkind.Watch
	listeners []func(types.NamespacedName)
}

func newSource(ctx context.Context, platform cache.Cache, profiles *optionalkind.Watch, options Options) (*Source, error) {
	s := &Source{options: options, profiles: profiles}
	if err := platform.IndexField(ctx, &fleet.Shoot{}, inputField, inputsOf); err != nil {
		return nil, err
	}
	wakeUsers := func(input string) {
		for _, shoot := range index.Keys(ctx, platform, &fleet.ShootList{}, client.MatchingFields{inputField: input}) {
			for _, wake := range s.listeners {
				wake(shoot)
			}
		}
	}
	profiles.OnState(func() { wakeUsers(anyProfile) })
	profiles.OnObject(func(profile types.NamespacedName) { wakeUsers(inputKey(inventory.ClusterProfileKind, profile)) })
	secrets, err := platform.GetInformer(ctx, referenced.Metadata(install.KindSecret))
	if err != nil {
		return nil, err
	}
	_, err = secrets.AddEventHandler(optionalkind.Handler(func(secret types.NamespacedName) { wakeUsers(inputKey(install.KindSecret, secret)) }))
	return s, err
}

// OnChange registers a function to call, before the manager starts, when Endpoint may answer otherwise for a shoot.
func (s *Source) OnChange(wake func(shoot types.NamespacedName)) {
	s.listeners = append(s.listeners, wake)
}

// Endpoint says how to reach a shoot, if the outcome is Proceed.
func (s *Source) Endpoint(ctx context.Context, shoot *fleet.Shoot) (registry.Endpoint, reconciler.Outcome) {
	connection := shoot.Spec.Connection.ClusterProfile
	profile, outcome := s.profile(ctx, index.ShootOf(shoot, connection.Reference))
	if !outcome.IsDone() {
		return registry.Endpoint{}, outcome
	}
	offer, outcome := choose(profile, connection, s.options.Providers.Names())
	if !outcome.IsDone() {
		return registry.Endpoint{}, outcome
	}
	config, err := kubeconfig.Anonymous(offer.Cluster)
	switch {
	case err != nil:
		outcome = invalid(profile, offer, err)
	case connection.CredentialsRef != nil:
		outcome = s.addSecret(ctx, config, index.ShootOf(shoot, *connection.CredentialsRef))
	default:
		outcome = s.addPlugin(config, profile, offer)
	}
	if !outcome.IsDone() {
		return registry.Endpoint{}, outcome
	}
	ifRefused := fmt.Sprintf("check that the plugin of access provider %q gives a valid credential with cluster-admin", offer.Name)
	if connection.CredentialsRef != nil {
		ifRefused = "put a valid credential with cluster-admin into Secret " + connection.CredentialsRef.Name
	}
	return registry.Endpoint{Config: config, Version: version(config, offer.Cluster.ProxyURL), IfRefused: ifRefused}, outcome
}

func (s *Source) profile(ctx context.Context, key types.NamespacedName) (*inventory.ClusterProfile, reconciler.Outcome) {
	profiles, err := s.profiles.Client()
	profile := &inventory.ClusterProfile{}
	if err == nil {
		err = profiles.Get(ctx, key, profile)
	}
	switch {
	case apierrors.IsNotFound(err):
		return nil, reconciler.Stalled("ProfileNotFound", "spec.connection.clusterProfile.name: there is no ClusterProfile %s; name one in the Shoot's namespace, or have its cluster manager create it", key)
	case err != nil:
		return nil, unwatched(err)
	case s.options.Publish && isOwn(profile):
		return nil, reconciler.Stalled("ProfileIsOwn", "spec.connection.clusterProfile.name: this hub publishes ClusterProfile %s from a Shoot; name a profile of another cluster manager", key)
	}
	return profile, reconciler.Proceed()
}

func (s *Source) addSecret(ctx context.Context, config *rest.Config, key types.NamespacedName) reconciler.Outcome {
	secret, err := s.options.Referenced.Get(ctx, install.KindSecret, key)
	if errors.Is(err, referenced.ErrMissing) {
		return reconciler.Stalled("CredentialsNotFound", "spec.connection.clusterProfile.credentialsRef: %v; create it with the key token, or the keys tls.crt and tls.key", err)
	}
	if err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	if err := kubeconfig.Authenticate(config, secret.Data); err != nil {
		return reconciler.Stalled("InvalidCredentials", "Secret %s: %v", key, err)
	}
	return reconciler.Proceed()
}

func (s *Source) addPlugin(config *rest.Config, profile *inventory.ClusterProfile, offer inventory.AccessProvider) reconciler.Outcome {
	plugin, err := s.options.Providers.Plugin(offer.Name, offer.Cluster.Extensions)
	if err != nil {
		return invalid(profile, offer, err)
	}
	if _, err := exec.LookPath(plugin.Command); err != nil {
		return reconciler.Stalled("PluginNotFound", "access provider %q: %v; put the plugin where the hub runs, or mend its --clusterprofile-provider-file", offer.Name, err)
	}
	config.ExecProvider = plugin
	return reconciler.Proceed()
}

func invalid(profile *inventory.ClusterProfile, offer inventory.AccessProvider, err error) reconciler.Outcome {
	return reconciler.Stalled("InvalidProfile", "ClusterProfile %s, access provider %q: %v; have its cluster manager, %s, mend it",
		client.ObjectKeyFromObject(profile), offer.Name, err, profile.Spec.ClusterManager.Name)
}

// version covers what a connection uses and nothing else, so that a profile's other changes leave it open.
func version(config *rest.Config, proxyURL string) string {
	parts := []string{
		config.Host, string(config.CAData), config.ServerName, fmt.Sprint(config.Insecure), proxyURL,
		config.BearerToken, string(config.CertData), string(config.KeyData),
	}
	if plugin := config.ExecProvider; plugin != nil {
		parts = append(parts, fmt.Sprintf("%q %q %q %s %t", plugin.Command, plugin.Args, plugin.Env, plugin.APIVersion, plugin.ProvideClusterInfo))
		if extension, ok := plugin.Config.(*runtime.Unknown); ok {
			parts = append(parts, string(extension.Raw))
		}
	}
	return names.Digest(parts...)
}
