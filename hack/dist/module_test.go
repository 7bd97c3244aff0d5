package main

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/zip"
)

const root = "../.."

type trackedFile string

func (f trackedFile) Path() string                 { return string(f) }
func (f trackedFile) Lstat() (fs.FileInfo, error)  { return os.Lstat(filepath.Join(root, string(f))) }
func (f trackedFile) Open() (io.ReadCloser, error) { return os.Open(filepath.Join(root, string(f))) }

// What a checkout builds can still fail in go install, which sees only the module's zip.
func TestModuleSuitsGoInstall(t *testing.T) {
	manifest, err := modfile.Parse("go.mod", []byte(readFile(t, filepath.Join(root, "go.mod"))), nil)
	check(t, err)
	if len(manifest.Replace)+len(manifest.Exclude) > 0 {
		t.Error("go install refuses a go.mod with replace or exclude")
	}
	if _, err := os.Stat(filepath.Join(root, ".git")); err != nil {
		t.Skip("the rest needs a git checkout")
	}

	source := &checkout{dir: root}
	listing, err := source.output(t.Context(), nil, "git", "ls-files", "-z")
	check(t, err)
	var tracked []zip.File
	for name := range strings.SplitSeq(strings.TrimSuffix(listing, "\x00"), "\x00") {
		// A deletion need not be staged yet.
		if _, err := trackedFile(name).Lstat(); !errors.Is(err, fs.ErrNotExist) {
			tracked = append(tracked, trackedFile(name))
		}
	}
	zipped, err := zip.CheckFiles(tracked)
	check(t, err)
	for _, omitted := range zipped.Omitted {
		if !strings.HasPrefix(omitted.Path, "hack/") {
			t.Errorf("the module's zip lacks %v", omitted)
		}
	}

	embedded, err := source.output(t.Context(), nil, "go", "list", "-deps", "-f",
		`{{if and .Module .Module.Main}}{{range .EmbedFiles}}{{$.ImportPath}}/{{.}}{{"\n"}}{{end}}{{end}}`, mainPackage)
	check(t, err)
	if embedded == "" {
		t.Error("go list shows no embedded file")
	}
	for line := range strings.Lines(embedded) {
		if name := strings.TrimPrefix(strings.TrimSpace(line), manifest.Module.Mod.Path+"/"); !slices.Contains(zipped.Valid, name) {
			t.Errorf("the binary embeds %s, which the module's zip lacks; does git track it?", name)
		}
	}
}
