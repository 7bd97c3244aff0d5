package installer

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/Masterminds/semver/v3"
	helmcommon "helm.sh/helm/v4/pkg/chart/common/util"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/charts"
	"github.com/trellis-hub/trellis/internal/manifests"
	"github.com/trellis-hub/trellis/internal/values"
)

// ChartOptions say which chart is installed.
type ChartOptions struct {
	// Location is a folder, an archive, a URL, or a name in Repo. It can also be that of manifests.
	Location string
	Repo     string
	Version  string
	Digest   string
	// Secret and CASecret name Secrets in the hub's namespace.
	Secret, CASecret string
	PlainHTTP        bool
}

func (o ChartOptions) isRemote() bool { return o.Repo != "" || strings.Contains(o.Location, "://") }

// resolve returns an archive only for a local chart.
func (o ChartOptions) resolve() (install.ChartSource, *charts.Archive, error) {
	if o.Digest != "" && !charts.IsDigest(o.Digest) {
		return install.ChartSource{}, nil, fmt.Errorf("--digest %q is not sha256: and 64 hexadecimal digits", o.Digest)
	}
	if o.isRemote() {
		source, err := o.remote()
		return source, nil, err
	}
	archive, err := o.local()
	if err != nil {
		return install.ChartSource{}, nil, err
	}
	return install.ChartSource{Digest: archive.Digest}, archive, nil
}

func (o ChartOptions) remote() (install.ChartSource, error) {
	source := install.ChartSource{URL: o.Location, Version: o.Version, Digest: o.Digest, SecretRef: reference(o.Secret), CASecretRef: reference(o.CASecret)}
	if o.Repo != "" {
		if strings.ContainsAny(o.Location, "/:") {
			return source, errors.New("with --repo, CHART is only the chart's name in that repository")
		}
		source.URL = strings.TrimRight(o.Repo, "/") + "/" + o.Location
	}
	if err := charts.ValidateURL(source.URL); err != nil {
		return source, err
	}
	if location, _, _ := strings.Cut(o.Location, "?"); o.Repo == "" && strings.HasPrefix(location, "http") && manifests.IsFileName(location) {
		return source, errors.New("manifests are not fetched from an address: download the file, and give its path")
	}
	if o.PlainHTTP {
		if !strings.HasPrefix(source.URL, "oci://") {
			return source, errors.New("--plain-http is for oci:// charts: for a repository without TLS, write http://")
		}
		source.RegistryProtocol = install.RegistryHTTP
	}
	return source, nil
}

func (o ChartOptions) local() (*charts.Archive, error) {
	if o.Secret != "" || o.CASecret != "" || o.PlainHTTP {
		return nil, fmt.Errorf("--chart-secret, --ca-secret and --plain-http are for remote charts, and %s is a local path", o.Location)
	}
	archive, err := charts.Pack(o.Location)
	if missing, ok := errors.AsType[*fs.PathError](err); ok && missing.Path == o.Location && errors.Is(err, fs.ErrNotExist) {
		if manifests.IsFileName(o.Location) {
			return nil, fmt.Errorf("%s: no such file", o.Location)
		}
		return nil, fmt.Errorf("%s: no such folder or archive; for a remote chart, give oci://HOST/PATH/CHART, https://REPOSITORY/CHART or --repo URL (the aliases of `helm repo add` are not read)", o.Location)
	}
	if err != nil {
		return nil, err
	}
	if o.Digest != "" && o.Digest != archive.Digest {
		return nil, fmt.Errorf("%s has the digest %s, not that of --digest", o.Location, archive.Digest)
	}
	if o.Version != "" && !inRange(archive.Version, o.Version) {
		return nil, fmt.Errorf("%s has the version %s, which does not match --version %q", o.Location, archive.Version, o.Version)
	}
	return archive, nil
}

func inRange(version, allowed string) bool {
	constraints, err := semver.NewConstraint(allowed)
	if err != nil {
		return false
	}
	parsed, err := semver.NewVersion(version)
	return err == nil && constraints.Check(parsed)
}

// floats reports whether a source could mean another chart tomorrow.
func floats(source install.ChartSource) bool {
	location, _, _ := strings.Cut(source.URL, "?")
	name := path.Base(location)
	if source.Digest != "" || strings.Contains(name, "@") || charts.IsArchiveName(name) {
		return false
	}
	version := source.Version
	if _, tag, ok := strings.Cut(name, ":"); ok {
		version = tag
	}
	_, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v"))
	return err != nil
}

// checkSchema checks values as Helm will. They must be the same for every shoot.
func checkSchema(archive *charts.Archive, given *apiextensionsv1.JSON) error {
	var raw []byte
	if given != nil {
		raw = given.Raw
	}
	parsed, err := values.Parse(raw)
	if err != nil {
		return err
	}
	// This unescapes $${…}, the only change that Expand makes without placeholders.
	if parsed, err = values.Expand(parsed, values.Inputs{}); err != nil {
		return err
	}
	loaded, err := charts.Load(archive)
	if err != nil {
		return err
	}
	chart := loaded.Chart()
	if err := chartutil.ProcessDependencies(chart, parsed); err != nil {
		return fmt.Errorf("chart %s: %w", archive.Name, err)
	}
	all, err := helmcommon.CoalesceValues(chart, parsed)
	if err != nil {
		return fmt.Errorf("chart %s: %w", archive.Name, err)
	}
	if err := helmcommon.ValidateAgainstSchema(chart, all); err != nil {
		return fmt.Errorf("refused by the values.schema.json of %w", err)
	}
	return nil
}

func reference(name string) *common.Reference {
	if name == "" {
		return nil
	}
	return &common.Reference{Name: name}
}
