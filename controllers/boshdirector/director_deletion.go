package boshdirector

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/bosh/directors"
	"github.com/trellis-hub/trellis/internal/bosh/uploads"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

// GivenUp lets an abandoned Director go although it is paused.
func (h *directorHandler) GivenUp(_ context.Context, d *bosh.Director) bool {
	return common.HasFlag(d, fleet.AnnotationAbandon)
}

// Finalize keeps the Director in service until all that needs it has gone.
func (h *directorHandler) Finalize(ctx context.Context, d *bosh.Director) reconciler.Outcome {
	teams, teamsErr := directors.Namespaces(ctx, h.Live, d.Name)
	records := &bosh.UploadList{}
	compilationErr := h.Live.Get(ctx, client.ObjectKeyFromObject(d), &bosh.Compilation{})
	if err := errors.Join(teamsErr, client.IgnoreNotFound(compilationErr), h.Live.List(ctx, records, client.MatchingLabels{directors.LabelDirector: d.Name})); err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	blockers := prefixed("the Team of ", teams)
	if compilationErr == nil {
		blockers = append(blockers, "its Compilation")
	}
	for i := range records.Items {
		if record := &records.Items[i]; uploads.IsLeaving(&record.Spec) {
			blockers = append(blockers, "the Upload "+record.Name)
		}
	}
	// A Director that the hub has never met holds nothing of the hub's.
	if len(blockers) == 0 || h.GivenUp(ctx, d) || len(teams) == 0 && d.Annotations[bosh.AnnotationDirectorUUID] == "" {
		return h.dropRecords(ctx, teams, records.Items)
	}
	outcome := h.Reconcile(ctx, d)
	waits := "its deletion waits for " + strings.Join(blockers, ", ")
	if !outcome.IsDone() {
		outcome.Message += fmt.Sprintf("; %s, unless it gets the annotation %s=true", waits, fleet.AnnotationAbandon)
		return outcome
	}
	return reconciler.Done("InUse", "%s", waits).Holding().Within(d.Spec.CheckInterval.Duration)
}

// dropRecords releases the finalizers of tenants' objects too, since a namespace without a record has nothing to undo.
func (h *directorHandler) dropRecords(ctx context.Context, teams []string, records []bosh.Upload) reconciler.Outcome {
	var errs []error
	for _, namespace := range teams {
		errs = append(errs, h.pool.Dismiss(ctx, h.Client, namespace))
	}
	for i := range records {
		errs = append(errs, client.IgnoreNotFound(h.Client.Delete(ctx, &records[i])))
	}
	if err := errors.Join(errs...); err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	return reconciler.Proceed()
}

func prefixed(prefix string, names []string) (all []string) {
	for _, name := range names {
		all = append(all, prefix+name)
	}
	return all
}
