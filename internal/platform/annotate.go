package platform

import (
	"context"
	"encoding/json"
	"sync"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/clusteraccess"
	"github.com/trellis-hub/trellis/internal/audit"
)

const parallelWrites = 8

// Annotate sets one annotation, or removes it if value is empty, on this object and no successor of it.
// It is a patch and no apply, so the annotation survives the next `trellis install`.
// What goes on the audit stream is signed with the caller's name.
func (p *Platform) Annotate(ctx context.Context, object client.Object, key, value string) error {
	return p.annotate(ctx, p.caller(ctx), object, key, value)
}

// caller asks for the user's name once, when it is first needed.
func (p *Platform) caller(ctx context.Context) func() (string, error) {
	return sync.OnceValues(func() (string, error) { return clusteraccess.Caller(ctx, p) })
}

func (p *Platform) annotate(ctx context.Context, caller func() (string, error), object client.Object, key, value string) error {
	if object.GetAnnotations()[key] == value {
		return nil
	}
	annotations := map[string]*string{key: nil}
	if value != "" {
		annotations[key] = &value
	}
	if audit.IsRecorded(key) {
		user, err := caller()
		if err != nil {
			return err
		}
		signatureKey, signature := audit.Signature(user, key, value)
		if annotations[signatureKey] = nil; user != "" {
			annotations[signatureKey] = &signature
		}
	}
	type metadata struct {
		UID         types.UID          `json:"uid"`
		Annotations map[string]*string `json:"annotations"`
	}
	patch, err := json.Marshal(map[string]metadata{"metadata": {UID: object.GetUID(), Annotations: annotations}})
	if err != nil {
		return err
	}
	return p.Patch(ctx, object.DeepCopyObject().(client.Object), client.RawPatch(types.MergePatchType, patch))
}

// ApproveRemovals gives each installation its approval. One that is gone needs none.
func (p *Platform) ApproveRemovals(ctx context.Context, installations []*install.ControllerInstallation, approval func(*install.ControllerInstallation) string) error {
	caller := p.caller(ctx)
	var writes errgroup.Group
	writes.SetLimit(parallelWrites)
	for _, i := range installations {
		writes.Go(func() error {
			return client.IgnoreNotFound(p.annotate(ctx, caller, i, install.AnnotationApproveRemoval, approval(i)))
		})
	}
	return writes.Wait()
}
