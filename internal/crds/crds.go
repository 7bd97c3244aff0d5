// Package crds holds the generated CustomResourceDefinitions and applies them.
package crds

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

//go:embed *.yaml shoot/*.yaml
var files embed.FS

const servedTimeout = time.Minute

// Apply creates or updates the CRDs of the platform or the onboarding cluster, with those of the
// optional parts that are enabled, and waits until they are served.
func (cluster Cluster) Apply(ctx context.Context, c client.Client, enabled []string) error {
	return apply(ctx, c, "*.yaml", func(file string) bool { return cluster.holds(file, enabled) })
}

// ApplyToShoot does the same for the CRDs of extensions.trellis.dev.
func ApplyToShoot(ctx context.Context, c client.Client) error {
	return apply(ctx, c, "shoot/*.yaml", func(string) bool { return true })
}

func apply(ctx context.Context, c client.Client, pattern string, wanted func(file string) bool) error {
	paths, err := fs.Glob(files, pattern)
	if err != nil {
		return err
	}
	var applied []*apiextensionsv1.CustomResourceDefinition
	for _, path := range paths {
		if !wanted(path) {
			continue
		}
		crd, err := applyFile(ctx, c, path)
		if err != nil {
			return fmt.Errorf("applying the CRD in %s: %w", path, err)
		}
		applied = append(applied, crd)
	}
	for _, crd := range applied {
		if err := awaitServed(ctx, c, crd); err != nil {
			return fmt.Errorf("waiting for CRD %s: %w", crd.Name, err)
		}
	}
	return nil
}

// applyFile writes only a CRD that differs.
func applyFile(ctx context.Context, c client.Client, path string) (*apiextensionsv1.CustomResourceDefinition, error) {
	manifest, err := files.ReadFile(path)
	if err != nil {
		return nil, err
	}
	wanted, live := &apiextensionsv1.CustomResourceDefinition{}, &apiextensionsv1.CustomResourceDefinition{}
	if err := yaml.Unmarshal(manifest, wanted); err != nil {
		return nil, err
	}
	if err := c.Get(ctx, client.ObjectKeyFromObject(wanted), live); client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(wanted)
	if equality.Semantic.DeepEqual(wanted.Spec, live.Spec) {
		return live, nil
	}
	return wanted, c.Patch(ctx, wanted, client.RawPatch(types.ApplyPatchType, manifest), client.FieldOwner("trellis"), client.ForceOwnership)
}

func awaitServed(ctx context.Context, c client.Client, crd *apiextensionsv1.CustomResourceDefinition) error {
	return wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, servedTimeout, true, func(ctx context.Context) (bool, error) {
		if !apihelpers.IsCRDConditionTrue(crd, apiextensionsv1.Established) {
			return false, c.Get(ctx, client.ObjectKeyFromObject(crd), crd)
		}
		// Discovery follows a moment after Established.
		_, err := c.RESTMapper().RESTMapping(schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}, crd.Spec.Versions[0].Name)
		return err == nil, nil
	})
}
