package importer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/charts"
	"github.com/trellis-hub/trellis/internal/drift"
)

const groupFluxSource = "source.toolkit.fluxcd.io"

// helmRelease has the fields of Flux's kind that matter here.
type helmRelease struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		ReleaseName, TargetNamespace string
		Suspend                      bool
		KubeConfig                   *struct{}
		Chart                        struct{ Spec chartTemplate }
		ChartRef                     *sourceRef
		ValuesFrom                   []struct{ Kind, Name, ValuesKey, TargetPath string }
		PostRenderers                []postRenderer
		CommonMetadata               struct{ Labels, Annotations map[string]string }
	}
}

type sourceRef struct{ Kind, Namespace, Name string }

type chartTemplate struct {
	Chart       string
	SourceRef   sourceRef
	ValuesFile  string
	ValuesFiles []string
}

// fluxSource is a HelmRepository, an OCIRepository or a HelmChart.
type fluxSource struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		chartTemplate
		URL, Provider            string
		Insecure                 bool
		SecretRef, CertSecretRef *common.Reference
	}
}

// flux is what Flux has in a shoot, which is often nothing.
type flux struct {
	releases []helmRelease
	sources  map[sourceRef]fluxSource
}

func readFlux(ctx context.Context, c client.Client) (f *flux, err error) {
	f = &flux{sources: map[sourceRef]fluxSource{}}
	if f.releases, err = listFlux[helmRelease](ctx, c, drift.FluxHelmGroup, "HelmRelease"); err != nil || len(f.releases) == 0 {
		return f, err
	}
	for _, kind := range []string{"HelmRepository", "OCIRepository", "HelmChart"} {
		sources, err := listFlux[fluxSource](ctx, c, groupFluxSource, kind)
		if err != nil {
			return nil, err
		}
		for _, source := range sources {
			f.sources[sourceRef{kind, source.Namespace, source.Name}] = source
		}
	}
	return f, nil
}

func listFlux[T helmRelease | fluxSource](ctx context.Context, c client.Client, group, kind string) (items []T, _ error) {
	list := &unstructured.UnstructuredList{}
	if err := listKind(ctx, c, schema.GroupKind{Group: group, Kind: kind}, list); err != nil {
		return nil, err
	}
	data, err := json.Marshal(list.Items)
	if err == nil {
		err = json.Unmarshal(data, &items)
	}
	if err != nil {
		return nil, fmt.Errorf("reading Flux's %ss: %w", kind, err)
	}
	return items, nil
}

// owner returns the HelmRelease of a release, or nil. One with a kubeConfig is for another cluster.
func (f *flux) owner(release install.Release) *helmRelease {
	for i := range f.releases {
		if r := &f.releases[i]; r.Spec.KubeConfig == nil && r.release() == release {
			return r
		}
	}
	return nil
}

// release names a release as helm-controller does.
func (r *helmRelease) release() install.Release {
	const longest, hashed = 53, 12
	name := r.Name
	if r.Spec.TargetNamespace != "" {
		name = r.Spec.TargetNamespace + "-" + name
	}
	if name = cmp.Or(r.Spec.ReleaseName, name); len(name) > longest {
		name = fmt.Sprintf("%s-%x", name[:longest-hashed-1], sha256.Sum256([]byte(name)))[:longest]
	}
	return install.Release{Namespace: cmp.Or(r.Spec.TargetNamespace, r.Namespace), Name: name}
}

// origin is where Flux has a chart from. It has no URL if the hub could not fetch the same there.
type origin struct {
	install.ChartSource
	// renamed means that Flux has added a digest to the chart's version, which templates can see.
	renamed bool
	// cloudLogin means that Flux logs in with its own cloud identity.
	cloudLogin bool
}

func (f *flux) origin(r *helmRelease, running *chart.Metadata) origin {
	find := func(ref sourceRef, namespace string) (fluxSource, bool) {
		ref.Namespace = cmp.Or(ref.Namespace, namespace)
		source, found := f.sources[ref]
		return source, found
	}
	template, namespace := r.Spec.Chart.Spec, r.Namespace
	if ref := r.Spec.ChartRef; ref != nil && ref.Kind == "HelmChart" {
		helmChart, _ := find(*ref, namespace)
		template, namespace = helmChart.Spec.chartTemplate, helmChart.Namespace
	} else if ref != nil {
		template = chartTemplate{SourceRef: *ref}
	}
	source, found := find(template.SourceRef, namespace)
	// With valuesFiles, Flux packs a chart of its own.
	if !found || template.ValuesFile != "" || len(template.ValuesFiles) > 0 {
		return origin{}
	}
	o := origin{cloudLogin: source.Spec.Provider != "" && source.Spec.Provider != "generic"}
	o.URL, o.Version, o.SecretRef, o.CASecretRef = strings.TrimRight(source.Spec.URL, "/"), running.Version, source.Spec.SecretRef, source.Spec.CertSecretRef
	if template.SourceRef.Kind == "OCIRepository" {
		o.Version, _, o.renamed = strings.Cut(o.Version, "+")
	} else {
		o.URL += "/" + template.Chart
	}
	if source.Spec.Insecure && strings.HasPrefix(o.URL, "oci://") {
		o.RegistryProtocol = install.RegistryHTTP
	}
	if parsed, err := url.Parse(o.URL); err != nil || charts.ValidateURL(o.URL) != nil || isInCluster(parsed.Hostname()) {
		return origin{}
	}
	return o
}

func isInCluster(host string) bool {
	return strings.HasSuffix(host, ".svc") || strings.HasSuffix(strings.TrimSuffix(host, "."), ".cluster.local")
}

// secretValues returns the text that a release takes from Secrets. Under whatever key, it stays out of Git.
func (r *helmRelease) secretValues(ctx context.Context, c client.Reader) (found []string, _ error) {
	for _, from := range r.Spec.ValuesFrom {
		if from.Kind != install.KindSecret {
			continue
		}
		secret := &corev1.Secret{}
		if err := c.Get(ctx, client.ObjectKey{Namespace: r.Namespace, Name: from.Name}, secret); client.IgnoreNotFound(err) != nil {
			return nil, fmt.Errorf("reading the valuesFrom of HelmRelease %s/%s: %w", r.Namespace, r.Name, err)
		}
		text := string(secret.Data[cmp.Or(from.ValuesKey, "values.yaml")])
		if from.TargetPath != "" {
			// Flux reads this as helm's --set does, which drops quotes and backslashes.
			found = append(found, text, strings.TrimSpace(text), strings.Trim(text, `"'`), strings.ReplaceAll(text, `\`, ""))
			continue
		}
		var tree any
		if yaml.Unmarshal([]byte(text), &tree) != nil {
			return nil, refuse("the values in Secret %s/%s are not YAML, so it is unknown which are secret", r.Namespace, from.Name)
		}
		rewrite(tree, place{}, func(_ place, scalar any) any {
			if text, isText := scalar.(string); isText {
				found = append(found, text)
			}
			return scalar
		})
	}
	return found, nil
}
