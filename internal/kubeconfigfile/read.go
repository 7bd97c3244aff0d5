// Package kubeconfigfile reads the kubeconfigs on a user's own machine. It
// trusts them: they may name files and run plugins.
package kubeconfigfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/trellis-hub/trellis/internal/kubeconfig"
	"github.com/trellis-hub/trellis/internal/yamlfile"
)

// maxBytes is the largest size of a kubeconfig file.
const maxBytes = 8 << 20

// read returns one file, with its relative paths resolved.
func read(path string, stdin io.Reader) (*clientcmdapi.Config, error) {
	data, err := yamlfile.Read(path, stdin, maxBytes)
	if err != nil {
		return nil, err
	}
	name := yamlfile.Name(path)
	docs, err := yamlfile.Documents(name, data)
	switch {
	case err != nil:
		return nil, err
	case len(docs) == 0:
		return clientcmdapi.NewConfig(), nil
	case len(docs) > 1:
		return nil, fmt.Errorf("%s: holds %d YAML documents, and a kubeconfig is one: put each in its own file", name, len(docs))
	}
	config, err := kubeconfig.Decode(docs[0])
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	// Paths are resolved against the origin's folder, which for "-" is the working one.
	for _, cluster := range config.Clusters {
		cluster.LocationOfOrigin = path
	}
	for _, user := range config.AuthInfos {
		user.LocationOfOrigin = path
	}
	return config, clientcmd.ResolveLocalPaths(config)
}

// readMerged follows kubectl's rule for KUBECONFIG: missing files are skipped,
// and the first file to define a name wins.
func readMerged(paths []string) (*clientcmdapi.Config, error) {
	merged := clientcmdapi.NewConfig()
	for _, path := range paths {
		config, err := read(path, nil)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		addMissing(merged.Clusters, config.Clusters)
		addMissing(merged.AuthInfos, config.AuthInfos)
		addMissing(merged.Contexts, config.Contexts)
		if merged.CurrentContext == "" {
			merged.CurrentContext = config.CurrentContext
		}
	}
	return merged, nil
}

func addMissing[T any](to, from map[string]T) {
	for name, entry := range from {
		if _, ok := to[name]; !ok {
			to[name] = entry
		}
	}
}
