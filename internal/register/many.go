package register

import (
	"context"
	"errors"
	"sync"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/rootaccount"
)

// Parallel is how many clusters a command visits at once.
const Parallel = 8

// Outcome is how one of several requests ended.
type Outcome struct {
	Request
	Result *Result
	Err    error
}

// Skipped reports whether the cluster is in the fleet under another name, and there to stay.
func (o Outcome) Skipped() bool {
	return errors.Is(o.Err, ErrDuplicate) && !errors.Is(o.Err, errLeaving)
}

// Many registers clusters side by side, and calls done, never twice at once, as each request ends.
// Requests for one server run in their order, so that the first that works gives it its name.
func Many(ctx context.Context, platform client.Client, requests []Request, done func(Outcome)) {
	var servers []string
	ofServer := map[string][]Request{}
	for _, request := range requests {
		server := request.From.Config.Host
		if ofServer[server] == nil {
			servers = append(servers, server)
		}
		ofServer[server] = append(ofServer[server], request)
	}
	var (
		reporting sync.Mutex
		turns     clusterLocks
		workers   errgroup.Group
	)
	workers.SetLimit(Parallel)
	for _, server := range servers {
		workers.Go(func() error {
			for _, request := range ofServer[server] {
				result, err := turns.register(ctx, platform, request)
				reporting.Lock()
				done(Outcome{Request: request, Result: result, Err: err})
				reporting.Unlock()
			}
			return nil
		})
	}
	_ = workers.Wait()
}

// clusterLocks keep a cluster that has two addresses from being registered twice at once.
type clusterLocks struct{ byIdentity sync.Map }

func (l *clusterLocks) register(ctx context.Context, platform client.Client, request Request) (*Result, error) {
	if err := checkAddress(request.From); err != nil {
		return nil, err
	}
	identity, err := rootaccount.Identify(ctx, request.From.Config)
	if err != nil {
		return nil, &ClusterError{From: request.From, Err: err}
	}
	entry, _ := l.byIdentity.LoadOrStore(identity, &sync.Mutex{})
	turn, _ := entry.(*sync.Mutex)
	turn.Lock()
	defer turn.Unlock()
	return Register(ctx, platform, request)
}
