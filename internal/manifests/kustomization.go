package manifests

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/trellis-hub/trellis/internal/yamlfile"
)

// remotePattern matches all that kustomize would download or clone.
var remotePattern = regexp.MustCompile(`(?i)^(git::|https?:|[a-z]+://|[a-z][a-z0-9-]*@[^/:]*[/:]|github\.com[/:])`)

// role is what kustomize does with a path.
type role int

const (
	// roleObjects is a file of objects, or a kustomize folder.
	roleObjects role = iota
	roleYAML
	roleText
	roleBytes
	// roleBuiltin configures one of kustomize's own generators or transformers.
	roleBuiltin
)

// reference is a path in a kustomization, and the field that it stands in.
type reference struct {
	path  string
	role  role
	field []string
}

type references []reference

func (r *references) add(role role, path string, field ...string) {
	if path != "" {
		*r = append(*r, reference{path, role, field})
	}
}

func (r *references) addAll(role role, paths []string, field ...string) {
	for i, path := range paths {
		r.add(role, path, append(slices.Clone(field), index(i))...)
	}
}

func (r *references) addSources(sources types.KvPairSources, field ...string) {
	for i, source := range sources.FileSources {
		// It is PATH or KEY=PATH.
		r.add(roleBytes, source[strings.Index(source, "=")+1:], append(slices.Clone(field), "files", index(i))...)
	}
	r.addAll(roleText, sources.EnvSources, append(slices.Clone(field), "envs")...)
	r.add(roleText, sources.EnvSource, append(slices.Clone(field), "env")...)
}

func (r *references) addMergePatches(patches []types.PatchStrategicMerge, field string) {
	for i, patch := range patches {
		if !isInline(string(patch)) {
			r.add(roleYAML, string(patch), field, index(i))
		}
	}
}

func (r *references) addReplacements(replacements []types.ReplacementField) {
	for i, replacement := range replacements {
		r.add(roleYAML, replacement.Path, "replacements", index(i))
	}
}

func referencesOf(k *types.Kustomization) (r references) {
	r.addAll(roleObjects, k.Resources, "resources")
	r.addAll(roleObjects, k.Bases, "bases") //nolint:staticcheck // Kustomize still follows it.
	r.addAll(roleObjects, k.Components, "components")
	r.addAll(roleYAML, k.Crds, "crds")
	r.addAll(roleYAML, k.Configurations, "configurations")
	r.add(roleText, k.OpenAPI["path"], "openapi", "path")
	for i, patch := range k.Patches {
		r.add(roleYAML, patch.Path, "patches", index(i))
	}
	for i, patch := range k.PatchesJson6902 { //nolint:staticcheck // Kustomize still follows it.
		r.add(roleYAML, patch.Path, "patchesJson6902", index(i))
	}
	r.addMergePatches(k.PatchesStrategicMerge, "patchesStrategicMerge") //nolint:staticcheck // Kustomize still follows it.
	r.addReplacements(k.Replacements)
	for i, generator := range k.ConfigMapGenerator {
		r.addSources(generator.KvPairSources, "configMapGenerator", index(i))
	}
	for i, generator := range k.SecretGenerator {
		r.addSources(generator.KvPairSources, "secretGenerator", index(i))
	}
	r.addAll(roleBuiltin, k.Generators, "generators")
	r.addAll(roleBuiltin, k.Transformers, "transformers")
	r.addAll(roleBuiltin, k.Validators, "validators")
	return r
}

// isInline tells an object from a path, in the fields that take either.
func isInline(text string) bool {
	documents, err := yamlfile.Locate([]byte(text))
	return err == nil && !remotePattern.MatchString(text) && len(documents) > 0 && documents[0].JSON[0] == '{'
}

func (c *checkedFiles) addKustomization(folder string) error {
	path := kustomizationIn(folder)
	// Kustomize itself reports a cycle.
	if c.folders[c.realPath(folder)] {
		return nil
	}
	c.folders[c.realPath(folder)] = true
	documents, err := c.addYAML(path)
	if err != nil {
		return err
	}
	if len(documents) != 1 {
		return fmt.Errorf("%s: a kustomization is one document, and this has %d", path, len(documents))
	}
	where := locate(path, documents[0])
	k, err := parseKustomization(documents[0].JSON, where)
	if err != nil {
		return err
	}
	// Kustomize would take an empty document in front of it for the kustomization.
	c.texts[c.realPath(path)] = documents[0].JSON
	return c.follow(referencesOf(k), folder, where)
}

