package charts_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trellis-hub/trellis/internal/charts"
	"github.com/trellis-hub/trellis/internal/charts/chartstest"
)

type files = map[string]string

const chartYAML = "apiVersion: v2\nname: app\nversion: 1.0.0\n"

// with returns a valid chart's files, changed by extra.
func with(extra files) files {
	all := chartstest.Files("app", "1.0.0")
	maps.Copy(all, extra)
	return all
}

func pack(t testing.TB, extra files) []byte {
	t.Helper()
	return chartstest.Archive(t, with(extra))
}

// wantError checks an error's message, and whether it is final.
func wantError(t *testing.T, err error, invalid bool, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got error %v, want %q", err, want)
	}
	if errors.Is(err, charts.ErrInvalid) != invalid {
		t.Errorf("ErrInvalid is %t, want %t: %v", !invalid, invalid, err)
	}
}

func TestOpen(t *testing.T) {
	data := pack(t, files{
		"Chart.yaml":                     chartYAML + "appVersion: v7\ndependencies: [{name: lib, version: 1.x}]",
		"templates/functions.yaml":       `{{ range list 1 }}{{ include "x" . | nindent 2 }}{{ break }}{{ end }}`,
		"charts/lib/Chart.yaml":          "apiVersion: v2\nname: lib\nversion: 1.0.0\ntype: library",
		"charts/lib/templates/junk.yaml": "{{ Helm does not read this",
		"charts/_off/values.yaml":        "nor: [this",
		"files/values.yaml":              "nor: [this",
	})
	got, err := charts.Open("app.tgz", data)
	if err != nil {
		t.Fatal(err)
	}
	want := &charts.Archive{Digest: fmt.Sprintf("sha256:%x", sha256.Sum256(data)), Name: "app", Version: "1.0.0", AppVersion: "v7", Data: data}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// zeros returns an archive of the given number of MiB when unpacked.
func zeros(t *testing.T, mib int) []byte {
	t.Helper()
	extra, content := files{}, strings.Repeat("0", 1<<20)
	for i := range mib {
		extra[fmt.Sprint("files/", i)] = content
	}
	return pack(t, extra)
}

func emptyFolders(t *testing.T, count int) []byte {
	t.Helper()
	var header, packed bytes.Buffer
	if err := tar.NewWriter(&header).WriteHeader(&tar.Header{Name: "chart/dir/", Typeflag: tar.TypeDir}); err != nil {
		t.Fatal(err)
	}
	zipped := gzip.NewWriter(&packed)
	_, err := zipped.Write(bytes.Repeat(header.Bytes(), count))
	if err := errors.Join(err, zipped.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func TestOpenRefuses(t *testing.T) {
	valid := pack(t, nil)
	nested := valid
	for range 12 {
		nested = pack(t, files{"charts/sub.tgz": string(nested)})
	}
	overHalf := string(zeros(t, 33))
	for _, tc := range []struct {
		why  string
		data []byte
		want string
	}{
		{"an empty file", nil, "not a chart archive"},
		{"a values file in its place", []byte("replicas: 3\nimage: x\n"), "not a chart archive"},
		{"a cut-off download", valid[:len(valid)/2], "damaged"},
		{"no Chart.yaml", chartstest.Archive(t, files{"values.yaml": ""}), "Chart.yaml file is missing"},
		{"a bad version", pack(t, files{"Chart.yaml": "apiVersion: v2\nname: app\nversion: one"}), `Chart.yaml: validation: chart.metadata.version "one"`},
		{"an unknown format", pack(t, files{"Chart.yaml": "apiVersion: v9\nname: app\nversion: 1.0.0"}), `apiVersion "v9"`},
		{"a library", pack(t, files{"Chart.yaml": chartYAML + "type: library"}), "Chart.yaml: a library chart cannot be installed"},
		{"a missing dependency", pack(t, files{"Chart.yaml": chartYAML + "dependencies: [{name: db}]"}), "db; run helm dependency build"},
		{"broken values", pack(t, files{"values.yaml": "a: 1\n---\nb: 1\n c: 2"}), "values.yaml: line 4: "},
		{"values that are no map", pack(t, files{"values.yaml": "- a"}), "values.yaml"},
		{"a broken template", pack(t, files{"templates/x.yaml": "a: 1\nb: {{ end }}"}), "templates/x.yaml:2: unexpected {{end}}"},
		{"one in a subchart", pack(t, files{"charts/s.tgz": string(pack(t, files{"templates/x.yaml": "{{ if }}"}))}), "charts/app/templates/x.yaml:1"},
		{"a path outside the chart", pack(t, files{"../../x": ""}), "parent directory"},
		{"too large packed", make([]byte, charts.MaxPackedBytes+1), "limit of 10 MiB"},
		{"too large unpacked", zeros(t, 65), "limit of 64 MiB"},
		{"subcharts share the limit", pack(t, files{"charts/a.tgz": overHalf, "charts/b.tgz": overHalf}), "charts/b.tgz: the unpacked chart is larger"},
		{"entries count without content", emptyFolders(t, charts.MaxUnpackedBytes/512+1), "limit of 64 MiB"},
		{"one large file", pack(t, files{"big": strings.Repeat("0", 5<<20+1)}), "big: larger than Helm's limit of 5 MiB"},
		{"archives within archives", nested, "nested more than 10 deep"},
		{
			"an alias bomb in a subchart",
			pack(t, files{"charts/s.tgz": string(pack(t, files{"values.yaml": "a: &a " + strings.Repeat("x", 1<<18) + "\nb: [" + strings.Repeat("*a,", 90) + "]"}))}),
			"charts/s.tgz: values.yaml: line 2: aliases expand",
		},
	} {
		t.Run(tc.why, func(t *testing.T) {
			_, err := charts.Open("app.tgz", tc.data)
			wantError(t, err, true, tc.want)
			if !strings.HasPrefix(err.Error(), "app.tgz: ") {
				t.Errorf("the archive is not named: %v", err)
			}
		})
	}
}
