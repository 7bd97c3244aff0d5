package manifest

import (
	"fmt"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
)

const status = `{role: status, resources: {cpu: 1, ram: 512, persistentDiskSize: 100}, importedConfiguration: {zookeeper: {internalLink: conn, importedFrom: provider}}}`

// addStatus gives a Deployment a second job, of another release, with a link from another Deployment.
func addStatus(t *testing.T, n *Namespace, d *bosh.Deployment) {
	t.Helper()
	put(t, &n.Releases, `{metadata: {name: admin}, spec: {releaseName: admin, version: "2.10"}}`)
	put(t, &n.Roles, `{metadata: {name: status}, spec: {source: {release: admin, job: status}}}`)
	n.Deployments["provider"] = d.DeepCopy()
	d.Spec.Containers = append(d.Spec.Containers, *decode[bosh.Container](t, status))
}

func TestBuildHasAllOfTheSpecAndIsAlwaysTheSame(t *testing.T) {
	n, d := example(t)
	addStatus(t, &n, d)
	d.Spec.StaticIPs = []string{"10.244.1.200", "10.244.1.201", "10.244.1.220"}
	d.Spec.Variables = append(d.Spec.Variables, *decode[[]bosh.Variable](t, `[{name: ca, type: certificate, options: {isCA: true, commonName: ca}},
		{name: tls, type: certificate, options: {ca: ca, alternativeNames: [zk.internal], extendedKeyUsage: [server_auth]}}]`)...)
	built, err := n.Build(d)
	wantError(t, err, "")
	// The names are stored on Directors, so they may never change.
	wantYAML(t, built.Text, `
name: deployment-team-a-zookeeper-dd958c674299
releases: [{name: admin, version: "2.10"}, {name: zookeeper, version: 1.0.0}]
stemcells: [{alias: stemcell, name: bosh-example-ubuntu-noble-go_agent, version: "1.100"}]
instance_groups:
- name: deployment-team-a-zookeeper-dd958c674299
  instances: 3
  azs: [az-team-a-z1-4307930ab86e, az-team-a-z2-ab46330be679]
  stemcell: stemcell
  networks: [{name: network-team-a-private-da0c1258a6e3, static_ips: [10.244.1.200, 10.244.1.201, 10.244.1.220]}]
  vm_extensions: [extension-team-a-client-port-d0a7f2e60182]
  vm_resources: {cpu: 2, ram: 1536, ephemeral_disk_size: 4096}
  persistent_disk: 10340
  jobs:
  - name: zookeeper
    release: zookeeper
    properties: {max_client_connections: 60, admin_password: ((admin_password))}
    provides: {conn: {as: zookeeper, shared: true}, peers: {as: quorum, shared: false}}
    consumes: {peers: {from: quorum}}
  - name: status
    release: admin
    properties: {}
    consumes: {conn: {from: zookeeper, deployment: deployment-team-a-provider-316fbb04ceb2}}
update: {canaries: 1, max_in_flight: 1, canary_watch_time: 5000-60000, update_watch_time: 5000-60000, serial: false, vm_strategy: delete-create}
variables:
- {name: admin_password, type: password}
- {name: ca, type: certificate, options: {is_ca: true, common_name: ca}}
- {name: tls, type: certificate, options: {ca: ca, alternative_names: [zk.internal], extended_key_usage: [server_auth]}}
`)
	if len(built.Configs) != 4 {
		t.Errorf("it uses %d configs, and should use two AZs', the Network's and the Extension's", len(built.Configs))
	}
	for range 20 {
		if again, _ := n.Build(d); fmt.Sprint(again) != fmt.Sprint(built) {
			t.Fatalf("a second build gives\n%s", again.Text)
		}
	}
}

