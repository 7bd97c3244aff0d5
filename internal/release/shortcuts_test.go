package release

import (
	"slices"
	"testing"

	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
)

func TestAnUpgradeWritesOnlyWhatDiffers(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	chart := files{"templates/same.yaml": configMap("same"), "templates/drifted.yaml": configMap("drifted"), "templates/gone.yaml": configMap("gone"), "templates/changed.yaml": configMap("changed")}
	f.deploy(chart)
	f.set(f.object(configMap("drifted")).ID(), "kubectl-edit", "/data/key", `"edited"`)
	f.deleteByHand(configMap("gone"))
	chart["templates/changed.yaml"] = "{apiVersion: v1, kind: ConfigMap, metadata: {name: changed}, data: {key: other}}"

	writes := f.writesDuring(func() { f.deploy(chart) })

	for name, want := range map[string]string{"same": `"value"`, "drifted": `"value"`, "gone": `"value"`, "changed": `"other"`} {
		written := slices.ContainsFunc(writes, func(write clusters.Write) bool { return write.Name == name })
		if got := valueAt(t, f.live(configMap(name)), "/data/key"); got != want || written != (name != "same") {
			t.Errorf("%s has %s, want %s; written: %t", name, got, want, written)
		}
	}
}

func TestAMissingNamespaceHidesNoOwnerElsewhere(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	const taken = "{apiVersion: v1, kind: ConfigMap, metadata: {name: NAME, namespace: default}}"
	f.createByHand(taken)
	_ = f.wantFailure(files{"templates/own.yaml": configMap("own"), "templates/taken.yaml": taken}, Conflict)
	f.wantExists("{apiVersion: v1, kind: Namespace, metadata: {name: NAME}}", false)
}

func TestARetryKeepsGeneratedValues(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	const secret = `{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: "{{ randAlpha 12 }}"}}`
	// The hook is refused until the ConfigMap exists.
	const hook = `{apiVersion: v1, kind: ConfigMap, metadata: {name: hook, annotations: {helm.sh/hook: "post-install,post-upgrade"}},
  data: {"{{ empty (lookup "v1" "ConfigMap" "NAME" "go") | ternary "not a key" "key" }}": x}}`
	chart, login := files{"templates/secret.yaml": secret, "templates/hook.yaml": hook}, "{apiVersion: v1, kind: Secret, metadata: {name: login}}"
	if f.try(chart) == nil {
		t.Fatal("the first try worked")
	}
	first := valueAt(t, f.live(login), "/data/password")
	previewer, err := f.engine.Previewer(t.Context(), fleet.Platform.Config())
	must(t, err)
	preview, err := previewer.Deploy(t.Context(), f.slot, f.history(), f.content(chart, nil), PreviewOptions{})
	must(t, err)
	again, err := previewer.Render(t.Context(), f.slot, f.history(), f.content(chart, nil), PreviewOptions{})
	if must(t, err); valueAt(t, preview.Rendered[0], "/data/password") == valueAt(t, again[0], "/data/password") {
		t.Error("a plan would not know the password for a generated value, and would show it")
	}

	f.createByHand(configMap("go"))
	f.deploy(chart)
	if got := valueAt(t, f.live(login), "/data/password"); got != first || first == "" {
		t.Errorf("the password was %s, and is %s", first, got)
	}
}
