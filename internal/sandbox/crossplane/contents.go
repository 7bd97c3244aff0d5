package crossplane

import (
	"path"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	contentDomain  = ".sim.crossplane.io"
	contentVersion = "v1alpha1"
	// contentLabel marks what packages brought, so that no other CRD is watched or collected.
	contentLabel = "sandbox.trellis.dev/crossplane-content"
)

// content is one kind that a package brings.
type content struct {
	crd *crd
	// listedAs is the kind of the object that the revision lists and owns. If
	// that is not the CRD, it is a definition of the same name, which owns the CRD.
	listedAs kind
}

func (c core) contents(k kind, image string) []content {
	name := dnsLabel(strings.TrimPrefix(path.Base(parseReference(image).repository), "provider-"))
	group := name + contentDomain
	switch k {
	case configurationKind:
		return []content{{newCRD(kind{group, contentVersion, "XGadget"}, "composite"), compositeDefinitionKind}}
	case providerKind:
		contents := []content{
			{newCRD(kind{group, contentVersion, "Widget"}, "crossplane", "managed"), crdKind},
			{newCRD(kind{group, contentVersion, "ProviderConfig"}, "crossplane", "provider"), crdKind},
		}
		if c.major >= 2 {
			namespaced := newCRD(kind{name + ".m" + contentDomain, contentVersion, "Widget"}, "crossplane", "managed")
			namespaced.Spec.Scope = apiextensionsv1.NamespaceScoped
			contents = append(contents, content{namespaced, managedDefinitionKind})
		}
		return contents
	default:
		return nil
	}
}

func (c content) metadata(owner metav1.OwnerReference) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: c.crd.Name, Labels: map[string]string{contentLabel: "true"}, OwnerReferences: []metav1.OwnerReference{owner}}
}

func (c content) definition(owner metav1.OwnerReference) *definition {
	spec := definitionSpec{Group: c.crd.Spec.Group, Names: c.crd.Spec.Names}
	version := definitionVersion{Name: contentVersion, Served: true}
	if c.listedAs == managedDefinitionKind {
		spec.Scope, spec.State, version.Storage = string(c.crd.Spec.Scope), stateActive, true
	} else {
		spec.Names.Categories, version.Referenceable = nil, true
	}
	spec.Versions = []definitionVersion{version}
	return &definition{ObjectMeta: c.metadata(owner), Spec: spec}
}
