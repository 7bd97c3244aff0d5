// Package accessproviders reads SIG-Multicluster's providers file, in which the hub's
// operator names the credential plugin to run for each access provider of a ClusterProfile.
package accessproviders

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	clientauthenticationv1 "k8s.io/client-go/pkg/apis/clientauthentication/v1"
	clientauthenticationv1beta1 "k8s.io/client-go/pkg/apis/clientauthentication/v1beta1"
	"sigs.k8s.io/cluster-inventory-api/pkg/access"

	"github.com/trellis-hub/trellis/internal/yamlfile"
)

const maxFileBytes = 1 << 20

// Providers are in the operator's order of preference.
type Providers []access.Provider

// Names returns the providers' names, in order.
func (p Providers) Names() []string {
	names := make([]string, len(p))
	for i, provider := range p {
		names[i] = provider.Name
	}
	return names
}

// Load reads a providers file, in JSON or YAML.
func Load(path string) (Providers, error) {
	data, err := yamlfile.Read(path, nil, maxFileBytes)
	if err != nil {
		return nil, err
	}
	documents, err := documentsOf(path, data)
	if err != nil {
		return nil, err
	}
	if len(documents) != 1 {
		return nil, fmt.Errorf("%s: it holds %d documents; want one, with a list called providers", path, len(documents))
	}
	providers, err := decode(documents[0])
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return providers, nil
}

// documentsOf takes JSON as it is, since YAML lacks some of its escapes.
func documentsOf(path string, data []byte) ([]json.RawMessage, error) {
	if text, err := yamlfile.Text(data); err == nil && json.Valid(text) {
		return []json.RawMessage{text}, nil
	}
	return yamlfile.Documents(path, data)
}

func decode(document []byte) (Providers, error) {
	var file struct {
		Providers []json.RawMessage `json:"providers"`
	}
	if err := decodeStrictly(document, &file); err != nil {
		return nil, fmt.Errorf("%w; want a map with a list called providers", err)
	}
	providers := make(Providers, len(file.Providers))
	for i, entry := range file.Providers {
		err := decodeStrictly(entry, &providers[i])
		if err == nil {
			err = check(providers[i], providers[:i])
		}
		if err != nil {
			return nil, fmt.Errorf("providers[%d]: %w", i, err)
		}
	}
	return providers, nil
}

// decodeStrictly refuses unknown fields, since a misspelt policy or argument list would be dropped unnoticed.
func decodeStrictly[T any](data []byte, into *T) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return errors.New(strings.TrimPrefix(mismatch.Field+": unexpected "+mismatch.Value, ": "))
	}
	if err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}

func check(provider access.Provider, earlier Providers) error {
	switch {
	case provider.Name == "":
		return errors.New("name: it is required")
	case slices.Contains(earlier.Names(), provider.Name):
		return fmt.Errorf("name: %q is used twice", provider.Name)
	case provider.ExecConfig == nil || provider.ExecConfig.Command == "":
		return errors.New("execConfig.command: it is required")
	}
	for i, variable := range provider.ExecConfig.Env {
		if variable.Name == "" {
			return fmt.Errorf("execConfig.env[%d].name: it is required", i)
		}
	}
	if err := oneOf("execConfig.apiVersion", provider.ExecConfig.APIVersion,
		clientauthenticationv1.SchemeGroupVersion.String(), clientauthenticationv1beta1.SchemeGroupVersion.String()); err != nil {
		return err
	}
	if err := oneOf("profileSourcedCLIArgsPolicy", cmp.Or(provider.ProfileSourcedCLIArgsPolicy, access.ProfileSourcedCLIArgsPolicyIgnore),
		access.ProfileSourcedCLIArgsPolicyIgnore, access.ProfileSourcedCLIArgsPolicyAppend); err != nil {
		return err
	}
	return oneOf("profileSourcedEnvVarsPolicy", cmp.Or(provider.ProfileSourcedEnvVarsPolicy, access.ProfileSourcedEnvVarsPolicyIgnore),
		access.ProfileSourcedEnvVarsPolicyIgnore, access.ProfileSourcedEnvVarsPolicyAppendIfNotExists, access.ProfileSourcedEnvVarsPolicyReplace)
}

func oneOf[T ~string](field string, value T, allowed ...T) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return fmt.Errorf("%s: %q is none of %q", field, value, allowed)
}
