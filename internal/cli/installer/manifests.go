package installer

import (
	"fmt"
	"io"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/manifests"
	"github.com/trellis-hub/trellis/internal/yamlfile"
)

func (in *Install) readManifests(o Options, stdin io.Reader) (_ *install.ManifestDeployment, err error) {
	name := yamlfile.Name(o.Chart.Location)
	if len(o.ValuesFiles)+len(o.Set)+len(o.SetString) > 0 {
		return nil, fmt.Errorf("%s is not a chart, so it has no values for -f or --set: write placeholders such as ${shoot.name} into the objects, or use --patch", name)
	}
	if o.Chart != (ChartOptions{Location: o.Chart.Location}) {
		return nil, fmt.Errorf("%s is not a chart, so it takes none of --version, --digest, --chart-secret, --ca-secret and --plain-http", name)
	}
	if in.manifests, err = manifests.Read(o.Chart.Location, stdin); err != nil {
		return nil, err
	}
	if in.manifests.Inline != "" {
		return &install.ManifestDeployment{YAML: in.manifests.Inline}, nil
	}
	in.archive = in.manifests.Archive
	return &install.ManifestDeployment{Digest: in.archive.Digest}, nil
}

// SecretNote says that Objects holds the data of one of the user's Secrets. Otherwise it is empty.
func (in *Install) SecretNote() string {
	if in.manifests == nil || in.manifests.Secret == "" {
		return ""
	}
	return "The printed Secrets hold the data of " + in.manifests.Secret + ". Before this goes into Git, write ${resources.NAME.KEY} in its place."
}

func (c *Change) manifestNotes() (notes []string) {
	// kubectl has put such objects elsewhere, so they would be made a second time.
	if spec := &c.deployment.Spec; c.manifests != nil && spec.Adopt && spec.Settings().Namespace == "" {
		release := demand.ReleaseOf(c.registration.Name, *spec.Settings())
		notes = append(notes, "Objects that name no namespace are looked for in "+release.Namespace+". If kubectl has put them elsewhere, give --release-namespace.")
	}
	if before := c.before.deployment; before != nil && (before.Spec.Manifests == nil) != (c.manifests == nil) {
		notes = append(notes, "This switches between a chart and manifests. Objects that only the old one has are removed; `trellis plan` lists them.")
	}
	return notes
}
