package deployment

import (
	"cmp"
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

const (
	chartSweep = 10 * time.Minute
	// chartGrace is the time that whoever stores or restores a chart has to refer to it.
	chartGrace = time.Hour
)

// pruneCharts deletes, now and then, the stored charts that nothing refers to.
func (h *handler) pruneCharts(ctx context.Context) error {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		revisions, deployments := &install.DeploymentRevisionList{}, &install.ControllerDeploymentList{}
		err := errors.Join(h.Client.List(ctx, revisions, client.UnsafeDisableDeepCopy), h.Client.List(ctx, deployments, client.UnsafeDisableDeepCopy))
		if err == nil {
			used := sets.New[string]()
			for i := range revisions.Items {
				helm := &revisions.Items[i].Spec.Helm
				used.Insert(helm.Chart.Digest)
				for _, override := range helm.OverrideCharts {
					used.Insert(override.Chart.Digest)
				}
			}
			for i := range deployments.Items {
				if manifests := deployments.Items[i].Spec.Manifests; manifests != nil {
					used.Insert(manifests.Digest)
				}
				helm := &deployments.Items[i].Spec.Helm
				used.Insert(helm.Chart.Digest)
				for _, override := range helm.Overrides {
					used.Insert(cmp.Or(override.Chart, &install.ChartOverride{}).Digest)
				}
			}
			err = h.Charts.Prune(ctx, used.Has, chartGrace)
		}
		if err != nil && ctx.Err() == nil {
			log.FromContext(ctx).Error(err, "Could not prune stored charts")
		}
	}, chartSweep)
	return nil
}
