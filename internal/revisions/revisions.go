// Package revisions says which DeploymentRevision a ControllerDeployment stands for.
// The deployment controller and plans share it, so that both arrive at the same chart and name.
package revisions

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/chartstore"
	"github.com/trellis-hub/trellis/internal/inputs"
	"github.com/trellis-hub/trellis/internal/names"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
)

// revisionFormat must stay as it is, so that an upgrade of the hub makes no revision. New fields are omitted when empty.
const revisionFormat = "revision/v1"

// Builder makes revisions, and writes nothing but the charts that it fetches or wraps.
type Builder struct {
	// Client reads from the cache, and Live from the API server.
	Client, Live client.Reader
	Charts       *chartstore.Store
	Referenced   *referenced.Reader
}

// Build returns a deployment's revision, which need not exist, or an outcome that says why there is none.
func (b *Builder) Build(ctx context.Context, deployment *install.ControllerDeployment) (*install.DeploymentRevision, reconciler.Outcome) {
	var helm install.HelmRevision
	var outcome reconciler.Outcome
	spec := &deployment.Spec
	switch {
	case spec.Manifests == nil:
		helm, outcome = b.fromChart(ctx, deployment)
	case spec.Manifests.Digest == "":
		helm, outcome = b.fromInline(ctx, spec)
	default:
		helm, outcome = b.fromStored(ctx, spec)
	}
	if !outcome.IsDone() {
		return nil, outcome
	}
	revision, err := named(deployment.Name, install.DeploymentRevisionSpec{Helm: helm, Resources: spec.Resources, Rights: spec.Rights, Conduct: spec.Conduct})
	if err != nil {
		return nil, reconciler.Failed("PlatformError", err)
	}
	return revision, reconciler.Proceed()
}

func (b *Builder) fromChart(ctx context.Context, deployment *install.ControllerDeployment) (helm install.HelmRevision, outcome reconciler.Outcome) {
	if err := inputs.Validate(inputs.FieldHelm, deployment.Spec.Helm.HelmSettings, deployment.Spec.Resources); err != nil {
		return helm, reconciler.Stalled("InvalidValues", "%v", err)
	}
	helm.HelmSettings = deployment.Spec.Helm.HelmSettings
	if source := deployment.Spec.Helm.Chart; source.URL != "" {
		helm.Origin = &install.ChartOrigin{URL: source.URL, Version: source.Version}
	}
	if helm.Chart, outcome = b.pinChart(ctx, deployment, "spec.helm.chart", deployment.Spec.Helm.Chart); outcome.IsDone() {
		helm.OverrideCharts, outcome = b.pinOverrides(ctx, deployment)
	}
	return helm, outcome
}

// named returns the revision with a spec, which is named after it.
func named(deployment string, spec install.DeploymentRevisionSpec) (*install.DeploymentRevision, error) {
	content, err := json.Marshal(spec)
	return &install.DeploymentRevision{
		ObjectMeta: metav1.ObjectMeta{
			Name:   names.Suffixed(deployment, revisionFormat, deployment, string(content)),
			Labels: map[string]string{install.LabelDeployment: deployment},
		},
		Spec: *spec.DeepCopy(),
	}, err
}

// Of returns a deployment's revisions, the newest first.
func Of(ctx context.Context, reader client.Reader, deployment string) ([]install.DeploymentRevision, error) {
	revisions := &install.DeploymentRevisionList{}
	err := reader.List(ctx, revisions, client.MatchingLabels{install.LabelDeployment: deployment})
	slices.SortFunc(revisions.Items, func(a, b install.DeploymentRevision) int {
		return cmp.Or(b.CreationTimestamp.Compare(a.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	return revisions.Items, err
}
