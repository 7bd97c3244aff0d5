package bosh

import (
	"cmp"
	"slices"
)

const latest = "latest"

// plan is a manifest that has been checked against the Director's state.
type plan struct {
	manifest
	state      *state
	deployment *deployment
	cloud      *cloud
	// releases is keyed by name, stemcells by alias.
	releases, stemcells map[string]Archive
	groups              []*group
	providers           []provider
}

// build leaves what it has resolved in the plan, even if it fails later.
func (p *plan) build(in input) (err error) {
	if p.manifest, err = decode[manifest](in.Manifest); err != nil {
		return err
	}
	if p.cloud, err = mergeClouds(in.CloudConfigs); err != nil {
		return err
	}
	return inTurn(p.checkUpdate, p.checkVariables, p.resolveReleases, p.resolveGroups, p.resolveStemcells, p.resolveLinks, p.placeInstances)
}

func (p *plan) checkUpdate() error {
	if p.Update == nil {
		return missing("update")
	}
	return p.Update.check()
}

func (p *plan) resolveReleases() error {
	if p.Releases == nil {
		return missing("releases")
	}
	if name, found := duplicate(p.Releases, func(r releaseSpec) string { return r.Name }); found {
		return fail(codeDuplicateRelease, "Duplicate release name '%s'", name)
	}
	p.releases = map[string]Archive{}
	for _, spec := range p.Releases {
		if spec.Version == "" {
			return missing("version")
		}
		version := string(spec.Version)
		if versions, _ := p.state.versionsOf(spec.Name); version == latest && len(versions) > 0 {
			version = versions[len(versions)-1].Version
		}
		release, err := p.state.release(spec.Name, version)
		if err != nil {
			return err
		}
		p.releases[spec.Name] = release
	}
	return nil
}

func (p *plan) resolveStemcells() error {
	if len(p.Stemcells) == 0 {
		return fail(codeNoStemcells, "'stemcells' needs to be specified")
	}
	if alias, found := duplicate(p.Stemcells, func(s stemcellSpec) string { return s.Alias }); found {
		return fail(codeStemcellAliasTaken, "Duplicate stemcell alias '%s'", alias)
	}
	p.stemcells = map[string]Archive{}
	for _, spec := range p.Stemcells {
		stemcell, err := p.state.stemcell(spec)
		if err != nil {
			return err
		}
		p.stemcells[spec.Alias] = stemcell
	}
	return nil
}

func (s *state) stemcell(spec stemcellSpec) (Archive, error) {
	switch {
	case spec.Alias == "":
		return Archive{}, missing("alias")
	case spec.Version == "":
		return Archive{}, missing("version")
	case cmp.Or(spec.Name, spec.OS) == "":
		return Archive{}, missing("os' or 'name")
	}
	for _, a := range slices.Backward(inOrder(s.Stemcells)) {
		if (a.Name == spec.Name || spec.Name == "" && a.os() == spec.OS) && (a.Version == string(spec.Version) || spec.Version == latest) {
			return a, nil
		}
	}
	if spec.Name == "" {
		return Archive{}, fail(codeStemcellNotFound, "Stemcell version '%s' for OS '%s' doesn't exist", spec.Version, spec.OS)
	}
	return Archive{}, fail(codeStemcellNotFound, "Stemcell '%s/%s' doesn't exist", spec.Name, spec.Version)
}

func (p *plan) resolveGroups() error {
	if name, found := duplicate(p.Groups, func(g groupSpec) string { return canonical(g.Name) }); found {
		return fail(codeDuplicateGroup, "Invalid instance group name '%s', canonical name already taken", name)
	}
	for _, spec := range p.Groups {
		g := &group{groupSpec: spec, plan: p}
		if err := g.resolve(); err != nil {
			return err
		}
		p.groups = append(p.groups, g)
	}
	return nil
}

// withArchives adds archives to a list of references, each once.
func withArchives(references []reference, archives map[string]Archive) []reference {
	for _, a := range inOrder(archives) {
		if r := (reference{a.Name, a.Version}); !slices.Contains(references, r) {
			references = append(references, r)
		}
	}
	return references
}
