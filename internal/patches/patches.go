// Package patches applies kustomize's patches to rendered objects.
package patches

import (
	"errors"
	"fmt"
	"regexp"
	"sync"

	"sigs.k8s.io/kustomize/api/filters/patchjson6902"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/yaml"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

var (
	// kustomize keeps its schemas in globals.
	kustomize sync.Mutex
	resources = provider.NewDefaultDepProvider().GetResourceFactory()
)

// step is a JSON patch, or one document of a strategic merge patch.
type step struct {
	index  int
	target types.Selector
	merge  *resource.Resource
	ops    string
	// named is true for a patch without a target, which must find the object that it names.
	named, found bool
}

type operation struct{ Op, Path string }

// Check finds what would be wrong with any objects. The error starts with the patch's index, as [0].
func Check(patches []install.Patch) error {
	kustomize.Lock()
	defer kustomize.Unlock()
	_, err := compile(patches)
	return err
}

func compile(patches []install.Patch) (steps []*step, _ error) {
	for i, patch := range patches {
		more, err := compileOne(patch)
		if err != nil {
			return nil, fmt.Errorf("[%d]: %w", i, err)
		}
		for _, s := range more {
			s.index = i
		}
		steps = append(steps, more...)
	}
	return steps, nil
}

func compileOne(patch install.Patch) (steps []*step, _ error) {
	var target types.Selector
	if t := patch.Target; t != nil {
		target = types.Selector{
			ResId:         resid.ResId{Gvk: resid.Gvk{Group: t.Group, Version: t.Version, Kind: t.Kind}, Name: t.Name, Namespace: t.Namespace},
			LabelSelector: t.LabelSelector, AnnotationSelector: t.AnnotationSelector,
		}
		if err := checkTarget(target); err != nil {
			return nil, fmt.Errorf("target: %w", err)
		}
	}
	var operations []operation
	if yaml.Unmarshal([]byte(patch.Patch), &operations) == nil && len(operations) > 0 {
		for _, o := range operations {
			if o.Op == "" || o.Path == "" {
				return nil, errors.New("each entry of a JSON patch needs op and path")
			}
		}
		if patch.Target == nil {
			return nil, errors.New("a JSON patch needs a target")
		}
		// kustomize takes whatever starts with a bracket for JSON.
		ops, err := yaml.YAMLToJSON([]byte(patch.Patch))
		return []*step{{target: target, ops: string(ops)}}, err
	}
	merges, err := resources.SliceFromBytes([]byte(patch.Patch))
	if err != nil || len(merges) == 0 {
		return nil, errors.Join(errors.New("it is neither a JSON patch, nor an object with apiVersion, kind and metadata.name"), err)
	}
	for _, merge := range merges {
		s := &step{target: target, merge: merge, named: patch.Target == nil}
		if kind := merge.GetGvk(); s.named {
			s.target.Group, s.target.Kind, s.target.Name = regexp.QuoteMeta(kind.Group), regexp.QuoteMeta(kind.Kind), regexp.QuoteMeta(merge.GetName())
		}
		steps = append(steps, s)
	}
	return steps, nil
}

func checkTarget(target types.Selector) error {
	if _, err := types.NewSelectorRegex(&target); err != nil {
		return err
	}
	probe, err := resources.FromBytes([]byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: probe}}"))
	if err != nil {
		return err
	}
	_, labelsErr := probe.MatchesLabelSelector(target.LabelSelector)
	_, annotationsErr := probe.MatchesAnnotationSelector(target.AnnotationSelector)
	return errors.Join(labelsErr, annotationsErr)
}

// Apply patches YAML documents of one object each, and leaves out those that a patch deletes.
// It takes them one by one, since kustomize refuses two of one name, as a chart's hooks can be.
func Apply(documents [][]byte, patches []install.Patch) (patched [][]byte, _ error) {
	kustomize.Lock()
	defer kustomize.Unlock()
	steps, err := compile(patches)
	if err != nil {
		return nil, fmt.Errorf("patches%w", err)
	}
	for _, document := range documents {
		objects, err := resmap.NewFactory(resources).NewResMapFromBytes(document)
		if err != nil {
			return nil, err
		}
		for _, s := range steps {
			if err := s.apply(objects); err != nil {
				return nil, fmt.Errorf("patches[%d]: %w", s.index, err)
			}
		}
		if objects.RemoveBuildAnnotations(); objects.Size() > 0 {
			if document, err = objects.AsYaml(); err != nil {
				return nil, err
			}
			patched = append(patched, document)
		}
	}
	for _, s := range steps {
		if s.named && !s.found {
			return nil, fmt.Errorf("patches[%d] is for %s %s, and there is none", s.index, s.merge.GetKind(), s.merge.GetName())
		}
	}
	return patched, nil
}

func (s *step) apply(objects resmap.ResMap) error {
	selected, err := objects.Select(s.target)
	if err != nil || len(selected) == 0 {
		return err
	}
	object := selected[0]
	name := object.GetKind() + " " + object.GetName()
	switch {
	case s.merge == nil:
		err = object.ApplyFilter(patchjson6902.Filter{Patch: s.ops})
	case s.named && inOtherNamespace(object, s.merge):
	default:
		s.found, err = true, objects.ApplySmPatch(resource.MakeIdSet(selected), s.merge)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// inOtherNamespace is false if either names none, since charts often leave that to Helm.
func inOtherNamespace(a, b *resource.Resource) bool {
	return a.GetNamespace() != "" && b.GetNamespace() != "" && a.GetNamespace() != b.GetNamespace()
}
