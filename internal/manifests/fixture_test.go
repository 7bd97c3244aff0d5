package manifests

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	helmcommon "helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/engine"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/trellis-hub/trellis/internal/charts"
	"github.com/trellis-hub/trellis/internal/values"
)

const (
	config  = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: app\ndata:\n  text: |\n    größe\n    {{ .x }}\n"
	account = "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: app\n"
	both    = config + "---\n" + account
)

type tree = map[string]string

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func expectError(t *testing.T, err error, prefix string) {
	t.Helper()
	if err == nil || !strings.HasPrefix(err.Error(), prefix) {
		t.Errorf("got %v, want %q", err, prefix)
	}
}

// inFolder makes a folder with the files the working directory, so that messages have short paths.
func inFolder(t *testing.T, files tree) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		check(t, os.MkdirAll(filepath.Dir(name), 0o755))
		check(t, os.WriteFile(name, []byte(text), 0o644))
	}
}

func fromText(t *testing.T, text string) *Local {
	t.Helper()
	local, err := Read("-", strings.NewReader(text))
	check(t, err)
	return local
}

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

// powerShell saves text as its > does.
func powerShell(text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + crlf(text))) {
		data = binary.LittleEndian.AppendUint16(data, unit)
	}
	return string(data)
}

// render returns what Helm makes of a chart on a shoot, by kind.
func render(t *testing.T, chart *Chart, in values.Inputs) map[string]*unstructured.Unstructured {
	t.Helper()
	loaded, err := charts.Load(chart.Archive)
	check(t, err)
	stored, err := ValuesOf(loaded)
	check(t, err)
	placeholders, err := values.Parse(stored.raw)
	check(t, err)
	expanded, err := values.Expand(placeholders, in)
	check(t, err)
	files, err := engine.Render(loaded.Chart(), helmcommon.Values{"Values": expanded})
	check(t, err)
	objects := map[string]*unstructured.Unstructured{}
	for _, text := range files {
		object := &unstructured.Unstructured{}
		check(t, yaml.Unmarshal([]byte(text), object))
		objects[object.GetKind()] = object
	}
	return objects
}
