package demo

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	infrastructure "github.com/trellis-hub/trellis/api/infrastructure/v1alpha1"
	"github.com/trellis-hub/trellis/internal/sandbox/clusterapi"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

const (
	// metalClassName makes a cluster on simulated hosts for each claim. It is also its Shoots' value of the label env.
	metalClassName = "metal"
	// NetworkChart is the folder that WriteNetworkChart makes.
	NetworkChart = "network"
)

//go:embed network
var networkChart embed.FS

// WriteNetworkChart puts a stand-in for a network plugin into a folder, unless it is there.
func WriteNetworkChart(dir string) error {
	if _, err := os.Stat(filepath.Join(dir, NetworkChart)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.CopyFS(dir, networkChart)
}

// OfferMetal makes metalClassName, with a slot for each port, and returns once the tenant can see it. It does so once for a namespace of hosts.
func OfferMetal(ctx context.Context, platform, tenants client.Client, hostNamespace string, ports []int) error {
	hosts := &corev1.Namespace{}
	if err := platform.Get(ctx, client.ObjectKey{Name: hostNamespace}, hosts); err != nil || metav1.HasAnnotation(hosts.ObjectMeta, infrastructure.AnnotationHostsFor) {
		return err
	}
	if err := platform.Create(ctx, metalClass(hostNamespace, ports)); client.IgnoreAlreadyExists(err) != nil {
		return err
	}
	if err := annotate(ctx, platform, hosts, infrastructure.AnnotationHostsFor, tenancy.LabelClass+"="+metalClassName); err != nil {
		return err
	}
	return awaitOffer(ctx, tenants, func(class fleet.OfferedClass) bool { return class.Name == metalClassName })
}

func metalClass(hostNamespace string, ports []int) *fleet.ShootClass {
	blueprint := &fleet.Blueprint{
		Recipe: fleet.Recipe{
			Template:  clusterapi.Template,
			Variables: fleet.Variables{"HOST_NAMESPACE": intstr.FromString(hostNamespace)},
			Parameters: []fleet.Parameter{
				{Name: "WORKER_MACHINE_COUNT", Default: intstr.FromInt32(2), Integer: &fleet.IntegerBounds{Minimum: 1, Maximum: 4}},
				{Name: "KUBERNETES_VERSION", Default: intstr.FromString("v1.35.2"), Choices: []string{"v1.35.2", "v1.36.3"}},
			},
			ReclaimPolicy: fleet.ReclaimDelete,
		},
		Shoot: fleet.ShootTemplate{Labels: map[string]string{"env": metalClassName}},
	}
	for i, port := range ports {
		blueprint.Slots = append(blueprint.Slots, fleet.Slot{Name: fmt.Sprint("endpoint-", i+1), Variables: fleet.Variables{"ENDPOINT_PORT": intstr.FromInt(port)}})
	}
	return tenantClass(metalClassName, "A new cluster on simulated hosts", fleet.ShootSource{Blueprint: blueprint})
}
