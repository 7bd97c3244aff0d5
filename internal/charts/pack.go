package charts

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"helm.sh/helm/v4/pkg/ignore"

	"github.com/trellis-hub/trellis/internal/yamlfile"
)

// Pack returns the chart in a local folder or archive, checked as by Open.
// A folder's digest depends only on the names and content of the files that
// its .helmignore lets through.
func Pack(location string) (*Archive, error) {
	info, err := os.Stat(location)
	if err != nil {
		return nil, invalidError{err}
	}
	var data []byte
	if info.IsDir() {
		data, err = packFolder(location, info)
	} else {
		data, err = readArchive(location)
	}
	if err != nil {
		return nil, invalidf("%s: %w", location, err)
	}
	return Open(location, data)
}

func readArchive(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return readAtMost(file, MaxPackedBytes, errPackedSize)
}

func packFolder(root string, info fs.FileInfo) ([]byte, error) {
	if _, err := os.Stat(filepath.Join(root, chartFile)); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("not a chart: the folder has no %s", chartFile)
	}
	rules, err := ignoreRules(root)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", ignore.HelmIgnore, err)
	}
	f := folder{root: root, rules: rules}
	if err := f.list("", []fs.FileInfo{info}); err != nil {
		return nil, err
	}
	return f.pack()
}

func ignoreRules(root string) (*ignore.Rules, error) {
	data, err := os.ReadFile(filepath.Join(root, ignore.HelmIgnore))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	text, err := yamlfile.Text(data)
	if err != nil {
		return nil, err
	}
	rules, err := ignore.Parse(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	rules.AddDefaults()
	return rules, nil
}

// folder lists a chart's files first, so that too many are refused before any is read.
type folder struct {
	root  string
	rules *ignore.Rules
	files []string
	size  int64
}

// list adds the files under dir in sorted order. Like Helm, it follows links.
func (f *folder) list(dir string, ancestors []fs.FileInfo) error {
	entries, err := os.ReadDir(filepath.Join(f.root, dir))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		info, err := os.Stat(filepath.Join(f.root, name))
		if err != nil {
			// Editors leave dangling links as lock files.
			if link, linkErr := entry.Info(); linkErr == nil && f.rules.Ignore(name, link) {
				continue
			}
			return err
		}
		if f.rules.Ignore(name, info) {
			continue
		}
		if err := f.add(name, info, ancestors); err != nil {
			return err
		}
	}
	return nil
}

func (f *folder) add(name string, info fs.FileInfo, ancestors []fs.FileInfo) error {
	f.size += entryCost
	if !info.IsDir() {
		f.size += info.Size()
	}
	switch {
	case f.size > MaxUnpackedBytes:
		return fmt.Errorf("at %s: %w", name, errUnpackedSize)
	case info.Mode().IsRegular():
		f.files = append(f.files, name)
		return checkFileSize(name, info.Size())
	case !info.IsDir():
		return fmt.Errorf("%s: not a regular file", name)
	case slices.ContainsFunc(ancestors, func(a fs.FileInfo) bool { return os.SameFile(a, info) }):
		return fmt.Errorf("%s: a link to a folder that contains it", name)
	default:
		return f.list(name, append(ancestors, info))
	}
}

func (f *folder) pack() ([]byte, error) {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	entries := tar.NewWriter(zipped)
	for _, name := range f.files {
		data, err := f.read(name)
		if err != nil {
			return nil, err
		}
		// Helm ignores the name of the top folder.
		header := &tar.Header{Name: "chart/" + name, Mode: 0o644, Size: int64(len(data)), ModTime: time.Unix(0, 0)}
		if err := entries.WriteHeader(header); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if _, err := entries.Write(data); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if packed.Len() > MaxPackedBytes {
			return nil, errPackedSize
		}
	}
	if err := errors.Join(entries.Close(), zipped.Close()); err != nil {
		return nil, err
	}
	return packed.Bytes(), nil
}

// read cleans the YAML that Helm parses, so that the way an editor saved it
// does not change the digest. Other files reach the cluster byte for byte.
func (f *folder) read(name string) ([]byte, error) {
	data, err := os.ReadFile(filepath.Join(f.root, name))
	if err != nil || !parsedYAML.MatchString(name) {
		return data, err
	}
	text, err := yamlfile.Text(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), nil
}
