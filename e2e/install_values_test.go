//go:build e2e

package e2e

import (
	"encoding/base64"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

var showValues = chartTree{
	"values.yaml":          "",
	"templates/shown.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: shown}, data: {values: {{ toJson .Values | quote }} }}`,
}

const addonResources = `resources: [{name: api, resourceRef: {kind: Secret, name: NAME}}]`

func TestInstallCompletesValuesForEachShoot(t *testing.T) {
	a := sharedAddon(t, "placeholders")
	a.selector = "region=eu"
	// YAML in a Secret shows that placeholders are replaced in parsed values.
	secret := a.hubSecret(a.name, map[string]string{"token": "a: ${shoot.name}"})
	a.install(a.chart("1.0.0", showValues))
	a.Platform.Kubectl(t, "patch", "controllerregistration", a.name, "--type=merge", "-p", "spec: {resources: [{kind: Extension, type: dns}]}").Must(t)
	a.patchDeployment(`{` + addonResources + `, helm: {
  values: {
    a: "${shoot.name} in ${shoot.labels.region}", b: "${resources.api.token}", c: "${extension.type}", d: "${shoot.labels}",
    e: "{{ $labels.x }} ${HOME} $${shoot.name} ${shooter.x}", replicas: 1},
  overrides: [
    {shootSelector: {matchLabels: {env: prod}}, values: {replicas: 3, d: prod}},
    {shootSelector: {matchLabels: {name: shoot-1}}, values: {replicas: 2000000}}]}}`)
	const typed = `"e":"{{ $labels.x }} ${HOME} ${shoot.name} ${shooter.x}"`
	want := func(token string) {
		t.Helper()
		a.awaitData(a.Shoots[0], "shown", map[string]string{"values": `{"a":"shoot-1 in eu","b":"` + token + `","c":"dns","d":"prod",` + typed + `,"replicas":2000000}`})
		a.awaitData(a.Shoots[2], "shown", map[string]string{"values": `{"a":"shoot-3 in eu","b":"` + token + `","c":"dns","d":{"env":"dev","name":"shoot-3","region":"eu"},` + typed + `,"replicas":1}`})
	}
	want("a: ${shoot.name}")

	a.Platform.Edit(t, secret, func() { secret.Data["unused"] = []byte("x") })
	a.Platform.Edit(t, secret, func() { secret.Data["token"] = []byte("rotated") })
	want("rotated")
	a.awaitHistory(a.shoot, "1 superseded, 2 superseded, 3 deployed")
}

func TestInstallFailsOnlyTheShootThatLacksAnInput(t *testing.T) {
	a := sharedAddon(t, "missing")
	a.selector = "env"
	secret := a.hubSecret(a.name, map[string]string{"other": "other-value"})
	a.install(a.chart("1.0.0", nil))
	a.patchDeployment(`{` + addonResources + `, helm: {values: {message: new}, overrides: [
  {shootSelector: {matchLabels: {name: shoot-2}}, values: {message: "${shoot.labels.zone}"}},
  {shootSelector: {matchLabels: {name: shoot-3}}, values: {message: "${resources.api.token}"}}]}}`)

	a.awaitMessage(a.Shoots[0], "new")
	for i, missing := range map[int]string{1: "zone", 2: "token"} {
		shoot := a.Shoots[i]
		harness.Contains(t, a.Await(t, a.installation(shoot), install.ConditionValid, metav1.ConditionFalse, "MissingInput").Message, shoot.Name, missing)
		// The release that runs is still looked after.
		a.awaitPass(shoot)
		a.wantHistory(shoot, "1 deployed")
	}
	harness.Contains(t, a.AwaitNotReady(t, a.registration(), "ShootsFailed").Message, "1 of 3", "shoot-2", "zone")

	a.Platform.Edit(t, secret, func() { secret.Data["token"] = []byte("found") })
	a.awaitMessage(a.Shoots[2], "found")
}

func TestInstallMasksSecrets(t *testing.T) {
	a := sharedAddon(t, "masked")
	const token = "s3cr3t'T0ken"
	a.hubSecret(a.name, map[string]string{"token": token})
	a.install(a.chart("1.0.0", nil))
	a.haltOnFailure()
	a.patchDeployment(`{` + addonResources + `}`)

	for _, row := range []struct {
		reason string
		files  chartTree
	}{
		{"RenderFailed", chartTree{"templates/a.yaml": `{{ fail (printf "%s, %s" .Values.token (b64enc .Values.token)) }}`}},
		{"ApplyFailed", chartTree{"templates/a.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {a: "{{ .Values.token }}"}}}`}},
		{"RenderFailed", chartTree{"values.schema.json": `{"properties":{"token":{"pattern":"^x"}}}`}},
		{"HookFailed", chartTree{"templates/a.yaml": hookTemplate("pre-upgrade", "{{ .Values.token }}:broken", "")}},
		{"Unhealthy", chartTree{"templates/a.yaml": workloadTemplate}},
	} {
		result := a.try(a.chart("2.0.0", row.files), "--set", "token=${resources.api.token},image=${resources.api.token}:broken").MustFail(t, "***")
		installation := a.installation(a.shoot)
		message := a.AwaitNotReady(t, installation, row.reason).Message
		harness.Contains(t, message, "***")
		a.awaitEvent(installation, message)
		for where, text := range map[string]string{
			"the command's output": result.Stdout + result.Stderr,
			"the hub's log":        a.Hub.Log(),
			"the audit stream":     a.Hub.AuditStream(),
			"the platform":         a.Platform.Kubectl(t, "get", "trellis,events", "-A", "-o", "json").Must(t).Stdout,
		} {
			if strings.Contains(text, "s3cr3t") || strings.Contains(text, base64.StdEncoding.EncodeToString([]byte(token))) {
				t.Errorf("%s: the secret is in %s", row.reason, where)
			}
		}
	}
}
