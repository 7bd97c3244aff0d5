// Package compat keeps a snapshot of what each release has stored and promised, and checks later code against it.
// Only tests import it.
package compat

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/Masterminds/semver/v3"
)

// versionVariable is set by `make snapshot`, and names the snapshot to write.
const versionVariable = "TRELLIS_SNAPSHOT"

// Snapshot is the folder of one release.
type Snapshot string

// Version is the release's.
func (s Snapshot) Version() string { return filepath.Base(string(s)) }

// Snapshots returns those in a folder, the oldest first. There is at least one.
func Snapshots(t testing.TB, root string) []Snapshot {
	t.Helper()
	found, err := list(root)
	if err != nil || len(found) == 0 {
		t.Fatalf("found no snapshots in %s: %v", root, err)
	}
	return found
}

// Newest returns the last of Snapshots.
func Newest(t testing.TB, root string) Snapshot {
	t.Helper()
	all := Snapshots(t, root)
	return all[len(all)-1]
}

// Each checks every release's snapshot, and a scratch one of the present code, so that write cannot rot between releases.
// Under `make snapshot`, what write makes is kept.
func Each(t *testing.T, root string, write, check func(*testing.T, Snapshot)) {
	t.Helper()
	fresh := Snapshot(filepath.Join(t.TempDir(), "unreleased"))
	version := os.Getenv(versionVariable)
	if version != "" {
		var err error
		if fresh, err = writable(root, version); err != nil {
			t.Fatal(err)
		}
	}
	if !t.Run("write", func(t *testing.T) { write(t, fresh) }) {
		return
	}
	all := Snapshots(t, root)
	if version == "" {
		all = append(all, fresh)
	}
	for _, snapshot := range all {
		t.Run(snapshot.Version(), func(t *testing.T) { check(t, snapshot) })
	}
}

func list(root string) (found []Snapshot, _ error) {
	folders, err := filepath.Glob(filepath.Join(root, "v*"))
	if err != nil {
		return nil, err
	}
	versions := map[Snapshot]*semver.Version{}
	for _, folder := range folders {
		snapshot := Snapshot(folder)
		if versions[snapshot], err = parseVersion(snapshot.Version()); err != nil {
			return nil, err
		}
		found = append(found, snapshot)
	}
	slices.SortFunc(found, func(a, b Snapshot) int { return versions[a].Compare(versions[b]) })
	return found, nil
}

func parseVersion(text string) (*semver.Version, error) {
	version, err := semver.NewVersion(text)
	if err != nil || "v"+version.String() != text {
		return nil, fmt.Errorf("%q is not a version such as v1.2.3", text)
	}
	return version, nil
}

// writable returns the snapshot of a version, unless a later one shows that it has been released.
func writable(root, text string) (Snapshot, error) {
	version, err := parseVersion(text)
	if err != nil {
		return "", err
	}
	existing, err := list(root)
	for _, other := range existing {
		if semver.MustParse(other.Version()).GreaterThan(version) {
			return "", fmt.Errorf("%s is older than the snapshot of %s, and only the newest may be written", text, other.Version())
		}
	}
	return Snapshot(filepath.Join(root, text)), err
}

// seal is a file's first line. It shows an edit, such as a rename across the whole tree, that would hide a break.
func seal(content []byte) []byte {
	return fmt.Appendf(nil, "# Written by `make snapshot`. Do not edit. sha256:%x\n", sha256.Sum256(content))
}

// Write stores a file, compressed if its name ends in .gz.
func (s Snapshot) Write(t testing.TB, name string, content []byte) {
	t.Helper()
	content = append(seal(content), content...)
	if filepath.Ext(name) == ".gz" {
		var packed bytes.Buffer
		writer := gzip.NewWriter(&packed)
		_, _ = writer.Write(content) // It writes to memory.
		_ = writer.Close()
		content = packed.Bytes()
	}
	must(t, os.MkdirAll(string(s), 0o755))
	must(t, os.WriteFile(filepath.Join(string(s), name), content, 0o644))
}

// Read returns what Write was given.
func (s Snapshot) Read(t testing.TB, name string) []byte {
	t.Helper()
	content, err := s.read(name)
	must(t, err)
	return content
}

func (s Snapshot) read(name string) ([]byte, error) {
	path := filepath.Join(string(s), name)
	sealed, err := os.ReadFile(path)
	if err == nil && filepath.Ext(name) == ".gz" {
		var reader io.Reader
		if reader, err = gzip.NewReader(bytes.NewReader(sealed)); err == nil {
			sealed, err = io.ReadAll(reader)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	// Git may have changed the line ends.
	sealed = bytes.ReplaceAll(sealed, []byte("\r\n"), []byte("\n"))
	_, content, _ := bytes.Cut(sealed, []byte("\n"))
	if !bytes.HasPrefix(sealed, seal(content)) {
		return nil, fmt.Errorf("%s was edited, so it no longer says what %s did: restore it from git", path, s.Version())
	}
	return content, nil
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
