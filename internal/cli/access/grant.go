package access

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/clusteraccess"
	"github.com/trellis-hub/trellis/internal/mirror"
	"github.com/trellis-hub/trellis/internal/platform"
	"github.com/trellis-hub/trellis/internal/view/state"
)

// Kind is an operator's or a tenant's way to ask for access.
type Kind interface {
	*fleet.AccessRequest | *fleet.AccessClaim
	client.Object
	CommonStatus() *common.Status
}

// Facts are what both kinds have.
type Facts struct {
	// Target names the Shoot or the ShootClaim.
	Target                    string
	SecretRef                 *common.Reference
	ExpiresAt, TokenExpiresAt *metav1.Time

	kind  string
	empty client.ObjectList
}

// FactsOf reads a request or a claim.
func FactsOf[T Kind](asked T) Facts {
	if claim, isClaim := client.Object(asked).(*fleet.AccessClaim); isClaim {
		return Facts{claim.Spec.ShootClaimRef.Name, claim.Status.SecretRef, claim.Status.ExpiresAt, claim.Status.TokenExpiresAt, "AccessClaim", &fleet.AccessClaimList{}}
	}
	request, _ := client.Object(asked).(*fleet.AccessRequest)
	return Facts{request.Spec.ShootRef.Name, request.Status.SecretRef, request.Status.ExpiresAt, request.Status.TokenExpiresAt, "AccessRequest", &fleet.AccessRequestList{}}
}

// Grant creates a request, and returns it with its kubeconfig once it is Ready.
// If that fails it deletes the request, so that no access appears later unnoticed.
func Grant[T Kind](ctx context.Context, p *platform.Platform, request T) (T, []byte, error) {
	switch caller, err := clusteraccess.Caller(ctx, p); {
	case err != nil:
		return nil, nil, err
	case caller != "":
		request.SetAnnotations(labels.Merge(request.GetAnnotations(), labels.Set{common.AnnotationRequester: caller}))
	}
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
func RevokeCommand[T Kind](request T) string {
	return fmt.Sprintf("kubectl delete %s %s -n %s", strings.ToLower(FactsOf(request).kind), request.GetName(), request.GetNamespace())
}

func await[T Kind](ctx context.Context, p *platform.Platform, created T) (request T, err error) {
	m, facts := mirror.New(p.Watcher), FactsOf(created)
	requests := mirror.Add(m, created, facts.empty, mirror.Named(client.ObjectKeyFromObject(created)))
	verdict := state.Verdict{State: state.Pending}
	err = m.Until(ctx, func() (bool, error) {
		if request = requests.One(); request == nil || request.GetDeletionTimestamp() != nil {
			return false, fmt.Errorf("the %s %s was deleted", facts.kind, created.GetName())
		}
		verdict = state.Of(request)
		if verdict.State == state.Failed || verdict.Reason == fleet.ReasonExpired {
			return false, fmt.Errorf("no access to %s: %s", facts.Target, verdict.Cause())
		}
		return verdict.State == state.Ready, nil
	})
	switch {
	case !errors.Is(err, context.DeadlineExceeded):
		return request, err
	case verdict.State == state.Pending:
		return nil, errors.New("timed out, and the request has no status: is a hub running?")
	}
	return nil, fmt.Errorf("timed out waiting for access to %s: %s", facts.Target, verdict.Cause())
}

func readKubeconfig[T Kind](ctx context.Context, c client.Reader, request T) ([]byte, error) {
	facts := FactsOf(request)
	if facts.SecretRef == nil {
		return nil, fmt.Errorf("the %s %s is Ready but has no status.secretRef", facts.kind, request.GetName())
	}
	key := client.ObjectKey{Namespace: request.GetNamespace(), Name: facts.SecretRef.Name}
	var secret corev1.Secret
	if err := c.Get(ctx, key, &secret); err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	if len(secret.Data[fleet.KubeconfigKey]) == 0 {
		return nil, fmt.Errorf("the Secret %s has no key %s", key, fleet.KubeconfigKey)
	}
	return secret.Data[fleet.KubeconfigKey], nil
}
