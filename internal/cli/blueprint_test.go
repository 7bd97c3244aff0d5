package cli

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/cli-runtime/pkg/genericiooptions"
)

func TestBlueprintInspect(t *testing.T) {
	inspect := func(stdin string, args ...string) (stdout, stderr string, err error) {
		streams, in, out, errOut := genericiooptions.NewTestIOStreams()
		in.WriteString(stdin)
		root := newRoot(&app{IOStreams: streams})
		root.SetArgs(append([]string{"blueprint", "inspect"}, args...))
		err = root.ExecuteContext(t.Context())
		return out.String(), errOut.String(), err
	}
	const example = "../../examples/blueprints/docker.yaml"

	stdout, _, err := inspect("", example, "--var", "CLUSTER_NAME=dev", "-o", "json")
	// Unlike encoding/json, this decoder heeds the case of names.
	var report struct {
		Clusters []struct {
			Name         string `json:"name"`
			ControlPlane struct {
				Kind string `json:"kind"`
			} `json:"controlPlane"`
		} `json:"clusters"`
		WorkerGroups []struct {
			Name string `json:"name"`
		} `json:"workerGroups"`
		Problems []any `json:"problems"`
	}
	if err != nil || json.Unmarshal([]byte(stdout), &report) != nil || report.Problems == nil || len(report.Clusters) != 1 || len(report.WorkerGroups) != 1 ||
		report.Clusters[0].Name != "dev" || report.Clusters[0].ControlPlane.Kind != "KubeadmControlPlane" || report.WorkerGroups[0].Name != "dev-workers" {
		t.Errorf("error %v, output:\n%s", err, stdout)
	}

	if _, stderr, err := inspect("", example); err == nil || !strings.Contains(err.Error(), "--var") || !strings.Contains(stderr, "docker.yaml:4: the variable CLUSTER_NAME has no value") {
		t.Errorf("a missing variable: %v, %s", err, stderr)
	}
	if stdout, _, _ := inspect(`{apiVersion: v1, kind: ConfigMap, metadata: {name: "a\e[2J${b}"}}`, "-", "--raw"); strings.Contains(stdout, "\x1b") || !strings.Contains(stdout, "${b}") {
		t.Errorf("a name with a control character: %q", stdout)
	}
	if _, _, err := inspect("# nothing", "-"); err == nil || !strings.Contains(err.Error(), "no object") {
		t.Errorf("an empty file: %v", err)
	}
}
