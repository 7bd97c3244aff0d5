package release

import (
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/kube"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// prune removes the objects of earlier records that are not among those kept.
func (o *operation) prune(kept []Object) error { return inBatches(o.leftovers(kept), o.remove) }

func (o *operation) leftovers(kept []Object) []Object {
	skip := map[ObjectID]bool{}
	for _, object := range slices.Concat(kept, o.crds) {
		skip[object.ID().versionless()] = true
	}
	var gone []Object
	for _, object := range slices.Backward(o.earlier) {
		if id := object.ID().versionless(); !skip[id] {
			skip[id] = true
			gone = append(gone, object)
		}
	}
	return gone
}

// remove deletes an object, unless a policy keeps it or it is not the release's.
func (o *operation) remove(object Object) error {
	if o.keepsCRD(object) {
		return nil
	}
	if isNamespaceOf(o.release, object.Unstructured) {
		// It holds the release's records, and whatever others have put there.
		return nil
	}
	id := object.ID()
	objects := o.metadata.Resource(id.Resource).Namespace(id.Namespace)
	live, err := objects.Get(o.ctx, id.Name, metav1.GetOptions{})
	if err == nil && o.mayRemove(object, live) {
		err = objects.Delete(o.ctx, id.Name, metav1.DeleteOptions{
			PropagationPolicy: ptr.To(metav1.DeletePropagationBackground), Preconditions: metav1.NewUIDPreconditions(string(live.UID)),
		})
	}
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting %s: %w", id, err)
	}
	return nil
}

func (o *operation) keepsCRD(object Object) bool {
	return isCRD(object.Unstructured) && (o.keepCRDs || o.settings.CRDPolicy != install.CRDsDeleteTemplated)
}

func (o *operation) mayRemove(object Object, live metav1.Object) bool {
	if isHook(object) {
		// Helm does not mark its hooks.
		return !belongsToAnother(live, o.release)
	}
	// A record also names objects that a failed attempt never made, and that may be somebody else's by now.
	keep := strings.EqualFold(strings.TrimSpace(live.GetAnnotations()[kube.ResourcePolicyAnno]), kube.KeepPolicy)
	return !keep && OfObject(live) == o.release
}
