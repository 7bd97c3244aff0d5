package kubeconfigfile

import (
	"maps"
	"slices"

	"k8s.io/client-go/tools/clientcmd"
)

// ContextNames returns those of the file at path, or of kubectl's default files if path is empty.
func ContextNames(path string) ([]string, error) {
	paths := []string{path}
	if path == "" {
		paths = clientcmd.NewDefaultClientConfigLoadingRules().Precedence
	}
	config, err := readMerged(paths)
	if err != nil {
		return nil, err
	}
	return slices.Sorted(maps.Keys(config.Contexts)), nil
}
