package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/trellis-hub/trellis/internal/yamlfile"
)

const applyFlag = "apply"

// barePlan is the floor: requests worked out in advance, with no render, record or check.
type barePlan struct {
	Kubeconfigs []string
	Releases    [][]apply
}

type apply struct {
	Path string
	Body json.RawMessage
}

func (r *race) byBareApplies(ctx context.Context, releases []string, flags ...string) (cost, error) {
	client, err := discovery.NewDiscoveryClientForConfig(r.fleet.Shoots[0].Config())
	if err != nil {
		return cost{}, err
	}
	groups, err := restmapper.GetAPIGroupResources(client)
	if err != nil {
		return cost{}, err
	}
	var plan barePlan
	for _, shoot := range r.fleet.Shoots {
		plan.Kubeconfigs = append(plan.Kubeconfigs, shoot.KubeconfigPath)
	}
	for _, release := range releases {
		applies, err := r.render(ctx, release, restmapper.NewDiscoveryRESTMapper(groups), flags)
		if err != nil {
			return cost{}, err
		}
		plan.Releases, r.objects = append(plan.Releases, applies), len(applies)-1
	}

	content, err := json.Marshal(plan)
	if err != nil {
		return cost{}, err
	}
	file := filepath.Join(r.dir, "plan.json")
	if err := os.WriteFile(file, content, 0o600); err != nil {
		return cost{}, err
	}
	self, err := os.Executable()
	if err != nil {
		return cost{}, err
	}
	return runAll(ctx, [][]string{{self, "-" + applyFlag, file}})
}

// render returns the applies of a release's namespace and objects.
func (r *race) render(ctx context.Context, release string, mapper meta.RESTMapper, flags []string) ([]apply, error) {
	manifest, err := exec.CommandContext(ctx, r.helm, append([]string{"template", release, r.chart, "--namespace", release, "--no-hooks"}, flags...)...).Output()
	if err != nil {
		return nil, fmt.Errorf("helm template: %w", err)
	}
	namespace := fmt.Appendf(nil, "{apiVersion: v1, kind: Namespace, metadata: {name: %s}}\n", release)
	documents, err := yamlfile.Documents("the manifest", append(namespace, manifest...))
	if err != nil {
		return nil, err
	}
	var applies []apply
	for _, document := range documents {
		var object metav1.PartialObjectMetadata
		if err := json.Unmarshal(document, &object); err != nil {
			return nil, err
		}
		kind := object.GroupVersionKind()
		mapping, err := mapper.RESTMapping(kind.GroupKind(), kind.Version)
		if err != nil {
			return nil, err
		}
		address := path.Join("/apis", object.APIVersion)
		if kind.Group == "" {
			address = path.Join("/api", kind.Version)
		}
		if mapping.Scope.Name() == meta.RESTScopeNameNamespace {
			address = path.Join(address, "namespaces", cmp.Or(object.Namespace, release))
		}
		applies = append(applies, apply{Path: path.Join(address, mapping.Resource.Resource, object.Name), Body: document})
	}
	return applies, nil
}

func applyPlan(ctx context.Context, file string) error {
	content, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var plan barePlan
	if err := json.Unmarshal(content, &plan); err != nil {
		return err
	}
	var shoots []rest.Interface
	for _, kubeconfig := range plan.Kubeconfigs {
		config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
		if err != nil {
			return err
		}
		config.QPS = -1
		client, err := discovery.NewDiscoveryClientForConfig(config)
		if err != nil {
			return err
		}
		shoots = append(shoots, client.RESTClient())
	}

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atATime)
	for _, applies := range plan.Releases {
		for _, shoot := range shoots {
			group.Go(func() error {
				for _, a := range applies {
					if err := shoot.Patch(types.ApplyPatchType).AbsPath(a.Path).Param("fieldManager", "bench").Body([]byte(a.Body)).Do(ctx).Error(); err != nil {
						return fmt.Errorf("%s: %w", a.Path, err)
					}
				}
				return nil
			})
		}
	}
	return group.Wait()
}
