package clusterapi

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/kubeconfig"
	"github.com/trellis-hub/trellis/internal/names"
	"github.com/trellis-hub/trellis/internal/optionalkind"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
	"github.com/trellis-hub/trellis/internal/registry"
	"github.com/trellis-hub/trellis/internal/rootaccount"
)

const (
	// inputField indexes Shoots by the names of the Cluster and the Secrets that they connect with.
	inputField = "clusterAPIInput"
	anyCluster = "*"
)

func clusterOf(shoot *fleet.Shoot) types.NamespacedName {
	return index.ShootOf(shoot, shoot.Spec.Connection.ClusterAPI.ClusterRef)
}

func adminSecretOf(shoot *fleet.Shoot) types.NamespacedName {
	return types.NamespacedName{Namespace: shoot.Namespace, Name: clusterOf(shoot).Name + "-kubeconfig"}
}

// credentialOf avoids the Shoot's bare name, which could be that of a Secret of Cluster API's.
func credentialOf(shoot *fleet.Shoot) types.NamespacedName {
	return types.NamespacedName{Namespace: shoot.Namespace, Name: rootaccount.SecretNames(shoot.Name)[1]}
}

func inputsOf(object client.Object) []string {
	shoot, ok := object.(*fleet.Shoot)
	if !ok || shoot.Spec.Connection.ClusterAPI == nil {
		return nil
	}
	return []string{anyCluster, clusterOf(shoot).String(), adminSecretOf(shoot).String(), credentialOf(shoot).String()}
}

// Source is the connection type clusterAPI.
type Source struct {
	Options
	platform  client.Client
	live      client.Reader
	listeners []func(types.NamespacedName)
}

func newSource(ctx context.Context, platform manager.Manager, options Options) (*Source, error) {
	s := &Source{Options: options, platform: client.WithFieldOwner(platform.GetClient(), "trellis-registry"), live: platform.GetAPIReader()}
	if err := platform.GetCache().IndexField(ctx, &fleet.Shoot{}, inputField, inputsOf); err != nil {
		return nil, err
	}
	changed := func(input types.NamespacedName) { s.wakeUsers(ctx, input.String()) }
	s.Clusters.OnState(func() { s.wakeUsers(ctx, anyCluster) })
	s.Clusters.OnObject(changed)
	secrets, err := platform.GetCache().GetInformer(ctx, referenced.Metadata(install.KindSecret))
	if err == nil {
		_, err = secrets.AddEventHandler(optionalkind.Handler(changed))
	}
	return s, err
}

func (s *Source) wakeUsers(ctx context.Context, input string) {
	for _, shoot := range index.Keys(ctx, s.platform, &fleet.ShootList{}, client.MatchingFields{inputField: input}) {
		for _, wake := range s.listeners {
			wake(shoot)
		}
	}
}

// OnChange registers a function to call, before the manager starts, when Endpoint may answer otherwise for a shoot.
func (s *Source) OnChange(wake func(shoot types.NamespacedName)) {
	s.listeners = append(s.listeners, wake)
}

// Endpoint says how to reach a shoot, if the outcome is Proceed. Once the hub has its account, that needs nothing of Cluster API.
func (s *Source) Endpoint(ctx context.Context, shoot *fleet.Shoot) (registry.Endpoint, reconciler.Outcome) {
	name := credentialOf(shoot)
	secret, err := s.Referenced.Get(ctx, install.KindSecret, name)
	if errors.Is(err, referenced.ErrMissing) {
		if outcome := s.enrol(ctx, shoot); !outcome.IsDone() {
			return registry.Endpoint{}, outcome
		}
		secret, err = s.Referenced.Get(ctx, install.KindSecret, name)
	}
	if err != nil {
		return registry.Endpoint{}, reconciler.Failed("KubeconfigUnreadable", err)
	}
	renew := "delete Secret " + name.Name + ", and the hub makes its account again"
	stored := secret.Data[fleet.KubeconfigKey]
	config, err := kubeconfig.Parse(stored, nil)
	if err != nil {
		return registry.Endpoint{}, reconciler.Stalled("InvalidKubeconfig", "%v; %s", err, renew)
	}
	return registry.Endpoint{Config: config, Version: names.Digest(string(stored)), IfRefused: renew}, reconciler.Proceed()
}
