package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
)

type network struct {
	Name    string           `json:"name"`
	Type    bosh.NetworkType `json:"type"`
	Subnets []subnet         `json:"subnets"`
}

type subnet struct {
	Range           string                `json:"range,omitempty"`
	Gateway         string                `json:"gateway,omitempty"`
	DNS             []string              `json:"dns,omitempty"`
	Reserved        []string              `json:"reserved,omitempty"`
	Static          []string              `json:"static,omitempty"`
	AZs             []string              `json:"azs"`
	CloudProperties *apiextensionsv1.JSON `json:"cloud_properties,omitempty"`

	whole  span
	static spans
}

// newNetwork checks all that the Director would find only in a deploy, where it fails each of the team's.
func newNetwork(object *bosh.Network) (network, error) {
	built := network{Name: Name(KindNetwork, object.Namespace, object.Name), Type: object.Spec.Type}
	for i, spec := range object.Spec.Subnets {
		path := fmt.Sprintf("spec.subnets[%d]", i)
		next, err := newSubnet(path, built.Type, spec)
		if err != nil {
			return network{}, err
		}
		for _, az := range spec.AZs {
			name := Name(KindAZ, object.Namespace, az)
			if slices.Contains(next.AZs, name) {
				return network{}, fmt.Errorf("%s.azs has %q twice", path, az)
			}
			if built.Type == bosh.NetworkDynamic && slices.ContainsFunc(built.Subnets, func(s subnet) bool { return slices.Contains(s.AZs, name) }) {
				return network{}, fmt.Errorf("%s.azs: a dynamic network can have only one subnet in %q", path, az)
			}
			next.AZs = append(next.AZs, name)
		}
		if j := slices.IndexFunc(built.Subnets, func(s subnet) bool { return s.Range != "" && s.whole.overlaps(next.whole) }); j >= 0 {
			return network{}, fmt.Errorf("%s.range overlaps that of spec.subnets[%d]", path, j)
		}
		built.Subnets = append(built.Subnets, next)
	}
	return built, nil
}

func newSubnet(path string, kind bosh.NetworkType, spec bosh.Subnet) (subnet, error) {
	s := subnet{CloudProperties: spec.CloudProperties}
	for i, text := range spec.DNS {
		server, err := parseAddress(text)
		if err != nil {
			return s, fmt.Errorf("%s.dns[%d]: %w", path, i, err)
		}
		s.DNS = append(s.DNS, server.String())
	}
	var err error
	switch {
	case kind == bosh.NetworkManual:
		err = s.setAddresses(path, spec)
	case spec.Range != "" || spec.Gateway != "" || len(spec.Reserved) > 0:
		err = fmt.Errorf("%s: a %s network has no range, gateway or reserved addresses", path, kind)
	case kind == bosh.NetworkDynamic && len(spec.Static) > 0:
		err = fmt.Errorf("%s: a dynamic network has no static addresses", path)
	default:
		s.static, err = parseSpans(path+".static", spec.Static, nil)
	}
	s.Static = s.static.texts()
	return s, err
}

func (s *subnet) setAddresses(path string, spec bosh.Subnet) (err error) {
	if spec.Range == "" || spec.Gateway == "" {
		return errors.New(path + ": a manual network needs a range and a gateway")
	}
	if s.whole, err = parseCIDR(spec.Range); err != nil {
		return fmt.Errorf("%s.range: %w", path, err)
	}
	gateway, err := parseAddress(spec.Gateway)
	if err != nil {
		return fmt.Errorf("%s.gateway: %w", path, err)
	}
	if !s.whole.has(gateway) || gateway == s.whole.first || gateway == s.whole.last {
		return fmt.Errorf("%s.gateway: %s must lie between the first and the last address of %s", path, gateway, spec.Range)
	}
	reserved, err := parseSpans(path+".reserved", spec.Reserved, &s.whole)
	if err != nil {
		return err
	}
	if s.static, err = parseSpans(path+".static", spec.Static, &s.whole); err != nil {
		return err
	}
	for i, static := range s.static {
		if static.has(gateway) || static.has(s.whole.first) || static.has(s.whole.last) {
			return fmt.Errorf("%s.static[%d] has the gateway, or the first or last address of the range", path, i)
		}
		if j := slices.IndexFunc(reserved, static.overlaps); j >= 0 {
			return fmt.Errorf("%s.static[%d] overlaps reserved[%d]", path, i, j)
		}
	}
	s.Range, s.Gateway, s.Reserved = strings.TrimSpace(spec.Range), gateway.String(), reserved.texts()
	return nil
}

// checkPlacement says whether a Deployment's VMs can be on the network.
func (n network) checkPlacement(d *bosh.Deployment) error {
	var static spans
	for _, az := range d.Spec.AZs {
		covered := false
		for _, s := range n.Subnets {
			if slices.Contains(s.AZs, Name(KindAZ, d.Namespace, az)) {
				covered, static = true, append(static, s.static...)
			}
		}
		if !covered {
			return fmt.Errorf("spec.azs: the Network %s has no subnet in %q", d.Spec.Network, az)
		}
	}
	if count := len(d.Spec.StaticIPs); count > 0 && count != int(d.Spec.Replicas) {
		return fmt.Errorf("spec.staticIPs has %d addresses for %d replicas", count, d.Spec.Replicas)
	}
	for i, text := range d.Spec.StaticIPs {
		if address, err := parseAddress(text); err != nil {
			return fmt.Errorf("spec.staticIPs[%d]: %w", i, err)
		} else if !static.has(address) {
			return fmt.Errorf("spec.staticIPs[%d]: %s is no static address of the Network %s in the deployment's AZs", i, address, d.Spec.Network)
		}
	}
	return nil
}
