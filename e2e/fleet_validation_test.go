//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/trellis-hub/trellis/e2e/harness"
)

func TestShootAndAccessRequestValidation(t *testing.T) {
	t.Parallel()
	f := harness.Shared(t)
	const (
		connection = "connection: {kubeconfig: {secretRef: {name: x}}}"
		shootRef   = "shootRef: {name: nowhere}, "
		view       = "roleRefs: [{kind: ClusterRole, name: view}]"
	)
	object := func(kind, name, spec string) string {
		return fmt.Sprintf("{apiVersion: fleet.trellis.dev/v1alpha1, kind: %s, metadata: {name: %s}, spec: {%s}}", kind, name, spec)
	}
	// The separator keeps kubectl from taking a leading brace for JSON.
	try := func(t *testing.T, yaml string) harness.Result {
		return f.Platform.ApplyYAML(t, "---\n"+yaml, "--dry-run=server")
	}
	request := func(name, spec string) string { return object("AccessRequest", name, spec) }
	f.Apply(t, "---\n"+request("fixed", shootRef+view+", ttl: 1h"))

	try(t, object("Shoot", "valid", connection+", vars: {a: [1]}")).Must(t)
	try(t, request("fixed", shootRef+"roleRefs: [{kind: ClusterRole, name: edit}], ttl: 60m")).Must(t)
	for _, row := range []struct{ why, yaml, want string }{
		{"a Shoot needs one way in", object("Shoot", "v", "connection: {}"), "spec.connection"},
		{"its name must fit a label", object("Shoot", strings.Repeat("a", 64), connection), "at most 63 characters"},
		{"its Secret is in its own namespace", object("Shoot", "v", "connection: {kubeconfig: {secretRef: {name: other/x}}}"), "secretRef.name"},
		{"a misspelt policy must not orphan", object("Shoot", "v", connection+", deletionPolicy: Delete"), "spec.deletionPolicy"},
		{"misspelt trust must not mean Operator", object("Shoot", "v", connection+", trust: tenant"), "spec.trust"},
		{"an extension is asked for once", object("Shoot", "v", connection+", extensions: [{type: a}, {type: a}]"), "Duplicate"},
		{"a request asks for something", request("v", shootRef+"roleRefs: []"), "ask for something"},
		{"a Role is in a namespace", request("v", shootRef+"roleRefs: [{kind: Role, name: r}]"), "needs its namespace"},
		{"a ttl that the hub cannot parse would break its whole watch", request("v", shootRef+view+", ttl: 1d"), "spec.ttl"},
		{"so would one that overflows", request("v", shootRef+view+", ttl: 9999999999h"), "spec.ttl"},
		{"a ttl of zero is not for ever", request("v", shootRef+view+", ttl: 0s"), "must be positive"},
		{"access cannot be prolonged", request("fixed", shootRef+view+", ttl: 2h"), "ttl cannot change"},
		{"nor made endless", request("fixed", shootRef+view), "ttl cannot change"},
		{"nor moved, which would leave its account behind", request("fixed", "shootRef: {name: b}, "+view+", ttl: 1h"), "shootRef cannot change"},
		{"nor lose its Secret while the token lives", request("fixed", shootRef+view+", ttl: 1h, credential: Impersonation"), "credential cannot change"},
	} {
		t.Run(row.why, func(t *testing.T) { try(t, row.yaml).MustFail(t, row.want) })
	}
}
