package bosh

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"
)

// Archive is a release or a stemcell.
type Archive struct {
	Stemcell      bool
	Name, Version string
	// SHA1 is compared with a submitted checksum as text.
	SHA1 string
	// Commit and Jobs are a release's.
	Commit string
	Jobs   []Job
	// OS is a stemcell's operating system. The default is its name.
	OS string
}

// Job is a job of a release.
type Job struct {
	Name               string
	Provides, Consumes []Link
}

// Link is a link as a job's spec declares it.
type Link struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Optional bool   `json:"optional,omitempty"`
}

// Publish sets what a download of a URL yields.
func (s *Server) Publish(url string, a Archive) { s.change(func() { s.state.Published[url] = a }) }

// Unpublish makes downloads of a URL fail.
func (s *Server) Unpublish(url string) { s.change(func() { delete(s.state.Published, url) }) }

func archiveKey(name, version string) string { return name + "/" + version }

func (a Archive) key() string { return archiveKey(a.Name, a.Version) }

func (a Archive) os() string { return cmp.Or(a.OS, a.Name) }

// inOrder sorts by name, and then from the lowest version to the highest.
func inOrder(archives map[string]Archive) []Archive {
	sorted := sortedValues(archives)
	slices.SortStableFunc(sorted, func(a, b Archive) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), slices.Compare(versionNumbers(a), versionNumbers(b)))
	})
	return sorted
}

func versionNumbers(a Archive) []uint {
	// The parser wants two numbers, and a release may have just one.
	for _, text := range []string{a.Version, a.Version + ".0"} {
		if parsed, err := version.ParseGeneric(text); err == nil {
			return parsed.Components()
		}
	}
	return nil
}

func readUpload(c *call) (input, error) {
	var body struct {
		Location string `json:"location"`
		SHA1     string `json:"sha1"`
	}
	err := json.Unmarshal(c.body, &body)
	return input{URL: body.Location, Checksum: body.SHA1}, err
}

func (r *run) download(kind string) (Archive, error) {
	a, published := r.state.Published[r.Input.URL]
	if !published {
		return a, fail(codeResourceNotFound, "No %s found at '%s'.", kind, r.Input.URL)
	}
	return a, nil
}

func (r *run) verify(a Archive, code int) error {
	if r.Input.Checksum != a.SHA1 {
		return fail(code, "Expected stream to have digest '%s' but was '%s'", r.Input.Checksum, a.SHA1)
	}
	return nil
}

// usersOf names the deployments that use an archive.
func (s *state) usersOf(a Archive) []string {
	var names []string
	for _, d := range sortedValues(s.Deployments) {
		used := d.Releases
		if a.Stemcell {
			used = d.Stemcells
		}
		if slices.Contains(used, reference{a.Name, a.Version}) {
			names = append(names, d.Name)
		}
	}
	return names
}
