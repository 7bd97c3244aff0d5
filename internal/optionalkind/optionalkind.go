// Package optionalkind watches a kind whose CRD belongs to somebody else, and may come and go while the hub runs.
// The kind has a cache of its own, because an informer that cannot sync would keep a manager from starting.
package optionalkind

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/trellis-hub/trellis/internal/requeue"
)

var (
	// ErrStarting means that nothing is known yet.
	ErrStarting = errors.New("the watch has not started")
	// ErrNotServed means that the CRD is not installed, or lacks the version.
	ErrNotServed = errors.New("the API server does not serve the kind")
)

var retryPace = requeue.Pace{First: 500 * time.Millisecond, Longest: 10 * time.Second}

const discoveryTimeout = 30 * time.Second

// Watch is a manager's runnable. It needs the rights to list and watch its kind, and none on CRDs.
type Watch struct {
	config    *rest.Config
	scheme    *runtime.Scheme
	empty     client.Object
	kind      schema.GroupVersionKind
	discovery rest.Interface

	onObject []func(types.NamespacedName)
	onState  []func()

	mu     sync.Mutex
	client client.Client
	err    error
}

// New returns a watch on the kind of empty, in all namespaces.
func New(config *rest.Config, scheme *runtime.Scheme, empty client.Object) (*Watch, error) {
	kind, err := apiutil.GVKForObject(empty, scheme)
	if err != nil {
		return nil, err
	}
	config = rest.CopyConfig(config)
	// A deprecated version would log a warning with each request, about which an operator can do nothing.
	config.WarningHandlerWithContext = rest.NoWarnings{}
	discoverer, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	return &Watch{config: config, scheme: scheme, empty: empty, kind: kind, discovery: discoverer.RESTClient(), err: ErrStarting}, nil
}

// OnObject registers a function to call, before Start, when an object comes, changes or goes.
func (w *Watch) OnObject(listener func(types.NamespacedName)) {
	w.onObject = append(w.onObject, listener)
}

// OnState registers a function to call, before Start, when Client answers otherwise.
func (w *Watch) OnState(listener func()) { w.onState = append(w.onState, listener) }

// Client returns a client for the kind that reads from a synced cache, or at once why there is none.
func (w *Watch) Client() (client.Client, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.client, w.err
}

// NeedLeaderElection makes the watch run on every replica.
func (*Watch) NeedLeaderElection() bool { return false }

// Start watches whenever it can, until ctx ends.
func (w *Watch) Start(ctx context.Context) error {
	for failures := 0; ; failures++ {
		err := w.session(ctx)
		if ctx.Err() != nil {
			return nil
		}
		if _, before := w.Client(); before == nil {
			failures = 0
		}
		w.publish(ctx, nil, err)
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(retryPace.Wait(failures)):
		}
	}
}

// session keeps one cache until the kind, or the right to it, is gone.
func (w *Watch) session(ctx context.Context) error {
	if err := w.discover(ctx); err != nil {
		return err
	}
	var running sync.WaitGroup
	defer running.Wait()
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	objects, err := w.newCache(ctx, end)
	if err != nil {
		return err
	}
	cached, err := client.New(w.config, client.Options{Scheme: w.scheme, Cache: &client.CacheOptions{Reader: objects}})
	if err != nil {
		return err
	}
	running.Go(func() { end(objects.Start(ctx)) })
	if objects.WaitForCacheSync(ctx) {
		w.publish(ctx, cached, nil)
	}
	<-ctx.Done()
	return context.Cause(ctx)
}

func (w *Watch) discover(ctx context.Context) error {
	served := &metav1.APIResourceList{}
	err := w.discovery.Get().AbsPath("/apis", w.kind.Group, w.kind.Version).Timeout(discoveryTimeout).Do(ctx).Into(served)
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("discovering %s: %w", w.kind.GroupVersion(), err)
	}
	if !slices.ContainsFunc(served.APIResources, func(resource metav1.APIResource) bool { return resource.Kind == w.kind.Kind }) {
		return ErrNotServed
	}
	return nil
}

func (w *Watch) newCache(ctx context.Context, end context.CancelCauseFunc) (cache.Cache, error) {
	objects, err := cache.New(w.config, cache.Options{
		Scheme:                      w.scheme,
		DefaultTransform:            cache.TransformStripManagedFields(),
		ReaderFailOnMissingInformer: true,
		DefaultWatchErrorHandler: func(ctx context.Context, reflector *toolscache.Reflector, err error) {
			_, unsynced := w.Client()
			switch {
			case apierrors.IsNotFound(err):
				end(ErrNotServed)
			case apierrors.IsForbidden(err) || unsynced != nil:
				end(err)
			default:
				// Through an outage, the cache keeps what it knows.
				toolscache.DefaultWatchErrorHandler(ctx, reflector, err)
			}
		},
	})
	if err != nil {
		return nil, err
	}
	informer, err := objects.GetInformer(ctx, w.empty)
	if err != nil {
		return nil, err
	}
	_, err = informer.AddEventHandler(Handler(func(key types.NamespacedName) {
		for _, listener := range w.onObject {
			listener(key)
		}
	}))
	return objects, err
}

func (w *Watch) publish(ctx context.Context, cached client.Client, err error) {
	w.mu.Lock()
	same := fmt.Sprint(w.err) == fmt.Sprint(err)
	w.client, w.err = cached, err
	w.mu.Unlock()
	if same {
		return
	}
	if logger := log.FromContext(ctx).WithValues("kind", w.kind.Kind, "apiVersion", w.kind.GroupVersion().String()); err != nil {
		logger.Info("Waiting until an optional kind can be watched", "cause", err.Error())
	} else {
		logger.Info("Watching an optional kind")
	}
	for _, listener := range w.onState {
		listener()
	}
}

// Handler passes on the key of each object that an informer reports.
func Handler(changed func(types.NamespacedName)) toolscache.ResourceEventHandler {
	notify := func(object any) {
		if name, err := toolscache.DeletionHandlingObjectToName(object); err == nil {
			changed(name.AsNamespacedName())
		}
	}
	return toolscache.ResourceEventHandlerFuncs{AddFunc: notify, UpdateFunc: func(_, after any) { notify(after) }, DeleteFunc: notify}
}
