// Package mirror lets a command wait on API objects: it keeps copies of them
// from watches, which outlast outages, and calls back on each change.
package mirror

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A check reads every object, so on a large fleet changes are gathered for a multiple of its time.
const (
	restFactor  = 50
	longestRest = 500 * time.Millisecond
)

// Mirror is a group of watches.
type Mirror struct {
	client  client.WithWatch
	sources []*source
	changed chan struct{}
	refused chan error
}

// New returns an empty Mirror. The client must have no timeout, which would cut its watches.
func New(c client.WithWatch) *Mirror {
	return &Mirror{client: c, changed: make(chan struct{}, 1), refused: make(chan error, 1)}
}

// Objects are the copies of one kind. They must not be changed.
type Objects[T client.Object] struct{ store cache.Store }

// Add mirrors the objects that a list with these options holds. Call it before Until.
func Add[T client.Object](m *Mirror, example T, list client.ObjectList, opts ...client.ListOption) Objects[T] {
	s := &source{Store: cache.NewStore(cache.MetaNamespaceKeyFunc), mirror: m, example: example, list: list, opts: opts}
	m.sources = append(m.sources, s)
	return Objects[T]{s.Store}
}

// Named selects one object, for Add.
func Named(key client.ObjectKey) client.ListOption {
	opts := &client.ListOptions{Namespace: key.Namespace}
	client.MatchingFields{"metadata.name": key.Name}.ApplyToList(opts)
	return opts
}

// List returns the objects, by namespace and name.
func (o Objects[T]) List() []T {
	var objects []T
	for _, item := range o.store.List() {
		objects = append(objects, item.(T))
	}
	slices.SortFunc(objects, func(a, b T) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
	return objects
}

// One returns the object that Named selects, or nil if it does not exist.
func (o Objects[T]) One() (object T) {
	if objects := o.List(); len(objects) > 0 {
		return objects[0]
	}
	return object
}

// Until calls check once all objects are read, and again after changes, until it
// is done or fails. If ctx ends while the server can be reached, Until returns
// exactly ctx.Err().
func (m *Mirror) Until(ctx context.Context, check func() (done bool, err error)) error {
	var running sync.WaitGroup
	defer running.Wait()
	watching, stop := context.WithCancel(logr.NewContext(ctx, logr.Discard()))
	defer stop()
	for _, s := range m.sources {
		running.Go(func() { s.run(watching) })
	}
	for {
		select {
		case <-ctx.Done():
			return cmp.Or(m.outage(), ctx.Err())
		case err := <-m.refused:
			return err
		case <-m.changed:
		}
		if slices.ContainsFunc(m.sources, func(s *source) bool { return !s.synced.Load() }) {
			continue
		}
		began := time.Now()
		if done, err := check(); done || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
		case <-time.After(min(restFactor*time.Since(began), longestRest)):
		}
	}
}

func (m *Mirror) outage() error {
	for _, s := range m.sources {
		if err := s.failure.Load(); err != nil {
			return fmt.Errorf("lost contact while waiting: %w", *err)
		}
	}
	return nil
}

// source is one reflector's store.
type source struct {
	cache.Store
	mirror  *Mirror
	example client.Object
	list    client.ObjectList
	opts    []client.ListOption
	synced  atomic.Bool
	// failure is set while the latest request has failed.
	failure atomic.Pointer[error]
}

func (s *source) run(ctx context.Context) {
	request := func(raw metav1.ListOptions) (client.ObjectList, *client.ListOptions) {
		opts := &client.ListOptions{Raw: &raw, Limit: raw.Limit, Continue: raw.Continue}
		return s.list.DeepCopyObject().(client.ObjectList), opts.ApplyOptions(s.opts)
	}
	watcher := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, raw metav1.ListOptions) (runtime.Object, error) {
			// A list from any version may predate what the caller has just written.
			raw.ResourceVersion = ""
			list, opts := request(raw)
			return list, s.record(ctx, s.mirror.client.List(ctx, list, opts))
		},
		WatchFuncWithContext: func(ctx context.Context, raw metav1.ListOptions) (watch.Interface, error) {
			list, opts := request(raw)
			events, err := s.mirror.client.Watch(ctx, list, opts)
			return events, s.record(ctx, err)
		},
	}
	cache.NewReflector(watcher, s.example, s, 0).RunWithContext(ctx)
}

func (s *source) record(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
	case err == nil:
		s.failure.Store(nil)
	case apierrors.IsForbidden(err) && !s.synced.Load(), meta.IsNoMatchError(err):
		// Later on, Forbidden may be no more than a server that is starting.
		offer(s.mirror.refused, err)
	default:
		s.failure.Store(&err)
	}
	return err
}

func (s *source) Add(object any) error    { return s.announce(s.Store.Add(object)) }
func (s *source) Update(object any) error { return s.announce(s.Store.Update(object)) }
func (s *source) Delete(object any) error { return s.announce(s.Store.Delete(object)) }

func (s *source) Replace(objects []any, resourceVersion string) error {
	err := s.Store.Replace(objects, resourceVersion)
	s.synced.Store(true)
	return s.announce(err)
}

func (s *source) announce(err error) error {
	offer(s.mirror.changed, struct{}{})
	return err
}

func offer[T any](to chan<- T, value T) {
	select {
	case to <- value:
	default:
	}
}
