package bosh

import (
	"cmp"
	"net/netip"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/trellis-hub/trellis/internal/pki"
)

const maxInstances = 10000

// group is an instance group within a plan.
type group struct {
	groupSpec
	plan *plan
	// jobs are the releases' definitions, in the order of Jobs.
	jobs []Job
	disk int
	// staticIPs is keyed by network, and has one address for each instance.
	staticIPs map[string][]netip.Addr
	instances []*instance
}

func (g *group) resolve() error {
	switch {
	case g.Name == "":
		return missing("name")
	case g.Instances == nil:
		return missing("instances")
	case *g.Instances > maxInstances:
		return fail(codeGeneric, "The sandbox has room for %d instances in a group", maxInstances)
	case g.Lifecycle != "" && g.Lifecycle != "service" && g.Lifecycle != "errand":
		return fail(codeLifecycle, "Invalid lifecycle '%s' for '%s', valid lifecycle profiles are: service, errand", g.Lifecycle, g.Name)
	}
	g.Update = g.Update.over(*g.plan.Update)
	return cmp.Or(checkCanonical(g.Name), inTurn(g.resolveJobs, g.resolveDisk, g.checkVM, g.Update.check, g.checkNetworks, g.checkAZs, g.resolveStaticIPs))
}

func (g *group) resolveJobs() error {
	if g.Jobs == nil {
		return fail(codeMissingField, "Instance group '%s' does not specify jobs key", g.Name)
	}
	if name, found := duplicate(g.Jobs, func(j jobSpec) string { return j.Name }); found {
		return fail(codeJobTwice, "Colocated job '%s' is already added to the instance group '%s'", name, g.Name)
	}
	for _, spec := range g.Jobs {
		release, known := g.plan.releases[spec.Release]
		if !known {
			return fail(codeUnknownRelease, "Job '%s' (instance group '%s') references an unknown release '%s'", spec.Name, g.Name, spec.Release)
		}
		at := slices.IndexFunc(release.Jobs, func(j Job) bool { return j.Name == spec.Name })
		if at < 0 {
			return fail(codeUnknownJob, "Job '%s' not found in release '%s'", spec.Name, release.Name)
		}
		g.jobs = append(g.jobs, release.Jobs[at])
	}
	return nil
}

func (g *group) resolveDisk() error {
	switch {
	case g.Disk != nil && g.DiskType != "":
		return fail(codeInvalidDisk, "Instance group '%s' specifies more than one of the following keys: "+
			"'persistent_disk', 'persistent_disk_type', and 'persistent_disks'. Choose one.", g.Name)
	case g.Disk != nil && *g.Disk < 0:
		return fail(codeInvalidDisk, "Instance group '%s' references an invalid persistent disk size '%d'", g.Name, *g.Disk)
	case g.Disk != nil:
		g.disk = *g.Disk
	case g.DiskType != "":
		at := slices.IndexFunc(g.plan.cloud.DiskTypes, func(d diskType) bool { return d.Name == g.DiskType })
		if at < 0 {
			return fail(codeUnknownDiskType, "Instance group '%s' references an unknown disk type '%s'", g.Name, g.DiskType)
		}
		g.disk = g.plan.cloud.DiskTypes[at].Size
	}
	return nil
}

func (g *group) checkVM() error {
	switch {
	case g.VMType == "" && g.VMResources == nil:
		return fail(codeGroupVM, "Instance group '%s' is missing either 'vm_type' or 'vm_resources' section.", g.Name)
	case g.VMType != "" && g.VMResources != nil:
		return fail(codeGroupVM, "Instance group '%s' can only specify 'vm_type' or 'vm_resources' keys.", g.Name)
	case g.VMType != "" && !slices.Contains(g.plan.cloud.VMTypes, named{g.VMType}):
		return fail(codeUnknownVMType, "Instance group '%s' references an unknown vm type '%s'", g.Name, g.VMType)
	case g.Stemcell == "":
		return missing("stemcell")
	case !slices.ContainsFunc(g.plan.Stemcells, func(s stemcellSpec) bool { return s.Alias == g.Stemcell }):
		return fail(codeUnknownStemcell, "Instance group '%s' references an unknown stemcell '%s'", g.Name, g.Stemcell)
	}
	for _, extension := range g.Extensions {
		if !slices.Contains(g.plan.cloud.Extensions, named{extension}) {
			return fail(codeGeneric, "The vm_extension '%s' has not been configured in cloud-config.", extension)
		}
	}
	return g.VMResources.check()
}

