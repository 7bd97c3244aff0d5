package crds

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

// Definition is a CRD, with where the hub applies it.
type Definition struct {
	apiextensionsv1.CustomResourceDefinition
	// Home is "platform", "onboarding" or "shoot".
	Home string
	// Part is the optional part that it comes with, if any.
	Part string
}

// Definitions returns every CRD of Trellis.
func Definitions() (definitions []Definition, err error) {
	err = fs.WalkDir(files, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		manifest, err := files.ReadFile(file)
		if err != nil {
			return err
		}
		group, _, _ := strings.Cut(file, "_")
		definition := Definition{Home: "platform", Part: cmp.Or(partOf[file], partOf[group])}
		if path.Dir(file) == "shoot" {
			definition.Home = "shoot"
		} else if slices.Contains(tenantFiles, file) {
			definition.Home = "onboarding"
		}
		if err := yaml.Unmarshal(manifest, &definition.CustomResourceDefinition); err != nil {
			return fmt.Errorf("reading %s: %w", file, err)
		}
		definitions = append(definitions, definition)
		return nil
	})
	return definitions, err
}
