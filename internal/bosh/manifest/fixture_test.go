package manifest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
)

func decode[T any](t *testing.T, text string) *T {
	t.Helper()
	value := new(T)
	if err := yaml.UnmarshalStrict([]byte(text), value); err != nil {
		t.Fatal(err)
	}
	return value
}

func put[T any, P interface {
	*T
	metav1.Object
}](t *testing.T, objects *map[string]P, text string) {
	t.Helper()
	object := P(decode[T](t, text))
	object.SetNamespace("team-a")
	if *objects == nil {
		*objects = map[string]P{}
	}
	(*objects)[object.GetName()] = object
}

// example returns examples/bosh/tenant, and its Deployment.
func example(t *testing.T) (n Namespace, d *bosh.Deployment) {
	t.Helper()
	files, _ := filepath.Glob("../../../examples/bosh/tenant/*.yaml")
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for text := range strings.SplitSeq(string(content), "\n---\n") {
			_, rest, _ := strings.Cut(text, "\nkind: ")
			switch kind, _, _ := strings.Cut(rest, "\n"); kind {
			case KindRole:
				put(t, &n.Roles, text)
			case KindRelease:
				put(t, &n.Releases, text)
			case KindBaseImage:
				put(t, &n.BaseImages, text)
			case KindAZ:
				put(t, &n.AZs, text)
			case KindNetwork:
				put(t, &n.Networks, text)
			case KindExtension:
				put(t, &n.Extensions, text)
			case KindDeployment:
				put(t, &n.Deployments, text)
			}
		}
	}
	// The API server's default.
	n.Networks["private"].Spec.Type = bosh.NetworkManual
	return n, n.Deployments["zookeeper"]
}

// wantError takes an empty part for no error.
func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if (err == nil) != (part == "") || err != nil && !strings.Contains(err.Error(), part) {
		t.Errorf("the error is %v, and should have %q", err, part)
	}
}

// wantYAML compares values, whatever their layout.
func wantYAML(t *testing.T, have, want string) {
	t.Helper()
	if !Same(have, want) {
		t.Errorf("it is\n%s\nand should be\n%s", have, want)
	}
}
