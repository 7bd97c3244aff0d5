package manifest

import (
	"strings"
	"testing"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
)

func TestNetworksAreValidated(t *testing.T) {
	const subnet = "azs: [z1], range: 10.0.0.0/24, gateway: 10.0.0.1"
	for _, row := range []struct{ kind, subnets, want string }{
		{"manual", `{` + subnet + `, reserved: [10.0.0.0/29, 10.0.0.9], static: [10.0.0.10-10.0.0.20], dns: [8.8.8.8]}`, ""},
		{"manual", `{azs: [z1], range: "fd00::/64", gateway: "fd00::1", static: ["fd00::10 - fd00::20"]}`, ""},
		{"manual", `{` + subnet + `}, {azs: [z1], range: 10.0.1.0/24, gateway: 10.0.1.1}`, ""},
		{"dynamic", `{azs: [z1]}, {azs: [z2], dns: [8.8.8.8]}`, ""},
		{"vip", `{azs: [z1], static: [192.0.2.7]}`, ""},
		{"manual", `{azs: [z1], range: 10.0.0.0/24}`, "needs a range and a gateway"},
		{"manual", `{azs: [z1], range: 10.0.0.0, gateway: 10.0.0.1}`, "is not a CIDR"},
		{"manual", `{azs: [z1], range: 10.0.0.5/24, gateway: 10.0.0.1}`, "that is 10.0.0.0/24"},
		{"manual", `{azs: [z1], range: 10.0.0.0/24, gateway: 10.0.1.1}`, "subnets[0].gateway"},
		{"manual", `{azs: [z1], range: 10.0.0.0/24, gateway: 10.0.0.255}`, "subnets[0].gateway"},
		{"manual", `{azs: [z1], range: 10.0.0.0/24, gateway: "fd00::1"}`, "subnets[0].gateway"},
		{"manual", `{` + subnet + `, dns: [ns.example.org]}`, "dns[0]"},
		{"manual", `{` + subnet + `, reserved: [10.0.0.200 - 10.0.1.1]}`, "reserved[0]: 10.0.0.200 - 10.0.1.1 is not within"},
		{"manual", `{` + subnet + `, reserved: [10.0.0.9 - 10.0.0.2]}`, "does not run upward"},
		{"manual", `{` + subnet + `, static: [10.0.0.1]}`, "has the gateway"},
		{"manual", `{` + subnet + `, reserved: [10.0.0.2, 10.0.0.16/28], static: [10.0.0.31 - 10.0.0.40]}`, "static[0] overlaps reserved[1]"},
		{"manual", `{` + subnet + `}, {azs: [z2], range: 10.0.0.0/16, gateway: 10.0.9.1}`, "subnets[1].range overlaps"},
		{"manual", `{azs: [z1], range: "fd00::/48", gateway: "fd00::1", reserved: ["fd00:0:0:1::/64"]}`, "the limit is 65536"},
		{"manual", `{azs: [z1, z1], range: 10.0.0.0/24, gateway: 10.0.0.1}`, `"z1" twice`},
		{"dynamic", `{` + subnet + `}`, "has no range"},
		{"dynamic", `{azs: [z1], static: [10.0.0.5]}`, "no static addresses"},
		{"dynamic", `{azs: [z1]}, {azs: [z1]}`, "only one subnet"},
	} {
		t.Run(row.subnets, func(t *testing.T) {
			_, err := NetworkConfig(decode[bosh.Network](t, "spec: {type: "+row.kind+", subnets: ["+row.subnets+"]}"), nil)
			wantError(t, err, row.want)
		})
	}
}

func TestNetworkConfig(t *testing.T) {
	n, _ := example(t)
	config, err := NetworkConfig(n.Networks["private"], nil)
	wantError(t, err, "")
	wantYAML(t, config.Content, strings.NewReplacer("NAME", config.Name, "Z1", Name(KindAZ, "team-a", "z1"), "Z2", Name(KindAZ, "team-a", "z2")).Replace(`
networks:
- name: NAME
  type: manual
  subnets:
  - {azs: [Z1, Z2], range: 10.244.1.0/24, gateway: 10.244.1.1, dns: [10.244.0.2], reserved: [10.244.1.2 - 10.244.1.9], static: [10.244.1.200 - 10.244.1.220]}`))
}

func TestCloudPropertiesFollowThePolicyInEachKind(t *testing.T) {
	policy := &bosh.CloudPropertyPolicy{AllowedKeys: []string{"zone"}}
	for properties, want := range map[string]string{`{zone: a}`: "", `{zone: a, iam_profile: root}`: `has "iam_profile"`, `{zone: ((own))}`: "variables are not allowed"} {
		_, err := AZConfig(decode[bosh.AZ](t, "spec: {cloudProperties: "+properties+"}"), policy)
		wantError(t, err, want)
		_, err = ExtensionConfig(decode[bosh.Extension](t, "spec: {cloudProperties: "+properties+"}"), policy)
		wantError(t, err, want)
		_, err = NetworkConfig(decode[bosh.Network](t, "spec: {type: dynamic, subnets: [{cloudProperties: "+properties+"}]}"), policy)
		wantError(t, err, want)
	}
}

func TestCompilationPutsCloudPropertiesIntoAnExtension(t *testing.T) {
	config, err := CompilationConfig(*decode[bosh.CompilationSpec](t, `{replicas: 4, cpu: 2, ram: 3, ephemeralDiskSize: 5, networkType: dynamic, cloudProperties: {spot: true}}`))
	wantError(t, err, "")
	wantYAML(t, config.Content, strings.ReplaceAll(`
azs: [{name: X}]
networks: [{name: X, type: dynamic, subnets: [{azs: [X]}]}]
vm_extensions: [{name: X, cloud_properties: {spot: true}}]
compilation: {workers: 4, az: X, network: X, vm_extensions: [X], vm_resources: {cpu: 2, ram: 3, ephemeral_disk_size: 5}, reuse_compilation_vms: true, orphan_workers: true}`, "X", "trellis-compilation"))
	if !HasCompilation(config.Content) || HasCompilation("azs: []") {
		t.Error("HasCompilation does not tell the two apart")
	}
}
