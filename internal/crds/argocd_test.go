package crds

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	kstatus "github.com/fluxcd/cli-utils/pkg/kstatus/status"
	lua "github.com/yuin/gopher-lua"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/internal/compat"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/rollout"
)

const (
	healthChecksFile = "../../examples/argocd/argocd-cm.yaml"
	healthKeyPrefix  = "resource.customizations.health."
)

func shippedChecks(t *testing.T) map[string]string {
	text, err := os.ReadFile(healthChecksFile)
	must(t, err)
	shipped := &corev1.ConfigMap{}
	must(t, yaml.UnmarshalStrict(text, shipped))
	return shipped.Data
}

// A kind without status must have no check, or Argo CD would wait for it for ever.
func TestArgoCDHasACheckForJustTheKindsWithStatus(t *testing.T) {
	checks := shippedChecks(t)
	for _, crd := range everyCRD(t) {
		key := healthKeyPrefix + crd.Spec.Group + "_" + crd.Spec.Names.Kind
		_, hasStatus := crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["status"]
		if _, hasCheck := checks[key]; hasCheck != hasStatus {
			t.Errorf("%s has a status: %t, but the key %s: %t", crd.Name, hasStatus, key, hasCheck)
		}
		delete(checks, key)
	}
	if len(checks) > 0 {
		t.Errorf("these keys are for no kind: %q", slices.Sorted(maps.Keys(checks)))
	}
}

// reported is the status that the hub writes for an outcome. Ready is true if nothing abnormal is named.
func reported(abnormal, reason, message string, more ...metav1.Condition) *common.Status {
	status := &common.Status{ObservedGeneration: 1, Conditions: more}
	for _, kind := range []string{common.ConditionReady, common.ConditionReconciling, common.ConditionStalled} {
		condition := metav1.Condition{Type: kind, Status: metav1.ConditionFalse, Reason: reason, Message: message}
		if kind == abnormal || kind == common.ConditionReady && abnormal == "" {
			condition.Status = metav1.ConditionTrue
		}
		status.Conditions = append(status.Conditions, condition)
	}
	return status
}

func TestArgoCDAgreesWithKstatus(t *testing.T) {
	const (
		reconciling, stalled = common.ConditionReconciling, common.ConditionStalled
		unseen               = "Waiting for Trellis to report on the current spec"
	)
	paused := metav1.Condition{Type: common.ConditionPaused, Status: metav1.ConditionTrue, Reason: reconciler.Paused().Reason, Message: "by hand"}
	onlyReady := func(status metav1.ConditionStatus) *common.Status {
		return &common.Status{ObservedGeneration: 1, Conditions: []metav1.Condition{{Type: common.ConditionReady, Status: status, Reason: "Own"}}}
	}
	edited := func(object *unstructured.Unstructured) { object.SetGeneration(2) }
	deleted := func(object *unstructured.Unstructured) { object.SetDeletionTimestamp(new(metav1.Now())) }
	rows := []struct {
		why string
		// status is nil for what the API server gives a new object.
		status          *common.Status
		change          func(*unstructured.Unstructured)
		kstatus         kstatus.Status
		health, message string
	}{
		{"just created", nil, nil, kstatus.InProgressStatus, "Progressing", unseen},
		{"done", reported("", "Done", "it runs"), nil, kstatus.CurrentStatus, "Healthy", "Done: it runs"},
		{"waiting", reported(reconciling, "Soaking", `100% "soon"`), nil, kstatus.InProgressStatus, "Progressing", `Soaking: 100% "soon"`},
		{"stalled", reported(stalled, "Invalid", "mend it"), nil, kstatus.FailedStatus, "Degraded", "Invalid: mend it"},
		{"ready before an edit", reported("", "Done", ""), edited, kstatus.InProgressStatus, "Progressing", unseen},
		{"stalled before an edit", reported(stalled, "Invalid", ""), edited, kstatus.InProgressStatus, "Progressing", unseen},
		{"deleted while ready", reported("", "Done", ""), deleted, kstatus.TerminatingStatus, "Progressing", "Pending deletion"},
		{"deleted while stalled", reported(stalled, "Blocked", ""), deleted, kstatus.TerminatingStatus, "Progressing", "Pending deletion"},
		{"an extension's controller that reports only Ready", onlyReady(metav1.ConditionTrue), nil, kstatus.CurrentStatus, "Healthy", "Own"},
		{"the same, not ready", onlyReady(metav1.ConditionFalse), nil, kstatus.InProgressStatus, "Progressing", "Own"},
		{"the same, not knowing", onlyReady(metav1.ConditionUnknown), nil, kstatus.InProgressStatus, "Progressing", "Own"},
		// kstatus has no word for Suspended.
		{"paused while ready", reported("", "Done", "", paused), nil, kstatus.CurrentStatus, "Suspended", "Paused: by hand"},
		{"paused at work", reported(reconciling, "Installing", "", paused), nil, kstatus.InProgressStatus, "Suspended", "Paused: by hand"},
		{"paused, which hides no failure", reported(stalled, "Invalid", "", paused), nil, kstatus.FailedStatus, "Degraded", "Invalid"},
		{"paused before an edit", reported("", "Done", "", paused), edited, kstatus.InProgressStatus, "Progressing", unseen},
		{"on a paused shoot", reported(reconciling, "ShootPaused", ""), nil, kstatus.InProgressStatus, "Suspended", "ShootPaused"},
		{"a paused rollout", reported(reconciling, rollout.WaitPaused, ""), nil, kstatus.InProgressStatus, "Suspended", rollout.WaitPaused},
		{"a wave that needs approval", reported(reconciling, rollout.WaitApproval, ""), nil, kstatus.InProgressStatus, "Suspended", rollout.WaitApproval},
	}

	objects := compat.Newest(t, snapshots).Objects(t, compat.ObjectsFile)
	for _, object := range objects {
		delete(object.Object, "status")
	}
	checks := shippedChecks(t)
	for _, created := range compat.Restore(t, admin, objects...) {
		kind := created.GroupVersionKind()
		script := checks[healthKeyPrefix+kind.Group+"_"+kind.Kind]
		if script == "" {
			// Argo CD leaves it out of an application's health.
			wantKstatus(t, "a kind without a check", created, kstatus.CurrentStatus)
			continue
		}
		for _, row := range rows {
			object := created.DeepCopy()
			if row.status != nil {
				var err error
				object.Object["status"], err = runtime.DefaultUnstructuredConverter.ToUnstructured(row.status)
				must(t, err)
			}
			if row.change != nil {
				row.change(object)
			}
			wantKstatus(t, row.why, object, row.kstatus)
			if health, message := assess(t, script, object); health != row.health || message != row.message {
				t.Errorf("%s, %s: %s with %q, want %s with %q", kind.GroupKind(), row.why, health, message, row.health, row.message)
			}
		}
		delete(created.Object, "status")
		if health, _ := assess(t, script, created); health != "Progressing" {
			t.Errorf("%s, as a file has it, without any status: %s", kind.GroupKind(), health)
		}
	}
}

