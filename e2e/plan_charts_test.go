//go:build e2e

package e2e

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
)

func TestPlanForetellsTheExampleChart(t *testing.T) {
	a := sharedAddon(t, "foretell-hello")
	const chart = "../examples/charts/hello"
	first, _ := plannedObject(t, a.planThenInstall(chart), "Deployment", a.name)
	harness.Contains(t, first.Unverified, "namespace does not exist")

	upgrade := a.planThenInstall(chart, "--set", "replicas=3,message=changed,resources.requests.cpu=0.5")
	object, diff := plannedObject(t, upgrade, "Deployment", a.name)
	// Only the server writes 0.5 as 500m.
	if harness.Contains(t, diff, "-  replicas: 1\n", "+  replicas: 3\n", "cpu: 500m"); object.Unverified != "" {
		t.Errorf("the Deployment is unverified: %s", object.Unverified)
	}
	if !slices.ContainsFunc(a.writes(a.shoot), func(write clusters.Write) bool {
		return write.DryRun && write.Resource == "deployments" && write.Code == 200
	}) {
		t.Error("the shoot has seen no dry run")
	}
}

func TestPlanForetellsPruningHooksAndRemoval(t *testing.T) {
	a := sharedAddon(t, "foretell-hooks")
	a.planThenInstall(a.chart("1.0.0", chartTree{
		"templates/old.yaml":  "{apiVersion: v1, kind: ConfigMap, metadata: {name: old}, data: {a: b}}",
		"templates/kept.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: kept, annotations: {helm.sh/resource-policy: keep}}}",
		"templates/hook.yaml": hookTemplate("pre-install", "hook:1", "") + hookTemplate("post-upgrade", "hook:1", ""),
	}))
	upgrade := a.planThenInstall(a.chart("2.0.0", chartTree{
		"templates/workload.yaml": workloadTemplate,
		"templates/hook.yaml":     hookTemplate("pre-install", "hook:2", "") + hookTemplate("post-upgrade", "hook:2", ""),
		"templates/seen.yaml":     `{apiVersion: v1, kind: ConfigMap, metadata: {name: seen}, data: {a: {{ (lookup "v1" "ConfigMap" "NAME" "old").data.a }}, kube: {{ .Capabilities.KubeVersion.Version }} }}`,
	}))
	if hook, _ := plannedObject(t, upgrade, "Job", "post-upgrade"); hook.Action != install.ObjectHook || hook.Unverified == "" {
		t.Errorf("the hook is not marked: %+v", hook)
	}
	if kept, _ := plannedObject(t, upgrade, "ConfigMap", "kept"); kept.Action != install.ObjectKeep {
		t.Errorf("want it kept: %+v", kept)
	}

	removal := a.planJSON(1, a.name, a.chart("2.0.0", nil), "-l", "name=typo")
	wantPlanOutline(t, removal, "foretell-hooks Remove Planned held 0[shoot-1]")
	a.holdToPlan(removal, a.uninstall)
}

func TestPlanForetellsCRDs(t *testing.T) {
	a := sharedAddon(t, "foretell-crds")
	withField := func(version, field string) string {
		return a.chart(version, chartTree{"crds/widget.yaml": crdTemplate("Widget", field), "templates/widget.yaml": customTemplate("Widget", field)})
	}
	widget, _ := plannedObject(t, a.planThenInstall(withField("1.0.0", "colour")), "Widget", "one")
	harness.Contains(t, widget.Unverified, "its CRD is new")
	both := strings.Replace(crdTemplate("Widget", "colour"), "{colour:", "{size: {type: string}, colour:", 1)
	widget, _ = plannedObject(t, a.planThenInstall(a.chart("2.0.0", chartTree{"crds/widget.yaml": both, "templates/widget.yaml": customTemplate("Widget", "size")})), "Widget", "one")
	harness.Contains(t, widget.Unverified, "its CRD changes first")
}

