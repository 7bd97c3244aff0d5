// Package chartstest builds charts, and serves them on loopback, for tests.
package chartstest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
)

// Archive packs files, named relative to the chart's folder, as a .tgz. It
// checks nothing, so it can build broken charts too. The same files give the
// same bytes.
func Archive(t testing.TB, files map[string]string) []byte {
	t.Helper()
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	entries := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		header := &tar.Header{Name: "chart/" + name, Mode: 0o644, Size: int64(len(files[name]))}
		if err := entries.WriteHeader(header); err != nil {
			t.Fatalf("packing %s: %v", name, err)
		}
		if _, err := entries.Write([]byte(files[name])); err != nil {
			t.Fatalf("packing %s: %v", name, err)
		}
	}
	if err := errors.Join(entries.Close(), zipped.Close()); err != nil {
		t.Fatalf("packing a chart: %v", err)
	}
	return packed.Bytes()
}

// Files returns a small valid chart, for a test to add to. It renders one
// ConfigMap, named after the release, with the keys "version" and "message";
// the value "message" sets the latter.
func Files(name, version string) map[string]string {
	return map[string]string{
		"Chart.yaml":  fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %q\n", name, version),
		"values.yaml": "message: hello\n",
		"templates/configmap.yaml": `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  version: {{ .Chart.Version | quote }}
  message: {{ .Values.message | quote }}
`,
	}
}
