package bosh

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"
)

// cloud is one cloud config, or the merger of several.
type cloud struct {
	AZs         []named      `yaml:"azs"`
	Networks    []*network   `yaml:"networks"`
	Extensions  []named      `yaml:"vm_extensions"`
	VMTypes     []named      `yaml:"vm_types"`
	DiskTypes   []diskType   `yaml:"disk_types"`
	Compilation *compilation `yaml:"compilation"`
}

type diskType struct {
	Name string `yaml:"name"`
	Size int    `yaml:"disk_size"`
}

type compilation struct {
	Workers         *int                 `yaml:"workers"`
	Network         string               `yaml:"network"`
	AZ              string               `yaml:"az"`
	VMType          string               `yaml:"vm_type"`
	VMResources     *vmResources         `yaml:"vm_resources"`
	CloudProperties map[string]yaml.Node `yaml:"cloud_properties"`
	Extensions      []string             `yaml:"vm_extensions"`
}

type vmResources struct {
	CPU  *int `yaml:"cpu"`
	RAM  *int `yaml:"ram"`
	Disk *int `yaml:"ephemeral_disk_size"`
}

func (v *vmResources) check() error {
	switch {
	case v == nil:
		return nil
	case v.CPU == nil:
		return missing("cpu")
	case v.RAM == nil:
		return missing("ram")
	case v.Disk == nil:
		return missing("ephemeral_disk_size")
	}
	return nil
}

// mergeClouds checks all of the result, so a mistake fails even a deploy that does not use the entry.
func mergeClouds(configs []Config) (*cloud, error) {
	merged := &cloud{}
	for _, config := range configs {
		part, err := decode[cloud](config.Content)
		if err != nil {
			return nil, err
		}
		if part.Compilation != nil && merged.Compilation != nil {
			return nil, fail(codeConfigMerge, "Cloud config 'compilation' key cannot be defined in multiple cloud configs.")
		}
		merged.Compilation = cmp.Or(merged.Compilation, part.Compilation)
		merged.AZs = append(merged.AZs, part.AZs...)
		merged.Networks = append(merged.Networks, part.Networks...)
		merged.Extensions = append(merged.Extensions, part.Extensions...)
		merged.VMTypes = append(merged.VMTypes, part.VMTypes...)
		merged.DiskTypes = append(merged.DiskTypes, part.DiskTypes...)
	}
	return merged, inTurn(merged.checkNames, merged.checkNetworks, merged.checkCompilation)
}

// inTurn stops at the first error.
func inTurn(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (c *cloud) checkNames() error {
	if slices.Contains(slices.Concat(c.AZs, c.Extensions, c.VMTypes), named{}) {
		return missing("name")
	}
	nameOf := func(n named) string { return n.Name }
	if name, found := duplicate(c.AZs, nameOf); found {
		return fail(codeDuplicateAZ, "Duplicate az name '%s'", name)
	}
	if name, found := duplicate(c.Extensions, nameOf); found {
		return fail(codeDuplicateExtension, "Duplicate vm extension name '%s'", name)
	}
	if name, found := duplicate(c.VMTypes, nameOf); found {
		return fail(codeDuplicateVMType, "Duplicate vm type name '%s'", name)
	}
	if name, found := duplicate(c.DiskTypes, func(d diskType) string { return d.Name }); found {
		return fail(codeDuplicateDiskType, "Duplicate disk type name '%s'", name)
	}
	return nil
}

func (c *cloud) checkNetworks() error {
	if len(c.Networks) == 0 {
		return fail(codeNoNetworks, "No networks specified")
	}
	for _, n := range c.Networks {
		if err := n.parse(c.AZs); err != nil {
			return err
		}
	}
	if name, found := duplicate(c.Networks, func(n *network) string { return canonical(n.Name) }); found {
		return fail(codeDuplicateNetwork, "Invalid network name '%s', canonical name already taken", name)
	}
	return nil
}

func (c *cloud) checkCompilation() error {
	spec := c.Compilation
	switch {
	case spec == nil:
		return missing("compilation")
	case spec.Workers == nil:
		return missing("workers")
	case *spec.Workers < 1:
		return fail(codeBelowMinimum, "'workers' value (%d) should be greater than 1", *spec.Workers)
	case spec.Network == "":
		return missing("network")
	case spec.AZ != "" && !slices.Contains(c.AZs, named{spec.AZ}):
		return fail(codeCompilationAZ, "Compilation config references unknown az '%s'.", spec.AZ)
	case c.network(spec.Network) == nil:
		return fail(codeCompilationNetwork, "Compilation config references an unknown network '%s'", spec.Network)
	case !c.network(spec.Network).reaches(spec.AZ):
		return fail(codeNetworkLacksAZ, "Compilation config refers to az '%s' but network '%s' has no matching subnet(s).", spec.AZ, spec.Network)
	}
	return c.checkCompilationVM(spec)
}

func (c *cloud) checkCompilationVM(spec *compilation) error {
	sized := spec.VMType != "" || spec.VMResources != nil
	if spec.VMType != "" && spec.VMResources != nil || sized && len(spec.CloudProperties) > 0 {
		return fail(codeCompilationVM, "Compilation config specifies more than one of 'vm_type', 'vm_resources', or 'cloud_properties', only one is allowed.")
	}
	if spec.VMType != "" && !slices.Contains(c.VMTypes, named{spec.VMType}) {
		return fail(codeCompilationVMType, "Compilation config references unknown vm type '%s'.", spec.VMType)
	}
	for _, extension := range spec.Extensions {
		if !slices.Contains(c.Extensions, named{extension}) {
			return fail(codeCompilationExtension, "Compilation config references unknown vm extension '%s'.", extension)
		}
		if !sized {
			return fail(codeCompilationVM, "Compilation config is using vm extension '%s' and must configure a vm type or vm_resources block.", extension)
		}
	}
	return spec.VMResources.check()
}

// network returns nil for an unknown name.
func (c *cloud) network(name string) *network {
	if at := slices.IndexFunc(c.Networks, func(n *network) bool { return n.Name == name }); at >= 0 {
		return c.Networks[at]
	}
	return nil
}
