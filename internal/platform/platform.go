// Package platform connects commands to the platform cluster.
package platform

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/kubeconfigfile"
	"github.com/trellis-hub/trellis/internal/register"
	"github.com/trellis-hub/trellis/internal/scheme"
)

// fieldManager owns the fields that commands write.
const fieldManager = "trellis-cli"

// Platform is a client of the platform cluster whose requests have a timeout.
type Platform struct {
	client.Client
	// Watcher has none.
	Watcher client.WithWatch
	// Namespace is that of -n or of the context.
	Namespace string

	// Tenant means that the cluster is the onboarding one.
	Tenant bool

	where string
}

// Connect makes no request yet. The server's warnings go to warnings.
func Connect(from *kubeconfigfile.Context, timeout time.Duration, warnings io.Writer) (*Platform, error) {
	config := rest.CopyConfig(from.Config)
	config.QPS = -1
	config.UserAgent = fieldManager
	config.WarningHandler = rest.NewWarningWriter(warnings, rest.WarningWriterOptions{Deduplicate: true})
	bounded := rest.CopyConfig(config)
	bounded.Timeout = timeout

	c, err := client.New(bounded, client.Options{Scheme: scheme.New(), FieldOwner: fieldManager})
	if err != nil {
		return nil, err
	}
	watcher, err := client.NewWithWatch(config, client.Options{Scheme: c.Scheme(), Mapper: c.RESTMapper()})
	if err != nil {
		return nil, err
	}
	where := fmt.Sprintf("%s (context %q of %s)", config.Host, from.Name, from.File)
	return &Platform{Client: c, Watcher: watcher, Namespace: from.Namespace, where: where}, nil
}

// RequireNamespace fails if p.Namespace is known not to exist.
func (p *Platform) RequireNamespace(ctx context.Context) error {
	err := p.Get(ctx, client.ObjectKey{Name: p.Namespace}, &corev1.Namespace{})
	switch {
	case apierrors.IsNotFound(err):
		return fmt.Errorf("the namespace %q does not exist on the platform cluster: choose another with -n, or run `kubectl create namespace %s`", p.Namespace, p.Namespace)
	case apierrors.IsForbidden(err):
		return nil
	}
	return err
}

// Explain rewords the failures that mean the wrong cluster, or none.
func (p *Platform) Explain(err error) error {
	var elsewhere *register.ClusterError
	if errors.As(err, &elsewhere) || errors.Is(err, context.Canceled) {
		return err
	}
	role := "platform"
	if p.Tenant {
		role = "onboarding"
	}
	if meta.IsNoMatchError(err) && p.Tenant {
		return fmt.Errorf("the cluster at %s does not have Trellis's kinds for tenants: choose the onboarding cluster with --kubeconfig or --context", p.where)
	}
	if meta.IsNoMatchError(err) {
		return fmt.Errorf("the cluster at %s does not have Trellis's CRDs: choose the platform cluster with --kubeconfig or --context, or start `trellis hub` there, which applies them", p.where)
	}
	if apierrors.IsUnauthorized(err) {
		return fmt.Errorf("the %s cluster at %s does not accept these credentials: log in again", role, p.where)
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("cannot reach the %s cluster at %s: %w", role, p.where, request.Err)
	}
	return err
}
