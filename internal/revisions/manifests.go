package revisions

import (
	"context"
	"errors"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/charts"
	"github.com/trellis-hub/trellis/internal/chartstore"
	"github.com/trellis-hub/trellis/internal/manifests"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

const reasonInvalidManifests = "InvalidManifests"

// fromInline wraps the objects of a spec into a chart, and stores that unless it is there.
func (b *Builder) fromInline(ctx context.Context, spec *install.ControllerDeploymentSpec) (install.HelmRevision, reconciler.Outcome) {
	chart, err := manifests.FromInline(spec.Manifests.YAML)
	if err != nil {
		return install.HelmRevision{}, reconciler.Stalled(reasonInvalidManifests, "%v", err)
	}
	archive := chart.Archive
	helm, outcome := withValues(install.Chart{Name: archive.Name, Version: archive.Version, Digest: archive.Digest}, chart.Values, spec)
	if !outcome.IsDone() {
		return helm, outcome
	}
	if _, err = b.Charts.Load(ctx, archive.Digest); errors.Is(err, chartstore.ErrNotFound) {
		err = b.Charts.Put(ctx, archive)
	}
	if err != nil {
		return helm, reconciler.Failed("PlatformError", err)
	}
	return helm, outcome
}

// fromStored takes the chart that `trellis install` has wrapped.
func (b *Builder) fromStored(ctx context.Context, spec *install.ControllerDeploymentSpec) (install.HelmRevision, reconciler.Outcome) {
	const field = "spec.manifests.digest"
	loaded, err := b.Charts.Load(ctx, spec.Manifests.Digest)
	switch {
	case errors.Is(err, chartstore.ErrNotFound):
		return install.HelmRevision{}, reconciler.Stalled("ChartNotFound", "%s: %v; store the manifests with `trellis install`", field, err)
	case errors.Is(err, charts.ErrInvalid):
		return install.HelmRevision{}, reconciler.Stalled(reasonInvalidManifests, "%s: %v", field, err)
	case err != nil:
		return install.HelmRevision{}, reconciler.Failed("PlatformError", err)
	}
	values, err := manifests.ValuesOf(loaded)
	if err != nil {
		return install.HelmRevision{}, reconciler.Stalled(reasonInvalidManifests, "%s: %v", field, err)
	}
	metadata := loaded.Chart().Metadata
	return withValues(install.Chart{Name: metadata.Name, Version: metadata.Version, Digest: spec.Manifests.Digest}, values, spec)
}

func withValues(chart install.Chart, values manifests.Values, spec *install.ControllerDeploymentSpec) (install.HelmRevision, reconciler.Outcome) {
	settings, err := values.Settings(spec)
	if err != nil {
		return install.HelmRevision{}, reconciler.Stalled(reasonInvalidManifests, "%v", err)
	}
	return install.HelmRevision{Chart: chart, HelmSettings: settings}, reconciler.Proceed()
}
