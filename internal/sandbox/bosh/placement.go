package bosh

import (
	"cmp"
	"net/netip"
	"slices"
)

// lease says who has an address.
type lease struct {
	instance   *instance
	deployment string
}

// leases are Director-wide: two networks with one range share their addresses.
type leases map[netip.Addr]lease

func (s *state) leases() leases {
	all := leases{}
	for _, d := range s.Deployments {
		for _, i := range slices.Concat(d.Instances, d.planned) {
			for _, address := range i.Addresses {
				all[address] = lease{i, d.Name}
			}
		}
	}
	return all
}

func (l leases) taken(address netip.Addr) bool { return l[address].instance != nil }

func (p *plan) placeInstances() error {
	leases := p.state.leases()
	for _, g := range p.groups {
		if g.Lifecycle == "errand" {
			continue // It has VMs only while it runs.
		}
		if err := g.place(leases); err != nil {
			return err
		}
	}
	return nil
}

// place spreads a group's instances over its AZs, and keeps those that can stay where they are.
func (g *group) place(leases leases) error {
	existing := slices.DeleteFunc(slices.Clone(g.plan.deployment.Instances), func(i *instance) bool { return i.Group != g.Name })
	slices.SortFunc(existing, byIndex)
	spare := slices.Clone(existing)
	// An instance keeps its static address, so those are matched first.
	g.instances = make([]*instance, max(*g.Instances, 0))
	for slot := range g.instances {
		g.instances[slot] = take(&spare, func(i *instance) bool { return g.hasStaticIPOf(i, slot) })
	}
	for slot, kept := range g.instances {
		if kept == nil {
			az := g.emptiestZone(slot, spare)
			kept = take(&spare, func(i *instance) bool { return i.AZ == az })
			if kept == nil {
				kept = &instance{Group: g.Name, ID: newUUID(), AZ: az, Index: freeIndex(slices.Concat(existing, g.instances))}
			}
		}
		placed := *kept
		g.instances[slot] = &placed
		if err := g.address(&placed, slot, leases); err != nil {
			return err
		}
	}
	slices.SortFunc(g.instances, byIndex)
	return nil
}

func (g *group) hasStaticIPOf(i *instance, slot int) bool {
	for network, addresses := range g.staticIPs {
		if i.Addresses[network] == addresses[slot] && slices.Contains(g.zones(), i.AZ) {
			return true
		}
	}
	return false
}

// emptiestZone breaks a tie in favour of an AZ with instances to keep.
func (g *group) emptiestZone(slot int, spare []*instance) string {
	zones := g.zones()
	for _, name := range sortedKeys(g.staticIPs) {
		if n := g.plan.cloud.network(name); n.Type == manual {
			s := n.subnetOf(g.staticIPs[name][slot])
			zones = slices.DeleteFunc(slices.Clone(g.zones()), func(az string) bool { return !s.serves(az) })
		}
	}
	return slices.MinFunc(zones, func(a, b string) int {
		return cmp.Or(countIn(g.instances, a)-countIn(g.instances, b), countIn(spare, b)-countIn(spare, a))
	})
}

func (g *group) address(i *instance, slot int, leases leases) error {
	current := i.Addresses
	i.Addresses = map[string]netip.Addr{}
	for _, spec := range g.Networks {
		var address netip.Addr
		n := g.plan.cloud.network(spec.Name)
		switch static := g.staticIPs[n.Name]; {
		case static != nil:
			address = static[slot]
			if l := leases[address]; l.instance != nil && l.instance.ID != i.ID {
				return fail(codeAddressTaken, "Failed to reserve IP '%s' for instance '%s': already reserved by instance '%s/%s' from deployment '%s'",
					address, i, l.instance.Group, l.instance.ID, l.deployment)
			}
		case n.Type == vip:
			continue
		default:
			var found bool
			if address, found = n.allocate(i.AZ, current[n.Name], leases.taken); !found {
				return fail(codeNetworkFull, "Failed to reserve IP for '%s' for manual network '%s': no more available", i, n.Name)
			}
		}
		i.Addresses[n.Name], leases[address] = address, lease{i, g.plan.deployment.Name}
	}
	return nil
}

// take removes and returns the first match, or nil.
func take(instances *[]*instance, matches func(*instance) bool) *instance {
	at := slices.IndexFunc(*instances, matches)
	if at < 0 {
		return nil
	}
	taken := (*instances)[at]
	*instances = slices.Delete(*instances, at, at+1)
	return taken
}

func byIndex(a, b *instance) int { return a.Index - b.Index }

func countIn(instances []*instance, az string) (count int) {
	for _, i := range instances {
		if i != nil && i.AZ == az {
			count++
		}
	}
	return count
}

func freeIndex(instances []*instance) (index int) {
	used := map[int]bool{}
	for _, i := range instances {
		if i != nil {
			used[i.Index] = true
		}
	}
	for used[index] {
		index++
	}
	return index
}
