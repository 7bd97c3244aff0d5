package blueprint_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/blueprint"
)

var text = intstr.FromString

func parameters() []fleet.Parameter {
	return []fleet.Parameter{
		{Name: "WORKER_MACHINE_COUNT", Default: intstr.FromInt32(2), Integer: &fleet.IntegerBounds{Minimum: 1, Maximum: 10}},
		{Name: "KUBERNETES_VERSION", Default: text("v1.33.0"), Choices: []string{"v1.33.0", "v1.34.0"}},
		{Name: "NOTE", Default: text("none"), Text: &fleet.TextBounds{MaxLength: 20, Pattern: `(?s).*`}},
		{Name: "ZONE", Default: text("a"), Text: &fleet.TextBounds{MaxLength: 63, Pattern: `a|b`}, Immutable: true},
	}
}

func example(t *testing.T, replacements ...string) *fleet.Blueprint {
	t.Helper()
	template, err := os.ReadFile("../../examples/blueprints/docker.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(replacements); i += 2 {
		if !strings.Contains(string(template), replacements[i]) {
			t.Fatalf("the example lacks %q", replacements[i])
		}
	}
	return &fleet.Blueprint{Recipe: fleet.Recipe{Template: strings.NewReplacer(replacements...).Replace(string(template)), Parameters: parameters()}}
}

func TestAdmit(t *testing.T) {
	for _, row := range []struct {
		why             string
		values, earlier fleet.Variables
		want            string
	}{
		{"an immutable default is recorded, and no other", nil, nil, "map[ZONE:a]"},
		{"a number may come as text", fleet.Variables{"WORKER_MACHINE_COUNT": text("10")}, nil, "map[WORKER_MACHINE_COUNT:10 ZONE:a]"},
		{"past the bound", fleet.Variables{"WORKER_MACHINE_COUNT": intstr.FromInt32(11)}, nil, `spec.variables: WORKER_MACHINE_COUNT must be a whole number from 1 to 10, and is "11"`},
		{"YAML would read it as eight", fleet.Variables{"WORKER_MACHINE_COUNT": text("010")}, nil, `spec.variables: WORKER_MACHINE_COUNT must be a whole number from 1 to 10, and is "010"`},
		{"a pattern must match all of it", fleet.Variables{"ZONE": text("ab")}, nil, `spec.variables: ZONE must be a word of at most 63 characters that matches a|b, and is "ab"`},
		{"an immutable one stays when it is left out", nil, fleet.Variables{"ZONE": text("b")}, "map[ZONE:b]"},
		{"and cannot change", fleet.Variables{"ZONE": text("a")}, fleet.Variables{"ZONE": text("b")}, `spec.variables: ZONE cannot change from "b"`},
		{"all faults at once, and the hub's variables are no parameters", fleet.Variables{"KUBERNETES_VERSION": text("v2"), "NAMESPACE": text("x")}, nil,
			`spec.variables: KUBERNETES_VERSION must be one of v1.33.0, v1.34.0, and is "v2"; there is no variable "NAMESPACE" to set, only WORKER_MACHINE_COUNT, KUBERNETES_VERSION, NOTE, ZONE`},
	} {
		admitted, err := blueprint.Admit(parameters(), row.values, row.earlier)
		texts := map[string]string{}
		for name, value := range admitted {
			texts[name] = value.String()
		}
		got := fmt.Sprint(texts)
		if err != nil {
			got = err.Error()
		}
		if got != row.want {
			t.Errorf("%s: got %s", row.why, got)
		}
	}
}

