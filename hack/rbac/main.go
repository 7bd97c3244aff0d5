// Command rbac sorts the roles that controller-gen makes from +kubebuilder:rbac markers
// into the files that the charts and `trellis init` read. `make generate` runs it.
//
// A marker's roleName is SET, or SET.PART for rules that count only while an optional part is on:
//
//	platform    the hub, on the platform cluster
//	crds        the same, unless it leaves the CRDs to somebody else
//	onboarding  the hub, on the onboarding cluster
//	viewer      people who read the platform
//	operator    people who run the CLI, on top of viewer
//	tenant      people on the onboarding cluster
//	spoke       the spoke, in its shoot
//
// So a new part takes its markers, and its name under enable in the hub chart's values.schema.json.
package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"
)

const (
	hubChart   = "charts/trellis-hub/rbac"
	spokeChart = "charts/trellis-spoke/rbac"
	initRules  = "internal/onboarding/rbac"

	header = "# Generated from +kubebuilder:rbac markers by `make generate`. DO NOT EDIT.\n"
)

// sets says who reads each set, and in which namespaces they can make a Role.
var sets = map[string]struct{ folders, namespaces []string }{
	"platform":   {[]string{hubChart}, []string{"trellis-system"}},
	"crds":       {folders: []string{hubChart}},
	"onboarding": {folders: []string{hubChart, initRules}},
	"viewer":     {folders: []string{hubChart}},
	"operator":   {folders: []string{hubChart}},
	"tenant":     {folders: []string{hubChart, initRules}},
	"spoke":      {[]string{spokeChart}, []string{"trellis-spoke", "trellis-access"}},
}

// rules is the content of one file.
type rules struct {
	Cluster    []rbacv1.PolicyRule            `json:"cluster,omitempty"`
	Namespaces map[string][]rbacv1.PolicyRule `json:"namespaces,omitempty"`
}

func main() {
	files, err := read(os.Stdin)
	if err == nil {
		err = write(files)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "rbac:", err)
		os.Exit(1)
	}
}

func read(in io.Reader) (map[string]*rules, error) {
	files := map[string]*rules{}
	for decoder := utilyaml.NewYAMLToJSONDecoder(in); ; {
		var role rbacv1.Role // A ClusterRole is one without a namespace.
		switch err := decoder.Decode(&role); {
		case errors.Is(err, io.EOF) && len(files) == 0:
			return nil, errors.New("there are no roles on standard input")
		case errors.Is(err, io.EOF):
			return files, nil
		case err != nil:
			return nil, err
		case len(role.Rules) == 0:
			continue
		}
		if err := check(&role); err != nil {
			return nil, fmt.Errorf("the markers with roleName=%s, for %v: %w", role.Name, role.Rules[0].Resources, err)
		}
		if files[role.Name] == nil {
			files[role.Name] = &rules{Namespaces: map[string][]rbacv1.PolicyRule{}}
		}
		if role.Namespace == "" {
			files[role.Name].Cluster = role.Rules
		} else {
			files[role.Name].Namespaces[role.Namespace] = role.Rules
		}
	}
}

func check(role *rbacv1.Role) error {
	name, _, _ := strings.Cut(role.Name, ".")
	set, known := sets[name]
	if !known {
		return fmt.Errorf("want SET or SET.PART, where SET is one of %s", strings.Join(slices.Sorted(maps.Keys(sets)), ", "))
	}
	if role.Namespace != "" && !slices.Contains(set.namespaces, role.Namespace) {
		return fmt.Errorf("this set can have no Role in the namespace %s", role.Namespace)
	}
	for _, rule := range role.Rules {
		// A chart can hold any kind, so only a shoot has a use for a wildcard.
		if name != "spoke" && slices.Contains(slices.Concat(rule.APIGroups, rule.Resources, rule.Verbs), "*") {
			return errors.New("name the groups, resources and verbs, rather than *")
		}
	}
	return nil
}

func write(files map[string]*rules) error {
	for _, folder := range []string{hubChart, spokeChart, initRules} {
		if err := errors.Join(os.RemoveAll(folder), os.MkdirAll(folder, 0o755)); err != nil {
			return err
		}
	}
	var parts []string
	for name, content := range files {
		set, part, optional := strings.Cut(name, ".")
		if optional && set != "spoke" {
			parts = append(parts, part)
		}
		for _, folder := range sets[set].folders {
			if err := writeYAML(filepath.Join(folder, name+".yaml"), content); err != nil {
				return err
			}
		}
	}
	// With this, init can tell a misspelt part from one that needs nothing on the onboarding cluster.
	slices.Sort(parts)
	return writeYAML(filepath.Join(initRules, "parts.yaml"), slices.Compact(parts))
}

func writeYAML[T *rules | []string](path string, content T) error {
	data, err := yaml.Marshal(content)
	if err != nil {
		return err
	}
	return os.WriteFile(path, append([]byte(header), data...), 0o644)
}
