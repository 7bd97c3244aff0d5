package manifests

import (
	"fmt"
	"testing"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/values"
)

func TestTextArrivesUnchanged(t *testing.T) {
	in := values.Inputs{Shoot: map[string]any{"name": "eu-1"}}
	for _, text := range []string{
		"{{ $labels.instance }}", `{{- include "x" . -}}`, "{{{", "}}", "{", "{{/* c */}}", "{{`", "<no value>", "${HOME} $(date) $$",
		"a\n---\nb\n", "\r\n\t \x00\x1b\x7f", "\u0085\u00a0\u2028\ufeff", "größe 🌿", `"\u0041\`, "yes", "0755", "", " ", "<<",
	} {
		// A text beside a placeholder takes another way through Helm.
		local := fromText(t, fmt.Sprintf("{apiVersion: v1, kind: Thing, metadata: {name: a}, spec: {%+[1]q: %+[1]q, mixed: %+q}}", "k"+text, text+" ${shoot.name}"+text))
		want := map[string]any{"k" + text: "k" + text, "mixed": text + " eu-1" + text}
		expect[any](t, fmt.Sprintf("%q", text), render(t, local.Chart, in)["Thing"].Object["spec"], want)
	}
}

func TestPlaceholdersTakeTheFormOfTheirField(t *testing.T) {
	local := fromText(t, `
apiVersion: v1
kind: Thing
metadata: {name: "a-${shoot.name}", labels: {n1: "${shoot.vars.n}"}}
spec: {replicas: "${shoot.vars.n}", zones: "${shoot.vars.zones}", literal: "$${shoot.name}", big: 9007199254740993, mode: 0644}
---
apiVersion: v1
kind: Secret
metadata: {name: a}
data: {token: "${resources.api.token}"}
stringData: {token: "${resources.api.token}"}
`)
	const token = "a\"\nb: {{ c }}"
	objects := render(t, local.Chart, values.Inputs{
		Shoot:     map[string]any{"name": "eu-1", "vars": map[string]any{"n": 3.0, "zones": []any{"a", "b"}}},
		Resources: map[string]any{"api": map[string]any{"token": token}},
	})
	thing, secret := objects["Thing"], objects["Secret"].Object
	expect(t, "the name", thing.GetName(), "a-eu-1")
	expect(t, "the labels", thing.GetLabels(), map[string]string{"n1": "3"})
	expect[any](t, "the spec", thing.Object["spec"], map[string]any{
		"replicas": int64(3), "zones": []any{"a", "b"}, "literal": "${shoot.name}", "big": int64(9007199254740993), "mode": int64(0o644),
	})
	expect[any](t, "data", secret["data"], map[string]any{"token": "YSIKYjoge3sgYyB9fQ=="})
	expect[any](t, "stringData", secret["stringData"], map[string]any{"token": token})
}

func TestPlaceholdersThatCannotResolveNameTheirLine(t *testing.T) {
	spec := &install.ControllerDeploymentSpec{Manifests: &install.ManifestDeployment{}}
	typo := fromText(t, config+"  a: ${shoot.lables.x}")
	expectError(t, typo.CheckPlaceholders(), `standard input: line 9: ConfigMap app: ${shoot.lables.x}: shoot has no field "lables"`)

	resource := fromText(t, config+"  a: ${resources.api.token}")
	check(t, resource.CheckPlaceholders())
	_, err := resource.Settings(spec)
	expectError(t, err, `standard input: line 9: ConfigMap app: ${resources.api.token}: spec.resources has no entry "api"`)
	spec.Resources = []install.NamedResource{{Name: "api"}}
	_, err = resource.Settings(spec)
	check(t, err)

	spec.Settings().Patches = []install.Patch{{Patch: "[{op: remove}]"}}
	_, err = resource.Settings(spec)
	expectError(t, err, "spec.manifests.patches[0]: each entry of a JSON patch needs op and path")
}

// Another digest for the same objects would upgrade every release of a fleet.
func TestTheDigestNeverChanges(t *testing.T) {
	expect(t, "the digest", fromText(t, config+"  a: ${shoot.name}\n---\n"+account).Archive.Digest, "sha256:457fef9202b11cf4264cc9a8cdc4faf6598477c60450beb45341e647ad9b1c23")
}
