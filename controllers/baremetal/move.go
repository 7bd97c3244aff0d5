package baremetal

import (
	"context"
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/internal/metal"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

const (
	// ownPause is the value that tells the provider's pause of a host from an operator's.
	ownPause = "trellis.dev/cluster-paused"
	// annotationBlockMove keeps clusterctl from copying a host before it is ready for that.
	annotationBlockMove = "clusterctl.cluster.x-k8s.io/block-move"
)

// heedPause proceeds unless the machine is paused. Cluster API's pause comes before a move, which loses
// all status. So the host then gets its own in an annotation, from which Metal3 restores it and images nothing.
func (p *pass) heedPause(ctx context.Context) reconciler.Outcome {
	cause := pauseOf(p.cluster, p.object)
	if cause == "" && reconciler.IsPaused(p.object) {
		return p.paused(reconciler.Paused())
	}
	var err error
	switch {
	case !p.holds(p.host):
	case cause != "":
		err = p.freezeHost(ctx)
	case p.host.Annotations[metal.AnnotationPaused] == ownPause:
		err = reconciler.Patch(ctx, p.Client, p.host, func() {
			delete(p.host.Annotations, metal.AnnotationPaused)
			if p.host.Status.Provisioning.State != "" {
				delete(p.host.Annotations, metal.AnnotationStatus)
			}
		})
	}
	if err == nil {
		err = reconciler.Patch(ctx, p.Client, p.object, func() {
			if delete(p.object.Annotations, annotationBlockMove); cause == "" && p.object.Spec.Host != nil {
				metav1.SetMetaDataAnnotation(&p.object.ObjectMeta, annotationBlockMove, "true")
			}
		})
	}
	switch {
	case err != nil:
		return reconciler.Failed("PlatformError", err)
	case cause != "":
		return p.paused(reconciler.Waiting("Paused", "%s", cause))
	}
	return reconciler.Proceed()
}

// paused keeps the last report, if there is one.
func (p *pass) paused(outcome reconciler.Outcome) reconciler.Outcome {
	if reconciler.Current(p.object, common.ConditionReady) != nil {
		return reconciler.Silent()
	}
	return outcome
}

func (p *pass) freezeHost(ctx context.Context) error {
	if metav1.HasAnnotation(p.host.ObjectMeta, metal.AnnotationPaused) && metav1.HasAnnotation(p.host.ObjectMeta, metal.AnnotationStatus) {
		return nil
	}
	// Metal3 needs all of its status back, and the view has only part.
	whole := &unstructured.Unstructured{}
	whole.SetGroupVersionKind(metal.GroupVersion.WithKind("BareMetalHost"))
	if err := p.Live.Get(ctx, client.ObjectKeyFromObject(p.host), whole); err != nil {
		return err
	}
	unstructured.RemoveNestedField(whole.Object, "status", "hardware")
	status, err := json.Marshal(whole.Object["status"])
	if err != nil {
		return err
	}
	return reconciler.Patch(ctx, p.Client, p.host, func() {
		if !metav1.HasAnnotation(p.host.ObjectMeta, metal.AnnotationPaused) {
			metav1.SetMetaDataAnnotation(&p.host.ObjectMeta, metal.AnnotationPaused, ownPause)
		}
		if p.host.Status.Provisioning.State != "" {
			metav1.SetMetaDataAnnotation(&p.host.ObjectMeta, metal.AnnotationStatus, string(status))
		}
	})
}
