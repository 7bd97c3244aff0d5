package importer

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

type postRenderer struct {
	Kustomize struct {
		Patches               []install.Patch
		PatchesStrategicMerge []json.RawMessage
		PatchesJSON6902       []struct {
			Patch  json.RawMessage
			Target *install.PatchTarget
		}
		Images []json.RawMessage
	}
}

// patches returns a HelmRelease's postRenderers and commonMetadata, in the order in which they are applied.
func (r *helmRelease) patches() (all []install.Patch, err error) {
	add := func(patch json.RawMessage, target *install.PatchTarget) {
		text, failed := yaml.JSONToYAML(patch)
		if all = append(all, install.Patch{Patch: string(text), Target: target}); failed != nil {
			err = refuse("a patch of HelmRelease %s/%s cannot be written as YAML", r.Namespace, r.Name)
		}
	}
	for _, renderer := range r.Spec.PostRenderers {
		kustomize := renderer.Kustomize
		if len(kustomize.Images) > 0 {
			return nil, refuse("HelmRelease %s/%s has a postRenderer with images, which patches cannot say; move those to its values or patches first", r.Namespace, r.Name)
		}
		for _, patch := range kustomize.PatchesStrategicMerge {
			add(patch, nil)
		}
		all = append(all, kustomize.Patches...)
		for _, patch := range kustomize.PatchesJSON6902 {
			add(patch.Patch, patch.Target)
		}
	}
	if shared := r.Spec.CommonMetadata; len(shared.Labels)+len(shared.Annotations) > 0 {
		// With a target, kustomize ignores the kind and name that a patch must have.
		add(encode(metav1.PartialObjectMetadata{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Any"},
			ObjectMeta: metav1.ObjectMeta{Name: "any", Labels: shared.Labels, Annotations: shared.Annotations},
		}), &install.PatchTarget{Name: ".*"})
	}
	return all, err
}
