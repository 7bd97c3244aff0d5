package capiyaml_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/trellis-hub/trellis/capiyaml"
)

func TestObjectsAreTypedInTheirOwnVersion(t *testing.T) {
	// References lead from any file to any other.
	w, _, err := parse(t, nil, workers, "\ufeff"+strings.ReplaceAll(controlPlane, "\n", "\r\n"), topology)
	if err != nil {
		t.Fatal(err)
	}
	a, b, groups, described := w.ControlPlanes[0], w.ControlPlanes[1], w.Workers.Groups, w.Workers.TopologyGroups[0]
	for what, pair := range map[string][2]any{
		"the first Cluster":     {a.Cluster.V1Beta1.Name, "a"},
		"the second":            {b.Cluster.V1Beta2.Name, "b"},
		"the provider cluster":  {a.ProviderCluster.Value.Spec.Size, 1},
		"the control plane":     {*a.KubeadmControlPlane.V1Beta2.Spec.Replicas, int32(3)},
		"its position":          {a.KubeadmControlPlane.Position.String(), "2:11"},
		"its template":          {a.ControlPlaneMachineTemplate.Value.Spec.Size, 8},
		"etcd":                  {a.EtcdCluster.Key.String(), "EtcdadmCluster lab/etcd"},
		"its template, shared":  {a.EtcdMachineTemplate.Value, a.ControlPlaneMachineTemplate.Value},
		"the first group":       {groups[0].MachineDeployment.V1Beta2.Name, "z"},
		"its Cluster":           {groups[0].Cluster.Document, a.Cluster.Document},
		"its bootstrap":         {groups[0].KubeadmConfigTemplate.V1Beta1.Name, "join"},
		"its machines":          {groups[0].ProviderMachineTemplate.Value.Spec.Size, 2},
		"the pool":              {groups[1].MachinePool.V1Beta1.Name, "pool"},
		"its unknown provider":  {fmt.Sprintf("%T", groups[1].ProviderMachinePool.Object), "*unstructured.Unstructured"},
		"the class":             {b.Class.ControlPlaneTemplate.Key.Kind, "ToyControlPlaneTemplate"},
		"the topology's group":  {fmt.Sprint(described.Name, *described.Replicas, described.Class.InfrastructureTemplate.Key.Name), "md4small"},
		"a List's second item":  {b.Class.ControlPlaneTemplate.Position.String(), "3:24"},
		"the number of objects": {len(w.lookup.All()), 14},
	} {
		if pair[0] != pair[1] {
			t.Errorf("%s: got %v, want %v", what, pair[0], pair[1])
		}
	}
}

