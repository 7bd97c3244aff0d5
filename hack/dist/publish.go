package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const checksumsName = "SHA256SUMS"

// publish replaces the release in a folder. The checksums come last, so they never vouch for half of one.
func publish(dir string, release []file, progress io.Writer) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if err := removeRelease(dir); err != nil {
		return err
	}
	release = sortedByName(release)
	var sums []byte
	for _, f := range release {
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(f.data), f.name)
	}
	for _, f := range append(release, file{name: checksumsName, data: sums}) {
		path := filepath.Join(dir, f.name)
		if err := os.WriteFile(path, f.data, 0o644); err != nil {
			return err
		}
		_, _ = fmt.Fprintln(progress, path)
	}
	return nil
}

// removeRelease deletes only what the folder's checksums name.
func removeRelease(dir string) error {
	sums, err := os.ReadFile(filepath.Join(dir, checksumsName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	for line := range strings.Lines(string(sums)) {
		_, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		if !strings.HasPrefix(name, "trellis") || name != filepath.Base(name) {
			return fmt.Errorf("%s is not that of a Trellis release; choose another folder", filepath.Join(dir, checksumsName))
		}
		if err := os.Remove(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return os.Remove(filepath.Join(dir, checksumsName))
}
