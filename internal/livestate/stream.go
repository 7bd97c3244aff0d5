package livestate

import (
	"context"
	"sync"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/requeue"
)

var relistPace = requeue.Pace{First: 250 * time.Millisecond, Longest: 30 * time.Second}

// stream is the store of one reflector.
type stream struct {
	resource  schema.GroupVersionResource
	releaseOf func(metav1.Object) install.Release
	notify    func(...install.Release)
	stop      context.CancelFunc

	mu      sync.Mutex
	objects map[types.NamespacedName]Summary
	// resourceVersion is how far the watch has come. It is empty before the first list.
	resourceVersion string
	// broken means that the last list failed.
	broken bool
}

// listThenWatch turns streamed lists off: a server that cannot stream costs a failed request each time.
type listThenWatch struct{}

func (listThenWatch) IsWatchListSemanticsUnSupported() bool { return true }

func (w *Watcher) start(resource schema.GroupVersionResource, selector string, releaseOf func(metav1.Object) install.Release) *stream {
	// A failing watch shows in the installations that need it, so the reflector's own log is dropped.
	ctx, stop := context.WithCancel(logr.NewContext(w.lifetime, logr.Discard()))
	s := &stream{resource: resource, releaseOf: releaseOf, notify: w.notify, stop: stop}
	source := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			if options.LabelSelector = selector; hasNoStatus(resource) {
				return w.metadata.Resource(resource).List(ctx, options)
			}
			return w.dynamic.Resource(resource).List(ctx, options)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			if options.LabelSelector = selector; hasNoStatus(resource) {
				return w.metadata.Resource(resource).Watch(ctx, options)
			}
			return w.dynamic.Resource(resource).Watch(ctx, options)
		},
	}
	go s.run(ctx, cache.NewReflectorWithOptions(cache.ToListWatcherWithWatchListSemantics(source, listThenWatch{}), nil, s, cache.ReflectorOptions{Name: resource.String()}))
	return s
}

func (s *stream) run(ctx context.Context, reflector *cache.Reflector) {
	for attempts := 0; ctx.Err() == nil; attempts++ {
		began := time.Now()
		if err := reflector.ListAndWatchWithContext(ctx); err != nil && ctx.Err() == nil {
			s.mu.Lock()
			s.broken = true
			s.mu.Unlock()
			s.notify()
		}
		if time.Since(began) > relistPace.Longest {
			attempts = 0
		}
		select {
		case <-ctx.Done():
		case <-time.After(relistPace.Wait(attempts)):
		}
	}
}

func (s *stream) describe(item any) (types.NamespacedName, Summary) {
	object, _ := item.(metav1.Object)
	return types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}, summarize(s.resource, object, s.releaseOf(object))
}

func (s *stream) Add(item any) error { return s.Update(item) }

func (s *stream) Update(item any) error {
	key, now := s.describe(item)
	s.mu.Lock()
	was := s.objects[key]
	s.objects[key], s.resourceVersion = now, now.resourceVersion
	s.mu.Unlock()
	if was.resourceVersion = now.resourceVersion; was != now {
		s.notify(was.release, now.release)
	}
	return nil
}

// Delete also gets an object that has lost the watched label.
func (s *stream) Delete(item any) error {
	key, last := s.describe(item)
	s.mu.Lock()
	was := s.objects[key]
	delete(s.objects, key)
	s.resourceVersion = last.resourceVersion
	s.mu.Unlock()
	s.notify(was.release, last.release)
	return nil
}

func (s *stream) Replace(items []any, resourceVersion string) error {
	objects := make(map[types.NamespacedName]Summary, len(items))
	for _, item := range items {
		key, summary := s.describe(item)
		objects[key] = summary
	}
	s.mu.Lock()
	s.objects, s.resourceVersion, s.broken = objects, resourceVersion, false
	s.mu.Unlock()
	s.notify()
	return nil
}

func (*stream) Resync() error { return nil }
