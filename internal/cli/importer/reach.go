package importer

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/cli/access"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/drift"
	"github.com/trellis-hub/trellis/internal/kubeconfig"
	"github.com/trellis-hub/trellis/internal/platform"
	"github.com/trellis-hub/trellis/internal/register"
	"github.com/trellis-hub/trellis/internal/rootaccount"
)

// accessTTL ends the access of a run that is killed.
const accessTTL = 15 * time.Minute

const ownKubeconfig = "give a kubeconfig of your own with --from-kubeconfig"

// way reaches shoots: by the user's contexts if there are any, and else by the platform's means.
type way struct {
	Options
	platform *platform.Platform
	// byIdentity holds the contexts that answered, and silent says why the others did not.
	byIdentity map[string][]*rest.Config
	silent     []string
}

// newWay matches contexts by the cluster that they lead to, since their names say nothing.
func newWay(ctx context.Context, p *platform.Platform, options Options) *way {
	w := &way{Options: options, platform: p, byIdentity: map[string][]*rest.Config{}}
	var mu sync.Mutex
	var workers errgroup.Group
	workers.SetLimit(register.Parallel)
	for _, entry := range options.Contexts {
		workers.Go(func() error {
			identity, err := "", entry.Err
			if err == nil {
				identity, err = rootaccount.Identify(ctx, entry.Context.Config)
			}
			mu.Lock()
			defer mu.Unlock()
			if err != nil {
				w.silent = append(w.silent, fmt.Sprintf("%s (%v)", entry.Name, err))
			} else {
				w.byIdentity[identity] = append(w.byIdentity[identity], entry.Context.Config)
			}
			return nil
		})
	}
	_ = workers.Wait()
	return w
}

// visit calls work with a client of a shoot, and then gives up any access that it asked for.
func (w *way) visit(ctx context.Context, shoot *fleet.Shoot, work func(client.Client) error) (err error) {
	if shoot.AcceptedClusterID() == "" {
		return errors.New("the hub has never reached it, so its identity is unknown")
	}
	if len(w.Contexts) > 0 {
		return w.visitAsUser(shoot, work)
	}
	var data []byte
	if shoot.IsReadOnly() {
		data, err = w.stored(ctx, shoot)
	} else {
		request := readRequest(shoot)
		if data, err = w.grant(ctx, shoot, request); err == nil {
			defer func() {
				if left := client.IgnoreNotFound(w.platform.Delete(context.WithoutCancel(ctx), request)); left != nil {
					err = errors.Join(err, fmt.Errorf("%w: run `%s`", left, access.RevokeCommand(request)))
				}
			}()
		}
	}
	var config *rest.Config
	if err == nil {
		// A kubeconfig from the platform must not run programs or read files on this machine.
		config, err = kubeconfig.Parse(data, nil)
	}
	var identity string
	if err == nil {
		config.Timeout = w.RequestTimeout
		identity, err = rootaccount.Identify(ctx, config)
	}
	switch {
	case err != nil:
		return fmt.Errorf("%w; or %s", err, ownKubeconfig)
	case identity != shoot.AcceptedClusterID():
		return fmt.Errorf("from this machine, %s leads to another cluster; %s", config.Host, ownKubeconfig)
	}
	return connect(config, work)
}

func (w *way) visitAsUser(shoot *fleet.Shoot, work func(client.Client) error) error {
	err := errors.New("no context of --from-kubeconfig leads to this cluster")
	if len(w.silent) > 0 {
		err = fmt.Errorf("%w; these did not answer: %s", err, display.Some(w.silent))
	}
	// Of several contexts for a cluster, only some may read Secrets.
	for _, config := range w.byIdentity[shoot.AcceptedClusterID()] {
		if err = connect(config, work); err == nil {
			break
		}
	}
	return err
}

func connect(config *rest.Config, work func(client.Client) error) error {
	config = rest.CopyConfig(config)
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	c, err := client.New(config, client.Options{})
	if err != nil {
		return err
	}
	return work(c)
}

// stored returns the hub's own credential, since no account can be made on a read-only shoot.
func (w *way) stored(ctx context.Context, shoot *fleet.Shoot) ([]byte, error) {
	direct, secret := shoot.Spec.Connection.Kubeconfig, &corev1.Secret{}
	if direct == nil {
		return nil, errors.New("it is read-only and has no stored kubeconfig, so the hub has no access to give: make it Managed")
	}
	if err := w.platform.Get(ctx, client.ObjectKey{Namespace: shoot.Namespace, Name: direct.SecretRef.Name}, secret); err != nil {
		return nil, fmt.Errorf("reading its kubeconfig: %w", err)
	}
	return secret.Data[direct.SecretRef.Key], nil
}

func (w *way) grant(ctx context.Context, shoot *fleet.Shoot, request *fleet.AccessRequest) ([]byte, error) {
	if ready := shoot.Status.Current(common.ConditionReady, shoot.Generation); ready != nil && ready.Status == metav1.ConditionFalse && ready.Reason != "Connecting" {
		return nil, fmt.Errorf("it is not ready (%s): mend that", ready.Reason)
	}
	if w.HubTimeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, w.HubTimeout)
		defer cancel()
	}
	_, data, err := access.Grant(ctx, w.platform, request)
	return data, err
}

func readRequest(shoot *fleet.Shoot) *fleet.AccessRequest {
	request := access.NewRequest(client.ObjectKeyFromObject(shoot), nil, "", accessTTL)
	request.Name = access.NewName("import-" + shoot.Name)
	groups := []string{drift.FluxHelmGroup, groupFluxSource}
	for _, among := range searched {
		groups = append(groups, among.group)
	}
	request.Spec.Permissions = []fleet.Permission{{Rules: []rbacv1.PolicyRule{
		{APIGroups: []string{corev1.GroupName}, Resources: []string{"namespaces", "secrets"}, Verbs: []string{"get"}},
		{APIGroups: groups, Resources: []string{rbacv1.ResourceAll}, Verbs: []string{"list"}},
	}}}
	return request
}
