// Package manifest turns BOSH objects into the manifests and cloud configs that a Director takes.
// It is pure: the same objects give the same text.
package manifest

import (
	"strings"

	"github.com/trellis-hub/trellis/internal/names"
)

// The kinds that objects refer to.
const (
	KindAZ         = "AZ"
	KindNetwork    = "Network"
	KindExtension  = "Extension"
	KindRelease    = "Release"
	KindBaseImage  = "BaseImage"
	KindRole       = "Role"
	KindDeployment = "Deployment"
)

// Ref is KIND/NAME of an object in the same namespace.
func Ref(kind, name string) string { return kind + "/" + name }

// Name returns what a tenant's object is called on the Director, where names are shared by all.
func Name(kind, namespace, name string) string {
	return names.Join(strings.ToLower(kind), namespace, name)
}

// TeamName returns the name of a namespace's team, and of its UAA client.
func TeamName(namespace string) string { return names.Join("trellis", namespace) }

// CompilationName is that of the hub's compilation config, and of each entry in it.
const CompilationName = "trellis-compilation"
