//go:build e2e

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/e2e/harness"
)

// The policy's full table is in internal/release. These tests show that the watches lead to it.
func TestDriftIsRepaired(t *testing.T) {
	a := sharedAddon(t, "drift")
	a.install(a.chart("1.0.0", chartTree{"templates/app.yaml": workloadTemplate}))
	state := func() (string, error) {
		app, service, config := harness.Named[appsv1.Deployment](a.name, "app"), harness.Named[corev1.Service](a.name, "app"), a.configMap()
		err := errors.Join(a.shoot.Refresh(t, app), a.shoot.Refresh(t, service), a.shoot.Refresh(t, config))
		text, encodeErr := json.Marshal([]any{app.Spec, service.Spec, config.Labels, config.Data})
		return string(text), errors.Join(err, encodeErr)
	}
	want, err := state()
	harness.Check(t, err)
	for _, command := range [][]string{
		{"set", "image", "deployment/app", "app=app:2"},
		{"scale", "deployment/app", "--replicas=5"},
		{"set", "env", "deployment/app", "DEBUG=1"},
		{"patch", "service/app", "--type=json", "-p", `[{"op":"replace","path":"/spec/ports/0/port","value":81}]`},
		{"patch", "configmap/drift", "-p", `{"data":{"message":"edited","more":"x"}}`},
		{"label", "configmap/drift", "app.kubernetes.io/managed-by-"},
		{"delete", "deployment/app", "configmap/drift", "--wait=false"},
	} {
		a.kubectl(command...)
		harness.Eventually(t, func() error {
			got, err := state()
			if err != nil || got == want {
				return err
			}
			return fmt.Errorf("kubectl %v was not undone: %s", command, cmp.Diff(want, got))
		})
	}
	a.awaitEvent(a.installation(a.shoot), "Deployment drift/app was changed at /spec/template/spec/containers/0/image by kubectl-set")
	a.AwaitReady(t, a.installation(a.shoot))
	a.wantHistory(a.shoot, "1 deployed")
}

func TestDriftLeavesToOthersWhatIsTheirs(t *testing.T) {
	a := sharedAddon(t, "no-fight")
	more := chartTree{"templates/app.yaml": workloadTemplate, "templates/filled.yaml": `
{apiVersion: v1, kind: Secret, metadata: {name: app}, data: {tls.crt: ""}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: NAME}
webhooks: [{name: a.example.org, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {caBundle: "", service: {name: app, namespace: NAME}}}]`}
	a.install(a.chart("1.0.0", more))
	a.patchDeployment(`{helm: {ignore: [{kind: ConfigMap, paths: [/data/message]}]}}`)
	a.awaitRollout()

	before := a.writes(a.shoot)
	a.kubectl("patch", "deployment/app", "--subresource=scale", "--field-manager=kube-controller-manager", "-p", `{"spec":{"replicas":7}}`)
	a.kubectl("patch", "secret/app", "--field-manager=certgen", "-p", `{"data":{"tls.crt":"Y3J0"}}`)
	a.kubectl("patch", "validatingwebhookconfiguration/no-fight", "--field-manager=cainjector", "-p", `{"webhooks":[{"name":"a.example.org","clientConfig":{"caBundle":"Y2E="}}]}`)
	a.kubectl("patch", "configmap/no-fight", "-p", `{"data":{"message":"mine"}}`)
	wantTheirs := func(when string) {
		t.Helper()
		got := a.kubectl("get", "deployment/app", "secret/app", "validatingwebhookconfiguration/no-fight", "configmap/no-fight",
			"-o", `jsonpath={..spec.replicas} {..tls\.crt} {..caBundle} {..data.message}`)
		if want := "7 Y3J0 Y2E= mine"; got != want {
			t.Errorf("%s: got %q, want %q", when, got, want)
		}
	}
	a.awaitPass(a.shoot)
	wantTheirs("after a repair")
	if writes := a.writes(a.shoot)[len(before):]; len(writes) != 1 {
		t.Errorf("want only the repair that was asked for, got %v", writes)
	}
	a.wantHistory(a.shoot, "1 deployed")

	a.install(a.chart("2.0.0", more))
	wantTheirs("after an upgrade")

	a.patchDeployment(`{helm: {ignore: null}}`)
	a.awaitMessage(a.shoot, "hello")
}

