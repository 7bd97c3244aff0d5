package importer

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/values"
	"github.com/trellis-hub/trellis/internal/yamlfile"
)

// password starts every secret of a random fleet.
const password = "hunter2-"

// These are few, so that shoots agree by chance, and awkward for merges, placeholders or YAML.
var (
	someKeys    = []string{"a", "b", "c", "a.b", "", "on", "${shoot.name}", "é/ü"}
	someScalars = []any{
		nil, true, false, 0.0, 3.0, 0.5, int64(1_000_000), int64(1<<53 + 1),
		"", "x", "eu", "3", "no", "1e3", "null", " two\nlines \n", "${shoot.name}", "$${resources.values.a}", "${shoot.", "${HOME}",
	}
)

type dice struct{ *rand.Rand }

func pick[T any](d dice, from []T) T { return from[d.IntN(len(from))] }

func (d dice) value(depth int) any {
	switch roll := d.IntN(10); {
	case depth > 0 && roll < 4:
		return d.tree(depth - 1)
	case depth > 0 && roll == 4:
		return []any{d.value(depth - 1), d.value(depth - 1)}[:d.IntN(3)]
	}
	return pick(d, someScalars)
}

func (d dice) tree(depth int) map[string]any {
	tree := map[string]any{}
	for range d.IntN(4) {
		tree[pick(d, someKeys)] = d.value(depth)
	}
	if d.IntN(5) == 0 {
		tree["password"] = fmt.Sprint(password, d.IntN(3), pick(d, []string{"", "${shoot.name}", "\n"}))
	}
	return tree
}

// fleet returns shoots that have drifted apart from common values, and their releases.
func (d dice) fleet(name string) (shoots []*fleet.Shoot, all []running) {
	base, named := d.tree(3), d.IntN(2) == 0
	for i := range 1 + d.IntN(6) {
		shoot := shootNamed(fmt.Sprint(name, "-", i))
		shoot.Labels = map[string]string{"example.org/region": pick(d, []string{"eu", "us"})}
		if named {
			shoot.Labels["name"] = shoot.Name
		}
		size := float64(d.IntN(3))
		shoot.Spec.Vars = &apiextensionsv1.JSON{Raw: encode(map[string]any{"size": size})}
		if shoots = append(shoots, shoot); i > 0 && d.IntN(6) == 0 {
			continue
		}
		own := map[string]any{"cluster": shoot.Name, "region": shoot.Labels["example.org/region"], "size": size, "ip": fmt.Sprint("10.0.0.", i)}
		one := runningOn(shoot, name, values.Merge(values.Merge(base, d.tree(2)), own))
		if d.IntN(4) == 0 {
			delete(one.values, pick(d, someKeys))
		}
		one.chart.source.Version = pick(d, []string{"1.0.0", "1.0.0", "1.1.0"})
		for n := range d.IntN(3) * d.IntN(2) {
			one.patches = append(one.patches, install.Patch{Patch: fmt.Sprintf("{apiVersion: v1, kind: Service, metadata: {name: s%d}}", n)})
		}
		all = append(all, one)
	}
	return shoots, all
}

// applied returns the printed objects as the platform would store them after kubectl apply --server-side.
func applied(t *testing.T, printed string) (deployments map[string]*install.ControllerDeployment, registrations []*install.ControllerRegistration) {
	t.Helper()
	documents, err := yamlfile.Documents("the output", []byte(printed))
	must(t, err)
	deployments = map[string]*install.ControllerDeployment{}
	for _, document := range documents {
		object := &unstructured.Unstructured{}
		must(t, object.UnmarshalJSON(document))
		must(t, server.Patch(t.Context(), object, client.RawPatch(types.ApplyPatchType, document), client.FieldOwner("kubectl"), client.DryRunAll))
		if object.GetKind() == install.KindControllerRegistration {
			registrations = append(registrations, &install.ControllerRegistration{})
			must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, registrations[len(registrations)-1]))
		} else {
			deployments[object.GetName()] = &install.ControllerDeployment{}
			must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, deployments[object.GetName()]))
		}
	}
	return deployments, registrations
}

// revisionOf stands in for the hub's fetching of charts.
func revisionOf(deployment *install.ControllerDeployment) *install.DeploymentRevision {
	revision := &install.DeploymentRevision{}
	helm := &revision.Spec.Helm
	revision.Spec.Resources, helm.HelmSettings, helm.Chart.Version = deployment.Spec.Resources, deployment.Spec.Helm.HelmSettings, deployment.Spec.Helm.Chart.Version
	for _, override := range helm.Overrides {
		if override.Chart != nil {
			helm.OverrideCharts = append(helm.OverrideCharts, install.OverrideChart{Asked: *override.Chart, Chart: install.Chart{Version: override.Chart.Version}})
		}
	}
	return revision
}

// outcome is what a shoot runs.
type outcome struct {
	Release install.Release
	Version string
	Values  map[string]any
	Patches []install.Patch
}

func TestAppliedOutputGivesEachShootExactlyWhatItHas(t *testing.T) {
	for seed := range uint64(60) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			d := dice{rand.New(rand.NewPCG(seed, 0))}
			shoots, all := d.fleet(fmt.Sprint("seed", seed))
			var platform known
			for _, shoot := range shoots {
				must(t, server.Create(t.Context(), shoot))
				platform.shoots = append(platform.shoots, *shoot)
			}
			want := map[string][]outcome{}
			for _, one := range all {
				want[one.shoot.Name] = []outcome{{one.Release, one.chart.source.Version, values.Merge(nil, one.values), one.patches}}
			}
			options := Options{Vars: d.IntN(2) == 0}
			result, printed := imported(t, all, platform, options)
			slices.Reverse(all)
			if _, again := imported(t, all, platform, options); again != printed {
				t.Errorf("the order of reading changes the output:\n%s", cmp.Diff(printed, again))
			}
			if public := fmt.Sprint(printed, result.Commands(), result.Notes.Lines()); strings.Contains(public, password) {
				t.Errorf("a secret is printed:\n%s", public)
			}

			must(t, result.Prepare(t.Context(), server))
			deployments, registrations := applied(t, printed)
			for _, shoot := range shoots {
				must(t, server.Get(t.Context(), client.ObjectKeyFromObject(shoot), shoot))
				var got []outcome
				for _, registration := range registrations {
					selector, err := demand.Selector(registration)
					if must(t, err); !selector.Matches(labels.Set(shoot.Labels)) {
						continue
					}
					deployment := deployments[registration.Spec.Deployment.DeploymentRef.Name]
					resolved, err := resolver.Resolve(t.Context(), revisionOf(deployment), shoot, "")
					must(t, err)
					got = append(got, outcome{demand.ReleaseOf(registration.Name, deployment.Spec.Helm.HelmSettings), resolved.Chart.Version, resolved.Values, resolved.Patches})
				}
				noPatches := cmp.FilterValues(func(_, _ []install.Patch) bool { return true }, cmpopts.EquateEmpty())
				if diff := cmp.Diff(want[shoot.Name], got, noPatches); diff != "" {
					t.Fatalf("%s (-has +gets):\n%s\n%s", shoot.Name, diff, printed)
				}
			}
		})
	}
}

func imported(t *testing.T, all []running, platform known, options Options) (*Result, string) {
	t.Helper()
	result, err := build(all, platform, options, &Notes{})
	must(t, err)
	var printed strings.Builder
	must(t, result.Print(&printed, display.YAML))
	return result, printed.String()
}
