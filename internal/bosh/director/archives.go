package director

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
)

// Archive is a version of a release or stemcell that the Director has.
type Archive struct {
	Name, Version string
	// Fingerprint is a release's commit hash, or a stemcell's image id.
	Fingerprint string
	InUse       bool
}

// IsNamedBy reports whether the result of an upload's task names the archive.
func (a Archive) IsNamedBy(result string) bool {
	slug := a.Name + "/" + a.Version
	return result == "/stemcells/"+slug || strings.HasSuffix(result, " '"+slug+"'")
}

// Is reports whether a task does something to an archive of a kind. Such tasks carry nothing else to know them by.
func (t Task) Is(action bosh.TaskAction, kind bosh.UploadKind) bool {
	verb := "create "
	if action == bosh.ActionDelete {
		verb = "delete "
	}
	return strings.HasPrefix(t.Description, verb+strings.ToLower(string(kind)))
}

// earlyStages are those of a release's upload before the Director lists it.
var earlyStages = []string{"Downloading remote release", "Verifying remote release", "Extracting release", "Verifying manifest"}

// HasListedRelease reports whether an upload has got so far that its release stays listed, even if it fails.
func (p Progress) HasListedRelease() bool {
	return p.Stage != "" && !slices.ContainsFunc(earlyStages, func(stage string) bool { return strings.HasPrefix(p.Stage, stage) })
}

// Archives lists all of a kind.
func (c *Client) Archives(ctx context.Context, kind bosh.UploadKind) ([]Archive, error) {
	if kind == bosh.UploadStemcell {
		return c.stemcells(ctx)
	}
	releases, err := decode[[]struct {
		Name     string `json:"name"`
		Versions []struct {
			Version  string `json:"version"`
			Commit   string `json:"commit_hash"`
			Deployed bool   `json:"currently_deployed"`
		} `json:"release_versions"`
	}](c.call(ctx, c.director, get("/releases")))
	var archives []Archive
	for _, release := range releases {
		for _, version := range release.Versions {
			archives = append(archives, Archive{release.Name, version.Version, version.Commit, version.Deployed})
		}
	}
	return archives, err
}

func (c *Client) stemcells(ctx context.Context) ([]Archive, error) {
	stemcells, err := decode[[]struct {
		Name        string     `json:"name"`
		Version     string     `json:"version"`
		CID         string     `json:"cid"`
		Deployments []struct{} `json:"deployments"`
	}](c.call(ctx, c.director, get("/stemcells")))
	var archives []Archive
	for _, stemcell := range stemcells {
		archives = append(archives, Archive{stemcell.Name, stemcell.Version, stemcell.CID, len(stemcell.Deployments) > 0})
	}
	return mergeCopies(archives), err
}

// mergeCopies makes one of a stemcell that is listed for each of several CPIs, in no fixed order.
func mergeCopies(listed []Archive) (merged []Archive) {
	for _, a := range listed {
		if i := slices.IndexFunc(merged, func(m Archive) bool { return m.Name == a.Name && m.Version == a.Version }); i >= 0 {
			merged[i].Fingerprint, merged[i].InUse = min(merged[i].Fingerprint, a.Fingerprint), merged[i].InUse || a.InUse
		} else {
			merged = append(merged, a)
		}
	}
	return merged
}

type download struct {
	Location string `json:"location"`
	SHA1     string `json:"sha1"`
}

// Upload has the Director download an archive, and returns the task's id.
func (c *Client) Upload(ctx context.Context, kind bosh.UploadKind, location, sha1 string) (int64, error) {
	path := "/releases"
	if kind == bosh.UploadStemcell {
		path = "/stemcells"
	}
	return c.post(ctx, withJSON(http.MethodPost, path, download{location, sha1}))
}

// DeleteArchive posts an unforced deletion, and returns the task's id.
func (c *Client) DeleteArchive(ctx context.Context, kind bosh.UploadKind, name, version string) (int64, error) {
	if version == "" {
		return 0, errors.New("without a version, the Director would delete every one")
	}
	path := "/releases/" + url.PathEscape(name) + "?version=" + url.QueryEscape(version)
	if kind == bosh.UploadStemcell {
		path = "/stemcells/" + url.PathEscape(name) + "/" + url.PathEscape(version)
	}
	return c.post(ctx, request{method: http.MethodDelete, path: path})
}
