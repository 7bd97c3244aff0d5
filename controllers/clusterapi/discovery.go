package clusterapi

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"
	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/optionalkind"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

const (
	// annotationDiscovered marks a Shoot as discovery's, and lists the labels that it has from its Cluster.
	annotationDiscovered = "trellis.dev/discovered"
	discoveryWorkers     = 2
)

// discovery keeps a Shoot for each labelled Cluster. A key is that of both.
type discovery struct {
	*reconciler.Controller
	clusters *optionalkind.Watch
}

func setupDiscovery(manager mcmanager.Manager, clusters *optionalkind.Watch) error {
	d := discovery{reconciler.New(manager, "discovery"), clusters}
	d.Handle(func(ctx context.Context, key types.NamespacedName) (time.Duration, error) {
		return 0, d.reconcile(ctx, key)
	})
	d.Watch(&fleet.Shoot{}, reconciler.Itself, reconciler.IntentChanged)
	d.WakeAtStart(d.allClusters)
	clusters.OnState(func() { d.Wake(d.allClusters(context.Background())...) })
	clusters.OnObject(func(cluster types.NamespacedName) { d.Wake(cluster) })
	return d.Register(discoveryWorkers)
}

func (d discovery) allClusters(ctx context.Context) []types.NamespacedName {
	clusters, _ := d.clusters.Client()
	if clusters == nil {
		return nil
	}
	return index.Keys(ctx, clusters, &clusterv1.ClusterList{})
}

// reconcile deletes a Shoot only for a deletion that it sees. A Cluster that is merely absent may be yet to be restored.
func (d discovery) reconcile(ctx context.Context, key types.NamespacedName) error {
	clusters, _ := d.clusters.Client()
	if clusters == nil {
		return nil // The watch wakes every Cluster once it runs.
	}
	cluster, shoot := &clusterv1.Cluster{}, &fleet.Shoot{}
	if err := clusters.Get(ctx, key, cluster); err != nil || cluster.Labels[fleet.LabelRegister] != "true" {
		return client.IgnoreNotFound(err)
	}
	switch err := d.Client.Get(ctx, key, shoot); {
	case apierrors.IsNotFound(err) && cluster.DeletionTimestamp.IsZero():
		return d.create(ctx, cluster)
	case err != nil:
		return client.IgnoreNotFound(err)
	case shoot.Spec.Connection.ClusterAPI == nil || clusterOf(shoot) != key:
		d.Events.Eventf(cluster, nil, corev1.EventTypeWarning, "NotRegistered", "Register", "a Shoot of this name has another connection, and is left as it is")
		return nil
	case !metav1.HasAnnotation(shoot.ObjectMeta, annotationDiscovered), reconciler.IsPaused(shoot), !shoot.DeletionTimestamp.IsZero(),
		metav1.HasAnnotation(cluster.ObjectMeta, clusterctlv1.DeleteForMoveAnnotation):
		return nil
	case !cluster.DeletionTimestamp.IsZero():
		return client.IgnoreNotFound(d.Client.Delete(ctx, shoot, client.Preconditions{UID: &shoot.UID}))
	}
	return reconciler.Patch(ctx, d.Client, shoot, func() { copyLabels(cluster.Labels, shoot) })
}

func (d discovery) create(ctx context.Context, cluster *clusterv1.Cluster) error {
	shoot := &fleet.Shoot{ObjectMeta: metav1.ObjectMeta{Namespace: cluster.Namespace, Name: cluster.Name}}
	shoot.Spec.Connection.ClusterAPI = &fleet.ClusterAPIConnection{ClusterRef: common.Reference{Name: cluster.Name}}
	copyLabels(cluster.Labels, shoot)
	err := d.Client.Create(ctx, shoot)
	if apierrors.IsInvalid(err) {
		d.Events.Eventf(cluster, nil, corev1.EventTypeWarning, "NotRegistered", "Register", "%v; write a Shoot that refers to this Cluster", err)
		return nil
	}
	return client.IgnoreAlreadyExists(err)
}

// bookkeeping are the domains of labels by which tools know their own objects. With such a label, one might prune the Shoot.
var bookkeeping = []string{"app.kubernetes.io", "applyset.kubernetes.io", "argoproj.io", "fluxcd.io", "helm.sh", "trellis.dev", "x-k8s.io"}

// copyLabels replaces the labels that a Shoot has from its Cluster, and leaves its own.
func copyLabels(labels map[string]string, shoot *fleet.Shoot) {
	for earlier := range strings.SplitSeq(shoot.Annotations[annotationDiscovered], ",") {
		delete(shoot.Labels, earlier)
	}
	var copied []string
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		_, own := shoot.Labels[key]
		if !own && !slices.ContainsFunc(bookkeeping, func(domain string) bool { return strings.Contains("."+key, "."+domain+"/") }) {
			metav1.SetMetaDataLabel(&shoot.ObjectMeta, key, labels[key])
			copied = append(copied, key)
		}
	}
	metav1.SetMetaDataAnnotation(&shoot.ObjectMeta, annotationDiscovered, strings.Join(copied, ","))
}
