package release

import (
	"net/http"
	"reflect"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/trellis-hub/trellis/internal/drift"
)

// The shoots' API servers bound how fast a fleet changes, so an action spares them the requests whose answers it knows.

// noteNamespace asks one question, where Helm would ask for each object of a new release. In doubt, Helm asks.
func (o *operation) noteNamespace() {
	if len(o.history.Records) == 0 {
		_, err := o.core.Namespaces().Get(o.ctx, o.release.Namespace, metav1.GetOptions{})
		o.lacksNamespace = apierrors.IsNotFound(err)
	}
}

// nothingThere answers for the objects of a namespace that does not exist.
type nothingThere struct{}

func (nothingThere) RoundTrip(request *http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusNotFound, Header: http.Header{}, Body: http.NoBody, Request: request}, nil
}

// isAsApplied reports whether the hub's last action applied this very object, and left nothing for this one to settle.
func (o *operation) isAsApplied(object Object) bool {
	previous, existed := o.previous[object.ID().versionless()]
	return existed && o.adoption == nil && !o.retrying && len(o.settings.Ignore) == 0 && !object.IsCRD() && o.history.Running().Applied != "" &&
		reflect.DeepEqual(withoutMarks(previous.Unstructured), withoutMarks(object.Unstructured))
}

func isInOrder(object Object, live *unstructured.Unstructured, options drift.Options) bool {
	plan, err := drift.Compare(object.Unstructured, live, options)
	return err == nil && len(plan.Changed) == 0 && plan.ManagedFields == nil && slices.ContainsFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == fieldManager && entry.Operation == metav1.ManagedFieldsOperationApply
	})
}
