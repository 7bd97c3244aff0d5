package charts_test

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/trellis-hub/trellis/internal/charts"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFolder(t *testing.T, content files) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range content {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(text), 0o600))
	}
	return dir
}

func mustPack(t *testing.T, path string) *charts.Archive {
	t.Helper()
	a, err := charts.Pack(path)
	must(t, err)
	return a
}

func TestPackDigestFollowsContent(t *testing.T) {
	want := mustPack(t, writeFolder(t, with(umbrella))).Digest

	moved := writeFolder(t, with(umbrella))
	must(t, os.Chtimes(filepath.Join(moved, "values.yaml"), time.Unix(1e9, 0), time.Unix(1e9, 0)))
	must(t, os.Chmod(filepath.Join(moved, "Chart.yaml"), 0o700))
	if mustPack(t, moved).Digest != want {
		t.Error("place, time or mode changed the digest")
	}

	saved := with(umbrella)
	saved["Chart.yaml"] = "\ufeff" + strings.ReplaceAll(saved["Chart.yaml"], "\n", "\r\n")
	for _, name := range []string{"values.yaml", "charts/db/Chart.yaml"} {
		var err error
		saved[name], err = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(saved[name])
		must(t, err)
	}
	if mustPack(t, writeFolder(t, saved)).Digest != want {
		t.Error("a mark, CRLF or UTF-16 changed the digest")
	}
	if got := load(t, pack(t, saved)).Chart(); got.Values["nested"] == nil {
		t.Errorf("UTF-16 values in an archive read as %v", got.Values)
	}

	must(t, os.WriteFile(filepath.Join(moved, "values.yaml"), []byte("a: 1"), 0o600))
	if mustPack(t, moved).Digest == want {
		t.Error("new content kept the digest")
	}
}

func TestPackTakesWhatHelmTakes(t *testing.T) {
	dir := writeFolder(t, with(files{
		".helmignore":           "# comment\r\n*.bak\r\nci/\r\n/top.txt\r\n",
		"old.bak":               "",
		"ci/values.yaml":        "",
		"top.txt":               "",
		"files/top.txt":         "kept\r\n",
		"files/binary":          "\xff\xfe\x00",
		"templates/.x.yaml.swp": "{{",
	}))
	must(t, os.Symlink(writeFolder(t, files{"shared.txt": "linked"}), filepath.Join(dir, "linked")))
	contents := func(c *chart.Chart) files {
		out := files{}
		for _, file := range slices.Concat(c.Templates, c.Files) {
			out[file.Name] = string(file.Data)
		}
		return out
	}
	want, err := loader.LoadDir(dir)
	must(t, err)

	must(t, os.Symlink("nowhere", filepath.Join(dir, "templates", ".#editor-lock")))
	got := contents(load(t, mustPack(t, dir).Data).Chart())
	if diff := cmp.Diff(contents(want), got); diff != "" || len(got) != 5 {
		t.Errorf("got %q: %s", got, diff)
	}
}

func TestPackKeepsAnArchive(t *testing.T) {
	data := pack(t, nil)
	got := mustPack(t, filepath.Join(writeFolder(t, files{"app.tgz": string(data)}), "app.tgz"))
	if got.Digest != charts.Digest(data) {
		t.Error("the archive was changed")
	}
}

func TestPackRefuses(t *testing.T) {
	loop := writeFolder(t, with(nil))
	must(t, os.Symlink("..", filepath.Join(loop, "templates", "up")))
	large := writeFolder(t, with(files{"dump.sql": ""}))
	must(t, os.Truncate(filepath.Join(large, "dump.sql"), charts.MaxUnpackedBytes))
	noise := make([]byte, 4<<20)
	_, err := rand.Read(noise)
	must(t, err)

	for _, tc := range []struct{ why, path, want string }{
		{"a folder that is no chart", t.TempDir(), "has no Chart.yaml"},
		{"a file that is no chart", filepath.Join(loop, "Chart.yaml"), "not a chart archive"},
		{"a broken file", writeFolder(t, with(files{"Chart.yaml": chartYAML + " x: 1"})), "Chart.yaml: line 4"},
		{"a broken ignore file", writeFolder(t, with(files{".helmignore": "**/x"})), ".helmignore: "},
		{"a loop of links", loop, "templates/up: a link to a folder that contains it"},
		{"too large unpacked", large, "at dump.sql: the unpacked chart is larger than the limit of 64 MiB"},
		{"too large packed", writeFolder(t, with(files{"a": string(noise), "b": string(noise), "c": string(noise)})), "limit of 10 MiB"},
		{"a large archive", filepath.Join(large, "dump.sql"), "limit of 10 MiB"},
	} {
		t.Run(tc.why, func(t *testing.T) {
			_, err := charts.Pack(tc.path)
			wantError(t, err, true, tc.want)
			wantError(t, err, true, tc.path)
		})
	}
	if _, err := charts.Pack(filepath.Join(loop, "missing")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing path: %v", err)
	}
}
