package release

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

func isNamespaceOf(release install.Release, object *unstructured.Unstructured) bool {
	return object.GroupVersionKind() == corev1.SchemeGroupVersion.WithKind("Namespace") && object.GetName() == release.Namespace
}

// mayAdopt reports whether a release may take an object that is not marked as its own. That holds only for what
// the hub never removes, a CRD or the release's namespace, if Helm or the hub made it and no release has it now.
func (c clients) mayAdopt(ctx context.Context, release install.Release, live *unstructured.Unstructured) (bool, error) {
	if !isCRD(live) && !isNamespaceOf(release, live) {
		return false, nil
	}
	owner := OfObject(live)
	if owner.Name == "" || owner.Namespace == "" {
		return slices.ContainsFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == fieldManager }), nil
	}
	held, err := c.holds(ctx, owner, live)
	if apierrors.IsForbidden(err) {
		// A release that this account cannot see may well exist.
		return false, nil
	}
	return err == nil && !held, err
}

// holds reports whether a cluster-scoped object is in a release, or in an attempt since its last success.
func (c clients) holds(ctx context.Context, release install.Release, live *unstructured.Unstructured) (bool, error) {
	history, err := c.History(ctx, release)
	if err != nil {
		return false, err
	}
	for _, record := range history.sinceLastSuccess() {
		stored, err := c.readRecord(ctx, record)
		if err != nil {
			return false, err
		}
		// A manifest that cannot be read may have it.
		objects, unreadable := parse(stored.Manifest)
		if held := unreadable != nil || slices.ContainsFunc(objects, func(object *unstructured.Unstructured) bool {
			return object.GetKind() == live.GetKind() && object.GetName() == live.GetName()
		}); held {
			return true, nil
		}
	}
	return false, nil
}
