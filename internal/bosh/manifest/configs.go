package manifest

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
)

// Config is a cloud config.
type Config struct{ Name, Content string }

type cloudConfig struct {
	AZs         []entry      `json:"azs,omitempty"`
	Networks    []network    `json:"networks,omitempty"`
	Extensions  []entry      `json:"vm_extensions,omitempty"`
	Compilation *compilation `json:"compilation,omitempty"`
}

type entry struct {
	Name            string                `json:"name"`
	CloudProperties *apiextensionsv1.JSON `json:"cloud_properties,omitempty"`
}

type compilation struct {
	Workers    int32     `json:"workers"`
	AZ         string    `json:"az"`
	Network    string    `json:"network"`
	Resources  resources `json:"vm_resources"`
	Extensions []string  `json:"vm_extensions,omitempty"`
	Reuse      bool      `json:"reuse_compilation_vms"`
	Orphan     bool      `json:"orphan_workers"`
}

func (c cloudConfig) named(name string) (Config, error) {
	content, err := encode(c)
	return Config{name, content}, err
}

// AZConfig returns an AZ's config. The policy may be nil, here and below.
func AZConfig(az *bosh.AZ, policy *bosh.CloudPropertyPolicy) (Config, error) {
	if err := checkCloudProperties("spec", az.Spec.CloudProperties, policy); err != nil {
		return Config{}, err
	}
	name := Name(KindAZ, az.Namespace, az.Name)
	return cloudConfig{AZs: []entry{{name, az.Spec.CloudProperties}}}.named(name)
}

// ExtensionConfig returns an Extension's config.
func ExtensionConfig(extension *bosh.Extension, policy *bosh.CloudPropertyPolicy) (Config, error) {
	if err := checkCloudProperties("spec", extension.Spec.CloudProperties, policy); err != nil {
		return Config{}, err
	}
	name := Name(KindExtension, extension.Namespace, extension.Name)
	return cloudConfig{Extensions: []entry{{name, extension.Spec.CloudProperties}}}.named(name)
}

// NetworkConfig returns a Network's config.
func NetworkConfig(object *bosh.Network, policy *bosh.CloudPropertyPolicy) (Config, error) {
	for i, s := range object.Spec.Subnets {
		if err := checkCloudProperties(fmt.Sprintf("spec.subnets[%d]", i), s.CloudProperties, policy); err != nil {
			return Config{}, err
		}
	}
	built, err := newNetwork(object)
	if err != nil {
		return Config{}, err
	}
	return cloudConfig{Networks: []network{built}}.named(built.Name)
}

// CompilationConfig returns the config that all teams share.
func CompilationConfig(spec bosh.CompilationSpec) (Config, error) {
	const name = CompilationName
	only, err := newSubnet("spec.subnet", spec.NetworkType, bosh.Subnet{Addresses: spec.Subnet})
	if err != nil {
		return Config{}, err
	}
	only.AZs = []string{name}
	config := cloudConfig{
		AZs: []entry{{name, spec.AZCloudProperties}}, Networks: []network{{name, spec.NetworkType, []subnet{only}}},
		Compilation: &compilation{
			Workers: spec.Replicas, AZ: name, Network: name, Reuse: true, Orphan: true,
			Resources: resources{int64(spec.CPU), int64(spec.RAM), int64(spec.EphemeralDiskSize)},
		},
	}
	// The Director refuses cloud_properties beside vm_resources, and takes them from an extension.
	if spec.CloudProperties != nil {
		config.Extensions, config.Compilation.Extensions = []entry{{name, spec.CloudProperties}}, []string{name}
	}
	return config.named(name)
}

// HasCompilation reports whether a cloud config has a compilation block.
func HasCompilation(content string) bool {
	var config struct{ Compilation *struct{} }
	return yaml.Unmarshal([]byte(content), &config) == nil && config.Compilation != nil
}

// checkCloudProperties allows no variable, since those of a cloud config are all absolute.
func checkCloudProperties(parent string, properties *apiextensionsv1.JSON, policy *bosh.CloudPropertyPolicy) error {
	path := parent + ".cloudProperties"
	if err := checkJSON(path, properties, false); err != nil || properties == nil || policy == nil {
		return err
	}
	var keys map[string]json.RawMessage
	if err := json.Unmarshal(properties.Raw, &keys); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if !slices.Contains(policy.AllowedKeys, key) {
			return fmt.Errorf("%s has %q, and the Director's operators allow only [%s]", path, key, strings.Join(policy.AllowedKeys, ", "))
		}
	}
	return nil
}
