// Package onboarding prepares a separate onboarding cluster: it creates the hub's
// account and the tenants' role there, and that account's kubeconfig on the platform.
package onboarding

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/kubeconfigfile"
	"github.com/trellis-hub/trellis/internal/register"
)

// DefaultSecret is the usual name of the kubeconfig Secret, in the hub's namespace.
const DefaultSecret = "trellis-onboarding"

// Request says which cluster to prepare.
type Request struct {
	// From reaches the cluster as an administrator. Its credentials are not stored.
	From *kubeconfigfile.Context
	// Objects are those that the function of that name returns.
	Objects []client.Object
	// Secret names the kubeconfig Secret on the platform.
	Secret string
	// DryRun stops after the checks.
	DryRun bool
}

// Result says what Prepare did.
type Result struct {
	// Written names the objects of the onboarding cluster that were created or corrected.
	Written []string
	// NewKubeconfig is true if the platform's Secret was written, which a running hub does not notice.
	NewKubeconfig bool
}

// Prepare tries every write as a dry run before it makes one. It needs neither a hub nor
// its CRDs, and can be repeated: the token stays the same, and only what differs is written.
func Prepare(ctx context.Context, platform client.Client, req Request) (*Result, error) {
	config := rest.CopyConfig(req.From.Config)
	config.QPS = -1
	cluster, err := client.New(config, client.Options{FieldOwner: manager})
	p := &preparation{Request: req, platform: platform, cluster: cluster}
	if err != nil {
		return nil, p.inCluster(err)
	}
	if err := p.check(ctx); err != nil || req.DryRun {
		return &Result{}, err
	}

	result := &Result{}
	for _, object := range req.Objects {
		changed, err := write(ctx, cluster, object)
		if err != nil {
			return nil, p.inCluster(err)
		}
		if changed {
			result.Written = append(result.Written, describe(object))
		}
	}
	kubeconfig, err := p.provenKubeconfig(ctx)
	if err != nil {
		return nil, p.inCluster(err)
	}
	for _, object := range p.onPlatform(kubeconfig) {
		changed, err := write(ctx, platform, object)
		if err != nil {
			return nil, fmt.Errorf("on the platform cluster: %w", err)
		}
		result.NewKubeconfig = result.NewKubeconfig || changed
	}
	return result, nil
}

// Write makes or corrects objects of that cluster, and no kubeconfig.
func Write(ctx context.Context, cluster client.Client, objects []client.Object) error {
	for _, object := range objects {
		if _, err := write(ctx, cluster, object); err != nil {
			return err
		}
	}
	return nil
}

// preparation is one call of Prepare.
type preparation struct {
	Request
	platform, cluster client.Client
	clusterID         types.UID
}

func (p *preparation) check(ctx context.Context) (err error) {
	if p.clusterID, err = identify(ctx, p.cluster); err != nil {
		return p.inCluster(err)
	}
	platformID, err := identify(ctx, p.platform)
	if err != nil {
		return fmt.Errorf("on the platform cluster: %w", err)
	}
	if platformID == p.clusterID {
		return p.inCluster(errors.New("this is the platform cluster; one cluster that plays both roles needs no init, only the hub's chart"))
	}
	for _, object := range p.Objects {
		if err := rehearse(ctx, p.cluster, object); err != nil {
			return p.inCluster(err)
		}
	}
	for _, object := range p.onPlatform(nil) {
		if err := rehearse(ctx, p.platform, object); err != nil {
			return fmt.Errorf("on the platform cluster: %w", err)
		}
	}
	return nil
}

func (p *preparation) onPlatform(kubeconfig []byte) []client.Object {
	return []client.Object{
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: common.HubNamespace}},
		&corev1.Secret{ObjectMeta: metadata(common.HubNamespace, p.Secret), Type: corev1.SecretTypeOpaque, Data: map[string][]byte{fleet.KubeconfigKey: kubeconfig}},
	}
}

// inCluster keeps the onboarding cluster's errors apart from the platform's.
func (p *preparation) inCluster(err error) error {
	return &register.ClusterError{From: p.From, Err: err}
}

func identify(ctx context.Context, c client.Reader) (types.UID, error) {
	var namespace corev1.Namespace
	if err := c.Get(ctx, client.ObjectKey{Name: metav1.NamespaceSystem}, &namespace); err != nil {
		return "", fmt.Errorf("reading the namespace kube-system: %w", err)
	}
	return namespace.UID, nil
}
