package chartstore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Protect makes Prune also keep the digests that a function returns. Call it before the store is in use.
func (s *Store) Protect(digests func(context.Context) ([]string, error)) {
	s.protectors = append(s.protectors, digests)
}

// Prune deletes the charts, whole or partial, that keep does not ask for and
// that were last stored more than minAge ago. It never undoes a Put that
// runs at the same time.
func (s *Store) Prune(ctx context.Context, keep func(digest string) bool, minAge time.Duration) error {
	var protected []string
	for _, protector := range s.protectors {
		digests, err := protector(ctx)
		if err != nil {
			return fmt.Errorf("finding the charts in use: %w", err)
		}
		protected = append(protected, digests...)
	}
	var list metav1.PartialObjectMetadataList
	list.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("SecretList"))
	err := s.client.List(ctx, &list, client.InNamespace(s.namespace),
		client.HasLabels{Label}, client.MatchingFields{"type": string(SecretType)})
	if err != nil {
		return fmt.Errorf("listing stored charts: %w", err)
	}
	stored := map[string][]*metav1.PartialObjectMetadata{}
	for i := range list.Items {
		if digest, ok := digestOf(list.Items[i].Name); ok {
			stored[digest] = append(stored[digest], &list.Items[i])
		}
	}

	cutoff := s.now().Add(-minAge)
	young := func(chunk *metav1.PartialObjectMetadata) bool { return lastStored(chunk).After(cutoff) }
	var errs []error
	for digest, chunks := range stored {
		if slices.ContainsFunc(chunks, young) || keep(digest) || slices.Contains(protected, digest) {
			continue
		}
		s.cache.remove(digest)
		if err := s.deleteUnchanged(ctx, chunks); err != nil {
			errs = append(errs, fmt.Errorf("deleting chart %s: %w", digest, err))
		}
	}
	return errors.Join(errs...)
}

// deleteUnchanged stops at the first chunk that a Put has touched since it was
// listed. That Put makes again whatever is gone by then.
func (s *Store) deleteUnchanged(ctx context.Context, chunks []*metav1.PartialObjectMetadata) error {
	for _, chunk := range chunks {
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: chunk.Namespace, Name: chunk.Name}}
		err := s.client.Delete(ctx, secret, client.Preconditions{UID: &chunk.UID, ResourceVersion: &chunk.ResourceVersion})
		if apierrors.IsConflict(err) {
			return nil
		}
		if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

// lastStored also counts the times that the API server noted, because the
// annotation may come from a laptop whose clock is behind.
func lastStored(chunk *metav1.PartialObjectMetadata) time.Time {
	times := []time.Time{chunk.CreationTimestamp.Time}
	if annotated, err := time.Parse(time.RFC3339Nano, chunk.Annotations[storedAnnotation]); err == nil {
		times = append(times, annotated)
	}
	for _, write := range chunk.ManagedFields {
		if write.Time != nil {
			times = append(times, write.Time.Time)
		}
	}
	return slices.MaxFunc(times, time.Time.Compare)
}
