package registry

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/follow"
)

// commonKinds spares each shoot a discovery of its own for what the hub keeps there.
var commonKinds = func() meta.RESTMapper {
	mapper := meta.NewDefaultRESTMapper(nil)
	for _, kind := range []schema.GroupVersionKind{
		corev1.SchemeGroupVersion.WithKind("Namespace"), rbacv1.SchemeGroupVersion.WithKind("ClusterRole"), rbacv1.SchemeGroupVersion.WithKind("ClusterRoleBinding"),
	} {
		mapper.Add(kind, meta.RESTScopeRoot)
	}
	for _, kind := range []schema.GroupVersionKind{
		corev1.SchemeGroupVersion.WithKind("ServiceAccount"), corev1.SchemeGroupVersion.WithKind("Secret"),
		rbacv1.SchemeGroupVersion.WithKind("Role"), rbacv1.SchemeGroupVersion.WithKind("RoleBinding"),
	} {
		mapper.Add(kind, meta.RESTScopeNamespace)
	}
	return mapper
}()

// ownObjects is the cache behind a connection's client. It holds the few objects that have the connection's labels.
type ownObjects struct {
	mu    sync.Mutex
	kinds []*ownKind
}

type ownKind struct {
	mu      *sync.Mutex
	source  follow.Source
	changed func(client.Object)
	synced  func()
	objects []client.Object
}

// Keep caches the hub's own objects of built-in kinds for as long as the connection lasts, and returns once it has listed them.
func (c *Connection) Keep(changed func(client.Object), kinds ...client.Object) error {
	synced := make(chan struct{}, len(kinds))
	for _, empty := range kinds {
		kind, err := c.GetClient().GroupVersionKindFor(empty)
		if err != nil {
			return err
		}
		list, err := c.GetScheme().New(kind.GroupVersion().WithKind(kind.Kind + "List"))
		if err != nil {
			return err
		}
		k := &ownKind{mu: &c.own.mu, changed: changed, synced: sync.OnceFunc(func() { synced <- struct{}{} }), source: follow.Source{
			Host: c.GetConfig().Host, Client: c.GetHTTPClient(), Selector: labels.Set(c.Labels()).String(), Object: empty,
		}}
		k.source.List, _ = list.(client.ObjectList)
		k.source.Resource, _ = meta.UnsafeGuessKindToResource(kind)
		c.own.mu.Lock()
		c.own.kinds = append(c.own.kinds, k)
		c.own.mu.Unlock()
		go follow.Run(c.lifetime, k.source, k)
	}
	for range kinds {
		select {
		case <-synced:
		case <-c.lifetime.Done():
			return c.lifetime.Err()
		}
	}
	return nil
}

// edit replaces some objects, and reports both the old and the new.
func (k *ownKind) edit(replaced func(client.Object) bool, added ...client.Object) {
	touched := slices.Clone(added)
	for _, object := range added {
		object.SetManagedFields(nil)
	}
	k.mu.Lock()
	k.objects = append(slices.DeleteFunc(k.objects, func(object client.Object) bool {
		if replaced(object) {
			touched = append(touched, object)
		}
		return replaced(object)
	}), added...)
	k.mu.Unlock()
	for _, object := range touched {
		k.changed(object)
	}
}

func named(key client.ObjectKey) func(client.Object) bool {
	return func(object client.Object) bool { return client.ObjectKeyFromObject(object) == key }
}

func (k *ownKind) Replace(objects []client.Object, _ string) {
	k.edit(func(client.Object) bool { return true }, objects...)
	k.synced()
}

func (k *ownKind) Update(object client.Object) {
	k.edit(named(client.ObjectKeyFromObject(object)), object)
}

func (k *ownKind) Delete(object client.Object) { k.edit(named(client.ObjectKeyFromObject(object))) }

// Fail is left to the connection's probe.
func (*ownKind) Fail(error) {}

// kindOf takes an object or a list. The caller holds the lock.
func (o *ownObjects) kindOf(object runtime.Object) (*ownKind, error) {
	for _, k := range o.kinds {
		if asked := reflect.TypeOf(object); asked == reflect.TypeOf(k.source.Object) || asked == reflect.TypeOf(k.source.List) {
			return k, nil
		}
	}
	return nil, fmt.Errorf("a shoot's cache has no %T", object)
}

func (o *ownObjects) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	k, err := o.kindOf(into)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(k.objects, named(key))
	if i < 0 {
		return apierrors.NewNotFound(k.source.Resource.GroupResource(), key.Name)
	}
	reflect.ValueOf(into).Elem().Set(reflect.ValueOf(k.objects[i].DeepCopyObject()).Elem())
	return nil
}

func (o *ownObjects) List(_ context.Context, into client.ObjectList, options ...client.ListOption) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	k, err := o.kindOf(into)
	if err != nil {
		return err
	}
	asked := new(client.ListOptions).ApplyOptions(options)
	var found []runtime.Object
	for _, object := range k.objects {
		if (asked.Namespace == "" || asked.Namespace == object.GetNamespace()) && (asked.LabelSelector == nil || asked.LabelSelector.Matches(labels.Set(object.GetLabels()))) {
			found = append(found, object.DeepCopyObject())
		}
	}
	return meta.SetList(into, found)
}
