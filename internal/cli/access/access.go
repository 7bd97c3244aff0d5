// Package access gets a kubeconfig for a shoot through an AccessRequest.
package access

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/cli/platform"
	"github.com/trellis-hub/trellis/internal/cli/state"
	"github.com/trellis-hub/trellis/internal/mirror"
)

// NewRequest asks for ClusterRoles, bound in one namespace of the shoot or, if
// that is empty, everywhere. It picks the name itself, since kubectl cannot
// apply an object that has only generateName.
func NewRequest(shoot client.ObjectKey, roles []string, inNamespace string, ttl time.Duration) *fleet.AccessRequest {
	request := &fleet.AccessRequest{
		ObjectMeta: metav1.ObjectMeta{Namespace: shoot.Namespace, Name: fmt.Sprintf("%.54s-%s", shoot.Name, rand.String(8))},
		Spec:       fleet.AccessRequestSpec{ShootRef: common.Reference{Name: shoot.Name}, TTL: &metav1.Duration{Duration: ttl}},
	}
	for _, role := range roles {
		request.Spec.RoleRefs = append(request.Spec.RoleRefs, fleet.RoleReference{Kind: "ClusterRole", Name: role, Namespace: inNamespace})
	}
	return request
}

// Check fails if a request could not be created, or its Shoot does not exist. It writes nothing.
func Check(ctx context.Context, p *platform.Platform, request *fleet.AccessRequest) error {
	key := client.ObjectKey{Namespace: request.Namespace, Name: request.Spec.ShootRef.Name}
	shoot, err := platform.Find[fleet.Shoot](ctx, p, key)
	switch {
	case err != nil:
		return err
	case shoot == nil:
		if err := p.RequireNamespace(ctx); err != nil {
			return err
		}
		return fmt.Errorf("there is no Shoot %q in namespace %s: `trellis status -A` lists all shoots", key.Name, key.Namespace)
	case shoot.DeletionTimestamp != nil:
		return fmt.Errorf("the Shoot %s is being deleted", key)
	}
	return p.Create(ctx, request.DeepCopy(), client.DryRunAll)
}

// Grant creates a request, and returns it with its kubeconfig once it is Ready.
// If that fails it deletes the request, so that no access appears later unnoticed.
func Grant(ctx context.Context, p *platform.Platform, request *fleet.AccessRequest) (*fleet.AccessRequest, []byte, error) {
	lasting := context.WithoutCancel(ctx)
	if err := p.Create(lasting, request); err != nil {
		return nil, nil, err
	}
	granted, err := await(ctx, p, request)
	var kubeconfig []byte
	if err == nil {
		kubeconfig, err = readKubeconfig(ctx, p, granted)
	}
	if err == nil {
		return granted, kubeconfig, nil
	}
	if cleanup := client.IgnoreNotFound(p.Delete(lasting, request)); cleanup != nil {
		return nil, nil, fmt.Errorf("%w\nThe request is left, and cannot be deleted (%s): run `%s`", err, cleanup.Error(), RevokeCommand(request))
	}
	return nil, nil, err
}

// RevokeCommand ends the access that a request gives.
func RevokeCommand(request *fleet.AccessRequest) string {
	return fmt.Sprintf("kubectl delete accessrequest %s -n %s", request.Name, request.Namespace)
}

func await(ctx context.Context, p *platform.Platform, created *fleet.AccessRequest) (request *fleet.AccessRequest, err error) {
	m := mirror.New(p.Watcher)
	requests := mirror.Add(m, &fleet.AccessRequest{}, &fleet.AccessRequestList{}, mirror.Named(client.ObjectKeyFromObject(created)))
	verdict := state.Verdict{State: state.Pending}
	err = m.Until(ctx, func() (bool, error) {
		if request = requests.One(); request == nil || request.DeletionTimestamp != nil {
			return false, fmt.Errorf("the AccessRequest %s was deleted", created.Name)
		}
		verdict = state.Of(request)
		if verdict.State == state.Failed || verdict.Reason == fleet.ReasonExpired {
			return false, fmt.Errorf("no access to %s: %s", created.Spec.ShootRef.Name, verdict.Cause())
		}
		return verdict.State == state.Ready, nil
	})
	switch {
	case !errors.Is(err, context.DeadlineExceeded):
		return request, err
	case verdict.State == state.Pending:
		return nil, errors.New("timed out, and the request has no status: is a hub running?")
	}
	return nil, fmt.Errorf("timed out waiting for access to %s: %s", created.Spec.ShootRef.Name, verdict.Cause())
}

func readKubeconfig(ctx context.Context, c client.Reader, request *fleet.AccessRequest) ([]byte, error) {
	if request.Status.SecretRef == nil {
		return nil, fmt.Errorf("the AccessRequest %s is Ready but has no status.secretRef", request.Name)
	}
	key := client.ObjectKey{Namespace: request.Namespace, Name: request.Status.SecretRef.Name}
	var secret corev1.Secret
	if err := c.Get(ctx, key, &secret); err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	if len(secret.Data[fleet.KubeconfigKey]) == 0 {
		return nil, fmt.Errorf("the Secret %s has no key %s", key, fleet.KubeconfigKey)
	}
	return secret.Data[fleet.KubeconfigKey], nil
}