func TestDriftGivesAnOpponentNoFight(t *testing.T) {
	a := sharedAddon(t, "contested")
	a.install(a.chart("1.0.0", nil))
	before, installation := a.writes(a.shoot), a.installation(a.shoot)

	edits := 0
	oppose := func() {
		edits++
		patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"data":{"message":"edit %d"}}`, edits))
		harness.Check(t, a.shoot.Patch(t.Context(), a.configMap(), patch, client.FieldOwner("opponent")))
	}
	var message string
	harness.Eventually(t, func() error {
		oppose()
		harness.Check(t, a.Platform.Refresh(t, installation))
		if ready := installation.Status.Current(common.ConditionReady, installation.Generation); ready.Reason == "Contested" {
			message = ready.Message
			return nil
		}
		return fmt.Errorf("not contested after %d edits", edits)
	})
	harness.Contains(t, message, "/data/message", "opponent", "spec.helm.ignore")

	for range 100 {
		oppose()
	}
	a.patchDeployment(`{helm: {ignore: [{paths: [/data/message]}]}}`)
	a.awaitRollout()
	repairs := 0
	for _, write := range a.writes(a.shoot)[len(before):] {
		if write.Code == http.StatusOK {
			repairs++
		}
	}
	// The burst is 30, and the test's patience allows ten more at most.
	if repairs < 30 || repairs > 40 {
		t.Errorf("%d repairs for %d edits", repairs, edits)
	}
	a.wantHistory(a.shoot, "1 deployed")
}

func TestDriftThatTheServerKeepsIsReportedUntilTheObjectIsDeleted(t *testing.T) {
	a := sharedAddon(t, "frozen-edit")
	a.install(a.chart("1.0.0", nil))
	const failures = "trellis_drift_repair_failures_total"
	before := a.Hub.Metric(t, failures)

	a.kubectl("patch", "configmap", a.name, "-p", `{"immutable":true,"data":{"message":"stuck"}}`)
	harness.Contains(t, a.AwaitNotReady(t, a.installation(a.shoot), "RepairFailed").Message, "ConfigMap", "immutable")
	if a.Hub.Metric(t, failures) <= before {
		t.Errorf("%s stays at %v", failures, before)
	}

	a.kubectl("delete", "configmap", a.name, "--wait=false")
	a.awaitMessage(a.shoot, "hello")
	a.AwaitReady(t, a.installation(a.shoot))
	a.wantHistory(a.shoot, "1 deployed")
}

func TestDriftByHelmCommands(t *testing.T) {
	a := sharedAddon(t, "by-hand")
	a.install(a.chart("1.0.0", nil), "--set", "message=old")
	a.install(a.chart("1.0.0", nil), "--set", "message=wanted")

	extra := chartTree{"templates/extra.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: extra}}`}
	a.helm("upgrade", a.name, a.chart("9.0.0", extra), "--set", "message=mine").Must(t)
	a.awaitHistory(a.shoot, "1 superseded, 2 superseded, 3 superseded, 4 deployed")
	a.awaitMessage(a.shoot, "wanted")
	a.shoot.AwaitGone(t, harness.Named[corev1.ConfigMap](a.name, "extra"))

	harness.Contains(t, a.awaitShootEvent("DriftRepaired"), "revision 3", "running helm", "kubectl annotate")

	a.helm("rollback", a.name, "1").Must(t)
	a.awaitHistory(a.shoot, "1 superseded, 2 superseded, 3 superseded, 4 superseded, 5 superseded, 6 deployed")
	a.awaitMessage(a.shoot, "wanted")

	a.helm("uninstall", a.name).Must(t)
	a.awaitHistory(a.shoot, "1 deployed")
	a.awaitMessage(a.shoot, "wanted")
	a.AwaitReady(t, a.installation(a.shoot))
}

func TestDriftIsRepairedBehindAFailedPreUpgradeHook(t *testing.T) {
	a := sharedAddon(t, "pre-hook")
	const hidden = "hidden-name"
	a.hubSecret(a.name, map[string]string{"token": hidden})
	more := chartTree{"templates/named.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Values.named | default "plain" }}"}, data: {key: value}}`}
	a.install(a.chart("1.0.0", more))
	a.patchDeployment(`{resources: [{name: api, resourceRef: {kind: Secret, name: pre-hook}}]}`)
	const named = "named=${resources.api.token}"
	a.install(a.chart("1.0.0", more), "--set", named)

	a.haltOnFailure()
	more["templates/hook.yaml"] = hookTemplate("pre-upgrade", "run:broken", "")
	a.submit(a.chart("2.0.0", more), "--set", named).Must(t)
	a.AwaitNotReady(t, a.installation(a.shoot), "HookFailed")
	a.kubectl("delete", "configmap", hidden)
	a.awaitData(a.shoot, hidden, map[string]string{"key": "value"})
	a.awaitEvent(a.installation(a.shoot), "ConfigMap pre-hook/*** was deleted")
}
