package doctor

import (
	"embed"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/yaml"
)

// generated is the hub chart's rbac folder, which `make generate` copies here.
//
//go:embed rules/*.yaml
var generated embed.FS

// The sets of rules that are the hub's.
const (
	setPlatform   = "platform"
	setCRDs       = "crds"
	setOnboarding = "onboarding"
)

// optionalParts returns the hub's: those that have rules.
func optionalParts() (parts []string) {
	paths, _ := fs.Glob(generated, "rules/*.*.yaml") // The pattern is valid.
	for _, path := range paths {
		parts = append(parts, strings.Split(path, ".")[1])
	}
	return slices.Compact(slices.Sorted(slices.Values(parts)))
}

// right is one request that the hub must be allowed.
type right = authorizationv1.ResourceAttributes

// rightsOf returns all that some sets of rules allow, with those parts.
func rightsOf(sets, parts []string) (rights []right, _ error) {
	for _, set := range sets {
		for _, part := range append([]string{""}, parts...) {
			data, err := generated.ReadFile("rules/" + strings.TrimSuffix(set+"."+part, ".") + ".yaml")
			if part != "" && errors.Is(err, fs.ErrNotExist) {
				continue
			}
			var file struct {
				Cluster    []rbacv1.PolicyRule            `json:"cluster"`
				Namespaces map[string][]rbacv1.PolicyRule `json:"namespaces"`
			}
			if err := errors.Join(err, yaml.UnmarshalStrict(data, &file)); err != nil {
				return nil, err
			}
			rights = appendRights(rights, "", file.Cluster)
			for _, namespace := range slices.Sorted(maps.Keys(file.Namespaces)) {
				rights = appendRights(rights, namespace, file.Namespaces[namespace])
			}
		}
	}
	return rights, nil
}

func appendRights(rights []right, namespace string, rules []rbacv1.PolicyRule) []right {
	for _, rule := range rules {
		names := rule.ResourceNames
		if len(names) == 0 {
			names = []string{""}
		}
		for _, group := range rule.APIGroups {
			for _, path := range rule.Resources {
				resource, subresource, _ := strings.Cut(path, "/")
				for _, name := range names {
					for _, verb := range rule.Verbs {
						next := right{Namespace: namespace, Verb: verb, Group: group, Resource: resource, Subresource: subresource, Name: name}
						if !slices.Contains(rights, next) {
							rights = append(rights, next)
						}
					}
				}
			}
		}
	}
	return rights
}