func TestEveryProblemHasItsPlace(t *testing.T) {
	for _, row := range []struct {
		why   string
		edits []string
		want  []string
	}{
		{"all dangling references at once", []string{"name: large}}}", "name: lrge}}}", "kind: ToyCluster, name: a}", "kind: ToyCluster, name: b}", "name: small}", "name: tiny}"}, []string{
			"1:5 DanglingReference spec.infrastructureRef", "1:16 DanglingReference spec.machineTemplate.spec.infrastructureRef", "2:9 DanglingReference spec.template.spec.infrastructureRef"}},
		{"the name exists in another namespace", []string{"{name: small, namespace: lab}", "{name: small, namespace: other}"}, []string{"2:9 DanglingReference spec.template.spec.infrastructureRef"}},
		{"or in another group", []string{"{apiGroup: bootstrap.cluster.x-k8s.io,", "{apiGroup: example.org,"}, []string{"2:8 DanglingReference spec.template.spec.bootstrap.configRef"}},
		{"a misspelt cluster", []string{"clusterName: a\n  template:\n", "clusterName: aa\n  template:\n"}, []string{"2:5 DanglingReference spec.clusterName"}},
		{"a misspelt worker class", []string{"class: worker, replicas", "class: wroker, replicas"}, []string{"3:7 DanglingReference spec.topology.workers.machineDeployments[0].class"}},
		{"a misspelt ClusterClass", []string{"classRef: {name: toys}", "classRef: {name: toy}"}, []string{"3:6 DanglingReference spec.topology.classRef.name"}},
		{"a class's template", []string{"kind: ToyClusterTemplate, name: t}", "kind: ToyClusterTemplate, name: u}"}, []string{"3:13 DanglingReference spec.infrastructure.ref"}},
		{"a cluster where a template belongs", []string{"kind: ToyMachineTemplate, name: large}}}", "kind: ToyCluster, name: a}}}"}, []string{"1:16 WrongType spec.machineTemplate.spec.infrastructureRef"}},
		{"another provider's kind", []string{"ToyCluster,", "OtherCluster,"}, []string{"1:5 WrongType spec.infrastructureRef"}},
		{"each value of a wrong type", []string{"replicas: 3", "replicas: three", "{path: /two,", "{path: [2],", "size: 8", "size: 8.5"}, []string{
			"1:15 WrongType spec.replicas", "1:20 WrongType spec.kubeadmConfigSpec.files[1].path", "1:22 WrongType spec.size"}},
		{"the field of the other version", []string{"machineTemplate: {spec: {", "machineTemplate: {", "name: large}}}", "name: large}}"}, []string{"1:16 Invalid spec.machineTemplate.spec.infrastructureRef"}},
		{"half a reference", []string{"kind: EtcdadmCluster, name: etcd}", "name: etcd}"}, []string{"1:7 Invalid spec.managedExternalEtcdRef"}},
		{"no way to bootstrap", []string{`bootstrap: {dataSecretName: ""}, `, ""}, []string{"2:20 Invalid spec.template.spec.bootstrap.configRef"}},
		{"a name that no server takes, whose references still lead to it", []string{"name: join", "name: <no value>"}, []string{"2:11 Invalid metadata.name"}},
		{"a version that is gone", []string{"cluster.x-k8s.io/v1beta1\nkind: MachinePool", "cluster.x-k8s.io/v1alpha4\nkind: MachinePool"}, []string{"2:15 Invalid apiVersion"}},
		{"a file that is not YAML makes nothing dangle", []string{"  replicas: 3", "\treplicas: 3"}, []string{"1:15 Unreadable"}},
	} {
		edit := strings.NewReplacer(row.edits...).Replace
		// The class shares the workers' templates, and would repeat their problems.
		class := ""
		if strings.HasPrefix(row.want[0], "3:") {
			class = edit(topology)
		}
		if _, got, err := parse(t, nil, edit(controlPlane), edit(workers), class); !slices.Equal(got, row.want) {
			t.Errorf("%s: got %q, want %q\n%v", row.why, got, row.want, err)
		}
	}
}

// withSpare wraps a builder to follow a reference of the provider's own.
type withSpare struct {
	*capiyaml.ControlPlaneBuilder[*toyCluster, *toyTemplate]
	spare *capiyaml.Typed[*toyTemplate]
}

func (w *withSpare) BuildFromParsed(lookup *capiyaml.ObjectLookup) (err error) {
	if err = w.ControlPlaneBuilder.BuildFromParsed(lookup); err == nil {
		w.spare, err = capiyaml.ResolveAs[*toyTemplate](lookup, w.ControlPlanes[0].ProviderCluster.Document, "spec", "spareRef")
	}
	return err
}

func TestAWrappedBuilderResolvesItsOwnReferences(t *testing.T) {
	const ref = "spareRef: {apiGroup: infrastructure.cluster.x-k8s.io, "
	for _, row := range []struct{ why, spec, want string }{
		{"the right type", ref + "kind: ToyMachineTemplate, name: large}", "ToyMachineTemplate lab/large of size 8"},
		{"another type", ref + "kind: ToyCluster, name: a}", "toys:9 WrongType spec.spareRef"},
		{"no such object", ref + "kind: ToyMachineTemplate, name: tiny}", "toys:9 DanglingReference spec.spareRef"},
		{"no reference is no problem", "", ""},
	} {
		parser, builder, err := capiyaml.NewControlPlaneParserAndBuilder(toyClusters, toyTemplates)
		if err != nil {
			t.Fatal(err)
		}
		w, got := &withSpare{ControlPlaneBuilder: builder}, ""
		err = parser.Parse(w, capiyaml.Source{Name: "toys", Data: []byte(strings.Replace(controlPlane, "size: 1", row.spec, 1))})
		if w.spare != nil {
			got = fmt.Sprint(w.spare.Key, " of size ", w.spare.Value.Spec.Size)
		}
		problems, _ := errors.AsType[capiyaml.Problems](err)
		for _, problem := range problems {
			got += fmt.Sprint(problem.Position, " ", problem.Reason, " ", problem.Field)
		}
		if got != row.want || err != nil && problems == nil {
			t.Errorf("%s: got %q, want %q\n%v", row.why, got, row.want, err)
		}
	}
}

