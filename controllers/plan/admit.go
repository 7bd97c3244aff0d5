package plan

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/retry"
)

// admit sets admitted to the object that the platform would store, with its defaults. It only dry-runs.
func (c *controller) admit(ctx context.Context, kind string, proposed install.ProposedObject, admitted client.Object) reconciler.Outcome {
	var spec map[string]any
	if err := json.Unmarshal(proposed.Spec.Raw, &spec); err != nil {
		return reconciler.Stalled("InvalidProposal", "%s %s: %v", kind, proposed.Name, err)
	}
	strict := client.FieldValidation(metav1.FieldValidationStrict)
	err := retry.OnConflict(func() error {
		object := &unstructured.Unstructured{}
		object.SetGroupVersionKind(install.GroupVersion.WithKind(kind))
		object.SetName(proposed.Name)
		err := c.Live.Get(ctx, client.ObjectKeyFromObject(object), object)
		if object.Object["spec"] = spec; apierrors.IsNotFound(err) {
			err = c.Client.Create(ctx, object, client.DryRunAll, strict)
		} else if err == nil {
			err = c.Client.Update(ctx, object, client.DryRunAll, strict)
		}
		if err != nil {
			return err
		}
		return runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, admitted)
	})
	switch {
	case apierrors.IsInvalid(err), apierrors.IsBadRequest(err), apierrors.IsForbidden(err):
		return reconciler.Stalled("InvalidProposal", "%s %s: %v", kind, proposed.Name, err)
	case err != nil:
		return reconciler.Failed("PlatformError", err)
	}
	return reconciler.Proceed()
}