func (g *group) checkNetworks() error {
	if g.Networks == nil {
		return missing("networks")
	}
	if len(g.Networks) == 0 {
		return fail(codeNoNetwork, "Instance group '%s' must specify at least one network", g.Name)
	}
	var defaults []string
	for _, spec := range g.Networks {
		if g.plan.cloud.network(spec.Name) == nil {
			return fail(codeUnknownNetwork, "Instance group '%s' references an unknown network '%s'", g.Name, spec.Name)
		}
		defaults = append(defaults, spec.Default...)
	}
	if len(g.Networks) > 1 && (!slices.Contains(defaults, "dns") || !slices.Contains(defaults, "gateway")) {
		return fail(codeNoDefaultNetwork,
			"Instance group '%s' must specify which network is default for dns, gateway, since it has more than one network configured", g.Name)
	}
	return nil
}

func (g *group) checkAZs() error {
	if g.AZs != nil && len(g.AZs) == 0 {
		return fail(codeEmptyAZs, "Instance group '%s' has empty availability zones", g.Name)
	}
	for _, az := range g.AZs {
		if !slices.Contains(g.plan.cloud.AZs, named{az}) {
			return fail(codeUnknownAZ, "Instance group '%s' references unknown availability zone '%s'", g.Name, az)
		}
	}
	for _, spec := range g.Networks {
		for _, az := range g.zones() {
			if !g.plan.cloud.network(spec.Name).reaches(az) {
				return fail(codeNetworkLacksAZ,
					"Instance group '%s' must specify availability zone that matches availability zones of network '%s'", g.Name, spec.Name)
			}
		}
	}
	return nil
}

// zones has the empty AZ for a group that names none.
func (g *group) zones() []string {
	if g.AZs == nil {
		return []string{""}
	}
	return g.AZs
}

func (g *group) resolveStaticIPs() error {
	g.staticIPs = map[string][]netip.Addr{}
	for _, spec := range g.Networks {
		if spec.StaticIPs == nil {
			continue
		}
		ranges, err := parseSpans(spec.StaticIPs)
		if err != nil {
			return err
		}
		n, addresses := g.plan.cloud.network(spec.Name), ranges.addresses(maxInstances+1)
		if address, found := duplicate(addresses, netip.Addr.String); found {
			return fail(codeStaticIPTwice, "Instance group '%s' specifies static IP '%s' more than once", g.Name, address)
		}
		if n.Type == dynamic {
			return fail(codeStaticOnDynamic, "Instance group '%s' using dynamic network '%s' cannot specify static IP(s)", g.Name, n.Name)
		}
		if len(addresses) != *g.Instances {
			return fail(codeStaticIPMismatch,
				"Instance group '%s' has %d instances but was allocated %d static IPs in network '%s'", g.Name, *g.Instances, len(addresses), n.Name)
		}
		for _, address := range addresses {
			if err := g.checkStaticIP(n, address); err != nil {
				return err
			}
		}
		g.staticIPs[n.Name] = addresses
	}
	return nil
}

func (g *group) checkStaticIP(n *network, address netip.Addr) error {
	switch s := n.subnetOf(address); {
	case n.Type == vip:
		return nil
	case s == nil:
		return fail(codeStaticIPMismatch, "Instance group '%s' with network '%s' declares static ip '%s', which belongs to no subnet", g.Name, n.Name, address)
	case !slices.ContainsFunc(g.zones(), s.serves):
		return fail(codeStaticIPWrongAZ,
			"Instance group '%s' declares static ip '%s' which does not belong to any of the instance group's availability zones.", g.Name, address)
	case !s.static.contains(address):
		return fail(codeAddressNotStatic, "IP '%s' on network '%s' does not belong to static pool", address, n.Name)
	}
	return nil
}

// digest changes when an instance of the group needs an update.
func (g *group) digest() string {
	spec := g.groupSpec
	spec.Instances, spec.AZs, spec.Networks, spec.Update = nil, nil, nil, updateSpec{}
	data, _ := yaml.Marshal(spec) // It came from YAML.
	for _, job := range g.Jobs {
		data = append(data, g.plan.releases[job.Release].key()...)
	}
	return pki.Hash(append(data, g.plan.stemcells[g.Stemcell].key()...))
}
