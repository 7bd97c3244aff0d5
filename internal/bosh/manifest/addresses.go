package manifest

import (
	"fmt"
	"math/big"
	"net/netip"
	"slices"
	"strings"
)

// The Director lists these one by one, in the process that all teams share.
const maxListedAddresses = 65536

// span is a range of addresses, with both ends.
type span struct{ first, last netip.Addr }

type spans []span

func parseAddress(text string) (netip.Addr, error) {
	address, err := netip.ParseAddr(strings.TrimSpace(text))
	if err != nil || address.Zone() != "" || address.Is4In6() {
		return netip.Addr{}, fmt.Errorf("%q is not an IP address", text)
	}
	return address, nil
}

func parseCIDR(text string) (span, error) {
	prefix, err := netip.ParsePrefix(strings.TrimSpace(text))
	if err != nil || prefix.Addr().Is4In6() {
		return span{}, fmt.Errorf("%q is not a CIDR, such as 10.0.0.0/24", text)
	}
	if prefix != prefix.Masked() {
		return span{}, fmt.Errorf("%s does not start its range; that is %s", prefix, prefix.Masked())
	}
	last := prefix.Addr().AsSlice()
	for bit := prefix.Bits(); bit < len(last)*8; bit++ {
		last[bit/8] |= 0x80 >> (bit % 8)
	}
	end, _ := netip.AddrFromSlice(last)
	return span{prefix.Addr(), end}, nil
}

func parseSpan(text string) (span, error) {
	if strings.Contains(text, "/") {
		return parseCIDR(text)
	}
	from, to, isRange := strings.Cut(text, "-")
	first, err := parseAddress(from)
	if err != nil || !isRange {
		return span{first, first}, err
	}
	last, err := parseAddress(to)
	if err == nil && (first.BitLen() != last.BitLen() || last.Less(first)) {
		err = fmt.Errorf("%q does not run upward within one IP family", text)
	}
	return span{first, last}, err
}

// parseSpans also requires them to lie within another, if that is given.
func parseSpans(path string, texts []string, within *span) (spans, error) {
	var all spans
	count := new(big.Int)
	for i, text := range texts {
		one, err := parseSpan(text)
		if err != nil {
			return nil, fmt.Errorf("%s[%d]: %w", path, i, err)
		}
		if within != nil && (!within.has(one.first) || !within.has(one.last)) {
			return nil, fmt.Errorf("%s[%d]: %s is not within the range, %s", path, i, one, within)
		}
		count.Add(count, new(big.Int).SetBytes(one.last.AsSlice())).Sub(count, new(big.Int).SetBytes(one.first.AsSlice())).Add(count, big.NewInt(1))
		all = append(all, one)
	}
	if count.Cmp(big.NewInt(maxListedAddresses)) > 0 {
		return nil, fmt.Errorf("%s has %s addresses; the limit is %d", path, count, maxListedAddresses)
	}
	return all, nil
}

func (s span) has(address netip.Addr) bool { return !address.Less(s.first) && !s.last.Less(address) }

func (s span) overlaps(other span) bool { return s.has(other.first) || other.has(s.first) }

func (s span) String() string {
	if s.first == s.last {
		return s.first.String()
	}
	return s.first.String() + " - " + s.last.String()
}

func (s spans) has(address netip.Addr) bool {
	return slices.ContainsFunc(s, func(one span) bool { return one.has(address) })
}

func (s spans) texts() (texts []string) {
	for _, one := range s {
		texts = append(texts, one.String())
	}
	return texts
}
