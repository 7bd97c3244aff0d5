package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/lookup"
	"github.com/trellis-hub/trellis/internal/platform"
	"github.com/trellis-hub/trellis/internal/retry"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

type offerCommand struct {
	*app
	to string
}

func newOffer(a *app) *cobra.Command {
	c := &offerCommand{app: a}
	cmd := &cobra.Command{
		Use:     "offer SHOOT",
		GroupID: groupFleet,
		Short:   "Let tenants claim a shoot again",
		Long: `Put a shoot that a tenant has given up back into its pool, or reserve a shoot for one tenant.

The hub has revoked the access that it gave. It has not removed what the tenant
made in the cluster, such as workloads, Secrets and accounts of their own.`,
		Example: `  trellis offer dev-1
  trellis offer dev-1 --to team-b`,
		Args: arguments("SHOOT"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkLabel("--to", c.to); err != nil {
				return usageError(cmd, err)
			}
			return c.onShoot(args[0], func(p *platform.Platform, name string) error {
				return retry.OnConflict(func() error { return c.run(cmd.Context(), p, name) })
			})
		},
	}
	cmd.Flags().StringVar(&c.to, "to", "", "the one tenant `namespace` that may get it")
	return cmd
}

func (c *offerCommand) run(ctx context.Context, p *platform.Platform, name string) error {
	key, bindings := client.ObjectKey{Namespace: p.Namespace, Name: name}, &fleet.ShootBindingList{}
	shoot, err := lookup.Find[fleet.Shoot](ctx, p, key)
	if err == nil {
		err = p.List(ctx, bindings)
	}
	if err != nil {
		return err
	}
	if shoot == nil {
		return noShoot(name, p.Namespace)
	}
	before, stale := shoot.DeepCopy(), tenancy.Marks(shoot)
	for i := range bindings.Items {
		binding := &bindings.Items[i]
		if !tenancy.Holds(binding, shoot) {
			continue
		}
		if delete(stale, binding.Name); binding.Spec.Seat.Tenancy != fleet.TenancyShared {
			return fmt.Errorf("the claim %s still has Shoot %s: to take it away, run `kubectl delete shootbinding %s`", binding.Spec.ClaimRef.Key(), key, binding.Name)
		}
	}
	// These are of bindings whose finalizer was removed by hand.
	for binding := range stale {
		delete(shoot.Annotations, tenancy.Mark(binding))
	}
	outcome := "any tenant of its pool"
	if c.to == "" {
		delete(shoot.Annotations, fleet.AnnotationReleased)
		delete(shoot.Annotations, fleet.AnnotationReservedFor)
	} else {
		outcome = "namespace " + c.to + " alone"
		metav1.SetMetaDataAnnotation(&shoot.ObjectMeta, fleet.AnnotationReservedFor, c.to)
	}
	if err := p.Patch(ctx, shoot, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err != nil {
		return err
	}
	if inNoPool(ctx, p, shoot) {
		display.Say(c.Out, "Shoot %s is in the pool of no ShootClass, so nobody can claim it yet. Once it is, it can be claimed by %s.", key, outcome)
	} else {
		display.Say(c.Out, "Shoot %s can be claimed by %s.", key, outcome)
	}
	return nil
}

// inNoPool is false if the classes cannot be read: the offer stands either way.
func inNoPool(ctx context.Context, c client.Reader, shoot *fleet.Shoot) bool {
	var classes fleet.ShootClassList
	return c.List(ctx, &classes) == nil && !slices.ContainsFunc(classes.Items, func(class fleet.ShootClass) bool {
		if class.Spec.Source.Pool == nil {
			return false
		}
		pool, err := tenancy.NewPool(class.Spec.Source.Pool)
		return err == nil && pool.Selector.Matches(labels.Set(shoot.Labels))
	})
}
