package baremetal

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrastructure "github.com/trellis-hub/trellis/api/infrastructure/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/kubeconfig"
	"github.com/trellis-hub/trellis/internal/names"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
)

const (
	// labelHostUID is put on the Node by its kubelet, from the metadata that Metal3 gives the host.
	labelHostUID = "metal3.io/uuid"
	nodeTimeout  = 10 * time.Second
	// nodePoll takes the place of a watch, which would cost a connection to every cluster.
	nodePoll = 5 * time.Second
)

// NodeSource gives the Nodes of a Cluster API cluster, which may have no Shoot.
type NodeSource func(ctx context.Context, cluster types.NamespacedName) (corev1client.NodeInterface, error)

// NodesByKubeconfig is the NodeSource that uses Cluster API's own kubeconfig of a cluster.
func NodesByKubeconfig(secrets *referenced.Reader) NodeSource {
	return func(ctx context.Context, cluster types.NamespacedName) (corev1client.NodeInterface, error) {
		key := types.NamespacedName{Namespace: cluster.Namespace, Name: cluster.Name + "-kubeconfig"}
		secret, err := secrets.Get(ctx, install.KindSecret, key)
		if err != nil {
			return nil, err
		}
		config, err := kubeconfig.Parse(secret.Data["value"], nil)
		if err != nil {
			return nil, fmt.Errorf("the Secret %s: %w", key, err)
		}
		core, err := corev1client.NewForConfig(config)
		if err != nil {
			return nil, err
		}
		return core.Nodes(), nil
	}
}

// identifyNode gives the Node its providerID first, since Cluster API looks for it once the machine has one.
func (p *pass) identifyNode(ctx context.Context) reconciler.Outcome {
	id := fmt.Sprintf("baremetal://%s/%s/%s", p.host.Namespace, names.Fit(p.host.Name, 128), p.object.Name)
	if p.cluster == nil {
		return p.awaitClusterAPI()
	}
	remote, cancel := context.WithTimeout(ctx, nodeTimeout)
	defer cancel()
	unreachable := func(err error) reconciler.Outcome {
		return reconciler.Waiting("WaitingForNode", "host %s is provisioned, and its cluster does not answer yet: %v", p.host.Name, err)
	}
	nodes, err := p.Nodes(remote, client.ObjectKeyFromObject(p.cluster))
	if err != nil {
		return unreachable(err)
	}
	selector := labelHostUID + "=" + string(p.host.UID)
	found, err := nodes.List(remote, metav1.ListOptions{LabelSelector: selector, Limit: 2})
	switch {
	case err != nil:
		return unreachable(err)
	case len(found.Items) == 0:
		return reconciler.Waiting("WaitingForNode", "host %s is provisioned, and no Node has the label %s; the kubelet must set it", p.host.Name, selector)
	case len(found.Items) > 1:
		return reconciler.Waiting("NodeConflict", "the Nodes %s and %s both have the label %s; delete the stale one", found.Items[0].Name, found.Items[1].Name, selector)
	}
	switch node := found.Items[0]; node.Spec.ProviderID {
	case id:
	case "":
		if _, err := nodes.Patch(remote, node.Name, types.MergePatchType, fmt.Appendf(nil, `{"spec": {"providerID": %q}}`, id), metav1.PatchOptions{}); err != nil {
			return unreachable(err)
		}
	default:
		return reconciler.Waiting("NodeConflict", "the Node %s has the providerID %s, which cannot change; if it is stale, delete it", node.Name, node.Spec.ProviderID)
	}
	if err := p.editSpec(ctx, func(spec *infrastructure.BareMetalMachineSpec) { spec.ProviderID = id }); err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	return reconciler.Proceed()
}
