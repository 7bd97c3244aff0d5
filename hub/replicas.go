package hub

import (
	"context"
	"errors"
	"fmt"
	"os"

	"k8s.io/apimachinery/pkg/util/uuid"
	leaseclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/internal/ownership"
	"github.com/trellis-hub/trellis/internal/peers"
	"github.com/trellis-hub/trellis/internal/registry"
)

// replica is this process's place among the others. Without Leases it has only owner.
type replica struct {
	owner    registry.Ownership
	share    *ownership.Share
	election *election
	peers    *peers.Network
}

// newReplica also fences the configuration's clients.
func newReplica(config *Config) (*replica, error) {
	if config.DisableLeaderElection {
		sole := &ownership.Sole{}
		sole.Set(true)
		return &replica{owner: sole}, nil
	}
	if config.Identity == "" {
		host, err := os.Hostname()
		if err != nil {
			return nil, err
		}
		config.Identity = fmt.Sprintf("%s_%s", host, uuid.NewUUID())
	}
	leases, leasesErr := leaseclient.NewForConfig(config.Platform)
	election, err := newElection(*config)
	if err = errors.Join(err, leasesErr); err != nil {
		return nil, err
	}
	config.Platform, config.Onboarding = election.fenced(config.Platform), election.fenced(config.Onboarding)
	share := &ownership.Share{
		Leases: leases.Leases(common.HubNamespace), Identity: config.Identity, Timing: ownership.DefaultTiming, Logger: config.Logger.WithName("ownership"),
	}
	return &replica{owner: share, share: share, election: election}, nil
}

// join takes a share of the shoots once the manager's cache has synced.
func (r *replica) join(ctx context.Context, platform manager.Manager, address string) (err error) {
	if r.share == nil {
		return nil
	}
	if address == off {
		address = ""
	}
	if r.peers, err = peers.New(ctx, address, platform.GetClient(), r.share.AddressOf); err != nil {
		return err
	}
	r.share.Address = r.peers.Address()
	return errors.Join(platform.Add(r.peers), platform.Add(r.share))
}
