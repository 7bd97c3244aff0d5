package installer

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/chartstore"
)

// heldByInstall is the value of the paused annotation while Write holds a registration.
const heldByInstall = "by-trellis-install"

// Write makes the change, and returns both objects. It writes only what differs.
func (c *Change) Write(ctx context.Context) ([]client.Object, error) {
	if err := c.storeChart(ctx); err != nil {
		return nil, err
	}
	// An interrupt must not come between the hold and its release.
	ctx = context.WithoutCancel(ctx)
	held := c.needsHold()
	if held {
		if err := c.hold(ctx); err != nil {
			return nil, err
		}
	}
	err := c.writePair(ctx)
	if err != nil && held {
		return nil, fmt.Errorf("%s stays paused until this command is run again and succeeds: %s", c.registration.Name, c.platform.Explain(err).Error())
	}
	return []client.Object{c.after.deployment, c.after.registration}, err
}

func (c *Change) storeChart(ctx context.Context) error {
	if c.archive == nil {
		return nil
	}
	store := chartstore.New(c.platform, common.HubNamespace)
	// Put always writes, to keep the chart from being pruned. One that is in use needs no such help.
	if before := c.before.deployment; before != nil && before.Status.Chart != nil && before.Status.Chart.Digest == c.archive.Digest || !c.deploymentChanges() {
		if _, err := store.Get(ctx, c.archive.Digest); !errors.Is(err, chartstore.ErrNotFound) {
			return err
		}
	}
	return store.Put(ctx, c.archive)
}

// needsHold is true if the new deployment could otherwise reach the old selection, or go at the old pace.
func (c *Change) needsHold() bool {
	return (c.selectorChanges() || c.paceChanges()) && c.deploymentChanges() &&
		c.before.registration.Spec.Deployment.DeploymentRef.Name == c.deployment.Name &&
		!common.HasFlag(c.before.registration, common.AnnotationPaused)
}

// hold pauses the registration as the manager that applies it next. That apply
// then ends the pause and changes the selector in one write, even in a later run.
func (c *Change) hold(ctx context.Context) error {
	held := c.registration.DeepCopy()
	held.Spec.Deployment.ShootSelector = c.before.registration.Spec.Deployment.ShootSelector
	metav1.SetMetaDataAnnotation(&held.ObjectMeta, common.AnnotationPaused, heldByInstall)
	_, err := apply(ctx, c.platform, held)
	return err
}

func (c *Change) writePair(ctx context.Context) error {
	deployment, err := c.writeDeployment(ctx)
	if err != nil {
		return err
	}
	registration := c.before.registration
	if c.registrationChanges() {
		if registration, err = apply(ctx, c.platform, c.registration); err != nil {
			return err
		}
	}
	c.after = pair{deployment, registration}
	return nil
}

func (c *Change) writeDeployment(ctx context.Context) (*install.ControllerDeployment, error) {
	if !c.deploymentChanges() {
		return c.before.deployment, nil
	}
	exact := c.exact()
	if c.before.deployment == nil || !c.changesForm() && equality.Semantic.DeepEqual(exact.Spec, c.after.deployment.Spec) {
		return apply(ctx, c.platform, c.deployment)
	}
	// An apply cannot remove another writer's fields.
	return update(ctx, c.platform, exact)
}
