// Package chartstore keeps charts on the platform cluster, each once, as
// immutable Secrets that are named after its digest.
package chartstore

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/singleflight"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/charts"
)

// loadTimeout bounds a read that no caller's context does.
const loadTimeout = time.Minute

// ErrNotFound means that a chart is missing, incomplete or damaged. Put mends all three.
var ErrNotFound = errors.New("not in the chart store")

// Store holds charts in one namespace. It is safe for concurrent use, also by several processes.
type Store struct {
	client    client.Client
	namespace string
	now       func() time.Time

	cache *cache
	loads singleflight.Group

	protectors []func(context.Context) ([]string, error)
}

// New returns the store in namespace. The client must read Secrets uncached.
func New(c client.Client, namespace string) *Store {
	return &Store{client: c, namespace: namespace, now: time.Now, cache: newCache(maxCacheBytes)}
}

// Get returns the chart with the given digest, checked by charts.Open.
func (s *Store) Get(ctx context.Context, digest string) (*charts.Archive, error) {
	data, err := s.read(ctx, digest)
	if err != nil {
		return nil, err
	}
	return charts.Open("chart "+digest, data)
}

// Load returns the parsed chart with the given digest. Callers at the same
// time share one read, and later ones are served from memory.
func (s *Store) Load(ctx context.Context, digest string) (*charts.Loaded, error) {
	if loaded, ok := s.cache.get(digest); ok {
		return loaded, nil
	}
	flight := s.loads.DoChan(digest, func() (any, error) {
		// The read belongs to all who wait for it, so the first cannot cancel it.
		shared, cancel := context.WithTimeout(context.WithoutCancel(ctx), loadTimeout)
		defer cancel()
		return s.load(shared, digest)
	})
	select {
	case <-ctx.Done():
		return nil, fmt.Errorf("loading chart %s: %w", digest, ctx.Err())
	case result := <-flight:
		loaded, _ := result.Val.(*charts.Loaded)
		return loaded, result.Err
	}
}

func (s *Store) load(ctx context.Context, digest string) (*charts.Loaded, error) {
	// Another flight may have landed since the caller looked.
	if loaded, ok := s.cache.get(digest); ok {
		return loaded, nil
	}
	data, err := s.read(ctx, digest)
	if err != nil {
		return nil, err
	}
	loaded, err := charts.Load(&charts.Archive{Digest: digest, Data: data})
	if err != nil {
		return nil, err
	}
	s.cache.add(digest, loaded)
	return loaded, nil
}

// read joins chunks until they have the digest, so it trusts no stored count.
func (s *Store) read(ctx context.Context, digest string) ([]byte, error) {
	if !charts.IsDigest(digest) {
		return nil, fmt.Errorf("%w: %q is not a digest of the form sha256:<64 hex digits>", charts.ErrInvalid, digest)
	}
	var list corev1.SecretList
	if err := s.client.List(ctx, &list, client.InNamespace(s.namespace), client.MatchingLabels{Label: labelValue(digest)}); err != nil {
		return nil, fmt.Errorf("reading chart %s: %w", digest, err)
	}
	if len(list.Items) == 0 {
		return nil, fmt.Errorf("chart %s is %w in namespace %s", digest, ErrNotFound, s.namespace)
	}
	chunks := make(map[string][]byte, len(list.Items))
	for i := range list.Items {
		chunks[list.Items[i].Name] = list.Items[i].Data[dataKey]
	}
	var data []byte
	hash := sha256.New()
	for i := 0; ; i++ {
		chunk, ok := chunks[secretName(digest, i)]
		if !ok {
			return nil, fmt.Errorf("chart %s is %w in namespace %s: its Secrets are incomplete or damaged", digest, ErrNotFound, s.namespace)
		}
		data = append(data, chunk...)
		hash.Write(chunk)
		if fmt.Sprintf("sha256:%x", hash.Sum(nil)) == digest {
			return data, nil
		}
	}
}
