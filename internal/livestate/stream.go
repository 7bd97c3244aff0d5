package livestate

import (
	"context"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/follow"
)

// stream is the store of one watch.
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

func (w *Watcher) start(resource schema.GroupVersionResource, selector string, releaseOf func(metav1.Object) install.Release) *stream {
	ctx, stop := context.WithCancel(w.lifetime)
	s := &stream{resource: resource, releaseOf: releaseOf, notify: w.notify, stop: stop}
	source := follow.Source{Host: w.host, Client: w.client, Resource: resource, Selector: selector}
	if hasNoStatus(resource) {
		source.Object, source.List = &metav1.PartialObjectMetadata{}, &metav1.PartialObjectMetadataList{}
	} else {
		source.Object, source.List = &unstructured.Unstructured{}, &unstructured.UnstructuredList{}
	}
	go follow.Run(ctx, source, s)
	return s
}

// Fail shows in the installations that need the watch, which then read for themselves.
func (s *stream) Fail(error) {
	s.mu.Lock()
	s.broken = true
	s.mu.Unlock()
	s.notify()
}

func (s *stream) describe(object client.Object) (types.NamespacedName, Summary) {
	return types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}, summarize(s.resource, object, s.releaseOf(object))
}

func (s *stream) Update(object client.Object) {
	key, now := s.describe(object)
	s.mu.Lock()
	was := s.objects[key]
	s.objects[key], s.resourceVersion = now, now.resourceVersion
	s.mu.Unlock()
	if was.resourceVersion = now.resourceVersion; was != now {
		s.notify(was.release, now.release)
	}
}

func (s *stream) Delete(object client.Object) {
	key, last := s.describe(object)
	s.mu.Lock()
	was := s.objects[key]
	delete(s.objects, key)
	s.resourceVersion = last.resourceVersion
	s.mu.Unlock()
	s.notify(was.release, last.release)
}

func (s *stream) Replace(items []client.Object, resourceVersion string) {
	objects := make(map[types.NamespacedName]Summary, len(items))
	for _, object := range items {
		key, summary := s.describe(object)
		objects[key] = summary
	}
	s.mu.Lock()
	s.objects, s.resourceVersion, s.broken = objects, resourceVersion, false
	s.mu.Unlock()
	s.notify()
}
