package register

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/kubeconfigfile"
	"github.com/trellis-hub/trellis/internal/rootaccount"
)

// ErrDuplicate means that another Shoot stands for the cluster.
var ErrDuplicate = errors.New("this cluster is already registered")

var errLeaving = errors.New("being deleted: try again once it is gone")

// check reads both clusters, and tries the platform's writes as a dry run.
func (r *registration) check(ctx context.Context) error {
	if err := checkAddress(r.From); err != nil {
		return err
	}
	shoots, err := r.listShoots(ctx)
	if err != nil {
		return fmt.Errorf("listing Shoots: %w", err)
	}
	if r.clusterID, err = rootaccount.Identify(ctx, r.From.Config); err != nil {
		return r.inCluster(err)
	}
	if err := r.checkIdentity(shoots); err != nil {
		return err
	}
	if err := r.chooseSecret(ctx); err != nil {
		return err
	}
	if err := r.checkMode(); err != nil {
		return err
	}
	dryRun := client.NewDryRunClient(r.platform)
	if _, err := r.writeSecret(ctx, dryRun, nil); err != nil {
		return err
	}
	_, err = r.writeShoot(ctx, dryRun)
	return err
}

func checkAddress(from *kubeconfigfile.Context) error {
	if !strings.HasPrefix(from.Config.Host, "https://") {
		return &ClusterError{From: from, Err: fmt.Errorf("the server %s is not an https:// address, so the hub would not send it a token", from.Config.Host)}
	}
	return nil
}

// listShoots settles for one namespace if it must: the hub refuses a duplicate in any case.
func (r *registration) listShoots(ctx context.Context) ([]fleet.Shoot, error) {
	var shoots fleet.ShootList
	err := r.platform.List(ctx, &shoots)
	if apierrors.IsForbidden(err) {
		err = r.platform.List(ctx, &shoots, client.InNamespace(r.Shoot.Namespace))
	}
	return shoots.Items, err
}

func (r *registration) checkIdentity(shoots []fleet.Shoot) error {
	for i := range shoots {
		shoot := &shoots[i]
		switch key := client.ObjectKeyFromObject(shoot); {
		case key == r.Shoot:
			r.existing = shoot
		case shoot.AcceptedClusterID() != r.clusterID:
		case shoot.DeletionTimestamp != nil:
			return fmt.Errorf("%w as Shoot %s, which is %w", ErrDuplicate, key, errLeaving)
		default:
			return fmt.Errorf("%w as Shoot %s: register it under that name, or delete that Shoot first", ErrDuplicate, key)
		}
	}
	switch {
	case r.existing != nil && r.existing.DeletionTimestamp != nil:
		return fmt.Errorf("the Shoot %s is being deleted: try again once it is gone", r.Shoot)
	case r.moved() && !r.AcceptNewCluster:
		return fmt.Errorf("the Shoot %s stands for the cluster %s, but context %q of %s leads to the cluster %s: if that one replaces it, add --accept-new-cluster",
			r.Shoot, r.existing.AcceptedClusterID(), r.From.Name, r.From.File, r.clusterID)
	}
	return nil
}

func (r *registration) moved() bool {
	if r.existing == nil {
		return false
	}
	accepted := r.existing.AcceptedClusterID()
	return accepted != "" && accepted != r.clusterID
}

// chooseSecret prefers a Secret that an earlier call wrote, then the Shoot's own name.
func (r *registration) chooseSecret(ctx context.Context) error {
	candidates := rootaccount.SecretNames(r.Shoot.Name)
	for _, name := range candidates {
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: r.Shoot.Namespace, Name: name}}
		err := r.platform.Get(ctx, client.ObjectKeyFromObject(secret), secret)
		switch {
		case apierrors.IsNotFound(err):
			if r.secret == nil {
				r.secret = secret
			}
		case err != nil:
			return fmt.Errorf("reading Secret %s/%s: %w", r.Shoot.Namespace, name, err)
		case secret.Labels[fleet.LabelCredentialFor] == r.Shoot.Name && secret.DeletionTimestamp == nil:
			r.secret = secret
			return nil
		}
	}
	if r.secret == nil {
		return fmt.Errorf("the Secrets %s in namespace %s belong to something else: choose another name", strings.Join(candidates, " and "), r.Shoot.Namespace)
	}
	return nil
}