func wantKstatus(t *testing.T, why string, object *unstructured.Unstructured, want kstatus.Status) {
	t.Helper()
	result, err := kstatus.Compute(object)
	must(t, err)
	if result.Status != want {
		t.Errorf("%s, %s: kstatus says %s, want %s", object.GetKind(), why, result.Status, want)
	}
}

// assess runs a check as Argo CD does without useOpenLibs: with the object in obj, and no library for strings or mathematics.
func assess(t *testing.T, script string, object *unstructured.Unstructured) (health, message string) {
	t.Helper()
	state := lua.NewState(lua.Options{SkipOpenLibs: true, RegistrySize: 256})
	defer state.Close()
	for _, open := range []lua.LGFunction{lua.OpenPackage, lua.OpenBase, lua.OpenTable} {
		must(t, state.CallByParam(lua.P{Fn: state.NewFunction(open), Protect: true}))
	}
	state.SetGlobal("obj", toLua(state, object.Object))
	must(t, state.DoString(script))
	result, isTable := state.Get(-1).(*lua.LTable)
	if !isTable {
		t.Fatalf("the check returns %s", state.Get(-1))
	}
	return result.RawGetString("status").String(), result.RawGetString("message").String()
}

func toLua(state *lua.LState, value any) lua.LValue {
	switch value := value.(type) {
	case map[string]any:
		table := state.NewTable()
		for key, child := range value {
			table.RawSetString(key, toLua(state, child))
		}
		return table
	case []any:
		table := state.NewTable()
		for _, item := range value {
			table.Append(toLua(state, item))
		}
		return table
	case string:
		return lua.LString(value)
	case bool:
		return lua.LBool(value)
	case int64:
		return lua.LNumber(value)
	case float64:
		return lua.LNumber(value)
	}
	return lua.LNil
}

func TestTheChecksJoinArgoCDsOwnSettings(t *testing.T) {
	existing := &corev1.ConfigMap{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
		ObjectMeta: metav1.ObjectMeta{Name: "argocd-cm"},
		Data:       map[string]string{"url": "https://argocd.example.org", "resource.customizations": "example.org/*: {}"},
	}
	want := shippedChecks(t)
	maps.Copy(want, existing.Data)
	wantMerged := func(how string, merged *corev1.ConfigMap) {
		if !maps.Equal(merged.Data, want) {
			t.Errorf("%s gives %q", how, merged.Data)
		}
	}

	folder := t.TempDir()
	base, err := json.Marshal(existing)
	must(t, err)
	patch, err := os.ReadFile(healthChecksFile)
	must(t, err)
	kustomization := strings.Join([]string{"namespace: argocd", "resources: [install.yaml]", "patches: [{path: argocd-cm.yaml}]"}, "\n")
	for name, content := range map[string][]byte{"install.yaml": base, "argocd-cm.yaml": patch, "kustomization.yaml": []byte(kustomization)} {
		must(t, os.WriteFile(filepath.Join(folder, name), content, 0o600))
	}
	built := &corev1.ConfigMap{}
	must(t, yaml.Unmarshal([]byte(kubectl(t, "kustomize", folder)), built))
	wantMerged("kustomize", built)

	existing.Namespace = metav1.NamespaceDefault
	must(t, admin.Create(t.Context(), existing))
	kubectl(t, "patch", "configmap", "argocd-cm", "-n", existing.Namespace, "--patch-file", healthChecksFile)
	must(t, admin.Get(t.Context(), client.ObjectKeyFromObject(existing), existing))
	wantMerged("kubectl patch", existing)
	must(t, admin.Delete(t.Context(), existing))
}