func TestWhatIsOftenKeptElsewhereMayBeAbsent(t *testing.T) {
	cluster, _, _ := strings.Cut(topology, "---")
	if w, _, err := parse(t, nil, workers); err != nil || len(w.Workers.Groups) != 2 || w.Workers.Groups[0].Cluster != nil {
		t.Errorf("workers without a Cluster: %v", err)
	}
	if w, _, err := parse(t, nil, cluster); err != nil || w.ControlPlanes[0].Class != nil || w.Workers.TopologyGroups[0].ClassName != "worker" {
		t.Errorf("a topology without its class: %v", err)
	}
}

func TestOnlyDuplicatesThatDifferConflict(t *testing.T) {
	w, got, err := parse(t, nil, workers, workers, strings.Replace(workers, "size: 2", "size: 3", 1))
	if !slices.Equal(got, []string{"3:13 ConflictingDuplicate spec.size"}) || !strings.Contains(err.Error(), "at 1:13") {
		t.Errorf("got %q: %v", got, err)
	}
	if groups := w.Workers.Groups; len(groups) != 2 || groups[0].ProviderMachineTemplate.Value.Spec.Size != 2 {
		t.Error("the first of each is not the one used")
	}
}

func TestNothingIsLostOrAddedOnTheWayOut(t *testing.T) {
	w, _, _ := parse(t, nil, controlPlane)
	check := func(document *capiyaml.Document, text string) {
		t.Helper()
		got, err := document.Unstructured()
		if err != nil {
			t.Fatal(err)
		}
		gotText, _ := yaml.Marshal(got.Object)
		var want map[string]any
		_ = yaml.Unmarshal([]byte(text), &want)
		wantText, _ := yaml.Marshal(want)
		if diff := cmp.Diff(string(wantText), string(gotText)); diff != "" {
			t.Errorf("%s: %s", document.Key, diff)
		}
	}
	written, cp := strings.Split(controlPlane, "---\n"), w.ControlPlanes[0]
	for i, document := range w.lookup.All() {
		check(document, written[i])
	}

	cp.Cluster.V1Beta1.Spec.Paused = true
	check(cp.Cluster.Document, written[0]+"  paused: true\n")
	spec := &cp.KubeadmControlPlane.V1Beta2.Spec
	spec.Replicas, spec.KubeadmConfigSpec.Files[1].Owner = nil, "root"
	check(cp.KubeadmControlPlane.Document, strings.NewReplacer("  replicas: 3\n", "", "/two,", "/two, owner: root,").Replace(written[2]))
	spec.KubeadmConfigSpec.Files[1].Owner = ""
	spec.KubeadmConfigSpec.Files = spec.KubeadmConfigSpec.Files[1:]
	check(cp.KubeadmControlPlane.Document, strings.NewReplacer("  replicas: 3\n", "", "    - {path: /one, fromTheFork: 1}\n", "").Replace(written[2]))
}

