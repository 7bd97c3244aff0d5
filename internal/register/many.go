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
// Requests for one cluster run in their order, so that the first that works gives it its name.
func Many(ctx context.Context, platform client.Client, requests []Request, done func(Outcome)) {
	var reporting sync.Mutex
	report := func(outcome Outcome) {
		reporting.Lock()
		defer reporting.Unlock()
		done(outcome)
	}
	var workers errgroup.Group
	workers.SetLimit(Parallel)

	identities := make([]string, len(requests))
	for i, request := range requests {
		workers.Go(func() error {
			var err error
			if identities[i], err = rootaccount.Identify(ctx, request.From.Config); err != nil {
				report(Outcome{Request: request, Err: &ClusterError{From: request.From, Err: err}})
			}
			return nil
		})
	}
	_ = workers.Wait()

	ofCluster := map[string][]Request{}
	for i, request := range requests {
		if identities[i] != "" {
			ofCluster[identities[i]] = append(ofCluster[identities[i]], request)
		}
	}
	for _, same := range ofCluster {
		workers.Go(func() error {
			for _, request := range same {
				result, err := Register(ctx, platform, request)
				report(Outcome{Request: request, Result: result, Err: err})
			}
			return nil
		})
	}
	_ = workers.Wait()
}
