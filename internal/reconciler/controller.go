package reconciler

import (
	"context"
	"errors"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"
	mcreconcile "sigs.k8s.io/multicluster-runtime/pkg/reconcile"

	"github.com/trellis-hub/trellis/internal/requeue"
)

// Queue holds the keys of objects on the manager's own cluster.
type Queue = workqueue.TypedRateLimitingInterface[mcreconcile.Request]

// Mapper names the objects to wake when another one changes.
type Mapper func(ctx context.Context, changed client.Object) []types.NamespacedName

// Itself wakes the object that changed.
func Itself(_ context.Context, changed client.Object) []types.NamespacedName {
	return []types.NamespacedName{client.ObjectKeyFromObject(changed)}
}

// Controller gathers a controller's watches, and lets goroutines wake its objects.
type Controller struct {
	// Client reads from the cache, and writes under the controller's own field manager.
	Client client.Client
	// Live reads from the API server.
	Live client.Reader
	// Events records on the manager's cluster.
	Events events.EventRecorder

	name    string
	manager mcmanager.Manager
	pass    func(context.Context, types.NamespacedName) (time.Duration, error)
	sources []source.TypedSource[mcreconcile.Request]

	// started is closed once queue is set.
	started chan struct{}
	queue   Queue
}

// New starts the description of a controller. Register ends it.
func New(manager mcmanager.Manager, name string) *Controller {
	local := manager.GetLocalManager()
	return &Controller{
		Client:  client.WithFieldOwner(local.GetClient(), "trellis-"+name),
		Live:    local.GetAPIReader(),
		Events:  local.GetEventRecorder("trellis-" + name),
		name:    name,
		manager: manager,
		started: make(chan struct{}),
	}
}

// Handle sets the function that reconciles one key, and returns the wait for
// the next pass. Controllers that own their kind's status use For instead.
func (c *Controller) Handle(pass func(context.Context, types.NamespacedName) (time.Duration, error)) {
	c.pass = pass
}

// Watch wakes what mapper names when an object of a kind changes.
func (c *Controller) Watch(kind client.Object, mapper Mapper, predicates ...predicate.Predicate) {
	c.WatchBatched(kind, 0, mapper, predicates...)
}

// WatchBatched is Watch with a delay, so that a burst of changes costs one pass.
func (c *Controller) WatchBatched(kind client.Object, delay time.Duration, mapper Mapper, predicates ...predicate.Predicate) {
	c.sources = append(c.sources, source.TypedKind(c.manager.GetLocalManager().GetCache(), kind, c.eventHandler(delay, mapper), predicates...))
}

// eventHandler wakes what mapper names, for both states of a changed object.
func (c *Controller) eventHandler(delay time.Duration, mapper Mapper) handler.TypedEventHandler[client.Object, mcreconcile.Request] {
	wake := func(ctx context.Context, queue Queue, changed ...client.Object) {
		for _, object := range changed {
			for _, key := range mapper(ctx, object) {
				queue.AddAfter(request(key), delay)
			}
		}
	}
	return handler.TypedFuncs[client.Object, mcreconcile.Request]{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, q Queue) { wake(ctx, q, e.Object) },
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q Queue) { wake(ctx, q, e.ObjectOld, e.ObjectNew) },
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, q Queue) { wake(ctx, q, e.Object) },
	}
}

// Queue returns the controller's queue, or nil before the controller starts.
func (c *Controller) Queue() Queue {
	select {
	case <-c.started:
		return c.queue
	default:
		return nil
	}
}

// Wake asks for a pass over objects. Before the start that is not needed, since every object gets one.
func (c *Controller) Wake(keys ...types.NamespacedName) { c.WakeAfter(0, keys...) }

// WakeAfter is Wake with a delay.
func (c *Controller) WakeAfter(delay time.Duration, keys ...types.NamespacedName) {
	if queue := c.Queue(); queue != nil {
		for _, key := range keys {
			queue.AddAfter(request(key), delay)
		}
	}
}

// WakeAtStart gives a first pass to objects that no watch of the controller's reports.
func (c *Controller) WakeAtStart(keys func(context.Context) []types.NamespacedName) {
	c.sources = append(c.sources, source.TypedFunc[mcreconcile.Request](func(ctx context.Context, _ Queue) error {
		<-c.started
		c.Wake(keys(ctx)...)
		return nil
	}))
}

// Register adds the controller to its manager.
func (c *Controller) Register(workers int) error {
	logger := c.manager.GetLogger().WithValues("controller", c.name)
	// Its objects are the platform's. multicluster-runtime's controller would keep a goroutine for every shoot all the same.
	controller, err := controller.NewTyped(c.name, c.manager.GetLocalManager(), controller.TypedOptions[mcreconcile.Request]{
		Reconciler:              reconcile.TypedFunc[mcreconcile.Request](c.reconcile),
		MaxConcurrentReconciles: workers,
		// One process may run a hub more than once.
		SkipNameValidation: ptr.To(true),
		RateLimiter:        workqueue.NewTypedItemExponentialFailureRateLimiter[mcreconcile.Request](requeue.Failing.First, requeue.Failing.Longest),
		LogConstructor: func(request *mcreconcile.Request) logr.Logger {
			if request == nil {
				return logger.V(1)
			}
			return logger.WithValues("object", request.NamespacedName.String())
		},
	})
	if err != nil {
		return err
	}
	errs := []error{controller.Watch(source.TypedFunc[mcreconcile.Request](func(_ context.Context, queue Queue) error {
		c.queue = queue
		close(c.started)
		return nil
	}))}
	for _, src := range c.sources {
		errs = append(errs, controller.Watch(src))
	}
	return errors.Join(errs...)
}

func (c *Controller) reconcile(ctx context.Context, request mcreconcile.Request) (reconcile.Result, error) {
	wait, err := c.pass(ctx, request.NamespacedName)
	switch {
	case apierrors.IsConflict(err):
		return reconcile.Result{RequeueAfter: staleCacheWait}, nil
	case err != nil && ctx.Err() == nil:
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: wait}, nil
}

func request(key types.NamespacedName) mcreconcile.Request {
	return mcreconcile.Request{Request: reconcile.Request{NamespacedName: key}}
}
