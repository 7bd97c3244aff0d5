package bosh

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

func (s *state) versionsOf(name string) ([]Archive, error) {
	versions := slices.DeleteFunc(inOrder(s.Releases), func(a Archive) bool { return a.Name != name })
	if len(versions) == 0 {
		return nil, fail(codeReleaseNotFound, "Release '%s' doesn't exist", name)
	}
	return versions, nil
}

func (s *state) release(name, version string) (Archive, error) {
	if _, err := s.versionsOf(name); err != nil {
		return Archive{}, err
	}
	a, exists := s.Releases[archiveKey(name, version)]
	if !exists {
		return a, fail(codeReleaseVersionNotFound, "Release version '%s/%s' doesn't exist", name, version)
	}
	return a, nil
}

type releaseBody struct {
	Name     string        `json:"name"`
	Versions []versionBody `json:"release_versions"`
}

type versionBody struct {
	Version     string   `json:"version"`
	Commit      string   `json:"commit_hash"`
	Uncommitted bool     `json:"uncommitted_changes"`
	Deployed    bool     `json:"currently_deployed"`
	JobNames    []string `json:"job_names"`
}

func (s *Server) listReleases(*call) (reply, error) {
	releases := []releaseBody{}
	for _, a := range inOrder(s.state.Releases) {
		if len(releases) == 0 || releases[len(releases)-1].Name != a.Name {
			releases = append(releases, releaseBody{Name: a.Name})
		}
		version := versionBody{Version: a.Version, Commit: cmp.Or(a.Commit, "unknown"), Deployed: len(s.state.usersOf(a)) > 0, JobNames: []string{}}
		for _, job := range a.Jobs {
			version.JobNames = append(version.JobNames, job.Name)
		}
		last := &releases[len(releases)-1]
		last.Versions = append(last.Versions, version)
	}
	return unlabelledJSON(http.StatusOK, releases), nil
}

type contentsBody struct {
	Jobs     []jobBody  `json:"jobs"`
	Packages []struct{} `json:"packages"`
	Versions []string   `json:"versions,omitempty"`
}

type jobBody struct {
	Name     string `json:"name"`
	Provides []Link `json:"provides"`
	Consumes []Link `json:"consumes"`
}

func (s *Server) getRelease(c *call) (reply, error) {
	version := c.URL.Query().Get("version")
	archives, err := s.state.selectReleases(c.PathValue("name"), version)
	body := contentsBody{Jobs: []jobBody{}, Packages: []struct{}{}}
	for _, a := range archives {
		for _, job := range a.Jobs {
			body.Jobs = append(body.Jobs, jobBody(job))
		}
		if version == "" {
			body.Versions = append(body.Versions, a.Version)
		}
	}
	slices.SortStableFunc(body.Jobs, func(a, b jobBody) int { return strings.Compare(a.Name, b.Name) })
	return jsonReply(http.StatusOK, body), err
}

// selectReleases takes no version to mean all.
func (s *state) selectReleases(name, version string) ([]Archive, error) {
	if version == "" {
		return s.versionsOf(name)
	}
	a, err := s.release(name, version)
	return []Archive{a}, err
}

func (s *Server) postRelease(c *call) (reply, error) {
	upload, err := readUpload(c)
	if err != nil {
		return reply{}, err
	}
	return s.enqueue(c, &task{Type: updateRelease, Task: Task{Description: "create release"}, Input: upload})
}

func (s *Server) deleteRelease(c *call) (reply, error) {
	name := c.PathValue("name")
	if _, err := s.state.versionsOf(name); err != nil {
		return reply{}, err
	}
	return s.enqueue(c, &task{
		Type: deleteRelease, Task: Task{Description: "delete release: " + name}, Input: input{Name: name, Version: c.URL.Query().Get("version")},
	})
}

func (r *run) uploadRelease() (string, error) {
	var a Archive
	if err := r.singleStep("Downloading remote release", func() (err error) {
		a, err = r.download("release")
		return err
	}); err != nil {
		return "", err
	}
	if r.Input.Checksum != "" {
		if err := r.singleStep("Verifying remote release", func() error { return r.verify(a, codeReleaseChecksum) }); err != nil {
			return "", err
		}
	}
	if err := r.singleStep("Verifying manifest", func() error {
		if a.Stemcell {
			return fail(codeReleaseManifestNotFound, "Release manifest not found")
		}
		return nil
	}); err != nil {
		return "", err
	}
	if r.server.faults.failUnpacking > 0 {
		r.server.faults.failUnpacking--
		a.Jobs = nil
		return "", r.singleStep("Creating new jobs", func() error { return cmp.Or(r.state.addRelease(a), errors.New("the blobstore does not answer")) })
	}
	return fmt.Sprintf("Created release '%s'", a.key()), r.stage("Release has been created", step{a.key(), func() error { return r.state.addRelease(a) }})
}

func (s *state) addRelease(a Archive) error {
	stored, exists := s.Releases[a.key()]
	if exists && stored.Commit != a.Commit {
		return fail(codeReleaseCommit, "release '%s' has already been uploaded with commit_hash as '%s' and uncommitted_changes as 'false'", a.key(), stored.Commit)
	}
	if len(stored.Jobs) == 0 {
		s.Releases[a.key()] = a
	}
	return nil
}

func (r *run) deleteRelease() (string, error) {
	name, version := r.Input.Name, r.Input.Version
	return "/release/" + name, r.stage("Deleting release versions", step{archiveKey(name, version), func() error {
		archives, err := r.state.selectReleases(name, version)
		if err != nil {
			return err
		}
		var users []string
		for _, a := range archives {
			users = append(users, r.state.usersOf(a)...)
		}
		switch {
		case len(users) > 0 && version == "":
			return fail(codeReleaseInUse, "Release '%s' is still in use by: %s", name, strings.Join(users, ", "))
		case len(users) > 0:
			return fail(codeReleaseVersionInUse, "ReleaseVersion '%s/%s' is still in use by: %s", name, version, strings.Join(users, ", "))
		}
		for _, a := range archives {
			delete(r.state.Releases, a.key())
		}
		return nil
	}})
}