func TestPlanLeavesWhatOthersOwn(t *testing.T) {
	a := sharedAddon(t, "foretell-scale")
	chart := a.chart("1.0.0", chartTree{"templates/workload.yaml": workloadTemplate})
	a.install(chart)
	a.kubectl("patch", "deployment", "app", "--subresource=scale", "--field-manager=autoscaler", "--type=merge", "-p", `{"spec":{"replicas":7}}`)
	if _, diff := plannedObject(t, a.planThenInstall(chart, "--set", "image=app:2"), "Deployment", "app"); strings.Contains(diff, "replicas") {
		t.Errorf("the autoscaler's replicas are in the diff:\n%s", diff)
	}
}

func TestPlanForetellsFailure(t *testing.T) {
	a := sharedAddon(t, "foretell-fails")
	a.install(a.chart("1.0.0", chartTree{"templates/workload.yaml": workloadTemplate}))
	unrendered := a.chart("2.0.0", chartTree{"templates/bad.yaml": `{{ fail "no such thing" }}`})
	harness.Contains(t, a.planned(2, a.planArgs(unrendered)...).Stdout, "would fail", "no such thing")

	refused := a.chart("2.0.0", chartTree{"templates/workload.yaml": strings.ReplaceAll(workloadTemplate, "{app: app}", "{app: other}")})
	harness.Contains(t, a.planned(2, a.planArgs(refused)...).Stdout, "refused:", "field is immutable")
	a.try(refused).MustFail(t, "field is immutable")
}

func TestPlanMasksSecretsAndMarksRandomValues(t *testing.T) {
	a := sharedAddon(t, "foretell-secrets")
	const oldToken, newToken, lookedUp = "old-token-value", "new-token-value", "looked-up-value"
	a.hubSecret(a.name+"-old", map[string]string{"token": oldToken})
	a.hubSecret(a.name+"-new", map[string]string{"token": newToken})
	chart := a.chart("1.0.0", chartTree{"templates/uses.yaml": `
apiVersion: v1
kind: ConfigMap
metadata: {name: uses}
data:
  url: "https://user:{{ .Values.message }}@example.org"
  header: {{ printf "user:%s" .Values.message | b64enc }}
  nonce: {{ randAlphaNum 16 | quote }}
  found: {{ dig "data" "key" "" (lookup "v1" "Secret" "NAME" "theirs") | b64dec | quote }}
  sum: {{ .Values.message | sha256sum | quote }}
---
apiVersion: v1
kind: Secret
metadata: {name: own}
stringData: {token: {{ .Values.message | quote }}, fixed: fixed-secret-value}
`})
	a.install(chart)
	resources := `resources: [{name: api, resourceRef: {kind: Secret, name: NAME-%s}}]`
	a.patchDeployment(fmt.Sprintf(`{`+resources+`, helm: {values: {message: "${resources.api.token}"}}}`, "old"))
	a.awaitRollout()
	a.awaitMessage(a.shoot, oldToken)
	a.kubectl("create", "secret", "generic", "theirs", "--from-literal=key="+lookedUp)

	deployment := a.deployment()
	harness.Check(t, a.Platform.Refresh(t, deployment))
	file := harness.WriteFile(t, "deployment.yaml", a.expand(fmt.Sprintf(`
apiVersion: install.trellis.dev/v1alpha1
kind: ControllerDeployment
metadata: {name: NAME}
spec:
  `+resources+`
  helm: {chart: {digest: %q}, values: {message: "${resources.api.token}"}}
`, "new", deployment.Spec.Helm.Chart.Digest)))

	output := a.planned(1, "--filename", file).Stdout
	harness.Contains(t, output, "https://user:***@example.org (changed)", "token: '*** (changed)'", "nonce: (random)", "! random:")
	output += a.planned(1, "--filename", file, "-o", "json").Stdout + a.planned(1, "--filename", file, "-o", "markdown").Stdout + a.Hub.Log()
	for _, secret := range []string{oldToken, newToken, lookedUp, "fixed-secret-value", "user:" + oldToken, "user:" + newToken} {
		for _, form := range []string{secret, base64.StdEncoding.EncodeToString([]byte(secret)), fmt.Sprintf("%x", sha256.Sum256([]byte(secret)))} {
			if strings.Contains(output, form) {
				t.Errorf("%q is shown as %q", secret, form)
			}
		}
	}
}
