//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/trellis-hub/trellis/e2e/harness"
)

func TestInstallIsReadByStockHelm(t *testing.T) {
	a := sharedAddon(t, "readable")
	more := chartTree{"templates/NOTES.txt": "Notes of {{ .Release.Name }}", "templates/hook.yaml": hookTemplate("post-upgrade", "run:1", "")}
	a.install(a.chart("1.0.0", more), "--set", "message=first")
	a.install(a.chart("1.1.0", more), "--set", "message=second")

	type row struct{ Name, Chart, Status string }
	if diff := cmp.Diff([]row{{"readable", "readable-1.1.0", "deployed"}}, decodeOutput[[]row](t, a.helm("list", "-o", "json"))); diff != "" {
		t.Errorf("helm list: %s", diff)
	}
	want := []row{{"", "readable-1.0.0", "superseded"}, {"", "readable-1.1.0", "deployed"}}
	if diff := cmp.Diff(want, decodeOutput[[]row](t, a.helm("history", a.name, "-o", "json"))); diff != "" {
		t.Errorf("helm history: %s", diff)
	}
	harness.Contains(t, a.helm("get", "all", a.name).Must(t).Stdout, "message: second", "kind: ConfigMap", "kind: Job", "Notes of readable")
	harness.Contains(t, a.helm("get", "values", a.name, "--revision", "1").Must(t).Stdout, "message: first")

	// No values means the chart's, not the last ones.
	a.install(a.chart("1.1.0", more))
	a.awaitMessage(a.shoot, "hello")
}

func TestInstallMakesWhatStockHelmMakes(t *testing.T) {
	a := sharedAddon(t, "parity")
	const facts = `
apiVersion: v1
kind: ConfigMap
metadata: {name: facts, labels: {by: "{{ .Release.Service }}"}}
data:
  release: {{ toJson .Release | quote }}
  values: {{ toJson .Values | quote }}
  types: {{ kindOf .Values.count }} {{ kindOf .Values.ratio }}
  kube: {{ .Capabilities.KubeVersion }} {{ .Capabilities.KubeVersion.Minor }} {{ .Capabilities.KubeVersion.GitVersion }}
  apis: "{{ range list "apps/v1" "apps/v1/Deployment" "autoscaling/v1/Scale" "v1/Pod" "none/v1" }}{{ $.Capabilities.APIVersions.Has . }} {{ end }}"
  lookup: "{{ (lookup "v1" "Namespace" "" "default").metadata.name }} {{ lookup "v1" "Secret" "default" "none" }} {{ len (lookup "v1" "Secret" "none" "").items }}"
  file: {{ .Files.Get "files/motd" | quote }}
  {{- if .Release.IsInstall }}
  dropped: on upgrade
  {{- end }}
---
{apiVersion: v1, kind: Secret, metadata: {name: app}, stringData: {password: hunter2}}
---
{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: ServiceAccount, metadata: {name: listed}}]}
{{- if .Release.IsInstall }}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: dropped}}
{{- end }}`
	more := chartTree{
		"values.yaml": "message: hello\nremoved: default\nsub: {message: parent}\n", "files/motd": "hi\n",
		"templates/facts.yaml": facts, "templates/app.yaml": workloadTemplate,
		"charts/sub/Chart.yaml":       "apiVersion: v2\nname: sub\nversion: 1.0.0\n",
		"charts/sub/templates/a.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: sub}, data: {values: {{ toJson .Values | quote }} }}`,
	}
	values := harness.WriteFile(t, "values.yaml", "count: 3\nratio: 0.5\nremoved: null\nglobal: {tier: web}\n")
	objectsIn := func(shoot *harness.Cluster) map[string]any {
		list := decodeOutput[*unstructured.UnstructuredList](t, shoot.Kubectl(t, "get", "configmaps,secrets,serviceaccounts,services,deployments", "-n", a.name, "-l", "app.kubernetes.io/managed-by=Helm", "-o", "json"))
		objects := map[string]any{}
		for _, object := range list.Items {
			for _, path := range []string{"status", "metadata.uid", "metadata.resourceVersion", "metadata.creationTimestamp", "spec.clusterIP", "spec.clusterIPs"} {
				unstructured.RemoveNestedField(object.Object, strings.Split(path, ".")...)
			}
			objects[object.GetKind()+" "+object.GetName()] = object.Object
		}
		return objects
	}

	byHand := a.Shoots[1]
	for i, version := range []string{"1.0.0", "2.0.0"} {
		chart := a.chart(version, more)
		a.install(chart, "-f", values)
		byHand.Helm(t, "upgrade", "--install", a.name, chart, "-n", a.name, "--create-namespace", "-f", values).Must(t)
		want := objectsIn(byHand)
		if diff := cmp.Diff(want, objectsIn(a.shoot)); diff != "" || len(want) != 8-i {
			t.Errorf("%s, of %d objects (-helm +hub): %s", version, len(want), diff)
		}
	}
}

