//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

// planned runs `trellis plan`, checks its exit code, and proves from the audit logs that it has changed nothing of the addon.
func (a *addon) planned(exitCode int, args ...string) harness.Result {
	a.t.Helper()
	stored := func() (writes []string) {
		for _, shoot := range a.Shoots {
			for _, write := range a.writes(shoot) {
				if !write.DryRun {
					writes = append(writes, shoot.Name+": "+write.String())
				}
			}
		}
		onPlatform, err := a.Platform.Writes(a.t.Context())
		harness.Check(a.t, err)
		for _, write := range onPlatform {
			if strings.HasSuffix(write.Group, ".trellis.dev") && a.gaveName(write.Name) && write.Subresource == "" && write.Resource != "rollouts" && !write.DryRun {
				writes = append(writes, write.String())
			}
		}
		return writes
	}
	before := stored()
	result := a.Trellis(a.t, append([]string{"plan"}, args...)...)
	if result.ExitCode != exitCode {
		a.t.Fatalf("want the exit code %d: %s", exitCode, result)
	}
	if diff := cmp.Diff(before, stored()); diff != "" {
		a.t.Fatalf("the plan wrote:\n%s", diff)
	}
	return result
}

func (a *addon) planJSON(exitCode int, args ...string) (result install.PlanResult) {
	a.t.Helper()
	harness.Check(a.t, json.Unmarshal([]byte(a.planned(exitCode, append(args, "-o", "json")...).Stdout), &result))
	return result
}

func (a *addon) planArgs(chart string, flags ...string) []string {
	return slices.Concat([]string{a.name, chart, "-l", a.selector}, flags)
}

// planOutline has a line for each group.
func planOutline(result install.PlanResult) (lines []string) {
	for _, group := range result.Groups {
		line := fmt.Sprintf("%s %s %s", group.Registration, group.Action, group.Verdict)
		if group.AwaitsApproval {
			line += " held"
		}
		for _, wave := range group.Waves {
			line += fmt.Sprintf(" %d%s%v", wave.Number, wave.Name, wave.Shoots)
		}
		lines = append(lines, strings.ReplaceAll(line, harness.Namespace+"/", ""))
	}
	return lines
}

func wantPlanOutline(t *testing.T, result install.PlanResult, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, planOutline(result)); diff != "" {
		t.Fatalf("the groups differ (-want +got):\n%s\n%+v", diff, result)
	}
}

// planSnapshot returns the addon's objects as YAML, by "Kind namespace/name", without what the server keeps for itself.
func (a *addon) planSnapshot() map[string]string {
	a.t.Helper()
	objects := map[string]string{}
	for kind, apiVersion := range map[string]string{
		"ConfigMap": "v1", "Secret": "v1", "Service": "v1", "Deployment": "apps/v1", "Job": "batch/v1",
		"CustomResourceDefinition": "apiextensions.k8s.io/v1", "Widget": a.name + ".example.org/v1",
	} {
		if kind == "Widget" && !a.definesWidgets() {
			continue
		}
		list := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": apiVersion, "kind": kind + "List"}}
		harness.Check(a.t, a.shoot.List(a.t.Context(), list, client.InNamespace(a.name)))
		for _, object := range list.Items {
			if object.GetLabels()["owner"] == "helm" || object.GetName() == "kube-root-ca.crt" || object.GetNamespace() == "" && !a.gaveName(object.GetName()) {
				continue
			}
			delete(object.Object, "status")
			for _, field := range []string{"resourceVersion", "generation", "managedFields"} {
				unstructured.RemoveNestedField(object.Object, "metadata", field)
			}
			text, err := yaml.Marshal(object.Object)
			harness.Check(a.t, err)
			objects[kind+" "+path.Join(object.GetNamespace(), object.GetName())] = string(text)
		}
	}
	return objects
}

func (a *addon) definesWidgets() bool {
	crd := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}}
	err := a.shoot.Get(a.t.Context(), client.ObjectKey{Name: a.expand("widgets.NAME.example.org")}, crd)
	harness.Check(a.t, client.IgnoreNotFound(err))
	return err == nil
}

// planSurplus returns the lines that one text has more often than another, sorted.
func planSurplus(lines, others []string) (surplus []string) {
	others = slices.Clone(others)
	for _, line := range lines {
		if i := slices.Index(others, line); i >= 0 {
			others = slices.Delete(others, i, i+1)
		} else {
			surplus = append(surplus, line)
		}
	}
	slices.Sort(surplus)
	return surplus
}

// holdToPlan runs the real change, and checks that it touches the planned objects and no others, with the planned lines.
func (a *addon) holdToPlan(result install.PlanResult, run func()) {
	a.t.Helper()
	before := a.planSnapshot()
	run()
	after := a.planSnapshot()

	touched := map[string]install.ObjectAction{}
	for name, text := range after {
		if old, existed := before[name]; !existed {
			touched[name] = install.ObjectCreate
		} else if old != text {
			touched[name] = install.ObjectUpdate
		}
	}
	for name := range before {
		if after[name] == "" {
			touched[name] = install.ObjectDelete
		}
	}
	foretold := map[string]install.ObjectAction{}
	for _, object := range result.Groups[0].Objects {
		name := object.Kind + " " + path.Join(object.Namespace, object.Name)
		switch object.Action {
		case install.ObjectKeep:
			if after[name] == "" {
				a.t.Errorf("%s was to be kept", name)
			}
			continue
		case install.ObjectHook:
			foretold[name] = install.ObjectCreate
			continue
		default:
			foretold[name] = object.Action
		}
		if object.Kind == "Secret" || object.Random {
			continue
		}
		signed := map[byte][]string{}
		for line := range strings.Lines(result.Diffs[object.Diff]) {
			signed[line[0]] = append(signed[line[0]], line[1:])
		}
		old, now := slices.Collect(strings.Lines(before[name])), slices.Collect(strings.Lines(after[name]))
		want := [][]string{planSurplus(signed['-'], signed['+']), planSurplus(signed['+'], signed['-'])}
		got := [][]string{planSurplus(old, now), planSurplus(now, old)}
		if object.Action == install.ObjectUpdate && object.Unverified == "" {
			if diff := cmp.Diff(want, got); diff != "" {
				a.t.Errorf("%s changed in other lines (-planned +real):\n%s", name, diff)
			}
		} else if extra := slices.Concat(planSurplus(want[0], got[0]), planSurplus(want[1], got[1])); len(extra) > 0 {
			// The real object also has what the server gives it, such as a UID.
			a.t.Errorf("%s did not get these planned lines: %q", name, extra)
		}
	}
	if diff := cmp.Diff(foretold, touched); diff != "" {
		a.t.Fatalf("other objects were touched (-planned +real):\n%s", diff)
	}
}

// planThenInstall returns the plan, once the real run has kept to it and left nothing to plan.
func (a *addon) planThenInstall(chart string, flags ...string) install.PlanResult {
	a.t.Helper()
	result := a.planJSON(1, a.planArgs(chart, flags...)...)
	a.holdToPlan(result, func() { a.install(chart, flags...) })
	harness.Contains(a.t, a.planned(0, a.planArgs(chart, flags...)...).Stdout, "No release would change.")
	return result
}

func plannedObject(t *testing.T, result install.PlanResult, kind, name string) (install.ObjectChange, string) {
	t.Helper()
	for _, object := range result.Groups[0].Objects {
		if object.Kind == kind && object.Name == name {
			return object, result.Diffs[object.Diff]
		}
	}
	t.Fatalf("the plan has no %s %s: %+v", kind, name, result)
	return install.ObjectChange{}, ""
}
