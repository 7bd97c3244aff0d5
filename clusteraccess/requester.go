package clusteraccess

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

// Caller returns a client's user name, for common.AnnotationRequester. It is empty if the cluster does not tell.
func Caller(ctx context.Context, c client.Writer) (string, error) {
	// Unstructured, so that the client's scheme need not have the kind.
	review := &unstructured.Unstructured{}
	review.SetAPIVersion("authentication.k8s.io/v1")
	review.SetKind("SelfSubjectReview")
	switch err := c.Create(ctx, review); {
	case apierrors.IsForbidden(err), apierrors.IsNotFound(err), meta.IsNoMatchError(err):
		return "", nil
	case err != nil:
		return "", fmt.Errorf("asking the cluster for the caller's name: %w", err)
	}
	name, _, err := unstructured.NestedString(review.Object, "status", "userInfo", "username")
	return name, err
}

// sign names the controller's user as the requester of the spec that is about to be written.
func (m *Manager) sign(ctx context.Context, request *fleet.AccessRequest) error {
	name := m.caller.Load()
	if name == nil {
		found, err := Caller(ctx, m.platform)
		if err != nil {
			return err
		}
		name = &found
		m.caller.Store(name)
	}
	if delete(request.Annotations, common.AnnotationRequester); *name != "" {
		metav1.SetMetaDataAnnotation(&request.ObjectMeta, common.AnnotationRequester, *name)
	}
	return nil
}
