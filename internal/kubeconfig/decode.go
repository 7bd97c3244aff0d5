package kubeconfig

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	clientcmdv1 "k8s.io/client-go/tools/clientcmd/api/v1"

	"github.com/trellis-hub/trellis/internal/yamlfile"
)

func decodeFile(data []byte) (*clientcmdapi.Config, error) {
	documents, err := yamlfile.Documents("kubeconfig", data)
	if err != nil {
		return nil, err
	}
	if len(documents) != 1 {
		return nil, fmt.Errorf("it holds %d YAML documents, not one kubeconfig", len(documents))
	}
	return Decode(documents[0])
}

// Decode reads a kubeconfig that has been turned into JSON, and allows every field.
// It passes on none of clientcmd's errors, because they quote credentials.
func Decode(document []byte) (*clientcmdapi.Config, error) {
	if err := checkEntries(document); err != nil {
		return nil, err
	}
	var file clientcmdv1.Config
	err := json.Unmarshal(document, &file)
	if file.Kind != "" && file.Kind != "Config" {
		return nil, fmt.Errorf("it is not a kubeconfig: its kind is %q", file.Kind)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return nil, fmt.Errorf("%s: unexpected %s", mismatch.Field, mismatch.Value)
	}
	config, err := clientcmd.Load(document)
	if err != nil {
		return nil, errors.New("it is not a kubeconfig: want a map of kind Config, with clusters, users and contexts")
	}
	return config, nil
}

// checkEntries names the faults for which the libraries name no field.
func checkEntries(document []byte) error {
	type entry struct {
		Name          string
		Cluster, User map[string]json.RawMessage
	}
	var file struct{ Clusters, Users, Contexts []entry }
	_ = json.Unmarshal(document, &file) // The full decoding reports a wrong type.
	lists := map[string][]entry{"clusters": file.Clusters, "users": file.Users, "contexts": file.Contexts}
	for _, list := range slices.Sorted(maps.Keys(lists)) {
		seen := map[string]bool{}
		for _, e := range lists[list] {
			if seen[e.Name] {
				return fmt.Errorf("%s: the name %q is used twice", list, e.Name)
			}
			seen[e.Name] = true
			if err := errors.Join(checkBase64(e.Cluster), checkBase64(e.User)); err != nil {
				return fmt.Errorf("%s[%s]: %w", list, e.Name, err)
			}
		}
	}
	return nil
}

func checkBase64(fields map[string]json.RawMessage) error {
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		err := json.Unmarshal(fields[field], new([]byte))
		if _, corrupt := errors.AsType[base64.CorruptInputError](err); corrupt && strings.HasSuffix(field, "-data") {
			return fmt.Errorf("%s: %w", field, err)
		}
	}
	return nil
}
