package release

import (
	"slices"

	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// passOverCRDs counts the CRDs that exist as applied, so that a rollback downgrades none, wherever the
// chart keeps them. It fails, before anything is written, if one stores another version than the chart's.
func (o *operation) passOverCRDs(release *releasev1.Release) error {
	objects := slices.Concat(o.crds, o.built[release.Manifest])
	for _, hook := range release.Hooks {
		if hook.Kind != crdKind {
			continue
		}
		crds, err := o.parseNew(hook.Manifest)
		if err != nil {
			return err
		}
		objects = append(objects, crds...)
	}
	for _, crd := range objects {
		if !isCRD(crd.Unstructured) {
			continue
		}
		live, err := o.get(o.ctx, crd.ID())
		if err != nil {
			return err
		}
		if live == nil {
			continue
		}
		if was, is := storageVersion(crd.Unstructured), storageVersion(live); was != is && !belongsToAnother(live, o.release) {
			return failure(StorageVersionChanged, "the rollback was not made: CRD %s now stores %s, and the earlier chart knows it as %s; roll forward to a fixed version instead", crd.GetName(), is, was)
		}
		o.applied[crd.ID()] = Live{ID: crd.ID(), Object: live}
	}
	return nil
}

func storageVersion(crd *unstructured.Unstructured) string {
	for _, version := range versionsOf(crd) {
		if version["storage"] == true {
			name, _ := version["name"].(string)
			return name
		}
	}
	return ""
}
