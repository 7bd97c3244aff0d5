// Package kubeconfigfile reads the kubeconfigs on a user's own machine. It
// trusts them: they may name files and run plugins.
package kubeconfigfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	clientcmdv1 "k8s.io/client-go/tools/clientcmd/api/v1"

	"github.com/trellis-hub/trellis/internal/yamlfile"
)

// MaxBytes is the largest size of a kubeconfig file.
const MaxBytes = 8 << 20

// read returns one file, with its relative paths resolved.
func read(path string, stdin io.Reader) (*clientcmdapi.Config, error) {
	data, err := yamlfile.Read(path, stdin, MaxBytes)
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
	config, err := decode(docs[0])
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

// decode makes its own checks first: clientcmd's errors for the same faults quote credentials.
func decode(doc json.RawMessage) (*clientcmdapi.Config, error) {
	var file clientcmdv1.Config
	err := json.Unmarshal(doc, &file)
	if file.Kind != "" && file.Kind != "Config" {
		return nil, fmt.Errorf("not a kubeconfig: its kind is %q", file.Kind)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return nil, errors.New("not a kubeconfig: want a YAML map with clusters, users and contexts")
		}
		return nil, fmt.Errorf("%s: unexpected %s", mismatch.Field, mismatch.Value)
	}
	if err != nil {
		return nil, fmt.Errorf("%s%w", badBase64(doc), err)
	}
	if err := errors.Join(
		checkUnique("clusters", file.Clusters, func(c clientcmdv1.NamedCluster) string { return c.Name }),
		checkUnique("users", file.AuthInfos, func(u clientcmdv1.NamedAuthInfo) string { return u.Name }),
		checkUnique("contexts", file.Contexts, func(c clientcmdv1.NamedContext) string { return c.Name }),
	); err != nil {
		return nil, err
	}
	return clientcmd.Load(doc)
}

// badBase64 returns the field that encoding/json leaves out of its error, as a prefix for that.
func badBase64(doc json.RawMessage) string {
	type entry struct {
		Name          string
		Cluster, User map[string]json.RawMessage
	}
	var file struct{ Clusters, Users []entry }
	_ = json.Unmarshal(doc, &file) // What can be read is enough for a hint.
	for _, e := range slices.Concat(file.Clusters, file.Users) {
		for kind, fields := range map[string]map[string]json.RawMessage{"cluster": e.Cluster, "user": e.User} {
			for field, value := range fields {
				if strings.HasSuffix(field, "-data") && json.Unmarshal(value, new([]byte)) != nil {
					return fmt.Sprintf("%s %q: %s: ", kind, e.Name, field)
				}
			}
		}
	}
	return ""
}

func checkUnique[T any](field string, entries []T, nameOf func(T) string) error {
	seen := map[string]bool{}
	for _, entry := range entries {
		name := nameOf(entry)
		if seen[name] {
			return fmt.Errorf("%s: the name %q is used twice", field, name)
		}
		seen[name] = true
	}
	return nil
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