// Whatever pattern an operator writes, no text that is admitted changes the shape of the YAML around it.
func TestAValueAddsNoYAML(t *testing.T) {
	source := example(t)
	source.Template += "\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: notes}\ndata: {plain: x${NOTE}, double: \"${NOTE}\", single: '${NOTE}'}\n"
	values, admitted := []string{"a\n---\nkind: X", "a, b: c", "${NAMESPACE}", "a\n", "a\u2028b", "---", strings.Repeat("a", 21), ""}, 0
	for r := range rune(256) {
		values = append(values, "a"+string(r)+"b", string(r)+"a")
	}
	for _, value := range values {
		given, err := blueprint.Admit(source.Parameters, fleet.Variables{"NOTE": text(value)}, nil)
		if err != nil {
			continue
		}
		admitted++
		objects := render(t, source, given)
		if data, _, _ := unstructured.NestedStringMap(objects[len(objects)-1].Object, "data"); fmt.Sprint(data) != fmt.Sprintf("map[double:%s plain:x%[1]s single:%[1]s]", value) {
			t.Errorf("%q gives %v", value, data)
		}
	}
	if want := 2*62 + len("-._+"); admitted != want {
		t.Errorf("%d values are admitted, not %d", admitted, want)
	}
}

func render(t *testing.T, source *fleet.Blueprint, values fleet.Variables) []*unstructured.Unstructured {
	t.Helper()
	objects, err := blueprint.Render(&fleet.BlueprintInstance{ObjectMeta: metav1.ObjectMeta{Name: "c"}, Spec: fleet.BlueprintInstanceSpec{Recipe: source.Recipe, Values: values}})
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

func TestOnlyWhatChangedRolls(t *testing.T) {
	before := render(t, example(t), nil)
	for _, object := range before {
		if strings.HasSuffix(object.GetKind(), "Template") == slices.Contains([]string{"c", "c-workers"}, object.GetName()) || object.GetNamespace() != "c" {
			t.Errorf("%s is named %s/%s", object.GetKind(), object.GetNamespace(), object.GetName())
		}
	}
	bootstrap := "kind: KubeadmConfigTemplate\nmetadata: {name: \"${CLUSTER_NAME}-workers\"}\n"
	for _, row := range []struct {
		why          string
		replacements []string
		values       fleet.Variables
		want         string
	}{
		{"a comment", []string{"kind: Cluster\n", "kind: Cluster # hello\n"}, nil, ""},
		{"the worker count", nil, fleet.Variables{"WORKER_MACHINE_COUNT": text("3")}, "MachineDeployment"},
		{"the version", nil, fleet.Variables{"KUBERNETES_VERSION": text("v1.34.0")}, "KubeadmControlPlane MachineDeployment"},
		{"the workers' bootstrap", []string{bootstrap, bootstrap + "spec: {template: {spec: {format: ignition}}}\n"}, nil, "KubeadmConfigTemplate(renamed) MachineDeployment"},
	} {
		var changed []string
		for i, object := range render(t, example(t, row.replacements...), row.values) {
			if object.GetName() != before[i].GetName() {
				changed = append(changed, object.GetKind()+"(renamed)")
			} else if blueprint.Digest(object.Object) != blueprint.Digest(before[i].Object) {
				changed = append(changed, object.GetKind())
			}
		}
		if got := strings.Join(changed, " "); got != row.want {
			t.Errorf("%s changes %q, not %q", row.why, got, row.want)
		}
	}
}

func TestAClusterClassIsNamedByContent(t *testing.T) {
	for version, topology := range map[string]string{"v1beta2": "classRef: {name: k}", "v1beta1": "class: k"} {
		source := &fleet.Blueprint{Recipe: fleet.Recipe{Template: fmt.Sprintf(`
{apiVersion: cluster.x-k8s.io/%s, kind: Cluster, metadata: {name: c}, spec: {topology: {%s, version: v1.35.0}}}
---
{apiVersion: cluster.x-k8s.io/v1beta2, kind: ClusterClass, metadata: {name: k}, spec: {
  infrastructure: {templateRef: {apiVersion: a.example.org/v1, kind: ToyClusterTemplate, name: t}},
  controlPlane: {templateRef: {apiVersion: a.example.org/v1, kind: ToyControlPlaneTemplate, name: t}}}}
---
{apiVersion: a.example.org/v1, kind: ToyClusterTemplate, metadata: {name: t}, spec: {size: 1}}
---
{apiVersion: a.example.org/v1, kind: ToyControlPlaneTemplate, metadata: {name: t}}`, version, topology)}}
		before := render(t, source, nil)[0].GetName()
		source.Template = strings.Replace(source.Template, "size: 1", "size: 2", 1)
		after := render(t, source, nil)
		if class, cluster := after[0].GetName(), fmt.Sprint(after[3].Object); class == before || !strings.Contains(cluster, class) {
			t.Errorf("%s: the class was %s and is %s, for %s", version, before, class, cluster)
		}
	}
}

// A new hub must neither roll machines nor call clusters outdated.
func TestDigestsAreStable(t *testing.T) {
	recipe := fleet.Recipe{ReclaimPolicy: fleet.ReclaimRetain, Parameters: parameters(), Template: `
{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: "${CLUSTER_NAME}"}, spec: {other: {ref: {apiGroup: a.example.org, kind: ToyTemplate, name: t}}}}
---
{apiVersion: a.example.org/v1, kind: ToyTemplate, metadata: {name: t}, spec: {size: 1}}`}
	if got, want := blueprint.Revision(recipe)+" "+render(t, &fleet.Blueprint{Recipe: recipe}, nil)[0].GetName(), "f32f21fc5ac1 t-468a5bc17811"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestCheck(t *testing.T) {
	more := func(document string) func(*fleet.Blueprint) {
		return func(b *fleet.Blueprint) { b.Template += "\n---\n" + document }
	}
	for want, edit := range map[string]func(*fleet.Blueprint){
		"<nil>": func(*fleet.Blueprint) {},
		"parameters[0].default: it must be a whole": func(b *fleet.Blueprint) { b.Parameters[0].Default = text("0") },
		"parameters[2].text.pattern: error parsing": func(b *fleet.Blueprint) { b.Parameters[2].Text.Pattern = "a)|(b" },
		"variables: ZONE comes from two":            func(b *fleet.Blueprint) { b.Variables = fleet.Variables{"ZONE": text("a")} },
		"variables: CLUSTER_NAME comes from two":    func(b *fleet.Blueprint) { b.Parameters[2].Name = "CLUSTER_NAME" },
		"slots[1].variables: it must have the same": func(b *fleet.Blueprint) { b.Slots = []fleet.Slot{{Variables: fleet.Variables{"IP": text("a")}}, {}} },
		"the variable MISSING has no value":         more("# ${MISSING}"),
		"must have one Cluster and at most":         func(b *fleet.Blueprint) { b.Template = "# nothing" },
		"name it in secretRefs":                     more("{apiVersion: v1, kind: Secret, metadata: {name: a}}"),
		"metadata.namespace: leave it out":          more("{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: kube-system}}"),
		"metadata.name: it must be ${CLUSTER_NAME}": func(b *fleet.Blueprint) { b.Template = strings.ReplaceAll(b.Template, "${CLUSTER_NAME}", "dev") },
		"there is no DockerCluster sample in the grou": func(b *fleet.Blueprint) {
			b.Template = strings.Replace(b.Template, "kind: DockerCluster\n", "kind: Other\n", 1)
		},
	} {
		source := example(t)
		edit(source)
		if got := fmt.Sprint(blueprint.Check(source)); !strings.Contains(got, want) {
			t.Errorf("want %q, got %s", want, got)
		}
	}
}

func TestNextStep(t *testing.T) {
	recipe := fleet.Recipe{Template: "new", Parameters: parameters()}
	// Each letter is a trait: current, moving, moving though it was not ready, failing, paused, released, unbegun, or with too many workers.
	instance := func(name, traits string) fleet.BlueprintInstance {
		i := fleet.BlueprintInstance{ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{}}}
		i.Status.Conditions = []metav1.Condition{{Type: common.ConditionReady, Status: metav1.ConditionTrue}}
		i.Spec.Objects = []fleet.MadeObject{{Kind: "Cluster"}}
		for _, trait := range traits {
			map[rune]func(){
				'c': func() { i.Spec.Recipe = recipe },
				'm': func() { i.Annotations[blueprint.AnnotationMoving] = "was-ready" },
				'n': func() { i.Annotations[blueprint.AnnotationMoving] = "was-not-ready" },
				'u': func() { i.Spec.Objects = nil },
				'f': func() { i.Status.Conditions[0].Status = metav1.ConditionFalse },
				'p': func() { i.Annotations[common.AnnotationPaused] = "true" },
				'r': func() { i.Spec.ReleasedAt = new(metav1.Now()) },
				'w': func() { i.Spec.Values = fleet.Variables{"WORKER_MACHINE_COUNT": text("50")} },
			}[trait]()
		}
		return i
	}
	for _, row := range []struct {
		why, a, b string
		approved  bool
		want      string
	}{
		{"an edit alone reaches nobody", "", "", false, "2 outdated"},
		{"one at a time", "", "", true, "2 outdated, move a"},
		{"a failure stops it", "cmf", "", true, "1 outdated, await a"},
		{"a success is recorded first", "cm", "", true, "1 outdated, settle a"},
		{"a new cluster that is not up yet holds up nobody", "cf", "", true, "1 outdated, move b"},
		{"pausing the failed one goes past it", "cmfp", "", true, "1 outdated, move b"},
		{"a fix goes first to where the last rollout stopped", "", "mf", true, "2 outdated, move b"},
		{"one that is not ready comes last", "f", "", true, "2 outdated, move b"},
		{"and does not go first the next time", "nf", "", true, "2 outdated, move b"},
		{"its fault is not the rollout's", "f", "c", true, "1 outdated, move the unready a"},
		{"a bad edit stops at the first of those too", "cnf", "f", true, "1 outdated, await a"},
		{"a claim that has no cluster yet gets an edit at once, and is not waited for", "", "uf", false, "2 outdated, settle b"},
		{"a retained cluster stays as it is", "r", "c", true, "0 outdated"},
		{"values that no longer fit hold up no other", "w", "", true, "2 outdated, move b, blocked a"},
	} {
		class := &fleet.ShootClass{Spec: fleet.ShootClassSpec{Source: fleet.ShootSource{Blueprint: &fleet.Blueprint{Recipe: recipe}}}}
		class.Annotations = map[string]string{fleet.AnnotationRollOut: map[bool]string{true: blueprint.Revision(recipe), false: "earlier"}[row.approved]}
		step := blueprint.NextStep(class, []fleet.BlueprintInstance{instance("b", row.b), instance("a", row.a)})
		got := fmt.Sprint(step.Outdated, " outdated")
		if step.Write != nil {
			got += map[string]string{"was-ready": ", move ", "was-not-ready": ", move the unready ", "": ", settle "}[step.Write.Annotations[blueprint.AnnotationMoving]] + step.Write.Name
		}
		if step.Awaited != "" {
			got += ", await " + step.Awaited[:1]
		}
		if step.Blocked != "" {
			got += ", blocked " + step.Blocked[:1]
		}
		if got != row.want {
			t.Errorf("%s: got %s", row.why, got)
		}
	}
}

func TestRolloutCompletesASlot(t *testing.T) {
	class, instance := &fleet.ShootClass{}, fleet.BlueprintInstance{}
	class.Spec.Source.Blueprint = &fleet.Blueprint{Recipe: fleet.Recipe{Template: "new"}, Slots: []fleet.Slot{
		{Name: "own", Variables: fleet.Variables{"HOST": text("edited"), "CIDR": text("added")}},
		{Name: "other", Variables: fleet.Variables{"HOST": text("other"), "CIDR": text("other")}},
	}}
	instance.Spec.Slot = &fleet.Slot{Name: "own", Variables: fleet.Variables{"HOST": text("first")}}
	got := blueprint.NextStep(class, []fleet.BlueprintInstance{instance}).Write.Spec.Slot.Variables
	if got["HOST"] != text("first") || got["CIDR"] != text("added") {
		t.Errorf("got %v", got)
	}
}
