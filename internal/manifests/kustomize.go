package manifests

import (
	"fmt"
	"path/filepath"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/trellis-hub/trellis/internal/yamlfile"
)

// kustomize builds a folder as `kubectl kustomize` does.
func kustomize(folder string) (*Local, error) {
	files := &checkedFiles{FileSystem: filesys.MakeFsOnDisk(), texts: map[string][]byte{}, folders: map[string]bool{}}
	if err := files.addKustomization(folder); err != nil {
		return nil, err
	}
	local, err := build(files, folder)
	if err == nil {
		return local, nil
	}
	// What kustomize puts out has no lines. A base may need its overlay, so it is judged alone only now.
	for _, path := range files.resources {
		if fault := checkAlone(path); fault != nil {
			return nil, fault
		}
	}
	return nil, err
}

func build(files filesys.FileSystem, folder string) (*Local, error) {
	name := kustomizationIn(folder)
	text, err := runKustomize(files, folder)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var objects set
	if err := objects.addGenerated(name, text); err != nil {
		return nil, err
	}
	return objects.local(name)
}

func runKustomize(files filesys.FileSystem, folder string) (_ []byte, err error) {
	// It panics on some input, such as a name with a comma.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("kustomize cannot build this; check the objects' names and namespaces: %v", cause)
		}
	}()
	// It would take a folder such as github.com/a/b for an address.
	root, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	// The defaults allow only built-in plugins, and no file outside a kustomization's folder.
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, root)
	if err != nil {
		return nil, err
	}
	return built.AsYaml()
}

func checkAlone(path string) error {
	var objects set
	if err := objects.addFile(path, nil); err != nil || len(objects.objects) == 0 {
		return err
	}
	_, err := objects.chart(path)
	return err
}

// kustomizationIn returns the path of a folder's kustomization, if it has one.
func kustomizationIn(folder string) string {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if path := filepath.Join(folder, name); exists(path) {
			return path
		}
	}
	return ""
}

// checkedFiles is the disk as kustomize sees it. Kustomize has no switch against fetching, reads
// only UTF-8 and names no lines, so each file that can lead to another is checked before it runs.
type checkedFiles struct {
	filesys.FileSystem
	// texts and folders hold what was checked, by real path.
	texts   map[string][]byte
	folders map[string]bool
	// resources are the files of objects.
	resources []string
}

// ReadFile leaves the bytes of a generator's files as they are.
func (c *checkedFiles) ReadFile(path string) ([]byte, error) {
	if text, checked := c.texts[c.realPath(path)]; checked {
		return text, nil
	}
	return yamlfile.Read(path, nil, maxBytes)
}

func (c *checkedFiles) realPath(path string) string {
	folder, file, err := c.CleanedAbs(path)
	if err != nil {
		return path
	}
	return folder.Join(file)
}

func (c *checkedFiles) addText(path string) ([]byte, error) {
	data, err := yamlfile.Read(path, nil, maxBytes)
	if err != nil {
		return nil, err
	}
	text, err := yamlfile.Normalized(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	c.texts[c.realPath(path)] = text
	return text, nil
}

func (c *checkedFiles) addYAML(path string) ([]yamlfile.Document, error) {
	text, err := c.addText(path)
	if err != nil {
		return nil, err
	}
	documents, err := yamlfile.Objects(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return documents, nil
}
