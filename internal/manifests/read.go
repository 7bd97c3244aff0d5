package manifests

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/trellis-hub/trellis/internal/yamlfile"
)

const chartFile = "Chart.yaml"

var (
	fileExtensions    = []string{".yaml", ".yml", ".json"}
	archiveExtensions = []string{".tgz", ".gz", ".tar", ".zip"}
	gzipMagic         = []byte{0x1f, 0x8b}
)

// Local is manifests from the user's own files.
type Local struct {
	*Chart
	// Inline is the text for spec.manifests.yaml. Without it, the chart has to be stored.
	Inline string
	// Secret names the first Secret that has data of its own, if there is one.
	Secret  string
	Objects int
}

// IsAt reports whether a path is "-", or exists and is not meant as a chart.
func IsAt(path string) bool {
	info, err := os.Stat(path)
	switch {
	case path == "-":
		return true
	case err != nil:
		return false
	case info.IsDir():
		return !exists(filepath.Join(path, chartFile))
	case info.Name() == chartFile || hasExtension(path, archiveExtensions):
		return false
	}
	// A look into a pipe would use it up.
	return !info.Mode().IsRegular() || !isGzip(path)
}

// IsFileName reports whether a name ends as that of a file of objects does.
func IsFileName(name string) bool { return hasExtension(name, fileExtensions) }

// Read takes a file, "-" for stdin, a folder of files, or a kustomize folder.
func Read(path string, stdin io.Reader) (*Local, error) {
	if slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(path)) && exists(path) {
		return kustomize(filepath.Dir(path))
	}
	var objects set
	var err error
	switch {
	case path == "-" || !isFolder(path):
		err = objects.addFile(path, stdin)
	case kustomizationIn(path) != "":
		return kustomize(path)
	default:
		if err = objects.addFolder(path); err == nil && objects.size == 0 {
			err = fmt.Errorf("%s: the folder has no %s, no kustomization.yaml and no YAML file", path, chartFile)
		}
	}
	if err != nil {
		return nil, err
	}
	return objects.local(yamlfile.Name(path))
}

func (s *set) local(name string) (*Local, error) {
	chart, err := s.chart(name)
	if err != nil {
		return nil, err
	}
	return &Local{Chart: chart, Inline: s.inline(chart), Secret: s.secretWithData(), Objects: len(s.objects)}, nil
}

func (s *set) addFile(path string, stdin io.Reader) error {
	data, err := yamlfile.Read(path, stdin, maxBytes)
	if err != nil {
		return err
	}
	return s.add(yamlfile.Name(path), data)
}

// addFolder goes into subfolders too: to pass one by would silently remove its objects.
func (s *set) addFolder(folder string) error {
	entries, err := os.ReadDir(folder)
	for i := 0; err == nil && i < len(entries); i++ {
		name := entries[i].Name()
		switch path := filepath.Join(folder, name); {
		case strings.HasPrefix(name, "."):
		case !isFolder(path):
			if IsFileName(name) {
				err = s.addFile(path, nil)
			}
		case kustomizationIn(path) != "" || exists(filepath.Join(path, chartFile)):
			err = fmt.Errorf("%s is a chart or a kustomize folder, and cannot be part of a folder of plain files: install it by itself", path)
		default:
			err = s.addFolder(path)
		}
	}
	return err
}

func hasExtension(name string, extensions []string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isGzip(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	start := make([]byte, len(gzipMagic))
	_, err = io.ReadFull(file, start)
	return err == nil && bytes.Equal(start, gzipMagic)
}
