package clusterapi

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/kubeconfig"
	"github.com/trellis-hub/trellis/internal/optionalkind"
	"github.com/trellis-hub/trellis/internal/pershoot"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
	"github.com/trellis-hub/trellis/internal/registry"
	"github.com/trellis-hub/trellis/internal/rootaccount"
)

// These bound the time for which one cluster holds a worker of the registry.
const (
	requestTimeout = 10 * time.Second
	enrolTimeout   = 30 * time.Second
)

// enrol creates the hub's account in a Shoot's cluster, and stores its token.
func (s *Source) enrol(ctx context.Context, shoot *fleet.Shoot) reconciler.Outcome {
	switch leaving, err := pershoot.Leaving(ctx, s.live, shoot); {
	case err != nil:
		return reconciler.Failed("PlatformError", err)
	case leaving:
		return reconciler.Stalled("KubeconfigNotFound", "the hub has no credential for the cluster, and makes none for a deleted Shoot")
	case reconciler.IsPaused(shoot):
		return reconciler.Paused()
	}
	if outcome := s.awaitControlPlane(ctx, shoot); !outcome.IsDone() {
		return outcome
	}
	secret, err := s.Referenced.Get(ctx, install.KindSecret, adminSecretOf(shoot))
	if errors.Is(err, referenced.ErrMissing) {
		return reconciler.Waiting("WaitingForControlPlane", "Cluster API has not written Secret %s", adminSecretOf(shoot).Name)
	} else if err != nil {
		return reconciler.Failed("KubeconfigUnreadable", err)
	}
	admin, err := kubeconfig.Parse(secret.Data["value"], nil)
	if err != nil {
		return reconciler.Stalled("InvalidKubeconfig", "Secret %s, key \"value\": %v", secret.Name, err)
	}
	admin.Timeout = requestTimeout
	ctx, cancel := context.WithTimeout(ctx, enrolTimeout)
	defer cancel()
	if outcome := s.checkIdentity(ctx, shoot, admin); !outcome.IsDone() {
		return outcome
	}
	if err := s.createAccount(ctx, shoot, admin); err != nil {
		return reconciler.Failed("CreatingAccount", err)
	}
	return reconciler.Proceed()
}

// awaitControlPlane waits for no Node, since the network plugin may be one of the hub's installs.
func (s *Source) awaitControlPlane(ctx context.Context, shoot *fleet.Shoot) reconciler.Outcome {
	key, cluster := clusterOf(shoot), &clusterv1.Cluster{}
	clusters, err := s.Clusters.Client()
	if err == nil {
		err = clusters.Get(ctx, key, cluster)
	}
	switch {
	case apierrors.IsNotFound(err), err == nil && !cluster.DeletionTimestamp.IsZero():
		return reconciler.Waiting("ClusterNotFound", "spec.connection.clusterAPI.clusterRef: Cluster %s is missing, or being deleted", key)
	case err != nil:
		return optionalkind.Unreadable(optionalkind.ClusterAPI, err)
	case !ptr.Deref(cluster.Status.Initialization.ControlPlaneInitialized, false):
		return reconciler.Waiting("WaitingForControlPlane", "the control plane of Cluster %s is not initialized", key.Name)
	}
	return reconciler.Proceed()
}

// checkIdentity keeps an account out of a cluster that the registry would refuse, from which nothing would remove it.
func (s *Source) checkIdentity(ctx context.Context, shoot *fleet.Shoot, admin *rest.Config) reconciler.Outcome {
	found, err := rootaccount.Identify(ctx, admin)
	if err != nil {
		return reconciler.Waiting(registry.ReasonUnreachable, "cannot reach %s: %v; the hub keeps trying", admin.Host, err)
	}
	if accepted := shoot.AcceptedClusterID(); accepted != "" && accepted != found {
		return pershoot.ClusterChanged(shoot, found)
	}
	others := &fleet.ShootList{}
	if err := s.platform.List(ctx, others, index.ByClusterID(found), client.UnsafeDisableDeepCopy); err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	for i := range others.Items {
		if other := client.ObjectKeyFromObject(&others.Items[i]); other != client.ObjectKeyFromObject(shoot) {
			return pershoot.Duplicate(found, other)
		}
	}
	return reconciler.Proceed()
}

// createAccount leaves a token that it could not store to the next attempt, which revokes it.
func (s *Source) createAccount(ctx context.Context, shoot *fleet.Shoot, admin *rest.Config) error {
	account, err := rootaccount.Create(ctx, admin, client.ObjectKeyFromObject(shoot))
	if err != nil {
		return err
	}
	// No earlier token is stored any more, and once this one is, no pass comes here again.
	if err := account.RevokeOlderTokens(ctx); err != nil {
		return err
	}
	stored, err := kubeconfig.WithToken(shoot.Name, admin, account.Token)
	if err != nil {
		return err
	}
	name := credentialOf(shoot)
	err = s.platform.Create(ctx, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: name.Namespace, Name: name.Name, Labels: map[string]string{fleet.LabelCredentialFor: shoot.Name}},
		Data:       map[string][]byte{fleet.KubeconfigKey: stored},
	})
	if err != nil {
		return fmt.Errorf("writing Secret %s: %w", name, err)
	}
	return nil
}