func TestVariables(t *testing.T) {
	const head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata:\n"
	for text, want := range map[string]string{
		"${SET}": "x", "${ SET }": "x", "${UNSET:=d}": "d", "${EMPTY:-d}": "d", "${UNSET=d}": "d", "${UNSET:=${SET}-y}": "x-y",
		"$SET": "$SET", "$${SET}": "${SET}", "${SET^^}": "X", "${UNSET:=a\n    b}": "a b",
	} {
		w, _, err := parse(t, map[string]string{"SET": "x", "EMPTY": ""}, head+"  v: "+text+"\n")
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := w.lookup.All()[0].Object.(untyped).Object["data"]; !cmp.Equal(got, map[string]any{"v": want}) {
			t.Errorf("%s: got %v, want %s", text, got, want)
		}
	}

	_, got, err := parse(t, map[string]string{}, head+"  a: ${ONE} ${TWO:=}\n  b: ${ONE}\n", "${THREE}\n${TWO}\n")
	if want := []string{"1:5 MissingVariable", "1:5 MissingVariable", "2:1 MissingVariable"}; !slices.Equal(got, want) || !strings.Contains(err.Error(), "THREE") {
		t.Errorf("missing variables: %v", err)
	}
	block := map[string]string{"BLOCK": "  paused: false\n  controlPlaneEndpoint:\n    port: 1"}
	_, got, _ = parse(t, block, strings.NewReplacer("spec:\n  infrastructureRef", "spec:\n${BLOCK}\n  infrastructureRef", "replicas: 3", "replicas: x").Replace(controlPlane))
	if !slices.Equal(got, []string{"1:16 WrongType spec.replicas"}) {
		t.Errorf("a line after a value of three: %q", got)
	}
}

func TestLimits(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 10; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
	}
	for want, text := range map[string]string{
		"over 8 MiB":                  strings.Repeat("#", capiyaml.MaxSourceBytes+1),
		"with its variables":          strings.Repeat("# ${LARGE}\n", 9),
		"more than 100 deep":          strings.Repeat("[", 101) + strings.Repeat("]", 101),
		"aliases expand":              bomb,
		"not well formed":             "a: ${OPEN\n",
		"cannot stand inside another": "${LARGE//x/${LARGE//x/xx}}",
	} {
		if _, got, err := parse(t, map[string]string{"LARGE": strings.Repeat("x", 1<<20)}, text); len(got) != 1 || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %.200v", want, err)
		}
	}
}

func TestMappingsAndBuildersFailPlainly(t *testing.T) {
	clash := capiyaml.NewMapping[toyTemplate](schema.GroupVersionKind{Group: "infrastructure.cluster.x-k8s.io", Kind: "ToyCluster"})
	if _, _, err := capiyaml.NewControlPlaneParserAndBuilder(toyClusters, clash); err == nil || !strings.Contains(err.Error(), "ToyCluster") {
		t.Errorf("two types for one kind: %v", err)
	}
	own := errors.New("the provider's own")
	err := capiyaml.NewParser().Parse(failing{own}, capiyaml.Source{Name: "f", Data: []byte("kind: Nameless")})
	if _, hasProblems := errors.AsType[capiyaml.Problems](err); !errors.Is(err, own) || !hasProblems {
		t.Errorf("a builder's own error beside a problem: %v", err)
	}
}

type failing struct{ err error }

func (f failing) BuildFromParsed(*capiyaml.ObjectLookup) error { return f.err }

func FuzzParse(f *testing.F) {
	for _, seed := range []string{controlPlane, workers, topology + "---\n" + workers, "a: ${V:1:-5} ${V//a/b} ${W:=${V}}", "- 1\n---\n&a {<<: *a}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, variables := range []map[string]string{nil, {"V": "a\nb: c"}} {
			w, _, _ := parse(t, variables, text)
			if w.lookup == nil {
				continue
			}
			for _, document := range w.lookup.All() {
				if object, err := document.Unstructured(); err != nil || object.GetName() != document.Key.Name {
					t.Errorf("%s comes out as %v: %v", document.Key, object, err)
				}
			}
		}
	})
}

func TestAMisspeltKindIsNoUnknownOne(t *testing.T) {
	parser := capiyaml.NewParser()
	if err := capiyaml.RegisterControlPlaneMappings(parser); err != nil {
		t.Fatal(err)
	}
	for kind, reported := range map[string]bool{"CLUSTER": true, "Cluster.": true, "Ｃｌｕｓｔｅｒ": true, "Cluster": false, "MachineHealthCheck": false} {
		_, err := parser.Read(capiyaml.Source{Name: "f", Data: []byte("apiVersion: cluster.x-k8s.io/v1beta2\nkind: " + kind + "\nmetadata: {name: a}\n")})
		if (err != nil) != reported || reported && err.Error() != "f:2: "+kind+" a: kind: the kind is spelt Cluster" {
			t.Errorf("%s: %v", kind, err)
		}
	}
}
