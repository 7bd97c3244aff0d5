package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/blueprint"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/lookup"
	"github.com/trellis-hub/trellis/internal/platform"
)

func newBlueprintDestroy(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "destroy INSTANCE",
		Short: "Destroy a cluster that was retained after its claim",
		Long: `Destroy a retained cluster with all its data, and free its machines and its slot.

"kubectl get blueprintinstances" lists the clusters. One that still has its claim is refused.`,
		Args: arguments("INSTANCE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.onPlatform(func(p *platform.Platform) error {
				if err := doom(cmd.Context(), p, args[0]); err != nil {
					return err
				}
				display.Say(a.Out, "The cluster %s is being destroyed.", args[0])
				return nil
			})
		},
	}
}

func doom(ctx context.Context, p *platform.Platform, name string) error {
	instance, err := lookup.Find[fleet.BlueprintInstance](ctx, p, client.ObjectKey{Name: name})
	switch {
	case err != nil:
		return err
	case instance == nil:
		return fmt.Errorf("there is no BlueprintInstance %q: see `kubectl get blueprintinstances`", name)
	}
	before := instance.DeepCopy()
	if instance.Spec.ReleasedAt == nil {
		switch binding, err := lookup.Find[fleet.ShootBinding](ctx, p, client.ObjectKey{Name: instance.Spec.BindingName}); {
		case err != nil:
			return err
		case binding != nil && blueprint.IsSeatOf(instance, binding):
			return fmt.Errorf("the cluster %s still has its claim: to take it away, run `kubectl delete shootbinding %s`", name, binding.Name)
		}
		// The binding went without its finalizer, or is a later claim's.
		instance.Spec.ReleasedAt = new(metav1.Now())
	}
	instance.Spec.Recipe.ReclaimPolicy = fleet.ReclaimDelete
	return p.Patch(ctx, instance, client.MergeFrom(before))
}
