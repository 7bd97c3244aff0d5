package hardware

import (
	"cmp"
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrastructure "github.com/trellis-hub/trellis/api/infrastructure/v1alpha1"
	"github.com/trellis-hub/trellis/internal/metal"
	"github.com/trellis-hub/trellis/internal/sandbox/kubeadm"
)

func readPlan(ctx context.Context, c client.Reader, host *metal.BareMetalHost) (*kubeadm.Plan, error) {
	key := client.ObjectKey{Namespace: cmp.Or(host.Spec.UserData.Namespace, host.Namespace), Name: host.Spec.UserData.Name}
	if key.Namespace != host.Namespace {
		return nil, fmt.Errorf("the user data is in %s, and must be in the host's namespace", key.Namespace)
	}
	secret := &corev1.Secret{}
	if err := c.Get(ctx, key, secret); err != nil {
		return nil, fmt.Errorf("read the user data: %w", err)
	}
	data, found := secret.Data["userData"]
	if !found {
		data = secret.Data["value"]
	}
	plan, err := kubeadm.Read(data, kubeadm.Host{Name: host.Name, UID: string(host.UID)})
	if err != nil {
		return nil, err
	}
	plan.Node.Version = kubeletVersion(ctx, c, host)
	return plan, nil
}

// kubeletVersion takes the image to have the version that the host's Machine asks for.
// A host without a Machine boots all the same, and reports none.
func kubeletVersion(ctx context.Context, c client.Reader, host *metal.BareMetalHost) string {
	ref := host.Spec.ConsumerRef
	consumer, machine := &infrastructure.BareMetalMachine{}, &clusterv1.Machine{}
	if ref == nil || c.Get(ctx, client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name}, consumer) != nil {
		return ""
	}
	for _, owner := range consumer.OwnerReferences {
		if owner.Kind == "Machine" && c.Get(ctx, client.ObjectKey{Namespace: ref.Namespace, Name: owner.Name}, machine) == nil {
			return machine.Spec.Version
		}
	}
	return ""
}
