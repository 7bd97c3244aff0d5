package inputs

import (
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/patches"
	"github.com/trellis-hub/trellis/internal/values"
)

// template is a revision's values, parsed once for all shoots.
type template struct {
	values    map[string]any
	overrides []override
}

type override struct {
	selector labels.Selector
	values   map[string]any
	chart    *install.ChartOverride
	patches  []install.Patch
}

func (t *template) chartFor(revision *install.DeploymentRevision, shoot *fleet.Shoot) (chart install.Chart, overridden string) {
	helm := &revision.Spec.Helm
	for _, o := range slices.Backward(t.overrides) {
		if o.chart == nil || !o.selector.Matches(labels.Set(shoot.Labels)) {
			continue
		}
		for _, pinned := range helm.OverrideCharts {
			if pinned.Asked == *o.chart && pinned.Chart != helm.Chart {
				return pinned.Chart, pinned.Chart.Digest
			}
		}
		break
	}
	return helm.Chart, ""
}

// The fields of a deployment that hold its settings.
const (
	FieldHelm      = "spec.helm"
	FieldManifests = "spec.manifests"
)

// Validate finds what would be wrong on every shoot. The error names a place below field.
func Validate(field string, settings install.HelmSettings, resources []install.NamedResource) error {
	_, err := compile(field, settings, resources)
	return err
}

func compile(field string, settings install.HelmSettings, resources []install.NamedResource) (*template, error) {
	size := 0
	parse := func(raw *apiextensionsv1.JSON) (map[string]any, error) {
		if raw != nil {
			if size += len(raw.Raw); size > values.MaxBytes {
				return nil, fmt.Errorf("values and overrides together are over the limit of %d KiB", values.MaxBytes>>10)
			}
		}
		parsed, err := parseJSON(raw)
		if err != nil {
			return nil, err
		}
		return parsed, checkPlaceholders(parsed, resources)
	}

	base, err := parse(settings.Values)
	if err != nil {
		return nil, fmt.Errorf("%s.values: %w", field, err)
	}
	if err := patches.Check(settings.Patches); err != nil {
		return nil, fmt.Errorf("%s.patches%w", field, err)
	}
	compiled := &template{values: base, overrides: make([]override, len(settings.Overrides))}
	for i := range settings.Overrides {
		if compiled.overrides[i].selector, err = metav1.LabelSelectorAsSelector(&settings.Overrides[i].ShootSelector); err != nil {
			return nil, fmt.Errorf("%s.overrides[%d].shootSelector: %w", field, i, err)
		}
		if compiled.overrides[i].values, err = parse(&settings.Overrides[i].Values); err != nil {
			return nil, fmt.Errorf("%s.overrides[%d].values: %w", field, i, err)
		}
		compiled.overrides[i].chart, compiled.overrides[i].patches = settings.Overrides[i].Chart, settings.Overrides[i].Patches
		if err := patches.Check(settings.Overrides[i].Patches); err != nil {
			return nil, fmt.Errorf("%s.overrides[%d].patches%w", field, i, err)
		}
	}
	return compiled, nil
}

func checkPlaceholders(parsed map[string]any, resources []install.NamedResource) error {
	references, err := values.References(parsed)
	for _, reference := range references {
		first, _, _ := strings.Cut(reference.Path, ".")
		if known, fixed := rootFields[reference.Root]; fixed && !slices.Contains(known, first) {
			return fmt.Errorf("%s: %s has no field %q, only %s", reference, reference.Root, first, strings.Join(known, ", "))
		}
		name := reference.Resource()
		if name != "" && !slices.ContainsFunc(resources, func(resource install.NamedResource) bool { return resource.Name == name }) {
			return fmt.Errorf("%s: spec.resources has no entry %q; list a Secret or ConfigMap there, as with --resource %[2]s=secret/OBJECT", reference, name)
		}
	}
	return err
}
