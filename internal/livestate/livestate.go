// Package livestate watches the objects and records of Helm releases in one shoot.
// It keeps a few words about each object, never the object.
package livestate

import (
	"context"
	"net/http"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/client-go/rest"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/release"
)

// Watcher runs one watch for each resource that a followed release has, and one for release records.
type Watcher struct {
	lifetime context.Context
	host     string
	client   *http.Client
	records  *stream

	mu        sync.Mutex
	streams   map[schema.GroupVersionResource]*stream
	followers map[install.Release]follower
}

type follower struct {
	resources []schema.GroupVersionResource
	changed   func()
}

// New starts a watcher, which runs until its context ends.
func New(lifetime context.Context, config *rest.Config) (*Watcher, error) {
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	w := &Watcher{lifetime: lifetime, host: config.Host, client: client, streams: map[schema.GroupVersionResource]*stream{}, followers: map[install.Release]follower{}}
	w.records = w.start(release.RecordResource, release.RecordSelector, release.OfRecord)
	return w, nil
}

// Follow calls changed whenever a record of the release, or an object of it among these resources, changes.
func (w *Watcher) Follow(of install.Release, resources []schema.GroupVersionResource, changed func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.followers[of] = follower{resources: resources, changed: changed}
	for _, resource := range resources {
		if w.streams[resource] == nil {
			w.streams[resource] = w.start(resource, release.ObjectSelector, release.OfObject)
		}
	}
	w.stopUnused()
}

// Unfollow ends Follow.
func (w *Watcher) Unfollow(of install.Release) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.followers, of)
	w.stopUnused()
}

func (w *Watcher) stopUnused() {
	used := map[schema.GroupVersionResource]bool{}
	for _, f := range w.followers {
		for _, resource := range f.resources {
			used[resource] = true
		}
	}
	for resource, s := range w.streams {
		if !used[resource] {
			s.stop()
			delete(w.streams, resource)
		}
	}
}

// notify tells the given releases of a change, or all of them if none is given.
func (w *Watcher) notify(releases ...install.Release) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for of, f := range w.followers {
		if len(releases) == 0 || slices.Contains(releases, of) {
			f.changed()
		}
	}
}

// Latest returns the newest that is known of an object, which was in order when it was as in verified.
// It returns false if anything but its status may have changed since.
func (w *Watcher) Latest(id release.ObjectID, verified Summary) (Summary, bool) {
	w.mu.Lock()
	s := w.streams[id.Resource]
	w.mu.Unlock()
	if s == nil {
		return verified, false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.broken:
		return verified, false
	case s.resourceVersion == "", older(s.resourceVersion, verified.resourceVersion):
		// The watch will call when it has caught up, if there is news.
		return verified, true
	}
	seen := s.objects[types.NamespacedName{Namespace: id.Namespace, Name: id.Name}]
	return seen, seen.fingerprint == verified.fingerprint
}

// HistoryIsCurrent reports whether a release's records are still as they were listed.
func (w *Watcher) HistoryIsCurrent(of install.Release, history release.History) bool {
	s := w.records
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.broken:
		return false
	case s.resourceVersion == "", older(s.resourceVersion, history.ResourceVersion):
		return true
	}
	count := 0
	for _, seen := range s.objects {
		if seen.release != of {
			continue
		}
		count++
		if !slices.ContainsFunc(history.Records, func(record release.Record) bool { return record.ResourceVersion == seen.resourceVersion }) {
			return false
		}
	}
	return count == len(history.Records)
}

// older is false for versions that cannot be compared, which costs a read and no more.
func older(a, b string) bool {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return err == nil && order < 0
}
