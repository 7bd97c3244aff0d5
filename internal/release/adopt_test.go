package release

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

const (
	workloadName = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: app}}"
	secretName   = "{apiVersion: v1, kind: Secret, metadata: {name: app}}"
	hookName     = "{apiVersion: v1, kind: Secret, metadata: {name: hook}}"
)

// generating makes something new each time that it is rendered, in each way that charts do.
var generating = files{
	"values.yaml": "{extra: true, message: hello}",
	"templates/secret.yaml": `
apiVersion: v1
kind: Secret
metadata: {name: app}
stringData: {password: "{{ randAlphaNum 16 }}", message: "{{ .Values.message }}"}`,
	"templates/hook.yaml": `
apiVersion: v1
kind: Secret
metadata: {name: hook, annotations: {helm.sh/hook: "pre-install,pre-upgrade"}}
stringData: {key: "{{ randAlphaNum 16 }}"}`,
	"templates/workload.yaml": `
apiVersion: apps/v1
kind: Deployment
metadata: {name: app, labels: {app: app}}
spec:
  selector: {matchLabels: {app: app}}
  template:
    metadata:
      labels: {app: app}
      annotations:
        checksum/secret: {{ include (print $.Template.BasePath "/secret.yaml") . | sha256sum | quote }}
        revision: "{{ .Release.Revision }}"
        at: "{{ now | unixEpoch }}"
    spec:
      containers:
      - name: app
        image: app:1
        resources: {requests: {cpu: 0.5}}
        ports: [{containerPort: 80}]
        env:
        {{- if .Values.extra }}
        - {name: EXTRA, value: "1"}
        {{- end }}
        - {name: SEED, value: "{{ randAlpha 8 }}"}
        - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
---
apiVersion: v1
kind: Service
metadata: {name: app}
spec: {type: NodePort, selector: {app: app}, ports: [{port: 80}]}`,
}

func (f *fixture) run(program, input string, args ...string) string {
	f.t.Helper()
	command := exec.Command(program, append(args, "--kubeconfig", fleet.Platform.KubeconfigPath, "--namespace", f.slot.Release.Namespace)...)
	command.Stdin, command.Env = strings.NewReader(input), []string{"HOME=" + f.t.TempDir()}
	output, err := command.CombinedOutput()
	if err != nil {
		f.t.Fatalf("%v: %s", err, output)
	}
	return string(output)
}

