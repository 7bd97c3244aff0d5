// Package crossplane stands in for Crossplane's init container and package
// manager in a cluster that runs no containers.
//
// It works while the Deployment crossplane-system/crossplane exists. Nothing is
// pulled: what a package brings, and whether it fails, follows from its reference.
package crossplane

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
)

// Namespace is where the simulator looks for Crossplane and for pull secrets.
const Namespace = "crossplane-system"

const (
	fieldManager = "sandbox-crossplane"
	retryDelay   = 500 * time.Millisecond
	passTimeout  = 2 * time.Minute
)

// simulator makes one pass over everything after any change. A shoot has few
// packages, so it reads them live and keeps no cache that could be stale.
type simulator struct {
	clients  kubernetes.Interface
	dynamic  dynamic.Interface
	metadata metadata.Interface

	changed chan struct{}
	watches sync.WaitGroup

	// running is the core that init last finished for, and stop ends its watches.
	running core
	stop    context.CancelFunc
}

// Run simulates Crossplane until ctx ends. It outlasts outages of the API
// server, and logs failed requests to the logr.Logger in ctx, if any.
func Run(ctx context.Context, config *rest.Config) error {
	config = rest.CopyConfig(config)
	config.WarningHandlerWithContext = rest.NoWarnings{}
	clients, clientsErr := kubernetes.NewForConfig(config)
	dynamicClient, dynamicErr := dynamic.NewForConfig(config)
	metadataClient, metadataErr := metadata.NewForConfig(config)
	if err := errors.Join(clientsErr, dynamicErr, metadataErr); err != nil {
		return fmt.Errorf("create the Crossplane simulator's clients: %w", err)
	}
	s := &simulator{clients: clients, dynamic: dynamicClient, metadata: metadataClient, changed: make(chan struct{}, 1), stop: func() {}}
	defer s.watches.Wait()
	s.watchCore(ctx)

	var retry <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-s.changed:
		case <-retry:
		}
		retry = nil
		if err := s.step(ctx); err != nil && ctx.Err() == nil {
			logr.FromContextOrDiscard(ctx).Error(err, "Simulating Crossplane failed")
			retry = time.After(retryDelay)
		}
	}
}

// step follows the Deployment, and makes a pass if Crossplane would be running.
func (s *simulator) step(lifetime context.Context) error {
	ctx, cancel := context.WithTimeout(lifetime, passTimeout)
	defer cancel()
	found, runs, err := s.findCore(ctx)
	if err != nil {
		return err
	}
	if found != s.running {
		s.stop()
		s.running = core{}
	}
	if !runs {
		return nil
	}
	if found != s.running {
		if err := s.initialize(ctx, found); err != nil {
			return fmt.Errorf("init: %w", err)
		}
		s.running, s.stop = found, s.watchPackages(lifetime, found)
	}
	return s.pass(ctx)
}
