package crds

import (
	"fmt"
	"io/fs"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

// Definition is a CRD, with where the hub applies it.
type Definition struct {
	apiextensionsv1.CustomResourceDefinition
	Home Cluster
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
		var definition Definition
		definition.Home, definition.Part = placeOf(file)
		if err := yaml.Unmarshal(manifest, &definition.CustomResourceDefinition); err != nil {
			return fmt.Errorf("reading %s: %w", file, err)
		}
		definitions = append(definitions, definition)
		return nil
	})
	return definitions, err
}
