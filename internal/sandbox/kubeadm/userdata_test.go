package kubeadm

import (
	"fmt"
	"strings"
	"testing"
)

func joinData(endpoint, rest string) string {
	return fmt.Sprintf(`## template: jinja
#cloud-config
write_files:
- path: /run/kubeadm/kubeadm-join-config.yaml
  content: |
    ---
    kind: JoinConfiguration
    discovery: {bootstrapToken: {apiServerEndpoint: %q}}
    %s
`, endpoint, rest)
}

func TestReadFillsInMetaData(t *testing.T) {
	data := joinData("127.0.0.1:6443", `nodeRegistration: {name: "n-{{ ds.meta_data.name }}", kubeletExtraArgs: [{name: node-labels, value: "a=b,id={{ds.meta_data.uuid}}"}]}`)
	plan, err := Read([]byte(data), Host{Name: "h", UID: "123"})
	if err != nil {
		t.Fatal(err)
	}
	const want = "6443 n-h map[a:b id:123 kubernetes.io/hostname:n-h] false"
	if got := fmt.Sprintf("%d %s %v %t", plan.Port, plan.Node.Name, plan.Node.Labels, plan.Node.ControlPlane); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestReadRefuses(t *testing.T) {
	for _, tc := range []struct{ why, data, message string }{
		{"nothing may leave the machine", joinData("192.0.2.1:6443", ""), "only ports of 127.0.0.1"},
		{"a name could lead anywhere", joinData("localhost:6443", ""), "only ports of 127.0.0.1"},
		{"an endpoint needs a port", joinData("127.0.0.1", ""), "only ports of 127.0.0.1"},
		{"a control plane needs its keys", joinData("127.0.0.1:6443", "controlPlane: {}"), "ca.key"},
		{"v1beta3 has maps for arguments", joinData("127.0.0.1:6443", "nodeRegistration: {kubeletExtraArgs: {a: b}}"), "1.31 or later"},
		{"an unknown reference is no label", joinData("127.0.0.1:6443", `nodeRegistration: {kubeletExtraArgs: [{name: node-labels, value: "a={{ ds.meta_data.x }}"}]}`), "node-labels"},
		{"a script is not run", "#!/bin/sh\necho hello", "not a cloud-config"},
		{"a Secret may lack both keys", "", "writes neither"},
	} {
		if _, err := Read([]byte(tc.data), Host{Name: "h"}); err == nil || !strings.Contains(err.Error(), tc.message) {
			t.Errorf("%s: got %v, want an error with %q", tc.why, err, tc.message)
		}
	}
}
