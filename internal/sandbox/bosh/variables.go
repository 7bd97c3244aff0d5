package bosh

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	// placeholder captures a variable's name without the key that may follow a dot.
	placeholder   = regexp.MustCompile(`\(\(!?([^().]+)[^()]*\)\)`)
	variableTypes = []string{"certificate", "password", "rsa", "ssh", "user"}
)

type variableSpec struct {
	Name    string               `yaml:"name"`
	Type    string               `yaml:"type"`
	Options map[string]yaml.Node `yaml:"options"`
}

func (p *plan) checkVariables() error {
	for _, v := range p.Variables {
		if strings.TrimSpace(v.Name) == "" {
			return fail(codeVariablesFormat, "At least one of the variables is missing the 'name' key; 'name' must be specified")
		}
		if v.Type == "" {
			return fail(codeVariablesFormat, "Type for variable '%s' is missing; 'type' must be specified", v.Name)
		}
	}
	if name, found := duplicate(p.Variables, func(v variableSpec) string { return v.Name }); found {
		return fail(codeVariablesFormat, "Some of the variables have duplicate names, eg: '%s'", name)
	}
	return nil
}

// absolute leaves an absolute name as it is, whichever deployment it belongs to.
func (p *plan) absolute(name string) string {
	if strings.HasPrefix(name, "/") {
		return name
	}
	return "/" + directorName + "/" + p.deployment.Name + "/" + name
}

// generateVariables makes names that outlive the deployment, as they do in a config server.
func (p *plan) generateVariables() error {
	for _, v := range p.Variables {
		if !slices.Contains(variableTypes, v.Type) {
			return fail(codeVariableGeneration, "Config Server failed to generate value for '%s' with type '%s'. HTTP Code '400'", p.absolute(v.Name), v.Type)
		}
		p.state.Variables[p.absolute(v.Name)] = true
	}
	return nil
}

func (p *plan) renderTemplates() error {
	for _, g := range p.groups {
		for _, job := range g.Jobs {
			for _, value := range sortedValues(job.Properties) {
				for _, name := range placeholders(&value) {
					if !p.state.Variables[p.absolute(name)] {
						return fail(codeGeneric, "Unable to render instance groups for deployment. Errors are:\n"+
							"  - Unable to render jobs for instance group '%s'. Errors are:\n"+
							"    - Unable to render templates for job '%s'. Errors are:\n"+
							"      - Failed to find variable '%s' from config server: HTTP Code '404'", g.Name, job.Name, p.absolute(name))
					}
				}
			}
		}
	}
	return nil
}

func placeholders(node *yaml.Node) []string {
	var names []string
	for _, match := range placeholder.FindAllStringSubmatch(node.Value, -1) {
		names = append(names, match[1])
	}
	for _, child := range node.Content {
		names = append(names, placeholders(child)...)
	}
	return names
}