func TestInstallRunsHooksOfEveryPhase(t *testing.T) {
	a := sharedAddon(t, "hooks")
	hooks := hookTemplate("test", "run:1", "") + hookTemplate("pre-install", "run:1", "helm.sh/hook-delete-policy: hook-succeeded") +
		"---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: weighs-less, annotations: {helm.sh/hook: pre-install, helm.sh/hook-weight: '-1'}}}\n"
	for _, phase := range []string{"post-install", "pre-upgrade", "post-upgrade", "pre-delete", "post-delete"} {
		hooks += hookTemplate(phase, "run:1", "")
	}
	for _, version := range []string{"1.0.0", "2.0.0", "3.0.0"} {
		a.install(a.chart(version, chartTree{"templates/hooks.yaml": hooks}))
	}
	a.uninstall()

	var steps []string
	for _, write := range a.writes(a.shoot) {
		if write.Resource == "jobs" || write.Resource == "configmaps" {
			steps = append(steps, write.Verb+" "+write.Name)
		}
	}
	want := slices.Concat(
		[]string{"patch weighs-less", "patch pre-install", "delete pre-install", "patch hooks", "patch post-install"},
		[]string{"patch pre-upgrade", "patch hooks", "patch post-upgrade"},
		[]string{"delete pre-upgrade", "patch pre-upgrade", "patch hooks", "delete post-upgrade", "patch post-upgrade"},
		[]string{"patch pre-delete", "delete hooks", "patch post-delete"},
	)
	if diff := cmp.Diff(want, steps); diff != "" {
		t.Error(diff)
	}
}

func TestInstallStopsAtAFailingHook(t *testing.T) {
	a := sharedAddon(t, "bad-hook")
	hooks := chartTree{"templates/hook.yaml": hookTemplate("pre-upgrade", "{{ .Values.image }}", "")}
	a.install(a.chart("1.0.0", hooks), "--set", "image=run:1")
	a.haltOnFailure()
	a.try(a.chart("2.0.0", hooks), "--set", "image=run:broken").MustFail(t, "shoot-1", "Job bad-hook/pre-upgrade", "run:broken")
	a.AwaitNotReady(t, a.installation(a.shoot), "HookFailed")
	a.awaitData(a.shoot, a.name, map[string]string{"version": "1.0.0"})
	// The failed Job stays, for its logs.
	a.shoot.AwaitExists(t, harness.Named[batchv1.Job](a.name, "pre-upgrade"))

	a.install(a.chart("2.0.0", hooks), "--set", "image=run:2")
	a.awaitData(a.shoot, a.name, map[string]string{"version": "2.0.0"})
}

func TestInstallFollowsSubchartConditions(t *testing.T) {
	a := sharedAddon(t, "subcharts")
	a.selector = "env=prod"
	chart := a.chart("1.0.0", chartTree{
		"Chart.yaml":                    "apiVersion: v2\nname: NAME\nversion: 1.0.0\ndependencies: [{name: cache, version: 1.0.0, alias: fast, condition: fast.enabled}]\n",
		"values.yaml":                   "message: hello\nfast: {enabled: false, size: small}\n",
		"charts/cache/Chart.yaml":       "apiVersion: v2\nname: cache\nversion: 1.0.0\n",
		"charts/cache/templates/a.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Chart.Name }} }, data: {size: {{ .Values.size }} }}`,
	})
	a.install(chart)
	// One chart serves both shoots, so what Helm drops for one must not be lost to the other.
	for i, region := range []string{"eu", "us"} {
		a.patchDeployment(`{helm: {overrides: [{shootSelector: {matchLabels: {region: ` + region + `}}, values: {fast: {enabled: true}}}]}}`)
		a.awaitRollout()
		a.awaitData(a.Shoots[i], "fast", map[string]string{"size": "small"})
		a.Shoots[1-i].AwaitGone(t, harness.Named[corev1.ConfigMap](a.name, "fast"))
	}
}

func TestInstallKeepsAGeneratedPassword(t *testing.T) {
	a := sharedAddon(t, "lookup")
	a.selector = "env=prod"
	secret := chartTree{"templates/secret.yaml": `
{{- $old := lookup "v1" "Secret" .Release.Namespace "db" }}
apiVersion: v1
kind: Secret
metadata: {name: db, annotations: {helm.sh/resource-policy: keep}}
data: {password: {{ dig "data" "password" (randAlphaNum 20 | b64enc) $old | quote }} }`}
	passwords := func() (found []string) {
		for _, shoot := range a.Shoots[:2] {
			db := harness.Named[corev1.Secret](a.name, "db")
			harness.Check(t, shoot.Refresh(t, db))
			found = append(found, string(db.Data["password"]))
		}
		return found
	}
	a.install(a.chart("1.0.0", secret))
	first := passwords()
	if first[0] == first[1] {
		t.Errorf("both shoots have the password %q", first[0])
	}
	for _, step := range []struct {
		why string
		run func()
	}{
		{"an upgrade", func() { a.install(a.chart("2.0.0", secret)) }},
		{"an uninstall, by its resource policy", func() { a.uninstall(); a.shoot.AwaitGone(t, a.configMap()) }},
		{"a new install", func() { a.install(a.chart("3.0.0", secret)) }},
		{"an upgrade that drops it, by its resource policy", func() { a.install(a.chart("4.0.0", nil)) }},
	} {
		if step.run(); !slices.Equal(passwords(), first) {
			t.Fatalf("the passwords did not survive %s", step.why)
		}
	}
}

func TestInstallChecksTheSchemaForEachShoot(t *testing.T) {
	a := sharedAddon(t, "schema")
	a.selector = "env=prod"
	chart := a.chart("1.0.0", chartTree{"values.schema.json": `{"type":"object","additionalProperties":false,"properties":{"message":{"enum":["eu"]}}}`})
	a.submit(chart, "--set", "message=none").MustFail(t, "message")
	a.try(chart, "--set", "message=${shoot.labels.region}").MustFail(t, "shoot-2", "message")
	a.awaitMessage(a.Shoots[0], "eu")
	a.AwaitNotReady(t, a.installation(a.Shoots[1]), "RenderFailed")
	if writes := a.writes(a.Shoots[1]); len(writes) > 0 {
		t.Errorf("the refused shoot got %v", writes)
	}
}
