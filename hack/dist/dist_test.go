package main

import (
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestRelease(t *testing.T) {
	r, out := newRepository(t), t.TempDir()
	r.write("examples/admin.kubeconfig", "a credential that git ignores")
	check(t, r.dist(out, "v1.2.3-rc.1"))
	top := "trellis_1.2.3-rc.1_" + host.os + "_" + host.arch
	archive := filepath.Join(out, top+".tar.gz")
	files := unpack(t, archive)

	t.Run("the archive has the binary, tracked files and licences", func(t *testing.T) {
		var want []string
		for _, name := range []string{
			"LICENSE", "README.md", "charts/trellis-hub/Chart.yaml", "charts/trellis-hub/values.yaml", "charts/trellis-spoke/Chart.yaml",
			"clusteraccess/example_test.go", "docs/größe und mehr.md", "examples/shoot.yaml", "internal/sandbox/clusterapi/template.yaml",
			"licenses/example.org/library/LICENSE.txt", "trellis",
		} {
			want = append(want, top+"/"+name)
		}
		if diff := cmp.Diff(want, slices.Sorted(maps.Keys(files))); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	})
	t.Run("the binary knows its version and commit", func(t *testing.T) {
		dir := t.TempDir()
		mustRun(t, exec.Command("tar", "-xzf", archive, "-C", dir))
		if got, want := mustRun(t, exec.Command(filepath.Join(dir, top, "trellis"))), "v1.2.3-rc.1 "+r.git("rev-parse", "HEAD"); got != want {
			t.Errorf("it prints %q, want %q", got, want)
		}
	})
	t.Run("charts are stamped, packaged and in the archive alike", func(t *testing.T) {
		const manifest = "name: trellis-hub\nversion: \"1.2.3-rc.1\"\nappVersion: \"1.2.3-rc.1\"\ndependencies:\n- name: other\n  version: 7.0.0\n"
		want := map[string]string{"trellis-hub/Chart.yaml": manifest, "trellis-hub/values.yaml": "version: kept"}
		if diff := cmp.Diff(want, unpack(t, filepath.Join(out, "trellis-hub-1.2.3-rc.1.tgz"))); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
		if got := files[top+"/charts/trellis-hub/Chart.yaml"]; got != manifest {
			t.Errorf("the archive's chart has:\n%s", got)
		}
		if changes := r.git("status", "--porcelain"); changes != "" {
			t.Errorf("the checkout changed: %s", changes)
		}
	})
	t.Run("stock tools read the checksums", func(t *testing.T) {
		for _, tool := range [][]string{{"sha256sum"}, {"shasum", "-a", "256"}} {
			t.Run(tool[0], func(t *testing.T) {
				if _, err := exec.LookPath(tool[0]); err != nil {
					t.Skip(err)
				}
				cmd := exec.Command(tool[0], append(tool[1:], "-c", checksumsName)...)
				cmd.Dir = out
				if output := mustRun(t, cmd); strings.Count(output, ": OK") != 3 {
					t.Errorf("want an archive and two charts:\n%s", output)
				}
			})
		}
	})
	t.Run("a clone with other paths, modes, times and settings gives the same bytes", func(t *testing.T) {
		clone, again := repository{t, t.TempDir()}, t.TempDir()
		clone.git("clone", r.dir, ".")
		t.Setenv("GOFLAGS", "-buildmode=pie -tags=other")
		t.Setenv("GOAMD64", "v3")
		t.Setenv("CGO_ENABLED", "1")
		check(t, clone.dist(again, "v1.2.3-rc.1"))
		if diff := cmp.Diff(readFile(t, filepath.Join(out, checksumsName)), readFile(t, filepath.Join(again, checksumsName))); diff != "" {
			t.Errorf("(-first +second):\n%s", diff)
		}
	})
	t.Run("a binary for another platform is noticed", func(t *testing.T) {
		for _, p := range allPlatforms {
			if err := p.check([]byte(files[top+"/trellis"])); (err == nil) != (p == host) {
				t.Errorf("a binary for %s, checked for %s: %v", host, p, err)
			}
		}
	})
	t.Run("the next release replaces this one, and nothing else", func(t *testing.T) {
		check(t, os.WriteFile(filepath.Join(out, "trellis-notes.txt"), nil, 0o600))
		r.git("tag", "v1.2.3")
		check(t, r.dist(out, ""))
		got, err := filepath.Glob(filepath.Join(out, "*"))
		check(t, err)
		for i := range got {
			got[i] = filepath.Base(got[i])
		}
		want := []string{checksumsName, "trellis-hub-1.2.3.tgz", "trellis-notes.txt", "trellis-spoke-1.2.3.tgz", "trellis_1.2.3_" + host.os + "_" + host.arch + ".tar.gz"}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	})
}

func TestDynamicBinaryIsNoticed(t *testing.T) {
	if host.os != "linux" {
		t.Skip("only Linux has static binaries")
	}
	r := newRepository(t)
	cmd := exec.Command("go", "build", "-buildmode=pie", "-o", "dynamic", mainPackage)
	cmd.Dir, cmd.Env = r.dir, append(os.Environ(), "CGO_ENABLED=0")
	mustRun(t, cmd)
	wantError(t, host.check([]byte(readFile(t, filepath.Join(r.dir, "dynamic")))), "linked dynamically")
}

func TestFailureLeavesTheEarlierRelease(t *testing.T) {
	for name, test := range map[string]struct {
		spoil func(repository)
		want  string
	}{
		"no checkout":     {func(r repository) { check(r.T, os.RemoveAll(filepath.Join(r.dir, ".git"))) }, "from a git checkout"},
		"no licence":      {func(r repository) { r.git("rm", "LICENSE") }, "LICENSE"},
		"no appVersion":   {func(r repository) { r.write("charts/trellis-spoke/Chart.yaml", "version: 1.0.0") }, "charts/trellis-spoke/Chart.yaml must have"},
		"does not build":  {func(r repository) { r.write("cmd/trellis/main.go", "package main\nfunc main() { typo() }") }, "undefined: typo"},
		"unlicensed code": {func(r repository) { r.git("rm", "library/LICENSE.txt") }, "example.org/library has no licence"},
		"a link": {func(r repository) {
			check(r.T, os.Symlink("../README.md", filepath.Join(r.dir, "docs", "index.md")))
			r.commit()
		}, "docs/index.md is a link"},
	} {
		t.Run(name, func(t *testing.T) {
			r, out := newRepository(t), t.TempDir()
			check(t, publish(out, []file{{name: "trellis-earlier.tgz", data: []byte("earlier")}}, io.Discard))
			test.spoil(r)
			wantError(t, r.dist(out, "v1.0.0"), test.want)
			if got := readFile(t, filepath.Join(out, "trellis-earlier.tgz")); got != "earlier" {
				t.Errorf("the earlier release now holds %q", got)
			}
		})
	}
}

func TestAnotherProjectsFilesAreKept(t *testing.T) {
	out := t.TempDir()
	check(t, publish(out, []file{{name: "thesis.tgz", data: []byte("mine")}}, io.Discard))
	wantError(t, publish(out, nil, io.Discard), "choose another folder")
	if got := readFile(t, filepath.Join(out, "thesis.tgz")); got != "mine" {
		t.Errorf("the file now holds %q", got)
	}
}

func TestVersionFromGit(t *testing.T) {
	r := newRepository(t)
	for _, step := range []struct {
		why    string
		change func()
		want   string
	}{
		{"no tag yet", func() {}, "v0.0.0-20260304050607-HASH"},
		{"tags that are no versions", func() { r.git("tag", "nightly"); r.git("tag", "v9") }, "v0.0.0-20260304050607-HASH"},
		{"a candidate", func() { r.git("tag", "v0.1.0-rc.1") }, "v0.1.0-rc.1"},
		{"the candidate becomes the release", func() { r.git("tag", "--message", "first", "v0.1.0") }, "v0.1.0"},
		{"a new file is not that release", func() { r.write("cmd/trellis/new.go", "package main") }, "v0.1.1-0.20260304050607-HASH-dirty"},
		{"a later commit sorts after it", r.commit, "v0.1.1-0.20260304050607-HASH"},
	} {
		step.change()
		source, err := openCheckout(t.Context(), r.dir)
		check(t, err)
		check(t, checkVersion(source.version()))
		if want := strings.Replace(step.want, "HASH", r.git("rev-parse", "--short=12", "HEAD"), 1); source.version() != want {
			t.Errorf("%s: the version is %s, want %s", step.why, source.version(), want)
		}
	}
}

func TestBadVersionsAreRefused(t *testing.T) {
	r := newRepository(t)
	for _, version := range []string{"0.1.0", "v0.1", "v0.1.0+build", "v0.1.0 -X a=b", "v0.1.0/../x", "v0.1.0-rc-", "v0.1.0-" + strings.Repeat("a", 58)} {
		wantError(t, r.dist(t.TempDir(), version), `the version "`+version+`"`)
	}
}

func TestParsePlatforms(t *testing.T) {
	for list, want := range map[string][]platform{
		"":                                      allPlatforms,
		"darwin/arm64":                          {{"darwin", "arm64"}},
		"linux/arm64, darwin/amd64 linux/arm64": {{"linux", "arm64"}, {"darwin", "amd64"}},
	} {
		if got, err := parsePlatforms(list); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gives %v and %v, want %v", list, got, err, want)
		}
	}
	for _, list := range []string{"windows/amd64", "linux", "linux-amd64"} {
		_, err := parsePlatforms(list)
		wantError(t, err, `"`+list+`" is not one of [linux/amd64`)
	}
}
