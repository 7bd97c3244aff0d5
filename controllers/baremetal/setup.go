// Package baremetal is a Cluster API infrastructure provider over Metal3's hosts.
package baremetal

import (
	"context"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"
	"sigs.k8s.io/cluster-api/util/annotations"
	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	"github.com/trellis-hub/trellis/internal/optionalkind"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

// Options are the controllers' dependencies and settings.
type Options struct {
	// Clusters, Machines and Hosts watch kinds whose CRDs may be missing.
	Clusters, Machines, Hosts *optionalkind.Watch
	Nodes                     NodeSource
	Workers                   int
}

// Setup adds the controllers to the fleet manager.
func Setup(ctx context.Context, manager mcmanager.Manager, options Options) error {
	return errors.Join(setupClusters(manager, options), setupMachines(ctx, manager, options))
}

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
	object := P(new(T))
	if err := objects.Get(ctx, types.NamespacedName{Namespace: namespace, Name: name}, object); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return object, nil
}

// unreadable is the outcome for an error of lookUp.
func unreadable(what string, err error) reconciler.Outcome {
	switch {
	case errors.Is(err, optionalkind.ErrStarting):
		return reconciler.Silent()
	case errors.Is(err, optionalkind.ErrNotServed):
		return reconciler.Waiting("NotInstalled", "the platform lacks the CRDs of %s; the hub picks them up when they come", what)
	}
	return reconciler.Failed("PlatformError", err)
}

const clusterAPI = "Cluster API v1beta2"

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
