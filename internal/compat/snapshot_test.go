package compat

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func wantError(t *testing.T, why string, err error, text string) {
	t.Helper()
	if (err == nil) != (text == "") || err != nil && !strings.Contains(err.Error(), text) {
		t.Errorf("%s: the error is %v, want %q", why, err, text)
	}
}

func TestAnEditedFileIsRefused(t *testing.T) {
	s := Snapshot(t.TempDir())
	s.Write(t, "cli.txt", []byte("--wait\n"))
	path := filepath.Join(string(s), "cli.txt")
	written, err := os.ReadFile(path)
	must(t, err)
	for _, row := range []struct{ why, old, new, want string }{
		{"a rename across the tree", "--wait", "--await", "was edited"},
		{"a checkout with other line ends", "\n", "\r\n", ""},
	} {
		must(t, os.WriteFile(path, bytes.ReplaceAll(written, []byte(row.old), []byte(row.new)), 0o600))
		_, err := s.read("cli.txt")
		wantError(t, row.why, err, row.want)
	}
	_, err = s.read("goapi.txt")
	wantError(t, "a deleted file", err, "goapi.txt")
}

func TestOnlyTheNewestVersionCanBeWritten(t *testing.T) {
	root := t.TempDir()
	for _, version := range []string{"v0.9.0", "v0.10.0"} {
		must(t, os.Mkdir(filepath.Join(root, version), 0o700))
	}
	if newest := Newest(t, root).Version(); newest != "v0.10.0" {
		t.Errorf("the newest is %s", newest)
	}
	for version, want := range map[string]string{
		"v0.10.0": "", "v0.11.0-rc.1": "",
		"v0.9.0": "older than the snapshot of v0.10.0", "0.11.0": "not a version", "v0.11": "not a version", "../v1.0.0": "not a version",
	} {
		_, err := writable(root, version)
		wantError(t, version, err, want)
	}
}
