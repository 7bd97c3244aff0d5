package chartstore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/charts"
)

// maxAttempts bounds the turns that Put gives one chunk.
const maxAttempts = 8

// Put stores a chart, or completes and repairs what is there. It also makes
// the chart young again, so that the caller has Prune's minAge to refer to it.
// That is a write, so call Put for a reason and not on every reconcile.
func (s *Store) Put(ctx context.Context, a *charts.Archive) error {
	if got := charts.Digest(a.Data); got != a.Digest {
		return fmt.Errorf("%w: %s has the digest %s, not %s", charts.ErrInvalid, a.Name, got, a.Digest)
	}
	for _, want := range Secrets(a, s.namespace) {
		if err := s.putChunk(ctx, want); err != nil {
			return fmt.Errorf("storing chart %s in Secret %s: %w", a.Name, client.ObjectKeyFromObject(want), err)
		}
	}
	return nil
}

func (s *Store) putChunk(ctx context.Context, want *corev1.Secret) error {
	for range maxAttempts {
		if done, err := s.tryChunk(ctx, want); done || err != nil {
			return err
		}
	}
	return errors.New("it keeps changing, or a finalizer holds up its replacement")
}

// tryChunk takes one step towards want. It is not done, and has no error,
// after deleting a bad chunk or losing a race with another Put or with Prune.
func (s *Store) tryChunk(ctx context.Context, want *corev1.Secret) (done bool, err error) {
	var have corev1.Secret
	err = s.client.Get(ctx, client.ObjectKeyFromObject(want), &have)
	switch {
	case apierrors.IsNotFound(err):
		err = s.client.Create(ctx, want.DeepCopy())
		return err == nil, client.IgnoreAlreadyExists(err)
	case err != nil:
		return false, err
	case have.Type != SecretType || have.DeletionTimestamp != nil || !bytes.Equal(have.Data[dataKey], want.Data[dataKey]):
		err = s.client.Delete(ctx, &have, client.Preconditions{UID: &have.UID})
		return false, ignoreLostRace(err)
	default:
		// The new resourceVersion fails the delete of a Prune that has already listed.
		patch := client.MergeFrom(have.DeepCopy())
		metav1.SetMetaDataLabel(&have.ObjectMeta, Label, want.Labels[Label])
		metav1.SetMetaDataAnnotation(&have.ObjectMeta, storedAnnotation, s.now().UTC().Format(time.RFC3339Nano))
		err = s.client.Patch(ctx, &have, patch)
		return err == nil, ignoreLostRace(err)
	}
}

func ignoreLostRace(err error) error {
	if apierrors.IsConflict(err) {
		return nil
	}
	return client.IgnoreNotFound(err)
}
