package bosh

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
)

var notCanonical = regexp.MustCompile(`[^a-z0-9-]`)

type deployment struct {
	Name                string
	Teams               []string
	Manifest            string
	Releases, Stemcells []reference
	CloudConfigs        []int
	Providers           []provider
	Instances           []*instance
	// planned are the instances of the deploy in progress, whose addresses are taken already.
	planned []*instance
}

type reference struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

func (s *state) deployment(name string) (*deployment, error) {
	d, exists := s.Deployments[name]
	if !exists {
		return nil, fail(codeDeploymentNotFound, "Deployment '%s' doesn't exist", name)
	}
	return d, nil
}

// canonical is the form in which a name becomes a DNS label, and so must be unique.
func canonical(name string) string {
	return notCanonical.ReplaceAllString(strings.ReplaceAll(strings.ToLower(name), "_", "-"), "")
}

func checkCanonical(name string) error {
	switch label := canonical(name); {
	case strings.HasPrefix(label, "-"):
		return fail(codeCanonicalName, "Invalid DNS canonical name '%s', cannot start with a hyphen", label)
	case strings.HasSuffix(label, "-"):
		return fail(codeCanonicalName, "Invalid DNS canonical name '%s', cannot end with a hyphen", label)
	}
	return nil
}

// onDeployment tells any caller whether a deployment exists, and only then checks its teams.
func (s *Server) onDeployment(allowed func(*state, ...string) []string, handle func(*call, *deployment) (reply, error)) handler {
	return func(c *call) (reply, error) {
		d, err := s.state.deployment(c.PathValue("name"))
		if err != nil {
			return reply{}, err
		}
		if err := c.token.require(allowed(s.state, d.Teams...)); err != nil {
			return reply{}, err
		}
		return handle(c, d)
	}
}

type deploymentBody struct {
	Name        string      `json:"name"`
	Teams       []string    `json:"teams"`
	CloudConfig string      `json:"cloud_config,omitzero"`
	Stemcells   []reference `json:"stemcells,omitzero"`
	Releases    []reference `json:"releases,omitzero"`
	Locked      *bool       `json:"locked,omitzero"`
}

func (s *Server) listDeployments(c *call) (reply, error) {
	includes := func(part string) bool { return c.URL.Query().Get("exclude_"+part) != "true" }
	bodies := []deploymentBody{}
	for _, d := range sortedValues(s.state.Deployments) {
		if !c.token.hasAny(s.state.readers(d.Teams...)...) {
			continue
		}
		body := deploymentBody{Name: d.Name, Teams: orEmpty(d.Teams)}
		if includes("configs") {
			body.CloudConfig = s.state.cloudConfigAge(d)
		}
		if includes("stemcells") {
			body.Stemcells = orEmpty(d.Stemcells)
		}
		if includes("releases") {
			body.Releases = orEmpty(d.Releases)
		}
		if includes("lock") {
			body.Locked = new(s.lockHolder(d.Name) != nil)
		}
		bodies = append(bodies, body)
	}
	return unlabelledJSON(http.StatusOK, bodies), nil
}

func (s *state) cloudConfigAge(d *deployment) string {
	switch {
	case len(d.CloudConfigs) == 0:
		return "none"
	case slices.Equal(d.CloudConfigs, configIDs(s.cloudConfigsFor(d.Teams))):
		return "latest"
	}
	return "outdated"
}

func (s *Server) getDeployment(_ *call, d *deployment) (reply, error) {
	return unlabelledJSON(http.StatusOK, map[string]*string{"manifest": orNull(d.Manifest)}), nil
}

// postDeployment fixes the cloud configs now, however long the task stays queued.
func (s *Server) postDeployment(c *call) (reply, error) {
	name, err := manifestName(string(c.body))
	if err != nil {
		return reply{}, err
	}
	d, exists := s.state.Deployments[name]
	if exists {
		err = c.token.require(s.state.admins(d.Teams...))
	} else {
		d, err = s.state.addDeployment(name, c.token.teams("admin"))
	}
	if err != nil {
		return reply{}, err
	}
	query := c.URL.Query()
	t := d.task(updateDeployment, "create deployment", c.Header.Get(contextHeader))
	t.Input = input{
		Manifest: string(c.body), CloudConfigs: s.state.cloudConfigsFor(d.Teams),
		DryRun: query.Get("dry_run") == "true", Recreate: query.Get("recreate") == "true",
	}
	if t.Input.DryRun {
		t.Description += " (dry run)"
	}
	return s.enqueue(c, t)
}

func (s *state) addDeployment(name string, teams []string) (*deployment, error) {
	if err := checkCanonical(name); err != nil {
		return nil, err
	}
	for other := range s.Deployments {
		if canonical(other) == canonical(name) {
			return nil, fail(codeNameTaken, "Invalid deployment name '%s', canonical name already taken ('%s')", name, canonical(name))
		}
	}
	s.Deployments[name] = &deployment{Name: name, Teams: teams, CloudConfigs: configIDs(s.cloudConfigsFor(teams))}
	return s.Deployments[name], nil
}

func (s *Server) deleteDeployment(c *call, d *deployment) (reply, error) {
	return s.enqueue(c, d.task(deleteDeployment, "delete deployment "+d.Name, c.Header.Get(contextHeader)))
}

func (d *deployment) task(kind taskType, description, contextID string) *task {
	return &task{Type: kind, Teams: d.Teams, Task: Task{Description: description, Deployment: d.Name, ContextID: contextID}}
}
