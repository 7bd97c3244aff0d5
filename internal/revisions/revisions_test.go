package revisions

import (
	"testing"

	"sigs.k8s.io/yaml"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// If a name here changes, upgrading the hub would roll every fleet. Make the new field optional instead of editing the test.
func TestNamesStayAcrossVersions(t *testing.T) {
	for want, text := range map[string]string{
		"dns-59801e9b6067": `helm: {chart: {name: dns, version: 1.4.2, digest: "sha256:00"}}`,
		"dns-426bcb6aac5d": `
helm:
  chart: {name: dns, version: 1.4.2, digest: "sha256:00"}
  origin: {url: "oci://registry.example.org/charts/dns", version: "1.x"}
  namespace: dns
  releaseName: main
  values: {owner: "${shoot.name}", replicas: 2, note: "a<b"}
  overrides: [{shootSelector: {matchLabels: {env: prod}}, values: {replicas: 3}}]
  ignore: [{kind: Deployment, name: dns, paths: [/spec/replicas]}]
  crdPolicy: Keep
  hookTimeout: 90s
resources: [{name: api, resourceRef: {kind: Secret, name: dns-api}}]
rights:
  roleRefs: [{kind: ClusterRole, name: view, namespace: dns}]
  permissions: [{namespace: dns, rules: [{apiGroups: [apps], resources: [deployments], verbs: [patch]}]}]`,
	} {
		var spec install.DeploymentRevisionSpec
		if err := yaml.UnmarshalStrict([]byte(text), &spec); err != nil {
			t.Fatal(err)
		}
		if revision, err := named("dns", spec); err != nil || revision.Name != want {
			t.Errorf("got %s, %v; want %s", revision.Name, err, want)
		}
	}
}
