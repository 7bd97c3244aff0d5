package baremetal

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"
	"sigs.k8s.io/cluster-api/util/annotations"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/lookup"
	"github.com/trellis-hub/trellis/internal/optionalkind"
)

// ownerOf returns the name of an object's owner of one of Cluster API's kinds, or "".
func ownerOf(object metav1.Object, kind string) string {
	for _, owner := range object.GetOwnerReferences() {
		if owner.Kind == kind && schema.FromAPIVersionAndKind(owner.APIVersion, kind).Group == clusterv1.GroupVersion.Group {
			return owner.Name
		}
	}
	return ""
}

// lookUp returns nil for an object that does not exist, and an error while its kind cannot be read.
func lookUp[T any, P interface {
	*T
	client.Object
}](ctx context.Context, kind *optionalkind.Watch, namespace, name string) (P, error) {
	objects, err := kind.Client()
	if err != nil || name == "" {
		return nil, err
	}
	return lookup.Find[T, P](ctx, objects, client.ObjectKey{Namespace: namespace, Name: name})
}

// pauseOf says why Cluster API's pause holds an object. The cluster may be nil.
func pauseOf(cluster *clusterv1.Cluster, object metav1.Object) string {
	switch {
	case annotations.HasPaused(object):
		return "it has the annotation " + clusterv1.PausedAnnotation
	case cluster != nil && annotations.IsPaused(cluster, object):
		return "Cluster " + cluster.Name + " is paused"
	}
	return ""
}

// isMoved reports whether clusterctl has taken an object to another cluster.
func isMoved(object metav1.Object) bool {
	_, moved := object.GetAnnotations()[clusterctlv1.DeleteForMoveAnnotation]
	return moved
}
