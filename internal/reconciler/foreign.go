package reconciler

import (
	"context"

	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// WatchIn is Watch for the cache of another cluster, which may outlive this controller.
func (c *Controller) WatchIn(other cache.Cache, kind client.Object, mapper Mapper, predicates ...predicate.Predicate) {
	c.sources = append(c.sources, source.TypedKind(borrowedCache{other}, kind, c.eventHandler(0, mapper), predicates...))
}

type borrowedCache struct{ cache.Cache }

// GetInformer is called with the context of the controller's run.
func (b borrowedCache) GetInformer(ctx context.Context, kind client.Object, options ...cache.InformerGetOption) (cache.Informer, error) {
	informer, err := b.Cache.GetInformer(ctx, kind, options...)
	return borrowed{informer, ctx}, err
}

// borrowed takes its handlers away again when a context ends.
type borrowed struct {
	cache.Informer
	lifetime context.Context
}

func (b borrowed) AddEventHandlerWithOptions(handler toolscache.ResourceEventHandler, options toolscache.HandlerOptions) (toolscache.ResourceEventHandlerRegistration, error) {
	registration, err := b.Informer.AddEventHandlerWithOptions(handler, options)
	if err == nil {
		context.AfterFunc(b.lifetime, func() { _ = b.RemoveEventHandler(registration) })
	}
	return registration, err
}
