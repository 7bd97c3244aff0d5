package harness

import (
	"fmt"
	"reflect"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
)

// Object is a kind with Trellis's common status.
type Object interface {
	client.Object
	CommonStatus() *common.Status
}

// Named returns an empty object with a name, as in Named[corev1.Secret]("default", "x").
func Named[T any, P interface {
	*T
	client.Object
}](namespace, name string) P {
	object := P(new(T))
	object.SetNamespace(namespace)
	object.SetName(name)
	return object
}

// Await waits until a condition of an object on the platform has a status, and
// a reason unless that is empty, at the current generation. It updates object.
func (f *Fleet) Await(t testing.TB, object Object, conditionType string, status metav1.ConditionStatus, reason string) metav1.Condition {
	t.Helper()
	var found *metav1.Condition
	Eventually(t, func() error {
		if err := f.Platform.Refresh(t, object); err != nil {
			return err
		}
		found = object.CommonStatus().Current(conditionType, object.GetGeneration())
		if found == nil || found.Status != status || reason != "" && found.Reason != reason {
			return fmt.Errorf("%T %s at generation %d: want %s=%s %s, have %+v",
				object, object.GetName(), object.GetGeneration(), conditionType, status, reason, object.CommonStatus().Conditions)
		}
		return nil
	})
	return *found
}

// AwaitReady waits until Ready is true.
func (f *Fleet) AwaitReady(t testing.TB, object Object) metav1.Condition {
	t.Helper()
	return f.Await(t, object, common.ConditionReady, metav1.ConditionTrue, "")
}

// AwaitNotReady waits until Ready is false, for a reason unless that is empty.
func (f *Fleet) AwaitNotReady(t testing.TB, object Object, reason string) metav1.Condition {
	t.Helper()
	return f.Await(t, object, common.ConditionReady, metav1.ConditionFalse, reason)
}

// Refresh replaces a typed object with what the server has. Unlike Get, it keeps no field that is gone.
func (c *Cluster) Refresh(t testing.TB, object client.Object) error {
	t.Helper()
	return Refresh(t, c, object)
}

// Refresh is Cluster.Refresh for any client.
func Refresh(t testing.TB, c client.Reader, object client.Object) error {
	t.Helper()
	fresh, _ := reflect.New(reflect.TypeOf(object).Elem()).Interface().(client.Object)
	fresh.GetObjectKind().SetGroupVersionKind(object.GetObjectKind().GroupVersionKind())
	if err := c.Get(t.Context(), client.ObjectKeyFromObject(object), fresh); err != nil {
		return err
	}
	reflect.ValueOf(object).Elem().Set(reflect.ValueOf(fresh).Elem())
	return nil
}

// AwaitExists waits until an object exists, and updates it.
func (c *Cluster) AwaitExists(t testing.TB, object client.Object) {
	t.Helper()
	Eventually(t, func() error { return c.Refresh(t, object) })
}

// AwaitGone waits until an object does not exist.
func (c *Cluster) AwaitGone(t testing.TB, object client.Object) {
	t.Helper()
	AwaitGone(t, c, object)
}

// AwaitGone is Cluster.AwaitGone for any client.
func AwaitGone(t testing.TB, c client.Reader, object client.Object) {
	t.Helper()
	Eventually(t, func() error {
		err := Refresh(t, c, object)
		if err == nil {
			var conditions []metav1.Condition
			if ours, ok := object.(Object); ok {
				conditions = ours.CommonStatus().Conditions
			}
			return fmt.Errorf("%T %s is still there, with finalizers %v and conditions %+v", object, object.GetName(), object.GetFinalizers(), conditions)
		}
		if apierrors.IsNotFound(err) {
			return nil
		}
		return err
	})
}

// Edit reads an object, lets change alter it, and patches the difference.
func (c *Cluster) Edit(t testing.TB, object client.Object, change func()) {
	t.Helper()
	Check(t, c.Refresh(t, object))
	before, _ := object.DeepCopyObject().(client.Object)
	change()
	Check(t, c.Patch(t.Context(), object, client.MergeFrom(before)))
}

// Annotate sets an annotation, or removes it if the value is empty.
func (c *Cluster) Annotate(t testing.TB, object client.Object, key, value string) {
	t.Helper()
	c.Edit(t, object, func() {
		annotations := object.GetAnnotations()
		if annotations == nil {
			annotations = map[string]string{}
		}
		if annotations[key] = value; value == "" {
			delete(annotations, key)
		}
		object.SetAnnotations(annotations)
	})
}