func parseKustomization(document json.RawMessage, where locator) (*types.Kustomization, error) {
	var fields map[string]json.RawMessage
	if json.Unmarshal(document, &fields) != nil {
		return nil, fmt.Errorf("%s: a kustomization is a map, with keys such as resources", where())
	}
	// Field by field, so that a fault has a line.
	k := &types.Kustomization{}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		alone, _ := json.Marshal(map[string]json.RawMessage{key: fields[key]}) // It was JSON before.
		if err := json.Unmarshal(alone, k); err != nil {
			return nil, fmt.Errorf("%s: %s has the wrong type: %w", where(key), key, err)
		}
		if err := new(types.Kustomization).Unmarshal(alone); err != nil {
			return nil, fmt.Errorf("%s: %w", where(key), err)
		}
		if len(k.HelmCharts)+len(k.HelmChartInflationGenerator) > 0 {
			return nil, fmt.Errorf("%s: %s is not supported: install the chart itself, with --patch", where(key), key)
		}
	}
	return k, nil
}

func (c *checkedFiles) follow(all references, folder string, where locator) error {
	for _, r := range all {
		if err := c.followOne(r, folder, where.below(r.field...)); err != nil {
			return err
		}
	}
	return nil
}

func (c *checkedFiles) followOne(r reference, folder string, where locator) (err error) {
	path := r.path
	if !filepath.IsAbs(path) {
		path = filepath.Join(folder, path)
	}
	var documents []yamlfile.Document
	switch {
	case remotePattern.MatchString(r.path):
		// The address is left out, since it may hold a token.
		return fmt.Errorf("%s: remote bases and files are not fetched: copy this one into the folder, as `kustomize localize` does", where())
	case r.role == roleBuiltin && isInline(r.path):
		documents, _ = yamlfile.Locate([]byte(r.path)) // isInline has read it.
		return c.addBuiltins(documents, folder, func(yamlfile.Document) locator { return where })
	case !exists(path):
		return fmt.Errorf("%s: there is no %s", where(), path)
	case isFolder(path) && r.role != roleObjects:
		return fmt.Errorf("%s: %s is a folder, where only a file can stand", where(), path)
	case isFolder(path) && kustomizationIn(path) == "":
		return fmt.Errorf("%s: the folder %s has no kustomization.yaml", where(), path)
	case isFolder(path):
		return c.addKustomization(path)
	case r.role == roleBytes:
		return nil
	case r.role == roleText:
		_, err = c.addText(path)
		return err
	case r.role == roleObjects:
		c.resources = append(c.resources, path)
	}
	if documents, err = c.addYAML(path); err != nil || r.role != roleBuiltin {
		return err
	}
	return c.addBuiltins(documents, folder, func(document yamlfile.Document) locator { return locate(path, document) })
}

// builtin has every field in which one of kustomize's own generators or transformers takes a path.
type builtin struct {
	APIVersion, Path, TargetFilePath string
	Paths                            []types.PatchStrategicMerge
	Replacements                     []types.ReplacementField
	types.KvPairSources
	// Items would make it a List, whose paths these fields miss.
	Items json.RawMessage
}

var errPlugin = errors.New("plugins are not run: only generators and transformers with apiVersion " + konfig.BuiltinPluginApiVersion + " are")

func (c *checkedFiles) addBuiltins(documents []yamlfile.Document, folder string, locate func(yamlfile.Document) locator) error {
	for _, document := range documents {
		var b builtin
		where := locate(document)
		if err := json.Unmarshal(document.JSON, &b); b.APIVersion != konfig.BuiltinPluginApiVersion || b.Items != nil {
			return fmt.Errorf("%s: %w", where(), errPlugin)
		} else if err != nil {
			return fmt.Errorf("%s: %w", where(), err)
		}
		var r references
		r.add(roleYAML, b.Path, "path")
		r.add(roleYAML, b.TargetFilePath, "targetFilePath")
		r.addMergePatches(b.Paths, "paths")
		r.addReplacements(b.Replacements)
		r.addSources(b.KvPairSources)
		if err := c.follow(r, folder, where); err != nil {
			return err
		}
	}
	return nil
}
