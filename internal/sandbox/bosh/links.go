package bosh

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// linkSpec is an entry under a job's provides or consumes.
type linkSpec struct {
	As         string `yaml:"as"`
	Shared     bool   `yaml:"shared"`
	From       string `yaml:"from"`
	Deployment string `yaml:"deployment"`
	// Blocked is written as the string nil. A manual link has its content in the manifest.
	Blocked, Manual bool
}

func (l *linkSpec) UnmarshalYAML(node *yaml.Node) error {
	if node.Value == "nil" {
		l.Blocked = true
		return nil
	}
	type plain linkSpec
	var keys map[string]yaml.Node
	err := cmp.Or(node.Decode(&keys), node.Decode((*plain)(l)))
	l.Blocked, l.Manual = false, keys["instances"].Kind != 0 || keys["properties"].Kind != 0 || keys["address"].Kind != 0
	return err
}

// provider is a link that a deployment offers.
type provider struct {
	Name, Alias, Type, Job, Group string
	Shared                        bool
}

// resolveLinks ignores entries that a job does not declare, of which the Director only warns.
func (p *plan) resolveLinks() error {
	for _, g := range p.groups {
		for i, job := range g.jobs {
			for _, link := range job.Provides {
				if spec := g.Jobs[i].Provides[link.Name]; !spec.Blocked {
					p.providers = append(p.providers, provider{
						Name: link.Name, Alias: cmp.Or(spec.As, link.Name), Type: link.Type, Job: job.Name, Group: g.Name, Shared: spec.Shared,
					})
				}
			}
		}
	}
	var problems []string
	for _, g := range p.groups {
		for i, job := range g.jobs {
			for _, link := range job.Consumes {
				spec, explicit := g.Jobs[i].Consumes[link.Name]
				c := consumer{Link: link, linkSpec: spec, explicit: explicit, job: job.Name, group: g.Name}
				found, err := p.providersFor(c)
				if err != nil {
					return err
				}
				if !c.satisfiedBy(found) {
					problems = append(problems, c.problem(found, cmp.Or(spec.Deployment, p.deployment.Name)))
				}
			}
		}
	}
	if len(problems) > 0 {
		return fail(codeGeneric, "Failed to resolve links from deployment '%s'. See errors below:\n  - %s", p.deployment.Name, strings.Join(problems, "\n  - "))
	}
	return nil
}

// consumer is a link that a job needs. One that the manifest mentions is matched by alias as well as type.
type consumer struct {
	Link
	linkSpec
	explicit   bool
	job, group string
}

func (c consumer) alias() string { return cmp.Or(c.From, c.Name) }

// providersFor does not look at teams: whoever knows its name can consume a shared link.
func (p *plan) providersFor(c consumer) ([]provider, error) {
	offered, foreign := p.providers, c.Deployment != "" && c.Deployment != p.deployment.Name
	if foreign {
		other, exists := p.state.Deployments[c.Deployment]
		if !exists {
			return nil, fail(codeGeneric, "Link '%s' in job '%s' from instance group '%s' consumes from deployment '%s', but the deployment does not exist.",
				c.alias(), c.job, c.group, c.Deployment)
		}
		offered = other.Providers
	}
	return slices.DeleteFunc(slices.Clone(offered), func(o provider) bool {
		return c.Blocked || o.Type != c.Type || c.explicit && o.Alias != c.alias() || foreign && !o.Shared
	}), nil
}

func (c consumer) satisfiedBy(found []provider) bool {
	return c.Manual || len(found) == 1 || len(found) == 0 && c.Optional && (!c.explicit || c.Blocked)
}

func (c consumer) problem(found []provider, deployment string) string {
	var alias string
	if c.alias() != c.Name {
		alias = fmt.Sprintf("alias '%s' and ", c.alias())
	}
	message := fmt.Sprintf("Failed to resolve link '%s' with %stype '%s' from job '%s' in instance group '%s'. ", c.Name, alias, c.Type, c.job, c.group)
	if len(found) == 0 {
		return message + "Details below:\n    - No link providers found"
	}
	message += "Multiple link providers found:"
	for _, o := range found {
		message += fmt.Sprintf("\n    - Link provider '%s' from job '%s' in instance group '%s' in deployment '%s'", o.Name, o.Job, o.Group, deployment)
	}
	return message
}
