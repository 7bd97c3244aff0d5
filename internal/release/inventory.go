package release

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// ErrDamaged marks a record that cannot be decoded.
var ErrDamaged = errors.New("its record is damaged")

// Listed is a release of anybody's making.
type Listed struct {
	// Storage has the namespace of the records, which Flux may keep apart from the release's.
	Storage install.Release
	History
}

// Inventory lists every release of a cluster, without the content of its records.
func Inventory(ctx context.Context, shoot client.Reader) ([]Listed, error) {
	secrets := &metav1.PartialObjectMetadataList{}
	secrets.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("SecretList"))
	if err := shoot.List(ctx, secrets, client.MatchingLabels{recordOwnerLabel: "helm"}); err != nil {
		return nil, fmt.Errorf("listing Helm's records: %w", err)
	}
	histories := map[install.Release][]Record{}
	for i := range secrets.Items {
		storage := OfRecord(&secrets.Items[i])
		histories[storage] = append(histories[storage], recordOf(&secrets.Items[i]))
	}
	var all []Listed
	for _, storage := range slices.SortedFunc(maps.Keys(histories), func(a, b install.Release) int { return cmp.Compare(a.String(), b.String()) }) {
		history := History{Records: histories[storage]}
		history.sort()
		all = append(all, Listed{Storage: storage, History: history})
	}
	return all, nil
}

// Read returns a record's content, and its values as they are written: decoded, an integer above 2^53 loses digits.
func (l Listed) Read(ctx context.Context, shoot client.Reader, record Record) (*releasev1.Release, json.RawMessage, error) {
	secret := &corev1.Secret{}
	if err := shoot.Get(ctx, client.ObjectKey{Namespace: l.Storage.Namespace, Name: record.secret}, secret); err != nil {
		return nil, nil, fmt.Errorf("reading the record of release %s: %w", l.Storage, err)
	}
	content, err := decodeRecord(secret.Data[recordKey])
	var written struct {
		Config json.RawMessage `json:"config"`
	}
	if err == nil {
		err = unpackRecord(secret.Data[recordKey], &written)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%w: Secret %s: %w", ErrDamaged, record.secret, err)
	}
	return content, written.Config, nil
}
