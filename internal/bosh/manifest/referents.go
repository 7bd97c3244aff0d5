package manifest

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
)

// Namespace holds, by name, the objects that a Deployment can refer to.
type Namespace struct {
	Roles       map[string]*bosh.Role
	Releases    map[string]*bosh.Release
	BaseImages  map[string]*bosh.BaseImage
	AZs         map[string]*bosh.AZ
	Networks    map[string]*bosh.Network
	Extensions  map[string]*bosh.Extension
	Deployments map[string]*bosh.Deployment
}

// MissingError lists references to objects that do not exist.
type MissingError []string

func (m MissingError) Error() string { return "this namespace lacks " + strings.Join(m, ", ") }

// Uses lists the references of a Deployment's spec, with those of its Roles.
func (n Namespace) Uses(d *bosh.Deployment) []string {
	uses := []string{Ref(KindBaseImage, d.Spec.BaseImage), Ref(KindNetwork, d.Spec.Network)}
	add := func(kind string, names ...string) {
		for _, name := range names {
			uses = append(uses, Ref(kind, name))
		}
	}
	add(KindAZ, d.Spec.AZs...)
	add(KindExtension, d.Spec.Extensions...)
	add(KindDeployment, Providers(d)...)
	for _, container := range d.Spec.Containers {
		add(KindRole, container.Role)
		if role := n.Roles[container.Role]; role != nil {
			add(KindRelease, role.Spec.Source.Release)
		}
	}
	slices.Sort(uses)
	return slices.Compact(uses)
}

// Providers names the other Deployments from which one imports links.
func Providers(d *bosh.Deployment) (names []string) {
	for _, container := range d.Spec.Containers {
		for _, link := range container.ImportedConfiguration {
			if link.ImportedFrom != "" && link.ImportedFrom != d.Name {
				names = append(names, link.ImportedFrom)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// AZsOf names those that a Network's subnets are in.
func AZsOf(network *bosh.Network) (names []string) {
	for _, s := range network.Spec.Subnets {
		names = append(names, s.AZs...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Find returns the object that a reference names, or nil.
func (n Namespace) Find(ref string) metav1.Object {
	switch kind, name, _ := strings.Cut(ref, "/"); kind {
	case KindRole:
		return find(n.Roles, name)
	case KindRelease:
		return find(n.Releases, name)
	case KindBaseImage:
		return find(n.BaseImages, name)
	case KindAZ:
		return find(n.AZs, name)
	case KindNetwork:
		return find(n.Networks, name)
	case KindExtension:
		return find(n.Extensions, name)
	default:
		return find(n.Deployments, name)
	}
}

func find[T metav1.Object](objects map[string]T, name string) metav1.Object {
	if object, found := objects[name]; found {
		return object
	}
	return nil
}
