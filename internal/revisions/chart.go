package revisions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/charts"
	"github.com/trellis-hub/trellis/internal/chartstore"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
)

// A chart server cannot be watched.
const fetchRetry = 30 * time.Second

const caKey = "ca.crt"

// pinChart returns the stored chart that a deployment stands for, and fetches it only if it is not stored.
func (b *Builder) pinChart(ctx context.Context, deployment *install.ControllerDeployment, field string, source install.ChartSource) (install.Chart, reconciler.Outcome) {
	digest := source.Digest
	if source.URL != "" {
		// A digest that was left in place while the version changed must not pass for that version.
		var err error
		if digest, err = b.pinnedDigest(ctx, deployment, source); err != nil {
			return install.Chart{}, reconciler.Failed("PlatformError", err)
		}
	}
	if digest != "" {
		loaded, err := b.Charts.Load(ctx, digest)
		switch {
		case err == nil:
			metadata := loaded.Chart().Metadata
			return install.Chart{Name: metadata.Name, Version: metadata.Version, Digest: digest}, reconciler.Proceed()
		case errors.Is(err, charts.ErrInvalid):
			return install.Chart{}, reconciler.Stalled("InvalidChart", "%s: %v", field, err)
		case !errors.Is(err, chartstore.ErrNotFound):
			return install.Chart{}, reconciler.Failed("PlatformError", err)
		case source.URL == "":
			return install.Chart{}, reconciler.Stalled("ChartNotFound", "%s.digest: %v; store it with `trellis install`", field, err)
		}
	}
	return b.fetch(ctx, field, source, cmp.Or(digest, source.Digest))
}

// pinnedDigest returns what an earlier revision got from the same origin, if there is one. The pin is in a spec, so it survives a restore.
func (b *Builder) pinnedDigest(ctx context.Context, deployment *install.ControllerDeployment, source install.ChartSource) (string, error) {
	current := ""
	if deployment.Status.RevisionRef != nil {
		current = deployment.Status.RevisionRef.Name
	}
	// The cache may not have the revision that the last pass made.
	for _, reader := range []client.Reader{b.Client, b.Live} {
		revisions, err := Of(ctx, reader, deployment.Name)
		if err != nil {
			return "", err
		}
		digest := ""
		for _, revision := range revisions {
			if pinned := pinnedIn(revision.Spec.Helm, source); pinned != "" && (digest == "" || revision.Name == current) {
				digest = pinned
			}
		}
		if digest != "" {
			return digest, nil
		}
	}
	return "", nil
}

func pinnedIn(helm install.HelmRevision, source install.ChartSource) string {
	if helm.Origin == nil || helm.Origin.URL != source.URL {
		return ""
	}
	allowed := func(chart install.Chart) bool { return cmp.Or(source.Digest, chart.Digest) == chart.Digest }
	if helm.Origin.Version == source.Version && allowed(helm.Chart) {
		return helm.Chart.Digest
	}
	for _, override := range helm.OverrideCharts {
		if source.Version != "" && override.Asked.Version == source.Version && allowed(override.Chart) {
			return override.Chart.Digest
		}
	}
	return ""
}

// pinOverrides is pinChart for each distinct chart that overrides ask for.
func (b *Builder) pinOverrides(ctx context.Context, deployment *install.ControllerDeployment) (pinned []install.OverrideChart, _ reconciler.Outcome) {
	for i, override := range deployment.Spec.Helm.Overrides {
		asked, field := override.Chart, fmt.Sprintf("spec.helm.overrides[%d].chart", i)
		if asked == nil || slices.ContainsFunc(pinned, func(earlier install.OverrideChart) bool { return earlier.Asked == *asked }) {
			continue
		}
		source := deployment.Spec.Helm.Chart
		if source.Version, source.Digest = asked.Version, asked.Digest; asked.Version == "" {
			source.URL = ""
		} else if source.URL == "" {
			return nil, reconciler.Stalled("InvalidChart", "%s.version: the chart has no url to fetch another version from; give the digest of a stored chart instead", field)
		}
		chart, outcome := b.pinChart(ctx, deployment, field, source)
		if !outcome.IsDone() {
			return nil, outcome
		}
		pinned = append(pinned, install.OverrideChart{Asked: *asked, Chart: chart})
	}
	return pinned, reconciler.Proceed()
}

func (b *Builder) fetch(ctx context.Context, field string, source install.ChartSource, digest string) (install.Chart, reconciler.Outcome) {
	remote, err := b.withCredentials(ctx, source)
	if err != nil {
		return install.Chart{}, reconciler.Stalled("CredentialsInvalid", "%v", err).Within(fetchRetry)
	}
	archive, err := charts.Fetch(ctx, remote)
	switch {
	case errors.Is(err, charts.ErrInvalid):
		return install.Chart{}, reconciler.Stalled("InvalidChart", "%s: %v", field, err)
	case err != nil:
		return install.Chart{}, reconciler.Stalled("FetchFailed", "%s: %v", field, err).Within(fetchRetry)
	case cmp.Or(digest, archive.Digest) != archive.Digest:
		return install.Chart{}, reconciler.Stalled("DigestMismatch", "%s now serves %s, not %s; to accept that, set %s.digest to it", source.URL, archive.Digest, digest, field)
	}
	if err := b.Charts.Put(ctx, archive); err != nil {
		return install.Chart{}, reconciler.Failed("PlatformError", err)
	}
	return install.Chart{Name: archive.Name, Version: archive.Version, Digest: archive.Digest}, reconciler.Proceed()
}

func (b *Builder) withCredentials(ctx context.Context, source install.ChartSource) (charts.Source, error) {
	remote := charts.Source{URL: source.URL, Version: source.Version, PlainHTTP: source.RegistryProtocol == install.RegistryHTTP}
	read := func(ref *common.Reference) (*referenced.Content, error) {
		return b.Referenced.Get(ctx, install.KindSecret, types.NamespacedName{Namespace: common.HubNamespace, Name: ref.Name})
	}
	if source.SecretRef != nil {
		secret, err := read(source.SecretRef)
		if err != nil {
			return remote, fmt.Errorf("spec.helm.chart.secretRef: %w", err)
		}
		remote.Username, remote.Password = string(secret.Data[corev1.BasicAuthUsernameKey]), string(secret.Data[corev1.BasicAuthPasswordKey])
		remote.DockerConfigJSON = secret.Data[corev1.DockerConfigJsonKey]
		if remote.Password == "" && len(remote.DockerConfigJSON) == 0 {
			return remote, fmt.Errorf("spec.helm.chart.secretRef: Secret %s needs the keys username and password, or %s", secret.Name, corev1.DockerConfigJsonKey)
		}
	}
	if source.CASecretRef != nil {
		secret, err := read(source.CASecretRef)
		if err != nil {
			return remote, fmt.Errorf("spec.helm.chart.caSecretRef: %w", err)
		}
		if remote.CA = secret.Data[caKey]; len(remote.CA) == 0 {
			return remote, fmt.Errorf("spec.helm.chart.caSecretRef: Secret %s has no key %s", secret.Name, caKey)
		}
	}
	return remote, nil
}
