package bosh

import (
	"cmp"
	"net/netip"
	"slices"
)

const (
	manual  = "manual"
	dynamic = "dynamic"
	vip     = "vip"
)

// cloudPool is where the addresses of dynamic networks come from.
var cloudPool = span{netip.MustParseAddr("100.64.0.1"), netip.MustParseAddr("100.64.255.254")}

type network struct {
	Name    string    `yaml:"name"`
	Type    string    `yaml:"type"`
	Subnets []*subnet `yaml:"subnets"`
}

type subnet struct {
	Range    string    `yaml:"range"`
	Gateway  string    `yaml:"gateway"`
	DNS      []string  `yaml:"dns"`
	AZ       string    `yaml:"az"`
	AZs      []string  `yaml:"azs"`
	Reserved oneOrMany `yaml:"reserved"`
	Static   oneOrMany `yaml:"static"`

	// The rest is set by parse. Restricted includes the gateway and both ends of the range.
	whole              span
	restricted, static spans
}

func (n *network) parse(azs []named) error {
	if n == nil || n.Name == "" {
		return missing("name")
	}
	switch n.Type = cmp.Or(n.Type, manual); {
	case n.Type != manual && n.Type != dynamic && n.Type != vip:
		return fail(codeNetworkType, "Invalid network type '%s'", n.Type)
	case n.Type == manual && n.Subnets == nil, slices.Contains(n.Subnets, nil):
		return missing("subnets")
	case n.Type == dynamic && n.Subnets == nil:
		n.Subnets = []*subnet{{}}
	}
	for i, s := range n.Subnets {
		if err := cmp.Or(s.parseAZs(n.Name, azs), s.checkDNS(n.Name)); err != nil {
			return err
		}
		if n.Type != manual {
			s.whole = cloudPool
			continue
		}
		if err := s.parseAddresses(n.Name); err != nil {
			return err
		}
		if slices.ContainsFunc(n.Subnets[:i], func(other *subnet) bool { return other.whole.overlaps(s.whole) }) {
			return fail(codeSubnetsOverlap, "Network '%s' has overlapping subnets", n.Name)
		}
		if (s.AZs == nil) != (n.Subnets[0].AZs == nil) {
			return fail(codeMixedAZs, "Subnets on network '%s' must all either specify availability zone or not", n.Name)
		}
	}
	return checkCanonical(n.Name)
}

func (s *subnet) parseAZs(network string, known []named) error {
	switch {
	case s.AZ != "" && s.AZs != nil:
		return fail(codeNetworkProperty, "Network '%s' contains both 'az' and 'azs'. Choose one.", network)
	case s.AZs != nil && len(s.AZs) == 0:
		return fail(codeNetworkProperty, "Network '%s' refers to an empty 'azs' array", network)
	case s.AZ != "":
		s.AZs = []string{s.AZ}
	}
	for _, az := range s.AZs {
		if !slices.Contains(known, named{az}) {
			return fail(codeSubnetUnknownAZ, "Network '%s' refers to an unknown availability zone '%s'", network, az)
		}
	}
	return nil
}

func (s *subnet) checkDNS(network string) error {
	for _, server := range s.DNS {
		if _, err := netip.ParseAddr(server); err != nil {
			return fail(codeInvalidDNS, "Invalid DNS for network '%s': must be a single IP", network)
		}
	}
	return nil
}

func (s *subnet) parseAddresses(network string) (err error) {
	if s.Range == "" {
		return missing("range")
	}
	if s.whole, err = parseSpan(s.Range); err != nil {
		return err
	}
	if s.whole.first == s.whole.last {
		return fail(codeInvalidRange, "Invalid network range '%s', should include at least 2 IPs", s.Range)
	}
	gateway, err := s.parseGateway(network)
	if err != nil {
		return err
	}
	if s.restricted, err = parseSpans(s.Reserved); err != nil {
		return err
	}
	for _, reserved := range s.restricted {
		if !s.whole.covers(reserved) {
			return fail(codeReservedOutside, "Reserved IP '%s' is out of network '%s' range", reserved, network)
		}
	}
	s.restricted = append(s.restricted, single(gateway), single(s.whole.first), single(s.whole.last))
	if s.static, err = parseSpans(s.Static); err != nil {
		return err
	}
	for _, static := range s.static {
		if slices.ContainsFunc(s.restricted, static.overlaps) {
			return fail(codeStaticOutside, "Static IP '%s' is in network '%s' reserved range", static, network)
		}
		if !s.whole.covers(static) {
			return fail(codeStaticOutside, "Static IP '%s' is out of network '%s' range", static, network)
		}
	}
	return nil
}

func (s *subnet) parseGateway(network string) (netip.Addr, error) {
	var reason string
	gateway, err := netip.ParseAddr(s.Gateway)
	switch {
	case s.Gateway == "":
		return gateway, missing("gateway")
	case err != nil:
		reason = "must be a single IP"
	case !s.whole.contains(gateway):
		reason = "must be inside the range"
	case gateway == s.whole.first:
		reason = "can't be the network id"
	case gateway == s.whole.last:
		reason = "can't be the broadcast IP"
	default:
		return gateway, nil
	}
	return gateway, fail(codeInvalidGateway, "Invalid gateway for network '%s': %s", network, reason)
}

// serves takes the empty AZ to be that of subnets without one.
func (s *subnet) serves(az string) bool {
	return slices.Contains(s.AZs, az) || az == "" && s.AZs == nil
}

func (n *network) reaches(az string) bool {
	return n.Type == vip || slices.ContainsFunc(n.Subnets, func(s *subnet) bool { return s.serves(az) })
}

// subnetOf returns nil for an address outside the network.
func (n *network) subnetOf(address netip.Addr) *subnet {
	if at := slices.IndexFunc(n.Subnets, func(s *subnet) bool { return s.whole.contains(address) }); at >= 0 {
		return n.Subnets[at]
	}
	return nil
}

// allocate returns the current address if the Director could still hand it out, or else the lowest free one.
func (n *network) allocate(az string, current netip.Addr, taken func(netip.Addr) bool) (netip.Addr, bool) {
	var lowest netip.Addr
	for _, s := range n.Subnets {
		if !s.serves(az) {
			continue
		}
		excluded := slices.Concat(s.restricted, s.static)
		if s.whole.contains(current) && !excluded.contains(current) {
			return current, true
		}
		for address := s.whole.first; !lowest.IsValid() && s.whole.contains(address); address = address.Next() {
			if at := excluded.index(address); at >= 0 {
				address = excluded[at].last
			} else if !taken(address) {
				lowest = address
			}
		}
	}
	return lowest, lowest.IsValid()
}
