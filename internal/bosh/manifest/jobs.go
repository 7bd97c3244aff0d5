package manifest

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
)

var linkName = regexp.MustCompile(`^[-\w]{1,128}$`)

type job struct {
	Name       string                `json:"name"`
	Release    string                `json:"release"`
	Properties *apiextensionsv1.JSON `json:"properties"`
	Provides   map[string]provided   `json:"provides,omitempty"`
	Consumes   map[string]consumed   `json:"consumes,omitempty"`
}

type provided struct {
	As     string `json:"as"`
	Shared bool   `json:"shared"`
}

type consumed struct {
	From       string `json:"from"`
	Deployment string `json:"deployment,omitempty"`
}

type release struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// jobs keeps the containers' order, which is that in which the jobs start.
func (n Namespace) jobs(d *bosh.Deployment) (jobs []job, releases []release, err error) {
	versions := map[string]string{}
	for i, container := range d.Spec.Containers {
		path, role := fmt.Sprintf("spec.containers[%d]", i), n.Roles[container.Role]
		source := n.Releases[role.Spec.Source.Release].Spec
		if other, has := versions[source.ReleaseName]; has && other != source.Version {
			return nil, nil, fmt.Errorf("%s needs version %s of the release %s, and an earlier container needs %s", path, source.Version, source.ReleaseName, other)
		}
		versions[source.ReleaseName] = source.Version
		if slices.ContainsFunc(jobs, func(j job) bool { return j.Name == role.Spec.Source.Job }) {
			return nil, nil, fmt.Errorf("%s runs the job %s, and so does an earlier container", path, role.Spec.Source.Job)
		}
		if err := checkJSON(Ref(KindRole, role.Name)+": spec.properties", role.Spec.Properties, true); err != nil {
			return nil, nil, err
		}
		next := job{Name: role.Spec.Source.Job, Release: source.ReleaseName, Properties: cmp.Or(role.Spec.Properties, &apiextensionsv1.JSON{Raw: []byte("{}")})}
		if next.Provides, err = provides(path+".exportedConfiguration", container); err != nil {
			return nil, nil, err
		}
		if next.Consumes, err = n.consumes(path+".importedConfiguration", d, container); err != nil {
			return nil, nil, err
		}
		jobs = append(jobs, next)
	}
	for _, name := range slices.Sorted(maps.Keys(versions)) {
		releases = append(releases, release{name, versions[name]})
	}
	return jobs, releases, nil
}

func checkLink[T any](path, name, internal string, earlier map[string]T) error {
	if !linkName.MatchString(name) {
		return fmt.Errorf("%s: %q is not a link's name, which has at most 128 letters, digits, - and _", path, name)
	}
	if _, twice := earlier[internal]; twice {
		return fmt.Errorf("%s has the internalLink %s twice", path, internal)
	}
	return nil
}

func provides(path string, container bosh.Container) (map[string]provided, error) {
	links := map[string]provided{}
	for _, name := range slices.Sorted(maps.Keys(container.ExportedConfiguration)) {
		link := container.ExportedConfiguration[name]
		if err := checkLink(path, name, link.InternalLink, links); err != nil {
			return nil, err
		}
		links[link.InternalLink] = provided{As: name, Shared: link.Exported}
	}
	return links, nil
}

// consumes can name only deployments of the same namespace. The Director itself lets any team consume a shared link.
func (n Namespace) consumes(path string, d *bosh.Deployment, container bosh.Container) (map[string]consumed, error) {
	links := map[string]consumed{}
	for _, name := range slices.Sorted(maps.Keys(container.ImportedConfiguration)) {
		link := container.ImportedConfiguration[name]
		if err := checkLink(path, name, link.InternalLink, links); err != nil {
			return nil, err
		}
		from := consumed{From: name}
		if link.ImportedFrom != "" && link.ImportedFrom != d.Name {
			if !slices.ContainsFunc(n.Deployments[link.ImportedFrom].Spec.Containers, func(c bosh.Container) bool { return c.ExportedConfiguration[name].Exported }) {
				return nil, fmt.Errorf("%s: the Deployment %s has no link %s with exported: true", path, link.ImportedFrom, name)
			}
			from.Deployment = Name(KindDeployment, d.Namespace, link.ImportedFrom)
		}
		links[link.InternalLink] = from
	}
	return links, nil
}
