package platform

import (
	"context"
	"encoding/json"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

const parallelWrites = 8

// Annotate sets one annotation, or removes it if value is empty, on this object and no successor of it.
// It is a patch and no apply, so the annotation survives the next `trellis install`.
func (p *Platform) Annotate(ctx context.Context, object client.Object, key, value string) error {
	if object.GetAnnotations()[key] == value {
		return nil
	}
	annotations := map[string]*string{key: nil}
	if value != "" {
		annotations[key] = &value
	}
	patch, err := json.Marshal(map[string]any{"metadata": map[string]any{"uid": object.GetUID(), "annotations": annotations}})
	if err != nil {
		return err
	}
	return p.Patch(ctx, object.DeepCopyObject().(client.Object), client.RawPatch(types.MergePatchType, patch))
}

// ApproveRemovals gives each installation its approval. One that is gone needs none.
func (p *Platform) ApproveRemovals(ctx context.Context, installations []*install.ControllerInstallation, approval func(*install.ControllerInstallation) string) error {
	var writes errgroup.Group
	writes.SetLimit(parallelWrites)
	for _, i := range installations {
		writes.Go(func() error {
			return client.IgnoreNotFound(p.Annotate(ctx, i, install.AnnotationApproveRemoval, approval(i)))
		})
	}
	return writes.Wait()
}
