// Package inputs completes a revision's values for one shoot: overrides, then placeholders.
// The rollout and the installer share it, so that both arrive at the same digest.
package inputs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/lru"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/names"
	"github.com/trellis-hub/trellis/internal/referenced"
	"github.com/trellis-hub/trellis/internal/values"
)

// digestFormat must stay as it is: another digest upgrades every release of the fleet.
const digestFormat = "inputs/v1"

const cachedTemplates = 256

// InvalidError means that the values cannot be completed until somebody changes something.
type InvalidError struct{ error }

// Resolved are the values for one shoot.
type Resolved struct {
	Values  map[string]any
	Patches []install.Patch
	// Digest covers the values and the patches.
	Digest string
	// Chart is the shoot's, and ChartDigest repeats its digest if that is an override's.
	Chart       install.Chart
	ChartDigest string
	// Secrets must be kept out of messages.
	Secrets Secrets
}

// Resolver is safe for concurrent use.
type Resolver struct {
	referenced *referenced.Reader
	templates  *lru.Cache
}

// NewResolver returns a resolver that reads Secrets and ConfigMaps from the given reader.
func NewResolver(reader *referenced.Reader) *Resolver {
	return &Resolver{referenced: reader, templates: lru.New(cachedTemplates)}
}

// Resolve returns the values of a revision for a shoot. Only what they use has a part in the digest.
func (r *Resolver) Resolve(ctx context.Context, revision *install.DeploymentRevision, shoot *fleet.Shoot, extensionType string) (*Resolved, error) {
	template, err := r.template(revision)
	if err != nil {
		return nil, InvalidError{err}
	}
	resolved := &Resolved{Patches: revision.Spec.Helm.Patches}
	resolved.Chart, resolved.ChartDigest = template.chartFor(revision, shoot)
	merged := template.values
	for _, override := range template.overrides {
		if override.selector.Matches(labels.Set(shoot.Labels)) {
			merged, resolved.Patches = values.Merge(merged, override.values), slices.Concat(resolved.Patches, override.patches)
		}
	}

	in := values.Inputs{Resources: map[string]any{}}
	if in.Shoot, in.Extension, err = trees(shoot, extensionType); err != nil {
		return nil, InvalidError{err}
	}
	for _, resource := range usedResources(merged, revision.Spec.Resources) {
		ref := resource.ResourceRef
		content, err := r.referenced.Get(ctx, ref.Kind, types.NamespacedName{Namespace: common.HubNamespace, Name: ref.Name})
		if errors.Is(err, referenced.ErrMissing) {
			return nil, InvalidError{fmt.Errorf("resources[%s]: %w", resource.Name, err)}
		} else if err != nil {
			return nil, err
		}
		keys := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(content.Data)) {
			text := string(content.Data[key])
			keys[key] = text
			if ref.Kind == install.KindSecret {
				resolved.Secrets = append(resolved.Secrets, text)
			}
		}
		in.Resources[resource.Name] = keys
	}

	if resolved.Values, err = values.Expand(merged, in); err != nil {
		return nil, InvalidError{err}
	}
	encoded, err := json.Marshal(resolved.Values)
	if err != nil {
		return nil, InvalidError{err}
	}
	identity := append(appendBinary([]string{digestFormat}, resolved.Values), string(encoded))
	if len(resolved.Patches) > 0 {
		patches, _ := json.Marshal(resolved.Patches) // Text always encodes.
		identity = append(identity, string(patches))
	}
	resolved.Digest = names.Digest(identity...)
	return resolved, nil
}

// Chart returns Resolved's Chart and ChartDigest, which need no inputs.
func (r *Resolver) Chart(revision *install.DeploymentRevision, shoot *fleet.Shoot) (chart install.Chart, overridden string) {
	template, err := r.template(revision)
	if err != nil {
		return revision.Spec.Helm.Chart, ""
	}
	return template.chartFor(revision, shoot)
}

// appendBinary gathers the strings that are not text, since JSON makes different ones look the same.
func appendBinary(found []string, value any) []string {
	switch typed := value.(type) {
	case string:
		if !utf8.ValidString(typed) {
			found = append(found, typed)
		}
	case []any:
		for _, entry := range typed {
			found = appendBinary(found, entry)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(typed)) {
			found = appendBinary(found, typed[key])
		}
	}
	return found
}

func (r *Resolver) template(revision *install.DeploymentRevision) (*template, error) {
	if cached, found := r.templates.Get(revision.UID); found {
		compiled, _ := cached.(*template)
		return compiled, nil
	}
	compiled, err := compile(FieldHelm, revision.Spec.Helm.HelmSettings, revision.Spec.Resources)
	if err == nil && revision.UID != "" {
		r.templates.Add(revision.UID, compiled)
	}
	return compiled, err
}

func usedResources(merged map[string]any, declared []install.NamedResource) []install.NamedResource {
	if len(declared) == 0 {
		return nil
	}
	// The syntax was checked when the values were compiled.
	references, _ := values.References(merged)
	return slices.DeleteFunc(slices.Clone(declared), func(resource install.NamedResource) bool {
		return !slices.ContainsFunc(references, func(reference values.Reference) bool { return reference.Resource() == resource.Name })
	})
}
