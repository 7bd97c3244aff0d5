package boshdirector

import (
	"context"
	"strings"

	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/bosh/directors"
	"github.com/trellis-hub/trellis/internal/bosh/manifest"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
)

const (
	reasonNoDirector = "DirectorNotFound"
	reasonConflict   = "Conflict"
)

type compilationHandler struct {
	*reconciler.Controller
	pool *directors.Pool
}

func setupCompilations(manager mcmanager.Manager, options Options) error {
	h := &compilationHandler{reconciler.New(manager, "bosh-compilation"), options.Pool}
	reconciler.For(h.Controller, &bosh.Compilation{}, h, nil)
	h.Watch(&bosh.Director{}, reconciler.Itself, reconciler.IntentOrReadyChanged)
	h.Watch(referenced.Metadata(install.KindSecret), byLabel, reconciler.Deleted)
	return h.Register(options.Workers)
}

// Reconcile posts nothing that it can tell to be bad, since that would fail the deploys of every team.
func (h *compilationHandler) Reconcile(ctx context.Context, c *bosh.Compilation) reconciler.Outcome {
	config, err := manifest.CompilationConfig(c.Spec)
	if err != nil {
		return reconciler.Stalled("InvalidSpec", "%s", err)
	}
	d, outcome := h.director(ctx, c)
	if !outcome.IsDone() {
		return outcome
	}
	hub, err := h.pool.AsHub(ctx, d)
	if err != nil {
		return failure(err)
	}
	configs, err := hub.CloudConfigs(ctx, "")
	if err != nil {
		return failure(err)
	}
	for _, other := range configs {
		if other.Name != config.Name && compiles(other) {
			return reconciler.Stalled(reasonConflict, "the cloud config %q has a compilation block, and a Director takes only one: remove that, or delete this Compilation", other.Name).
				Within(d.Spec.CheckInterval.Duration)
		}
	}
	if err := hub.KeepCloudConfig(ctx, config.Name, config.Content); err != nil {
		return failure(err)
	}
	c.Status.ConfigName = config.Name
	return reconciler.Done("Configured", "the Director has the cloud config %s", config.Name).Within(d.Spec.CheckInterval.Duration)
}

func (h *compilationHandler) director(ctx context.Context, c *bosh.Compilation) (*bosh.Director, reconciler.Outcome) {
	switch d, err := directors.Find(ctx, h.Client, c.Name); {
	case err != nil:
		return nil, reconciler.Failed("PlatformError", err)
	case d == nil:
		return nil, reconciler.Waiting(reasonNoDirector, "a Compilation is named after its Director, and there is none called %s", c.Name)
	case !directors.Usable(d):
		return d, reconciler.Waiting("DirectorUnavailable", "the Director is paused or not Ready")
	default:
		return d, reconciler.Proceed()
	}
}

func (h *compilationHandler) Finalize(ctx context.Context, c *bosh.Compilation) reconciler.Outcome {
	d, outcome := h.director(ctx, c)
	neverMet := d != nil && d.Annotations[bosh.AnnotationDirectorUUID] == "" && c.Status.ConfigName == ""
	if outcome.Reason == reasonNoDirector || neverMet || common.HasFlag(c, fleet.AnnotationAbandon) {
		return reconciler.Proceed()
	}
	if !outcome.IsDone() {
		return outcome
	}
	teams, err := directors.Namespaces(ctx, h.Live, d.Name)
	if err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	// One that conflicts with an operator's own block is of no use to any team.
	if len(teams) > 0 && h.Reconcile(ctx, c).Reason != reasonConflict {
		return reconciler.Waiting("InUse", "its deletion waits for %s; the annotation %s=true leaves its config on the Director instead",
			strings.Join(prefixed("the Team of ", teams), ", "), fleet.AnnotationAbandon).Within(d.Spec.CheckInterval.Duration)
	}
	hub, err := h.pool.AsHub(ctx, d)
	if err == nil {
		err = hub.DeleteCloudConfig(ctx, manifest.CompilationName)
	}
	if err != nil {
		return failure(err)
	}
	return reconciler.Proceed()
}
