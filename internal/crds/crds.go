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
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

//go:embed *.yaml
var files embed.FS

const servedTimeout = time.Minute

// Apply creates or updates every CRD and waits until it is served.
func Apply(ctx context.Context, c client.Client) error {
	paths, err := fs.Glob(files, "*.yaml")
	if err != nil {
		return err
	}
	var applied []*apiextensionsv1.CustomResourceDefinition
	for _, path := range paths {
		manifest, err := files.ReadFile(path)
		if err != nil {
			return err
		}
		crd := &apiextensionsv1.CustomResourceDefinition{}
		if err := yaml.Unmarshal(manifest, crd); err != nil {
			return fmt.Errorf("reading %s: %w", path, err)
		}
		if err := c.Patch(ctx, crd, client.RawPatch(types.ApplyPatchType, manifest), client.FieldOwner("trellis"), client.ForceOwnership); err != nil {
			return fmt.Errorf("applying CRD %s: %w", crd.Name, err)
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
