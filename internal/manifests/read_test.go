package manifests

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"

	"github.com/trellis-hub/trellis/internal/values"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const (
		configJSON  = `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "app"}, "data": {"text": "gr\u00f6\u00dfe\n{{ .x }}\n"}}`
		accountJSON = `{"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "app"}}`
		exported    = "  uid: 1-2\n  resourceVersion: '7'\n  creationTimestamp: 2026-01-01T00:00:00Z\n  ownerReferences: [{uid: 3-4}]\n" +
			"  annotations: {kubectl.kubernetes.io/last-applied-configuration: '{}'}\nstatus: {}\n"
	)
	want := fromText(t, both)
	for name, files := range map[string]tree{
		"with a mark and CRLF":   {"a.yaml": "\ufeff" + crlf(both)},
		"as UTF-16":              {"a.yaml": powerShell(both)},
		"joined with cat":        {"a.yaml": "\ufeff" + account + "\ufeff---\n" + config},
		"with empty documents":   {"a.yaml": "---\n# none\n---\n" + both + "---\n\n---\nnull\n...\n"},
		"as a List":              {"a.json": "{\n\t\"apiVersion\": \"v1\", \"kind\": \"List\",\n\t\"items\": [" + accountJSON + "," + configJSON + "]\n}"},
		"with an empty List":     {"a.yaml": both + "---\n{apiVersion: v1, kind: List, items: null}"},
		"from kubectl get":       {"a.yaml": both + exported},
		"among other files":      {"z.YML": config, "deep/er/a.json": accountJSON, "empty.yaml": "", "README.md": "# a: [", ".github/ci.yaml": "on: push"},
		"with CR, for kustomize": {"kustomization.yaml": "resources: [a.yaml]", "a.yaml": strings.ReplaceAll(both, "\n", "\r")},
		"behind a kustomization": {"kustomization.yaml": powerShell("---\n---\nresources: [a.yaml]\n"), "a.yaml": powerShell(both), "unlisted.yaml": "["},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, files)
			got, err := Read(".", nil)
			check(t, err)
			expect(t, "the text", got.Inline, want.Inline)
			expect(t, "the digest", got.Archive.Digest, want.Archive.Digest)
		})
	}
}

func TestJSONWithEscapedEmoji(t *testing.T) {
	local := fromText(t, `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"a": "\ud83c\udf3f \\ud83c\\udf3f \\\ud83c\udf3f"}}`)
	expect[any](t, "the data", render(t, local.Chart, values.Inputs{})["ConfigMap"].Object["data"], map[string]any{"a": `🌿 \ud83c\udf3f \🌿`})
}

func TestFaultsNameFileAndLine(t *testing.T) {
	for text, want := range map[string]string{
		account + "  labels: [\n":              "a.yaml: line 5: ",
		account + config:                       "a.yaml: line 5: apiVersion is there twice",
		account + "---\n" + account:            "a.yaml: line 6: ServiceAccount app is already at a.yaml: line 1",
		account + "---\nreplicas: 3":           "a.yaml: line 6: an object needs an apiVersion",
		account + "---\n- a":                   "a.yaml: line 6: not a Kubernetes object",
		account + "  labels:\n    v: 1.10":     "a.yaml: line 6: ServiceAccount app: the value of v must be text",
		account + "  namespace: {{ .Values }}": "a.yaml: line 5: a key cannot be a map",
		config + "  a: ${shoot.name":           "a.yaml: line 9: ConfigMap app: the placeholder that starts with ${shoot. has no closing }",
		"# nothing":                            "a.yaml: there is no object in it",
		"kind: List\nitems:\n- apiVersion: batch/v1\n  kind: Job\n  metadata: {generateName: a}": "a.yaml: line 5: the Job needs a metadata.name",
	} {
		inFolder(t, tree{"a.yaml": text})
		_, err := Read("a.yaml", nil)
		expectError(t, err, want)
	}
	for want, files := range map[string]tree{
		".: the folder has no Chart.yaml":       {"README.md": ""},
		"b.yaml: line 1: ConfigMap app is alre": {"a.yaml": config, "b.yaml": config},
		"base is a chart or a kustomize folder": {"a.yaml": config, "base/kustomization.yaml": ""},
	} {
		inFolder(t, files)
		_, err := Read(".", nil)
		expectError(t, err, want)
	}
}

func TestIsAt(t *testing.T) {
	inFolder(t, tree{"chart/Chart.yaml": "", "chart/kustomization.yaml": "", "plain/a.yaml": "", "bad.tgz": "text", "packed": "\x1f\x8b", "objects": both})
	for path, want := range map[string]bool{
		"-": true, "plain": true, "plain/a.yaml": true, "objects": true,
		"chart": false, "chart/Chart.yaml": false, "bad.tgz": false, "packed": false, "gone.yaml": false,
	} {
		expect(t, path, IsAt(path), want)
	}
}

func TestSecretsAndBulkStayOutOfTheSpec(t *testing.T) {
	const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData:\n  password: "
	literal := fromText(t, secret+"hunter2")
	expect(t, "inline and secret", []string{literal.Inline, literal.Secret}, []string{"", "Secret db"})
	_, err := FromInline(secret + "hunter2")
	expectError(t, err, "spec.manifests.yaml: line 5: Secret db: the value of password does not belong in a spec")

	referring := fromText(t, secret+"${resources.db.password}")
	inline, err := FromInline(referring.Inline)
	check(t, err)
	expect(t, "the hub's digest", inline.Archive.Digest, referring.Archive.Digest)

	expect(t, "a large text", fromText(t, config+"  a: "+strings.Repeat("x", maxWrittenInline)).Inline, "")
}

func TestWhatNoRecordHoldsIsRefused(t *testing.T) {
	var text strings.Builder
	text.WriteString(config)
	for i := 0; text.Len() < 1<<20; i++ {
		fmt.Fprintf(&text, "  k%d: x%s\n", i, rand.Text())
	}
	_, err := Read("-", strings.NewReader(text.String()))
	expectError(t, err, "standard input: Helm's record of these objects would take")
}