func TestBuildRefuses(t *testing.T) {
	for _, row := range []struct {
		want string
		edit func(n Namespace, s *bosh.DeploymentSpec)
	}{
		{"lacks AZ/z3, Network/none, Release/admin", func(n Namespace, s *bosh.DeploymentSpec) {
			s.AZs, s.Network = []string{"z3"}, "none"
			delete(n.Releases, "admin")
		}},
		{"needs version 2.10 of the release zookeeper", func(n Namespace, _ *bosh.DeploymentSpec) { n.Releases["admin"].Spec.ReleaseName = "zookeeper" }},
		{"runs the job zookeeper", func(n Namespace, _ *bosh.DeploymentSpec) { n.Roles["status"].Spec.Source.Job = "zookeeper" }},
		{"has no link zookeeper with exported: true", func(n Namespace, _ *bosh.DeploymentSpec) {
			n.Deployments["provider"].Spec.Containers[0].ExportedConfiguration["zookeeper"] = bosh.Export{InternalLink: "conn"}
		}},
		{"has the internalLink conn twice", func(_ Namespace, s *bosh.DeploymentSpec) {
			s.Containers[0].ExportedConfiguration["again"] = bosh.Export{InternalLink: "conn"}
		}},
		{`"other.quorum" is not a link's name`, func(_ Namespace, s *bosh.DeploymentSpec) {
			s.Containers[0].ImportedConfiguration["other.quorum"] = bosh.Import{InternalLink: "conn"}
		}},
		{"must add up to", func(_ Namespace, s *bosh.DeploymentSpec) { s.Containers[0].Resources.EphemeralDiskSize = 0 }},
		{`has no subnet in "z2"`, func(n Namespace, _ *bosh.DeploymentSpec) { n.Networks["private"].Spec.Subnets[0].AZs = []string{"z1"} }},
		{"1 addresses for 3 replicas", func(_ Namespace, s *bosh.DeploymentSpec) { s.StaticIPs = []string{"10.244.1.200"} }},
		{"10.244.1.221 is no static address", func(_ Namespace, s *bosh.DeploymentSpec) { s.Replicas, s.StaticIPs = 1, []string{"10.244.1.221"} }},
		{"ca must name an earlier variable", func(_ Namespace, s *bosh.DeploymentSpec) {
			s.Variables = append(s.Variables, bosh.Variable{Name: "tls", Options: &bosh.CertificateOptions{CA: "admin_password"}})
		}},
		{"variables are not allowed there", func(_ Namespace, s *bosh.DeploymentSpec) {
			s.Variables = append(s.Variables, bosh.Variable{Name: "ca", Options: &bosh.CertificateOptions{IsCA: true, CommonName: "((/other))"}})
		}},
	} {
		t.Run(row.want, func(t *testing.T) {
			n, d := example(t)
			addStatus(t, &n, d)
			row.edit(n, &d.Spec)
			_, err := n.Build(d)
			wantError(t, err, row.want)
		})
	}
}

func TestUpdateBlock(t *testing.T) {
	for strategy, want := range map[string]string{
		`{}`:                          "1 5000-300000 delete-create",
		`{minReadySeconds: 20}`:       "1 20000 delete-create",
		`{maxReadySeconds: 2}`:        "1 2000 delete-create",
		`{maxUnavailableReplicas: 3}`: "3 5000-300000 delete-create",
		`{maxUnavailablePercent: 25, type: create-swap-delete}`: "25% 5000-300000 create-swap-delete",
	} {
		u := newUpdate(*decode[bosh.UpdateStrategy](t, strategy))
		if have := fmt.Sprint(u.MaxInFlight.String(), " ", u.UpdateWatch, " ", u.VMStrategy); have != want {
			t.Errorf("%s gives %s, and should give %s", strategy, have, want)
		}
	}
}

func TestPropertiesReachOnlyOwnVariables(t *testing.T) {
	for properties, allowed := range map[string]bool{
		`{"a": "((password))"}`:               true,
		`{"a": "x ((tls.ca)) ((tls.key)) y"}`: true,
		`{"a": "f(g(x))"}`:                    true,
		`{"a": "((/other/secret))"}`:          false,
		`{"a": [{"b": "x((../secret))"}]}`:    false,
		`{"a": "((!/other))"}`:                false,
		`{"a": "(( /other ))"}`:               false,
		`{"a": "\u0028(/other))"}`:            false,
		`{"a": "(((own))/other))"}`:           false,
		`{"((/other))": 1}`:                   false,
	} {
		err := checkJSON("properties", &apiextensionsv1.JSON{Raw: []byte(properties)}, true)
		if (err == nil) != allowed || err != nil && strings.Contains(err.Error(), "/other") {
			t.Errorf("%s gives %v", properties, err)
		}
	}
}

func TestTextStaysTextInYAML11(t *testing.T) {
	text, err := encode(apiextensionsv1.JSON{Raw: []byte(`{"on": "no", "<<": ":a", "a": "1:30", "b": "x\ny: 1", "c": 1e21, "d": 9007199254740993, "e": [null, true]}`)})
	wantError(t, err, "")
	if want := `"<<": ":a"
a: "1:30"
b: "x\ny: 1"
c: 1.0e21
d: 9007199254740993
e:
  - null
  - true
"on": "no"
`; text != want {
		t.Errorf("it is\n%s", text)
	}
}
