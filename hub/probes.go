package hub

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"

	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// addProbes makes a replica ready once its cache has synced. Neither the election nor the onboarding cluster has a say.
func addProbes(platform manager.Manager, onReady func()) error {
	var synced atomic.Bool
	return errors.Join(
		platform.AddHealthzCheck("ping", healthz.Ping),
		platform.AddReadyzCheck("platform-cache", func(*http.Request) error {
			if !synced.Load() {
				return errors.New("the platform's cache has not synced")
			}
			return nil
		}),
		// The manager starts this after its cache.
		platform.Add(manager.RunnableFunc(func(context.Context) error {
			synced.Store(true)
			if onReady != nil {
				onReady()
			}
			return nil
		})),
	)
}
