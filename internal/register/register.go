// Package register adds a cluster to the fleet: it creates the hub's account in
// the cluster, and a Secret and a Shoot on the platform.
package register

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/kubeconfigfile"
	"github.com/trellis-hub/trellis/internal/retry"
	"github.com/trellis-hub/trellis/internal/rootaccount"
)

// Request says which cluster becomes which Shoot.
type Request struct {
	Shoot types.NamespacedName
	// From reaches the cluster as an administrator. Its credentials are not stored.
	From *kubeconfigfile.Context
	// Labels are added to those that the Shoot has.
	Labels map[string]string
	// AcceptNewCluster lets an existing Shoot lead to another cluster.
	AcceptNewCluster bool
	// ReadOnly gives the hub an account that can only read.
	ReadOnly bool
	// AcceptDemotion lets a managed Shoot become read-only.
	AcceptDemotion bool
}

// Result says what Register did.
type Result struct {
	Shoot *fleet.Shoot
	// Existed is true if the Shoot was registered before.
	Existed bool
	// Moved is true if it led to another cluster until now.
	Moved bool
	// ModeChanged is true if it was promoted or demoted.
	ModeChanged bool
	// Username is the hub's account in the cluster.
	Username string
}

// Register checks all that it can before it writes anything. It needs no running hub.
func Register(ctx context.Context, platform client.Client, req Request) (*Result, error) {
	r := &registration{Request: req, platform: platform}
	if err := r.check(ctx); err != nil {
		return nil, err
	}
	create := rootaccount.Create
	if req.ReadOnly {
		create = rootaccount.CreateReader
	}
	account, err := create(ctx, req.From.Config, req.Shoot)
	if err != nil {
		return nil, r.inCluster(err)
	}
	kubeconfig, err := r.prove(ctx, account.Token)
	if err != nil {
		return nil, errors.Join(err, account.Discard(ctx))
	}

	// From here on, an interrupt would leave more to clean up than finishing does.
	ctx = context.WithoutCancel(ctx)
	shoot, err := r.store(ctx, account, kubeconfig)
	if err != nil {
		return nil, err
	}
	if err := account.RevokeOlderTokens(ctx); err != nil {
		return nil, fmt.Errorf("the new token is in use, but an older one still works; register again: %w", r.inCluster(err))
	}
	if err := r.revokeOtherMode(ctx, account); err != nil {
		return nil, fmt.Errorf("the new account is in use, but earlier ones may still have rights; register again: %w", r.inCluster(err))
	}
	return &Result{Shoot: shoot, Existed: r.existing != nil, Moved: r.moved(), ModeChanged: r.changesMode(), Username: account.Username}, nil
}

// registration is one call of Register.
type registration struct {
	Request
	platform client.Client

	clusterID string
	// existing is nil for a new Shoot.
	existing *fleet.Shoot
	// secret keeps the resourceVersion that check saw, so that of two calls at
	// once, one fails before it revokes the token of the other.
	secret *corev1.Secret
}

// store undoes its work after a refusal. After any other failure the write may
// have happened, so every token stays valid until the next attempt.
func (r *registration) store(ctx context.Context, account *rootaccount.Account, kubeconfig []byte) (*fleet.Shoot, error) {
	secret, err := r.writeSecret(ctx, r.platform, kubeconfig)
	if refused(err) {
		return nil, errors.Join(err, account.Discard(ctx))
	}
	if err != nil {
		return nil, fmt.Errorf("%w; register again", err)
	}
	shoot, err := r.writeShoot(ctx, r.platform)
	if refused(err) && r.secret.UID == "" {
		return nil, errors.Join(err, r.platform.Delete(ctx, secret), account.Discard(ctx))
	}
	if err != nil {
		return nil, fmt.Errorf("%w; register again", err)
	}
	return shoot, nil
}

func refused(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && status.Status().Code < http.StatusInternalServerError
}

func (r *registration) writeSecret(ctx context.Context, c client.Client, kubeconfig []byte) (secret *corev1.Secret, err error) {
	secret = r.secret.DeepCopy()
	metav1.SetMetaDataLabel(&secret.ObjectMeta, fleet.LabelCredentialFor, r.Shoot.Name)
	if delete(secret.Annotations, fleet.AnnotationReadOnly); r.ReadOnly {
		metav1.SetMetaDataAnnotation(&secret.ObjectMeta, fleet.AnnotationReadOnly, "true")
	}
	secret.Data = map[string][]byte{fleet.KubeconfigKey: kubeconfig}
	if secret.UID == "" {
		err = c.Create(ctx, secret)
	} else {
		err = c.Update(ctx, secret)
	}
	if err != nil {
		return nil, fmt.Errorf("writing Secret %s: %w", client.ObjectKeyFromObject(secret), err)
	}
	return secret, nil
}

func (r *registration) writeShoot(ctx context.Context, c client.Client) (shoot *fleet.Shoot, err error) {
	err = retry.OnConflict(func() error {
		shoot = &fleet.Shoot{ObjectMeta: metav1.ObjectMeta{Namespace: r.Shoot.Namespace, Name: r.Shoot.Name}}
		_, err := controllerutil.CreateOrUpdate(ctx, c, shoot, func() error {
			if shoot.Labels == nil {
				shoot.Labels = map[string]string{}
			}
			maps.Copy(shoot.Labels, r.Labels)
			metav1.SetMetaDataAnnotation(&shoot.ObjectMeta, fleet.AnnotationClusterID, r.clusterID)
			if r.ReadOnly {
				shoot.Spec.Mode = fleet.ModeReadOnly
			} else if shoot.IsReadOnly() {
				shoot.Spec.Mode = fleet.ModeManaged
			}
			shoot.Spec.Connection = fleet.Connection{Kubeconfig: &fleet.KubeconfigConnection{
				SecretRef: fleet.SecretKeyReference{Reference: common.Reference{Name: r.secret.Name}, Key: fleet.KubeconfigKey},
			}}
			return nil
		})
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("writing Shoot %s: %w", r.Shoot, err)
	}
	return shoot, nil
}

// inCluster keeps the cluster's errors apart from the platform's.
func (r *registration) inCluster(err error) error {
	return &ClusterError{From: r.From, Err: err}
}

// ClusterError is a failure in the cluster that is being registered.
type ClusterError struct {
	From *kubeconfigfile.Context
	Err  error
}

func (e *ClusterError) Error() string {
	return fmt.Sprintf("%s: context %q: %v", e.From.File, e.From.Name, e.Err)
}

func (e *ClusterError) Unwrap() error { return e.Err }
