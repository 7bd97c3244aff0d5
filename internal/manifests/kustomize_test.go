package manifests

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/trellis-hub/trellis/internal/values"
)

func TestKustomizeBuildsAnOverlay(t *testing.T) {
	inFolder(t, tree{
		"base/kustomization.yml": "resources: [a.yaml]",
		"base/a.yaml":            both,
		"prod/kustomization.yaml": `
resources: [../base]
namespace: prod
patches: [{path: patch.yaml}]
transformers: [labels.yaml]
secretGenerator: [{name: db, envs: [db.env], files: [key=icon@2x.bin], options: {disableNameSuffixHash: true}}]
`,
		"prod/patch.yaml":  powerShell("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: app}\ndata: {shoot: '${shoot.name}'}\n"),
		"prod/labels.yaml": "{apiVersion: builtin, kind: LabelTransformer, metadata: {name: l}, labels: {env: prod}, fieldSpecs: [{path: metadata/labels, create: true}]}",
		"prod/db.env":      powerShell("user=app\n"),
		"prod/icon@2x.bin": "\xff\xfe\r\n",
	})
	for _, path := range []string{"prod", "prod/kustomization.yaml"} {
		local, err := Read(path, nil)
		check(t, err)
		objects := render(t, local.Chart, values.Inputs{Shoot: map[string]any{"name": "eu-1"}})
		expect(t, "the namespace", objects["ServiceAccount"].GetNamespace(), "prod")
		expect(t, "the labels", objects["ServiceAccount"].GetLabels(), map[string]string{"env": "prod"})
		expect[any](t, "the patched data", objects["ConfigMap"].Object["data"], map[string]any{"text": "größe\n{{ .x }}\n", "shoot": "eu-1"})
		expect[any](t, "the generated data", objects["Secret"].Object["data"], map[string]any{"user": "YXBw", "key": "//4NCg=="})
	}
}

func TestKustomizeFetchesNothing(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was fetched", r.URL) }))
	defer server.Close()
	const builtin = "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p}, path: 'URL'}"
	for _, field := range []string{
		"resources: ['URL']", "Resources: ['URL']", "bases: ['git::URL']", "components: ['URL']", "crds: ['URL']", "configurations: ['URL']",
		"openapi: {path: 'URL'}", "patches: [{path: 'URL'}]", "patchesJson6902: [{path: 'URL'}]", "patchesStrategicMerge: ['URL']",
		"replacements: [{path: 'URL'}]", "configMapGenerator: [{name: a, files: ['k=URL']}]", "secretGenerator: [{name: a, envs: ['URL']}]",
		"generators: ['URL']", `transformers: ["` + builtin + `"]`, "validators: [builtin.yaml]",
	} {
		fill := strings.NewReplacer("URL", server.URL+"/a/b").Replace
		inFolder(t, tree{"top/kustomization.yaml": "resources: [../base]", "base/linked": fill(field), "base/builtin.yaml": fill(builtin)})
		check(t, os.Symlink("linked", "base/kustomization.yaml"))
		if _, err := Read("top", nil); err == nil || !strings.Contains(err.Error(), ": line 1: remote bases and files are not fetched") {
			t.Errorf("%s: %v", field, err)
		}
	}
}

func TestRemotePattern(t *testing.T) {
	for path, want := range map[string]bool{
		"github.com/a/b?ref=v1": true, "git@example.org:a/b": true, "ssh://example.org/a/b": true, "file:///a/b": true, "HTTPS://example.org/a": true,
		"../base": false, "icon@2x.png": false, "./github.com/a/b": false, "http-route.yaml": false,
	} {
		expect(t, path, remotePattern.MatchString(path), want)
	}
}

func TestKustomizeFaultsNameFileAndLine(t *testing.T) {
	for kustomization, want := range map[string]string{
		"resources:\n- good.yaml\n- gone.yaml":    "k/kustomization.yaml: line 3: there is no k/gone.yaml",
		"resources: [good.yaml]\nnamspace: a":     "k/kustomization.yaml: line 2: invalid Kustomization",
		"namespace: a\nresources: good.yaml":      "k/kustomization.yaml: line 2: resources has the wrong type",
		"resources: [plain]":                      "k/kustomization.yaml: line 1: the folder k/plain has no kustomization.yaml",
		"resources: [broken.yaml]":                "k/broken.yaml: line 5: ",
		"resources: [nameless.yaml]":              "k/nameless.yaml: line 3: the Job needs a metadata.name",
		"resources: [number.yaml]":                "k/number.yaml: line 9: ConfigMap app: the value of port must be text",
		"\nhelmCharts: [{name: a}]":               "k/kustomization.yaml: line 2: helmCharts is not supported",
		"generators: [plugin.yaml]":               "k/plugin.yaml: line 1: plugins are not run",
		"{namespace: a, resources: [comma.yaml]}": "k/kustomization.yaml: kustomize cannot build this",
		"resources: [.]":                          "k/kustomization.yaml: accumulating resources",
		"resources: [../outside.yaml]":            "k/kustomization.yaml: accumulating resources",
		"":                                        "k/kustomization.yaml: a kustomization is one document",
	} {
		inFolder(t, tree{
			"k/kustomization.yaml": kustomization, "k/good.yaml": config, "k/plain/a.yaml": config, "outside.yaml": config,
			"k/broken.yaml": account + "  labels: [\n", "k/nameless.yaml": "apiVersion: batch/v1\nkind: Job\nmetadata: {}", "k/number.yaml": config + "  port: 80",
			"k/comma.yaml":  "{apiVersion: v1, kind: ConfigMap, metadata: {name: 'a,b'}}",
			"k/plugin.yaml": "{apiVersion: example.org/v1, kind: Generator, metadata: {name: a}}",
		})
		_, err := Read("k", nil)
		expectError(t, err, want)
	}
}
