package installer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"sigs.k8s.io/yaml"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/patches"
	"github.com/trellis-hub/trellis/internal/yamlfile"
)

// The API's limits, checked here so that the error names a file.
const (
	maxPatches    = 64
	maxPatchBytes = 64 << 10

	maxPatchFileBytes = maxPatches * maxPatchBytes
)

// patchEntry is an item of a kustomization's patches.
type patchEntry struct {
	// Patch is text, or the patch itself.
	Patch  json.RawMessage      `json:"patch"`
	Path   string               `json:"path"`
	Target *install.PatchTarget `json:"target"`
}

// readPatches reads the files of --patch, in order.
func readPatches(paths []string, stdin io.Reader) (all []install.Patch, _ error) {
	for _, path := range paths {
		documents, err := readPatchFile(path, stdin)
		if err != nil {
			return nil, err
		}
		for _, document := range documents {
			found, err := patchesIn(document, filepath.Dir(path))
			if err != nil {
				return nil, fmt.Errorf("%s: %w", yamlfile.Name(path), err)
			}
			all = append(all, found...)
		}
	}
	if len(all) > maxPatches {
		return nil, fmt.Errorf("--patch: there are %d patches, and the limit is %d", len(all), maxPatches)
	}
	return all, nil
}

func readPatchFile(path string, stdin io.Reader) ([]yamlfile.Document, error) {
	data, err := yamlfile.Read(path, stdin, maxPatchFileBytes)
	if err != nil {
		return nil, err
	}
	documents, err := yamlfile.Objects(data)
	if err == nil && len(documents) == 0 {
		err = errors.New("there is no patch in it")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", yamlfile.Name(path), err)
	}
	return documents, nil
}

// patchesIn takes a strategic merge patch, an entry, or a list of entries, which may stand under the key patches.
func patchesIn(document yamlfile.Document, folder string) (found []install.Patch, _ error) {
	var fields map[string]json.RawMessage
	var at []string
	list := document.JSON
	if json.Unmarshal(document.JSON, &fields) == nil {
		if list = fields["patches"]; list == nil || len(fields) > 1 {
			patch, err := patchOf(document.JSON, folder)
			return []install.Patch{patch}, atLine(document.Line(), err)
		}
		at = []string{"patches"}
	}
	var items []json.RawMessage
	if json.Unmarshal(list, &items) != nil || len(items) == 0 {
		return nil, atLine(document.Line(at...), errNoPatch)
	}
	for i, item := range items {
		patch, err := patchOf(item, folder)
		if err != nil {
			return nil, atLine(document.Line(append(at, fmt.Sprintf("[%d]", i))...), err)
		}
		found = append(found, patch)
	}
	return found, nil
}

var errNoPatch = errors.New("want a strategic merge patch with apiVersion, kind and metadata.name, or entries with patch and target as in a kustomization")

func atLine(line int, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("line %d: %w", line, err)
}

func patchOf(item json.RawMessage, folder string) (patch install.Patch, err error) {
	var head struct{ Kind, Op string }
	switch {
	case json.Unmarshal(item, &head) != nil:
		err = errNoPatch
	case head.Op != "":
		err = errors.New("a JSON patch needs a target: write it as {target: {kind: KIND, name: NAME}, patch: [OPERATIONS]}")
	case head.Kind == "Kustomization" || head.Kind == "Component":
		err = fmt.Errorf("--patch cannot apply a whole %s: give it only the list under patches", head.Kind)
	case head.Kind != "":
		patch.Patch, err = asYAML(item)
	default:
		patch, err = patchOfEntry(item, folder)
	}
	if err != nil {
		return patch, err
	}
	if len(patch.Patch) > maxPatchBytes {
		return patch, fmt.Errorf("the patch is larger than the limit of %d KiB", maxPatchBytes>>10)
	}
	if err := patches.Check([]install.Patch{patch}); err != nil {
		// The line takes the place of the index.
		return patch, errors.Unwrap(err)
	}
	return patch, nil
}

func patchOfEntry(item json.RawMessage, folder string) (patch install.Patch, err error) {
	var entry patchEntry
	decoder := json.NewDecoder(bytes.NewReader(item))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&entry); err != nil {
		return patch, fmt.Errorf("%s: %w", strings.TrimPrefix(err.Error(), "json: "), errNoPatch)
	}
	patch.Target = entry.Target
	switch {
	case (entry.Path == "") == (entry.Patch == nil):
		err = errors.New("an entry needs either patch or path")
	case entry.Path != "":
		patch.Patch, err = patchAt(entry.Path, folder)
	case json.Unmarshal(entry.Patch, &patch.Patch) != nil:
		patch.Patch, err = asYAML(entry.Patch)
	}
	return patch, err
}

func patchAt(path, folder string) (string, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(folder, path)
	}
	documents, err := readPatchFile(path, nil)
	texts := make([]string, len(documents))
	for i := 0; err == nil && i < len(documents); i++ {
		texts[i], err = asYAML(documents[i].JSON)
	}
	return strings.Join(texts, "---\n"), err
}

// asYAML leaves no trace of how a file was saved, since other text would upgrade every release.
func asYAML(document json.RawMessage) (string, error) {
	text, err := yaml.JSONToYAML(document)
	return string(text), err
}
