// Package demand creates, hands over and deletes each shoot's ControllerInstallations.
package demand

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/offers"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/requeue"
)

const reportedObstacles = 3

// Options are the controller's settings.
type Options struct {
	Workers int
}

// controller works by shoot, but owns no more of a Shoot than one condition, so it has no finalizer there.
type controller struct {
	*reconciler.Controller
}

// Setup adds the controller to the fleet manager.
func Setup(manager mcmanager.Manager, options Options) error {
	c := controller{reconciler.New(manager, "demand")}
	c.Handle(c.reconcile)
	c.watch()
	return c.Register(options.Workers)
}

func (c controller) reconcile(ctx context.Context, key types.NamespacedName) (time.Duration, error) {
	state, err := offers.StateOf(ctx, c.Client, key)
	if err != nil || state.Shoot != nil && reconciler.IsPaused(state.Shoot) {
		return 0, err
	}
	all, err := offers.All(ctx, c.Client)
	if err != nil {
		return 0, err
	}
	decision := demand.Decide(state, all)
	if err := c.carryOut(ctx, decision); err != nil || state.Shoot == nil {
		return 0, err
	}
	return requeue.Stable.Longest, client.IgnoreNotFound(c.report(ctx, state.Shoot, decision))
}

// carryOut adds before it takes away, and takes nothing away if adding has failed.
func (c controller) carryOut(ctx context.Context, decision *demand.Decision) error {
	var err error
	for _, installation := range decision.Create {
		err = errors.Join(err, client.IgnoreAlreadyExists(c.Client.Create(ctx, installation)))
	}
	for i := 0; i < len(decision.Update) && err == nil; i++ {
		err = client.IgnoreNotFound(c.Client.Update(ctx, decision.Update[i]))
	}
	for i := 0; i < len(decision.Delete) && err == nil; i++ {
		// The decision holds only for the state that it was made from.
		installation := decision.Delete[i].DeepCopy()
		err = client.IgnoreNotFound(c.Client.Delete(ctx, installation, client.Preconditions{UID: &installation.UID, ResourceVersion: &installation.ResourceVersion}))
	}
	return err
}

func (c controller) report(ctx context.Context, cached *fleet.Shoot, decision *demand.Decision) error {
	served := reconciler.Done("Served", "everything that the shoot should have has an installation")
	if obstacles := decision.Obstacles(); len(obstacles) > 0 {
		message := obstacles[0].Message
		for _, obstacle := range obstacles[1:min(len(obstacles), reportedObstacles)] {
			message += ". Also: " + obstacle.Message
		}
		if more := len(obstacles) - reportedObstacles; more > 0 {
			message += fmt.Sprintf(". `trellis why %s` shows %d more", cached.Name, more)
		}
		served = reconciler.Waiting(obstacles[0].Reason, "%s", message)
	}
	shoot := cached.DeepCopy()
	reconciler.Report(shoot, fleet.ConditionDemandServed, served)
	return reconciler.PatchStatus(ctx, c.Client, cached.DeepCopy(), shoot)
}
