package plan

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/clusteraccess"
	"github.com/trellis-hub/trellis/internal/installrights"
	"github.com/trellis-hub/trellis/internal/pershoot"
	"github.com/trellis-hub/trellis/internal/registry"
)

const connectionPoll = 100 * time.Millisecond

// connect returns the account that would install a release, and never asks for one, since that writes to the shoot.
// The root account stands in for a missing one. It has the installer's rights, but more than narrowed ones, so then the chart may not use it.
func (c *controller) connect(ctx context.Context, s *step, slot install.Release, narrowed *install.Rights) (_ *rest.Config, withoutRights bool, _ error) {
	shoot := s.Shoot
	connection, err := c.awaitConnection(ctx, shoot)
	if err != nil {
		return nil, false, err
	}
	name, rights := installrights.SharedAccount, installrights.Full()
	if narrowed != nil {
		name, rights = installrights.OwnAccount(slot), installrights.Narrowed(narrowed, slot.Namespace)
	}
	account, err := clusteraccess.New(c.Client, clusteraccess.Options{Controller: name, Registry: c.Registry})
	if err != nil {
		return nil, false, err
	}
	request := &fleet.AccessRequest{}
	if err := c.Client.Get(ctx, account.RequestKey(shoot), request); client.IgnoreNotFound(err) != nil {
		return nil, false, err
	}
	if !s.readOnly && request.DeletionTimestamp.IsZero() && equality.Semantic.DeepEqual(request.Spec.RoleRefs, rights.RoleRefs) && equality.Semantic.DeepEqual(request.Spec.Permissions, rights.Permissions) {
		if config, err := account.Config(ctx, shoot); !errors.Is(err, clusteraccess.ErrNotReady) {
			return config, false, err
		}
	}
	return connection.GetConfig(), narrowed != nil, nil
}

// awaitConnection waits only for a shoot that is not known to be down, as after the hub's start.
func (c *controller) awaitConnection(ctx context.Context, shoot types.NamespacedName) (connection *registry.Connection, err error) {
	err = wait.PollUntilContextCancel(ctx, connectionPoll, true, func(ctx context.Context) (bool, error) {
		target, err := pershoot.Find(ctx, c.Client, c.Registry, shoot)
		if connection = target.Connection; err != nil || connection != nil {
			return true, err
		}
		if why := target.Unavailable(); !why.IsSilent() {
			return true, errors.New(why.Message)
		}
		return false, nil
	})
	return connection, err
}
