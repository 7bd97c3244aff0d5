package crossplane

import (
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const dependencyPath = "crossplane-contrib/provider-dependency"

// installDependency creates the Provider that an active Configuration depends
// on, unless one has that source. As in Crossplane, it has no owner, no labels
// and no pull secrets, and it comes back for as long as it is needed.
func (s *simulator) installDependency(ctx context.Context, r *revision) error {
	depends := strings.HasSuffix(parseReference(r.Spec.Image).repository, "-with-dependency")
	if !depends || r.Spec.DesiredState != stateActive || r.Spec.SkipDependencyResolution {
		return nil
	}
	name := dnsLabel(dependencyPath)
	providers, err := list[pkg](ctx, s, providerKind, "")
	if err != nil || slices.ContainsFunc(providers, func(p *pkg) bool {
		return p.Name == name || strings.HasSuffix(parseReference(p.Spec.Package).repository, dependencyPath)
	}) {
		return err
	}
	return create(ctx, s, providerKind, &pkg{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       packageSpec{Package: "example.org/" + dependencyPath + ":v1.0.0"},
	})
}
