package inputs

import (
	"context"
	"errors"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/names"
	"github.com/trellis-hub/trellis/internal/referenced"
	"github.com/trellis-hub/trellis/internal/values"
)

// ResourcesDigest covers the referenced content that a revision's values read on any shoot. It is empty if they read none, or a resource is missing.
func (r *Resolver) ResourcesDigest(ctx context.Context, revision *install.DeploymentRevision) (string, error) {
	template, err := r.template(revision)
	if err != nil || len(revision.Spec.Resources) == 0 {
		return "", err
	}
	// The syntax was checked when the values were compiled.
	references, _ := values.References(template.values)
	for _, override := range template.overrides {
		more, _ := values.References(override.values)
		references = append(references, more...)
	}
	var identity []string
	for _, resource := range revision.Spec.Resources {
		used := slices.DeleteFunc(slices.Clone(references), func(reference values.Reference) bool { return reference.Resource() != resource.Name })
		if len(used) == 0 {
			continue
		}
		content, err := r.referenced.Get(ctx, resource.ResourceRef.Kind, types.NamespacedName{Namespace: common.HubNamespace, Name: resource.ResourceRef.Name})
		if errors.Is(err, referenced.ErrMissing) {
			return "", nil
		} else if err != nil {
			return "", err
		}
		for _, key := range slices.Sorted(maps.Keys(content.Data)) {
			if slices.ContainsFunc(used, func(reference values.Reference) bool {
				return reference.Path == resource.Name || reference.Path == resource.Name+"."+key
			}) {
				identity = append(identity, resource.Name, key, string(content.Data[key]))
			}
		}
	}
	if len(identity) == 0 {
		return "", nil
	}
	return names.Digest(identity...), nil
}
