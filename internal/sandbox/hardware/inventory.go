package hardware

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/metal"
)

// AddHosts makes a namespace have host-1 to host-COUNT, which alternate between the failure domains rack-a and rack-b.
func AddHosts(ctx context.Context, c client.Client, namespace string, count int) error {
	objects := []client.Object{&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}}
	for i := range count {
		objects = append(objects, &metal.BareMetalHost{ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace, Name: fmt.Sprint("host-", i+1),
			Labels: map[string]string{metal.LabelFailureDomain: []string{"rack-a", "rack-b"}[i%2]},
		}})
	}
	for _, object := range objects {
		if err := c.Create(ctx, object); client.IgnoreAlreadyExists(err) != nil {
			return fmt.Errorf("add hosts to %s: %w", namespace, err)
		}
	}
	return nil
}
