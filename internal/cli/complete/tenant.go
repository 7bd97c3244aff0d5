package complete

import (
	"context"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

// Claims are the ShootClaims of the tenant's namespace.
func Claims(ctx context.Context, onboarding client.Reader, line Line) []string {
	return namesOf(outlines(ctx, onboarding, fleet.GroupVersion.WithKind("ShootClaim"), line.Namespace))
}

// OfferedClasses are those in its Catalog.
func OfferedClasses(ctx context.Context, onboarding client.Reader, line Line) (names []string) {
	for _, class := range catalog(ctx, onboarding, line) {
		names = append(names, class.Name)
	}
	return names
}

// OfferedRoles are those of the class in question.
func OfferedRoles(ctx context.Context, onboarding client.Reader, line Line) (names []string) {
	for _, class := range inQuestion(ctx, onboarding, line) {
		names = append(names, class.Access.ClusterRoles...)
	}
	return names
}

// OfferedExtensions are the same for extensions.
func OfferedExtensions(ctx context.Context, onboarding client.Reader, line Line) (types []string) {
	for _, class := range inQuestion(ctx, onboarding, line) {
		types = append(types, class.Extensions...)
	}
	return types
}

// OfferedVariables are the same for variables, as NAME=.
func OfferedVariables(ctx context.Context, onboarding client.Reader, line Line) (names []string) {
	for _, class := range inQuestion(ctx, onboarding, line) {
		for _, parameter := range class.Parameters {
			names = append(names, parameter.Name+"=")
		}
	}
	return names
}

func catalog(ctx context.Context, onboarding client.Reader, line Line) []fleet.OfferedClass {
	var catalog fleet.Catalog
	if onboarding.Get(ctx, client.ObjectKey{Namespace: line.Namespace, Name: fleet.CatalogName}, &catalog) != nil {
		return nil
	}
	return catalog.Spec.Classes
}

// inQuestion returns the class of --class, or else that of the claim of the first argument, or else all.
func inQuestion(ctx context.Context, onboarding client.Reader, line Line) []fleet.OfferedClass {
	var claim fleet.ShootClaim
	if line.Class == "" && line.get(ctx, onboarding, 0, &claim) {
		line.Class = claim.Spec.ClassName
	}
	return slices.DeleteFunc(catalog(ctx, onboarding, line), func(class fleet.OfferedClass) bool { return line.Class != "" && class.Name != line.Class })
}
