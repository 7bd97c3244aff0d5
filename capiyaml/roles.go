package capiyaml

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// role is what a reference must lead to. A provider may use a group of its own, but not another role's.
type role struct {
	name, group string
	shape       shape
	required    bool
}

type shape int

const (
	objectOrTemplate shape = iota
	objectOnly
	templateOnly
)

var (
	providerClusterRole   = role{name: "a provider's cluster", group: infrastructureGroup, shape: objectOnly}
	controlPlaneRole      = role{name: "a control plane", group: controlPlaneGroup, shape: objectOnly}
	etcdRole              = role{name: "an etcd cluster", group: etcdGroup, shape: objectOnly}
	machineTemplateRole   = role{name: "a provider's machine template", group: infrastructureGroup, shape: templateOnly}
	machineRole           = role{name: "a provider's machine or pool", group: infrastructureGroup, required: true}
	bootstrapTemplateRole = role{name: "a bootstrap config template", group: bootstrapGroup, shape: templateOnly}
	bootstrapRole         = role{name: "a bootstrap config", group: bootstrapGroup}
)

func (r role) requiredIf(required bool) role {
	r.required = required
	return r
}

func (r role) fits(key Key) bool {
	standard := []string{"", coreGroup, controlPlaneGroup, bootstrapGroup, infrastructureGroup, etcdGroup}
	isTemplate := strings.HasSuffix(key.Kind, "Template")
	return (key.Group == r.group || !slices.Contains(standard, key.Group)) && (r.shape == objectOrTemplate || isTemplate == (r.shape == templateOnly))
}

func (r role) resolve(lookup *ObjectLookup, from *Document, path ...string) (*Document, error) {
	found, err := lookup.Resolve(from, path...)
	switch {
	case found == nil && err == nil && from != nil && r.required:
		return nil, from.Problem(ReasonInvalid, "it must refer to "+r.name, path...)
	case found != nil && !r.fits(found.Key):
		return nil, from.Problem(ReasonWrongType, fmt.Sprintf("%s is not %s", found.Key, r.name), path...)
	}
	return found, err
}

func resolveAs[T client.Object](r role, lookup *ObjectLookup, from *Document, path ...string) (*Typed[T], error) {
	found, err := r.resolve(lookup, from, path...)
	typed, typeErr := as[T](found, from, path)
	return typed, cmp.Or(err, typeErr)
}

// clusterOf returns the Cluster that an object's spec.clusterName names. That dangles only if
// the sources have some Cluster, since workers are often kept in a file of their own.
func clusterOf(lookup *ObjectLookup, member *Document) (*Document, error) {
	path := []string{"spec", "clusterName"}
	switch name := member.text(path...); {
	case name == "":
		return nil, member.Problem(ReasonInvalid, "it must name a Cluster", path...)
	case len(lookup.core(kindCluster)) == 0:
		return nil, nil
	default:
		return lookup.follow(member, Key{Group: coreGroup, Kind: kindCluster, Namespace: member.Key.Namespace, Name: name}, path)
	}
}
