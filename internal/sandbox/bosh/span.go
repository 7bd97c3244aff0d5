package bosh

import (
	"net/netip"
	"slices"
	"strings"
)

// span is a range of addresses that includes both ends.
type span struct{ first, last netip.Addr }

type spans []span

func single(address netip.Addr) span { return span{address, address} }

// parseSpan reads an address, a CIDR block, or "first - last".
func parseSpan(source string) (span, error) {
	if prefix, err := netip.ParsePrefix(source); err == nil {
		return block(prefix.Masked()), nil
	}
	from, to, isRange := strings.Cut(source, "-")
	if !isRange {
		to = from
	}
	first, _ := netip.ParseAddr(strings.TrimSpace(from))
	last, _ := netip.ParseAddr(strings.TrimSpace(to))
	if !first.IsValid() || first.BitLen() != last.BitLen() || last.Less(first) {
		return span{}, fail(codeRangeFormat, "Invalid IP range format: %s", source)
	}
	return span{first, last}, nil
}

func parseSpans(sources []string) (spans, error) {
	var parsed spans
	for _, source := range sources {
		s, err := parseSpan(source)
		if err != nil {
			return nil, err
		}
		parsed = append(parsed, s)
	}
	return parsed, nil
}

func block(prefix netip.Prefix) span {
	bytes := prefix.Addr().AsSlice()
	for bit := prefix.Bits(); bit < len(bytes)*8; bit++ {
		bytes[bit/8] |= 0x80 >> (bit % 8)
	}
	last, _ := netip.AddrFromSlice(bytes)
	return span{prefix.Addr(), last}
}

func (s span) String() string {
	if s.first == s.last {
		return s.first.String()
	}
	return s.first.String() + "-" + s.last.String()
}

func (s span) contains(address netip.Addr) bool {
	return !address.Less(s.first) && !s.last.Less(address)
}
func (s span) covers(other span) bool   { return s.contains(other.first) && s.contains(other.last) }
func (s span) overlaps(other span) bool { return s.contains(other.first) || other.contains(s.first) }

func (all spans) index(address netip.Addr) int {
	return slices.IndexFunc(all, func(s span) bool { return s.contains(address) })
}

func (all spans) contains(address netip.Addr) bool { return all.index(address) >= 0 }

// addresses lists at most so many.
func (all spans) addresses(limit int) []netip.Addr {
	var listed []netip.Addr
	for _, s := range all {
		for address := s.first; s.contains(address) && len(listed) < limit; address = address.Next() {
			listed = append(listed, address)
		}
	}
	return listed
}