func (f *fixture) helm(verb string, chart files, flags ...string) string {
	f.t.Helper()
	dir, all := f.t.TempDir(), files{"Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n"}
	maps.Copy(all, chart)
	for name, text := range all {
		must(f.t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(f.t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return f.run(sandboxtest.Helm(f.t), "", slices.Concat([]string{verb, f.slot.Release.Name, dir}, flags)...)
}

func (f *fixture) kubectl(input string, args ...string) string {
	f.t.Helper()
	return f.run(sandboxtest.Kubectl(f.t), input, args...)
}

func (f *fixture) makeNamespace(name string) {
	f.t.Helper()
	_, err := f.core.Namespaces().Create(f.t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
	must(f.t, err)
}

func adopter(t *testing.T) *fixture {
	t.Parallel()
	f := newFixture(t)
	f.slot.Adopt = true
	f.makeNamespace(f.slot.Release.Namespace)
	return f
}

func applyRendered(flags ...string) func(*fixture) {
	return func(f *fixture) {
		f.kubectl(f.helm("template", generating), append([]string{"apply", "-f", "-"}, flags...)...)
	}
}

// asFlux makes a release look as helm-controller leaves it with a storageNamespace.
func asFlux(f *fixture) {
	chart := maps.Clone(generating)
	chart["Chart.yaml"] = "apiVersion: v2\nname: app\nversion: 1.0.0+0123456789ab\n"
	chart["templates/workload.yaml"] = strings.Replace(chart["templates/workload.yaml"], "{name: app, labels: {app: app}}",
		"{name: app, labels: {app: app, helm.toolkit.fluxcd.io/name: elsewhere, helm.toolkit.fluxcd.io/namespace: flux}}", 1)
	f.helm("install", chart, "--server-side=false")
	ctx, storage := f.t.Context(), f.slot.Release.Namespace+"-flux"
	f.makeNamespace(storage)
	record, err := f.core.Secrets(f.slot.Release.Namespace).Get(ctx, f.history().Last().secret, metav1.GetOptions{})
	must(f.t, err)
	must(f.t, f.core.Secrets(record.Namespace).Delete(ctx, record.Name, metav1.DeleteOptions{}))
	record.ObjectMeta = metav1.ObjectMeta{Name: record.Name, Labels: record.Labels}
	_, err = f.core.Secrets(storage).Create(ctx, record, metav1.CreateOptions{FieldManager: "helm-controller"})
	must(f.t, err)
}

// essentials is what an adoption may not change.
func (f *fixture) essentials() []string {
	return []string{
		valueAt(f.t, f.live(workloadName), "/spec"), valueAt(f.t, f.live(secretName), "/data"), valueAt(f.t, f.live(hookName), "/data"), string(f.live(hookName).GetUID()),
		valueAt(f.t, f.live("{apiVersion: v1, kind: Service, metadata: {name: app}}"), "/spec"),
	}
}

// previewed lists the kinds of the objects that a preview would change, and of the hooks that it would run.
func (f *fixture) previewed(content Content, options PreviewOptions) (kinds []string) {
	f.t.Helper()
	previewer, err := f.engine.Previewer(f.t.Context(), fleet.Platform.Config())
	must(f.t, err)
	preview, err := previewer.Deploy(f.t.Context(), f.slot, f.history(), content, options)
	must(f.t, err)
	essence := func(object *unstructured.Unstructured) string {
		if object == nil {
			return ""
		}
		plain := dropMetadata(object, nil, []string{corev1.LastAppliedConfigAnnotation})
		text, _ := json.Marshal([]any{plain.GetLabels(), plain.GetAnnotations(), plain.Object["spec"], plain.Object["data"]})
		return string(text)
	}
	for _, effect := range preview.Effects {
		if must(f.t, effect.Err); essence(effect.Before) != essence(effect.After) || effect.Reverts {
			f.t.Log(cmp.Diff(essence(effect.Before), essence(effect.After)))
			kinds = append(kinds, effect.ID.Kind)
		}
	}
	return kinds
}

func TestAdoptionChangesNothingAndThenOwnsAll(t *testing.T) {
	for name, row := range map[string]struct {
		deliver func(*fixture)
		history string
	}{
		"helm 4":              {func(f *fixture) { f.helm("install", generating) }, "1 superseded, 2 deployed"},
		"helm, client-side":   {func(f *fixture) { f.helm("install", generating, "--server-side=false") }, "1 superseded, 2 deployed"},
		"Flux":                {asFlux, "1 superseded, 2 deployed"},
		"kubectl":             {applyRendered(), "1 deployed"},
		"kubectl server-side": {applyRendered("--server-side"), "1 deployed"},
		"Argo CD":             {applyRendered("--field-manager", "argocd-controller"), "1 deployed"},
	} {
		t.Run(name, func(t *testing.T) {
			f := adopter(t)
			row.deliver(f)
			f.kubectl("", "rollout", "restart", "deployment/app")
			f.set(f.object(workloadName).ID(), "kube-controller-manager", "/spec/replicas", "5", "scale")
			before, without := f.essentials(), f.content(generating, map[string]any{"extra": false})
			for _, options := range []PreviewOptions{{}, {ReadOnly: true}} {
				if changed := f.previewed(f.content(generating, nil), options); len(changed) > 0 {
					t.Errorf("with %+v, the preview changes %v", options, changed)
				}
				if changed := f.previewed(without, options); !slices.Contains(changed, "Deployment") {
					t.Errorf("with %+v, the preview of a removal changes %v", options, changed)
				}
			}

			f.deploy(generating)
			f.wantHistory(row.history)
			if diff := cmp.Diff(before, f.essentials()); diff != "" {
				t.Error(diff)
			}
			stored, err := f.Stored(t.Context(), f.slot.Release, *f.history().Last())
			must(t, err)
			for _, object := range stored.Objects {
				finding, err := f.Inspect(t.Context(), f.slot, object)
				if marks := fmt.Sprint(finding.Object.GetLabels(), finding.Object.GetAnnotations()); err != nil || finding.Drifted() || strings.Contains(marks, "fluxcd") || strings.Contains(marks, "last-applied") {
					t.Errorf("%s has drifted at %v, and has %s: %v", object.ID(), finding.Changed, marks, err)
				}
			}
			if left := f.kubectl("", "get", "secrets", "-A", "-l", "name="+f.slot.Release.Name, "--field-selector", "metadata.namespace!="+f.slot.Release.Namespace, "-o", "name"); left != "" {
				t.Errorf("a record is left behind: %s", left)
			}

			_, err = f.Deploy(t.Context(), f.slot, f.history(), without)
			must(t, err)
			if spec := valueAt(t, f.live(workloadName), "/spec"); strings.Contains(spec, "EXTRA") || !strings.Contains(spec, `"replicas":5`) {
				t.Errorf("after an upgrade that drops a variable, the spec is %s", spec)
			}
			f.helm("upgrade", generating, "--set", "extra=true")
			if spec := valueAt(t, f.live(workloadName), "/spec"); !strings.Contains(spec, "EXTRA") {
				t.Errorf("after stock helm's upgrade, the spec is %s", spec)
			}
		})
	}
}

func TestAdoptionWithOtherValuesKeepsPasswordsAndRestartsForTheChange(t *testing.T) {
	f := adopter(t)
	f.helm("install", generating)
	read := func() [3]string {
		return [3]string{valueAt(t, f.live(secretName), "/data/password"), valueAt(t, f.live(hookName), "/data/key"), valueAt(t, f.live(workloadName), "/spec/template/metadata/annotations/checksum~1secret")}
	}
	before, hook := read(), f.live(hookName).GetUID()
	_, err := f.Deploy(t.Context(), f.slot, f.history(), f.content(generating, map[string]any{"message": "bye"}))
	must(t, err)
	if after := read(); after[0] != before[0] || after[1] != before[1] || after[2] == before[2] || f.live(hookName).GetUID() == hook {
		t.Errorf("the password, the hook's and the checksum went from %v to %v; only the last should change, and the hook should run", before, after)
	}
}

func TestAdoptionKeepsAChecksumOfTheFirstInstallsRandomValues(t *testing.T) {
	f, chart := adopter(t), maps.Clone(generating)
	chart["templates/secret.yaml"] = `
apiVersion: v1
kind: Secret
metadata: {name: app}
data: {password: {{ dig "data" "password" (randAlphaNum 16 | b64enc) (lookup "v1" "Secret" .Release.Namespace "app") }} }`
	f.helm("install", chart)
	before, content := f.essentials(), f.content(chart, nil)
	// With a patch, the stored manifest cannot stand in for the rendering.
	content.Patches = []install.Patch{{Patch: "{apiVersion: v1, kind: Service, metadata: {name: app, labels: {patched: 'yes'}}}"}}
	_, err := f.Deploy(t.Context(), f.slot, f.history(), content)
	must(t, err)
	if diff := cmp.Diff(before[:3], f.essentials()[:3]); diff != "" {
		t.Error(diff)
	}
	if patched := f.kubectl("", "get", "services", "-l", "patched=yes", "-o", "name"); patched != "service/app\n" {
		t.Errorf("the patch has reached %q", patched)
	}
}

func TestAFailedAdoptionGivesNoRightToUninstall(t *testing.T) {
	for name, deliver := range map[string]func(*fixture){"a release": func(f *fixture) { f.helm("install", generating) }, "objects": applyRendered()} {
		t.Run(name, func(t *testing.T) {
			f, refused := adopter(t), maps.Clone(generating)
			deliver(f)
			before := f.essentials()
			refused["templates/refused.yaml"] = `{apiVersion: v1, kind: ConfigMap, metadata: {name: refused}, data: {"not a key": x}}`
			for range 2 {
				if _ = f.wantFailure(refused, ApplyFailed); f.history().IsOwnedBy(f.slot.Installation) {
					t.Fatal("the release may be uninstalled")
				}
				// Whoever mends the deployment may forget the flag.
				f.slot.Adopt = false
			}
			f.deploy(generating)
			if diff := cmp.Diff(before[:3], f.essentials()[:3]); diff != "" || !f.history().IsOwnedBy(f.slot.Installation) {
				t.Errorf("a later try does not adopt it as it was: %s", diff)
			}
		})
	}
}

func TestWithoutAdoptionAReleaseWithRecordsElsewhereIsLeftAlone(t *testing.T) {
	f := adopter(t)
	f.slot.Adopt = false
	asFlux(f)
	var err error
	if writes := f.writesDuring(func() { err = f.wantFailure(generating, Conflict) }); len(writes) > 0 || !strings.Contains(err.Error(), f.slot.Release.Namespace+"-flux") {
		t.Errorf("it has written %v, and says: %v", writes, err)
	}
}

func TestWithNothingToAdoptItIsAnInstall(t *testing.T) {
	f := adopter(t)
	f.deploy(generating)
	f.wantExists(hookName, true)
}

func TestAdoptionLeavesAnotherReleasesObjects(t *testing.T) {
	f := adopter(t)
	other := *f
	other.slot.Release.Name += "-other"
	other.helm("install", generating)
	if writes := f.writesDuring(func() { _ = f.wantFailure(generating, Conflict) }); len(writes) > 0 {
		t.Errorf("it has written %v", writes)
	}
}

func TestAdoptionWaitsForAnOwnerThatIsActive(t *testing.T) {
	for _, row := range []struct{ kind, group, mark, active, stopped string }{
		{"HelmRelease", "helm.toolkit.fluxcd.io", "labels: {helm.toolkit.fluxcd.io/name: old, helm.toolkit.fluxcd.io/namespace: NAME}", "{}", "{suspend: true}"},
		{"Kustomization", "kustomize.toolkit.fluxcd.io", "labels: {kustomize.toolkit.fluxcd.io/name: old, kustomize.toolkit.fluxcd.io/namespace: NAME}", "{}", "{suspend: true}"},
		{"Application", "argoproj.io", "annotations: {argocd.argoproj.io/tracking-id: 'old:/ConfigMap:NAME/app'}", "{syncPolicy: {automated: {}}}", "{syncPolicy: {automated: {enabled: false}}}"},
	} {
		t.Run(row.kind, func(t *testing.T) {
			f, chart := adopter(t), files{"templates/config.yaml": configMap("app")}
			apply := func(text string) {
				f.kubectl("---\n"+strings.ReplaceAll(text, "NAME", f.slot.Release.Name), "apply", "-f", "-")
			}
			crd := strings.ToLower(row.kind) + "s." + row.group
			apply(fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %s}, spec: {group: %s, scope: Namespaced, names: {kind: %s, plural: %ss},
				versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`, crd, row.group, row.kind, strings.ToLower(row.kind)))
			sandboxtest.Eventually(t, func() error {
				catalog, err := f.currentCatalog(t.Context())
				must(t, err)
				_, err = catalog.mapping(schema.FromAPIVersionAndKind(row.group+"/v1", row.kind))
				return err
			})
			owner := "{apiVersion: " + row.group + "/v1, kind: " + row.kind + ", metadata: {name: old}, spec: "
			apply(owner + row.active + "}")
			apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: app, " + row.mark + "}, data: {key: value}}")

			var err error
			if writes := f.writesDuring(func() { err = f.wantFailure(chart, OwnerActive) }); len(writes) > 0 || !strings.Contains(err.Error(), row.kind+" "+f.slot.Release.Namespace+"/old") {
				t.Errorf("it has written %v, and says: %v", writes, err)
			}
			apply(owner + row.stopped + "}")
			f.deploy(chart)
			if marks := valueAt(t, f.live(configMap("app")), "/metadata"); strings.Contains(marks, "old") {
				t.Errorf("the old owner's marks are left: %s", marks)
			}
		})
	}
}
