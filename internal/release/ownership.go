package release

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// How Helm marks the objects of a release.
const (
	managedByLabel      = "app.kubernetes.io/managed-by"
	managedByHelm       = "Helm"
	nameAnnotation      = "meta.helm.sh/release-name"
	namespaceAnnotation = "meta.helm.sh/release-namespace"

	// ObjectSelector selects the objects of all Helm releases.
	ObjectSelector = managedByLabel + "=" + managedByHelm
)

// OfObject returns the release that an object says it belongs to.
func OfObject(object metav1.Object) install.Release {
	annotations := object.GetAnnotations()
	return install.Release{Namespace: annotations[namespaceAnnotation], Name: annotations[nameAnnotation]}
}

func belongsToAnother(object metav1.Object, release install.Release) bool {
	owner := OfObject(object)
	return owner.Name != "" && owner.Namespace != "" && owner != release
}

func conflict(id ObjectID, owner install.Release) error {
	// To delete one of these, or to drop it from a stock Helm release, would delete all that it holds.
	if id.Kind == crdKind || id.Kind == "Namespace" {
		whose := "exists and is not part of this release"
		if owner.Name != "" {
			whose = "belongs to Helm release " + owner.String()
		}
		return failure(Conflict, "%s %s; it was left alone. Turn off the chart's copy, or hand it over: label it %s, and set its annotations %s and %s to this release",
			id, whose, ObjectSelector, nameAnnotation, namespaceAnnotation)
	}
	if owner.Name == "" {
		return failure(Conflict, "%s exists and is not part of this release; it was left alone. Delete it, or rename the chart's, or take it over with --adopt", id)
	}
	return failure(Conflict, "%s belongs to Helm release %s; it was left alone. Remove it there, or rename the chart's", id, owner)
}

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

// findConflict repeats Helm's check of ownership after a failure, since Helm's error has no type.
func (o *operation) findConflict() (adoptable bool, err error) {
	for _, object := range slices.Concat(slices.Collect(maps.Values(o.built))...) {
		if slices.ContainsFunc(o.running, func(running Object) bool { return running.ID() == object.ID() }) {
			continue
		}
		live, err := o.get(o.ctx, object.ID())
		switch {
		case err != nil:
			return false, o.explain(err, ApplyFailed)
		case live == nil, OfObject(live) == o.release && live.GetLabels()[managedByLabel] == managedByHelm:
		default:
			if adoptable, err = o.mayAdopt(o.ctx, o.release, live); err != nil {
				return false, o.explain(err, ApplyFailed)
			} else if !adoptable {
				return false, conflict(object.ID(), OfObject(live))
			}
		}
	}
	return adoptable, nil
}
