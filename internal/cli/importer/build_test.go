package importer

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/sets"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/display"
)

// onShoots returns a release on the shoots a, b, c and so on, each labelled with its name.
func onShoots(t *testing.T, release string, values ...string) (all []running) {
	for i, text := range values {
		shoot := shootNamed(string(rune('a' + i)))
		shoot.Labels = map[string]string{"name": shoot.Name, "region": []string{"eu", "us"}[i%2]}
		all = append(all, runningOn(shoot, release, parse(t, text)))
	}
	return all
}

func TestWhereValuesGo(t *testing.T) {
	const onC = "shootSelector: {matchLabels: {name: c}}"
	for _, row := range []struct {
		why    string
		values []string
		vars   bool
		want   string
	}{
		{"what is common is written once", []string{"a: {b: 1}", "a: {b: 1}"}, false, "values: {a: {b: 1}}"},
		{"the odd one out gets an override", []string{"size: 1", "size: 1", "size: 2"}, false, "{values: {size: 1}, overrides: [{" + onC + ", values: {size: 2}}]}"},
		{"a merge cannot remove a key, so one that a shoot lacks is not common", []string{"size: 1", "size: 1", "{}"}, false,
			"overrides: [{shootSelector: {matchExpressions: [{key: name, operator: In, values: [a, b]}]}, values: {size: 1}}]"},
		{"what the Shoot says already is read from it", []string{"{id: a, in: eu}", "{id: b, in: us}", "{id: c, in: eu}"}, false, "values: {id: '${shoot.name}', in: '${shoot.labels.region}'}"},
		{"--vars takes what differs everywhere", []string{"net: {cidr: p}", "net: {cidr: q}"}, true, "values: {net: {cidr: '${shoot.vars.imported.web.net_cidr}'}}"},
		{"but no secret", []string{"token: p", "token: p", "token: q"}, true,
			"{values: {token: '${resources.values.token.a}'}, overrides: [{" + onC + ", values: {token: '${resources.values.token.c}'}}]}"},
	} {
		t.Run(row.why, func(t *testing.T) {
			result, _ := imported(t, onShoots(t, "web", row.values...), known{}, Options{Vars: row.vars})
			deployment, _ := result.Objects[0].(*install.ControllerDeployment)
			settings := install.HelmSettings{Values: deployment.Spec.Helm.Values, Overrides: deployment.Spec.Helm.Overrides}
			if diff := cmp.Diff(parse(t, row.want), parse(t, string(encode(settings)))); diff != "" || !deployment.Spec.Adopt {
				t.Errorf("adopt is %t, and (-want +got):\n%s", deployment.Spec.Adopt, diff)
			}
		})
	}
}

func TestNamesStayApart(t *testing.T) {
	all := onShoots(t, "web", "{}", "{}", "{}")
	all[1].Namespace = "other"
	all[2].chart.source.URL = "oci://mirror.example.org/web"
	result, _ := imported(t, all, known{taken: sets.New("other-web")}, Options{})
	var names []string
	for _, object := range result.Objects {
		if _, is := object.(*install.ControllerRegistration); is {
			names = append(names, object.GetName())
		}
	}
	if diff := cmp.Diff([]string{"apps-web", "apps-web-2", "other-web-2"}, names); diff != "" {
		t.Error(diff)
	}
	wantNotes(t, result.Notes, "The name other-web is taken")
}

func TestAFleetBeyondTheLimitOfOverridesIsSplitUnlessVarsHoldIt(t *testing.T) {
	var all []running
	for i := range 300 {
		all = append(all, runningOn(shootNamed(fmt.Sprint("s", i)), "web", map[string]any{"id": float64(i)}))
	}
	for vars, want := range map[bool]int{false: 2, true: 1} {
		result, printed := imported(t, all, known{}, Options{Vars: vars})
		if _, registrations := applied(t, printed); len(registrations) != want || result.Releases != len(all) {
			t.Errorf("with vars %t, %d releases are in %d registrations", vars, result.Releases, len(registrations))
		}
	}
}

func TestALabelThatNamesAnotherShootIsNotUsed(t *testing.T) {
	all, twin := onShoots(t, "web", "{}"), shootNamed("twin")
	twin.Labels = map[string]string{"name": "a"}
	result, printed := imported(t, all, known{shoots: []fleet.Shoot{*twin}}, Options{})
	if !strings.Contains(printed, install.LabelShoot+": default.a") || len(result.Commands()) != 1 {
		t.Errorf("the commands are %q, for:\n%s", result.Commands(), printed)
	}
	twin.Labels[install.LabelShoot] = "default.a"
	if _, err := build(all, known{shoots: []fleet.Shoot{*twin}}, Options{}, &Notes{}); err == nil || !strings.Contains(err.Error(), "default/twin") {
		t.Errorf("got %v", err)
	}
}

func TestPrepareOverwritesNoSecret(t *testing.T) {
	prepare := func(values string) error {
		result, _ := imported(t, onShoots(t, "kept", values), known{}, Options{})
		return result.Prepare(t.Context(), server)
	}
	must(t, prepare("token: first"))
	must(t, prepare("token: first"))
	if err := prepare("token: second"); err == nil || !strings.Contains(err.Error(), "kept-values exists with other content") {
		t.Errorf("got %v", err)
	}
}

func TestWhatYAMLWouldChangeIsNotPrintedAsYAML(t *testing.T) {
	result, err := build([]running{runningOn(shootNamed("a"), "web", map[string]any{"<<": map[string]any{"a": true}})}, known{}, Options{}, &Notes{})
	must(t, err)
	var out strings.Builder
	if err := result.Print(&out, display.YAML); err == nil || out.Len() > 0 {
		t.Errorf("got %v and %q", err, out.String())
	}
	must(t, result.Print(&out, display.JSON))
}
