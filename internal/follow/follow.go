// Package follow lists and watches one resource in one goroutine, and holds no buffer between events.
// An informer takes ten goroutines and keeps room for its largest event, which a thousand shoots multiply.
package follow

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/requeue"
)

var retryPace = requeue.Pace{First: 250 * time.Millisecond, Longest: 30 * time.Second}

// A watch lasts between this and twice as long. It asks for no bookmarks: to list again now and then costs less than one a minute.
const shortestWatch = 15 * time.Minute

// Source is what to follow, in all namespaces.
type Source struct {
	// Host is the server's URL, with its scheme.
	Host     string
	Client   *http.Client
	Resource schema.GroupVersionResource
	Selector string
	// Object and List are empty, and give the form: a built-in kind, metadata alone, or unstructured.
	Object client.Object
	List   client.ObjectList
}

// Store is told of each change, in order. It may keep the objects.
type Store interface {
	// Replace gives all objects, at first and after any gap.
	Replace(objects []client.Object, resourceVersion string)
	Update(object client.Object)
	// Delete also gets an object that the selector no longer matches.
	Delete(object client.Object)
	// Fail means that nothing is known until the next Replace.
	Fail(err error)
}

type follower struct {
	Source
	store Store
	// version is where the next watch begins. It is empty if a list must come first.
	version string
	listed  bool
}

// Run returns when ctx ends.
func Run(ctx context.Context, source Source, store Store) {
	f := &follower{Source: source, store: store}
	for attempts := 0; ; attempts++ {
		began := time.Now()
		var err error
		if f.version == "" {
			if aside(func() { err = f.list(ctx) }); err != nil && ctx.Err() == nil {
				store.Fail(err)
			}
		}
		if err == nil && !errors.Is(f.watch(ctx), io.EOF) {
			f.version = ""
		}
		if time.Since(began) > retryPace.Longest {
			attempts = 0
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(retryPace.Wait(attempts)):
		}
	}
}

// aside keeps deep calls off the stack of a goroutine that mostly waits.
func aside(work func()) {
	done := make(chan struct{})
	go func() { defer close(done); work() }()
	<-done
}

func (f *follower) list(ctx context.Context) error {
	query := url.Values{}
	if !f.listed {
		// Any version that the server has at hand will do for a start. Later, it must not go back.
		query.Set("resourceVersion", "0")
	}
	response, err := f.get(ctx, query, "List")
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	list, _ := f.List.DeepCopyObject().(client.ObjectList)
	if err := codecOf(response).decodeAll(response.Body, list); err != nil {
		return err
	}
	var objects []client.Object
	err = meta.EachListItemWithAlloc(list, func(item runtime.Object) error {
		object, _ := item.(client.Object)
		objects = append(objects, object)
		return nil
	})
	if err == nil {
		f.version, f.listed = list.GetResourceVersion(), true
		f.store.Replace(objects, f.version)
	}
	return err
}

// watch returns io.EOF if the server has ended it in order.
func (f *follower) watch(ctx context.Context) (err error) {
	var events *eventStream
	aside(func() {
		lasts := shortestWatch + rand.N(shortestWatch)
		var response *http.Response
		query := url.Values{"watch": {"true"}, "resourceVersion": {f.version}, "timeoutSeconds": {strconv.Itoa(int(lasts.Seconds()))}}
		if response, err = f.get(ctx, query, ""); err == nil { //nolint:bodyclose // The stream closes it.
			events = newEventStream(response)
		}
	})
	if err != nil {
		// Not even an EOF on the way is an orderly end.
		return errors.New(err.Error())
	}
	defer events.close()
	for err == nil {
		if err = events.await(); err == nil {
			aside(func() { err = f.take(events) })
		}
	}
	return err
}

func (f *follower) take(events *eventStream) error {
	object, _ := f.Object.DeepCopyObject().(client.Object)
	kind, err := events.next(object)
	if err != nil {
		return errors.New(err.Error())
	}
	switch f.version = object.GetResourceVersion(); kind {
	case watch.Added, watch.Modified:
		f.store.Update(object)
	case watch.Deleted:
		f.store.Delete(object)
	}
	return nil
}

func (f *follower) get(ctx context.Context, query url.Values, suffix string) (*http.Response, error) {
	root := "/apis"
	if f.Resource.Group == "" {
		root = "/api"
	}
	query.Set("labelSelector", f.Selector)
	address := strings.TrimSuffix(f.Host, "/") + path.Join(root, f.Resource.Group, f.Resource.Version, f.Resource.Resource) + "?" + query.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, http.NoBody)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", accepted(f.Object, suffix))
	response, err := f.Client.Do(request)
	if err == nil && response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		return nil, errors.New("reading " + f.Resource.GroupResource().String() + ": " + response.Status)
	}
	return response, err
}
