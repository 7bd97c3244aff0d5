// Package referenced reads the Secrets and ConfigMaps that Trellis objects refer to.
// The hub watches only their metadata, and holds the content of those that it has needed.
package referenced

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// ErrMissing means that a referenced object does not exist.
var ErrMissing = errors.New("does not exist")

// Kinds are the kinds that can be referred to.
var Kinds = []string{install.KindSecret, install.KindConfigMap}

// Metadata returns an empty object of a kind, to watch or read without content.
func Metadata(kind string) *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: kind}}
}

// Content is one version of a Secret or ConfigMap. It is shared, so it must not be changed.
type Content struct {
	metav1.ObjectMeta
	// Type is that of a Secret.
	Type corev1.SecretType
	Data map[string][]byte
}

// Reader reads each version of an object once.
type Reader struct {
	cache cache.Cache
	live  client.Reader

	mu   sync.Mutex
	held map[key]*Content
}

type key struct {
	kind string
	types.NamespacedName
}

// NewReader returns a reader that learns about changes from cache and reads content from live.
func NewReader(ctx context.Context, cache cache.Cache, live client.Reader) (*Reader, error) {
	r := &Reader{cache: cache, live: live, held: map[key]*Content{}}
	for _, kind := range Kinds {
		informer, err := cache.GetInformer(ctx, Metadata(kind))
		if err != nil {
			return nil, err
		}
		_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{DeleteFunc: func(deleted any) {
			if name, err := toolscache.DeletionHandlingObjectToName(deleted); err == nil {
				r.Invalidate(kind, name.AsNamespacedName())
			}
		}})
		if err != nil {
			return nil, err
		}
	}
	return r, nil
}

// Invalidate makes the next Get read live, for a caller that has just written the object.
func (r *Reader) Invalidate(kind string, name types.NamespacedName) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.held, key{kind, name})
}

// Get returns a Secret or ConfigMap, or an error that wraps ErrMissing.
func (r *Reader) Get(ctx context.Context, kind string, name types.NamespacedName) (*Content, error) {
	r.mu.Lock()
	held := r.held[key{kind, name}]
	r.mu.Unlock()
	// Absence from the cache is not trusted: the object may have been made a moment ago.
	if cached := Metadata(kind); held != nil && r.cache.Get(ctx, name, cached) == nil && cached.ResourceVersion == held.ResourceVersion {
		return held, nil
	}
	content, err := r.read(ctx, kind, name)
	if apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("%s %s %w", kind, name, ErrMissing)
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s %s: %w", kind, name, err)
	}
	content.ManagedFields = nil
	r.mu.Lock()
	defer r.mu.Unlock()
	r.held[key{kind, name}] = content
	return content, nil
}

func (r *Reader) read(ctx context.Context, kind string, name types.NamespacedName) (*Content, error) {
	if kind == install.KindSecret {
		secret := &corev1.Secret{}
		err := r.live.Get(ctx, name, secret)
		return &Content{ObjectMeta: secret.ObjectMeta, Type: secret.Type, Data: secret.Data}, err
	}
	configMap := &corev1.ConfigMap{}
	err := r.live.Get(ctx, name, configMap)
	data := map[string][]byte{}
	maps.Copy(data, configMap.BinaryData)
	for key, text := range configMap.Data {
		data[key] = []byte(text)
	}
	return &Content{ObjectMeta: configMap.ObjectMeta, Data: data}, err
}
