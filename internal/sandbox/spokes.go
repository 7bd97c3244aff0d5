package sandbox

import (
	"context"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/join"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/spoke"
)

// spokes runs agents in this process, since no shoot can run a Pod.
type spokes struct {
	lifetime   context.Context
	group      *errgroup.Group
	gatewayURL string
	logger     logr.Logger
}

func (s *spokes) start(ctx context.Context, platform client.Client, cluster *clusters.Cluster, request join.Request, joined bool) error {
	// The gateway's port may differ from the one that the spoke remembers.
	config := spoke.Config{Cluster: cluster.Config(), GatewayURL: s.gatewayURL, Logger: s.logger.WithValues("cluster", cluster.Name)}
	if !joined {
		notice, err := join.ReadNotice(ctx, platform)
		if err != nil {
			return err
		}
		request.Expires = time.Now().Add(time.Hour)
		_, token, err := join.Issue(ctx, platform, notice, request)
		if err != nil {
			return err
		}
		config.JoinToken = token.Encode()
	}
	s.group.Go(func() error {
		// The user may have broken it on purpose, which is no reason to stop the sandbox.
		if err := spoke.Run(s.lifetime, config); err != nil {
			config.Logger.Error(err, "The spoke has stopped")
		}
		return nil
	})
	return nil
}
