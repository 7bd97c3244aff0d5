// Package installer is what `trellis install` and `trellis uninstall` do: it
// writes a ControllerDeployment and a ControllerRegistration, and follows the hub's work on them.
package installer

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/charts"
	"github.com/trellis-hub/trellis/internal/chartstore"
	"github.com/trellis-hub/trellis/internal/manifests"
	"github.com/trellis-hub/trellis/internal/values"
)

// Options are the arguments and flags of `trellis install`.
type Options struct {
	Name  string
	Chart ChartOptions

	ValuesFiles, Set, SetString []string
	PatchFiles, Resources       []string

	Adopt bool
	// Repair, if empty, stays as it is.
	Repair install.RepairPolicy

	// Selector is nil for every shoot.
	Selector *string
	// ReleaseNamespace and ReleaseName, if empty, stay as they are.
	ReleaseNamespace, ReleaseName string
	HookTimeout                   time.Duration

	// MaxUnavailable and ProgressDeadline are nil if their flags are left out.
	MaxUnavailable   *string
	ProgressDeadline *time.Duration
}

// Install is what a command line asks for, checked as far as is possible without a cluster.
type Install struct {
	deployment   *install.ControllerDeployment
	registration *install.ControllerRegistration
	// archive is nil for a chart that the hub fetches, and for manifests that fit into the spec.
	archive *charts.Archive
	// manifests is nil for a chart.
	manifests *manifests.Local
	// placeholders is true if the values differ from shoot to shoot.
	placeholders bool
	valuesOrigin string
}

// New reads the chart and its values, or the manifests. It contacts no server.
func New(o Options, stdin io.Reader) (*Install, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	selector, err := parseSelector(o.Selector)
	if err != nil {
		return nil, err
	}
	policy, err := o.rolloutPolicy()
	if err != nil {
		return nil, err
	}
	in := &Install{valuesOrigin: o.valuesOrigin()}
	spec, err := in.readSource(o, stdin)
	if err != nil {
		return nil, err
	}
	if spec.Resources, err = parseResources(o.Resources); err != nil {
		return nil, err
	}
	spec.Conduct = install.Conduct{Adopt: o.Adopt, Repair: o.Repair}
	settings := spec.Settings()
	settings.Namespace, settings.ReleaseName = o.ReleaseNamespace, o.ReleaseName
	if o.HookTimeout != 0 {
		settings.HookTimeout = &metav1.Duration{Duration: o.HookTimeout}
	}
	if settings.Patches, err = readPatches(o.PatchFiles, stdin); err != nil {
		return nil, err
	}
	in.deployment = &install.ControllerDeployment{
		TypeMeta:   metav1.TypeMeta{APIVersion: install.GroupVersion.String(), Kind: kindDeployment},
		ObjectMeta: metav1.ObjectMeta{Name: o.Name},
		Spec:       spec,
	}
	in.registration = &install.ControllerRegistration{
		TypeMeta:   metav1.TypeMeta{APIVersion: install.GroupVersion.String(), Kind: install.KindControllerRegistration},
		ObjectMeta: metav1.ObjectMeta{Name: o.Name},
		Spec: install.ControllerRegistrationSpec{Deployment: install.RegistrationDeployment{
			DeploymentRef: common.Reference{Name: o.Name}, Policy: install.PolicyAlways, ShootSelector: selector,
		}, Rollout: policy},
	}
	return in, nil
}

func (in *Install) readSource(o Options, stdin io.Reader) (spec install.ControllerDeploymentSpec, err error) {
	if !o.Chart.isRemote() && manifests.IsAt(o.Chart.Location) {
		spec.Manifests, err = in.readManifests(o, stdin)
		return spec, err
	}
	if spec.Helm.Chart, in.archive, err = o.Chart.resolve(); err == nil {
		spec.Helm.Values, in.placeholders, err = o.readValues(stdin)
	}
	return spec, err
}

const kindDeployment = "ControllerDeployment"

// Objects returns all that an install writes, in order.
func (in *Install) Objects() []client.Object {
	var objects []client.Object
	if in.archive != nil {
		for _, secret := range chartstore.Secrets(in.archive, common.HubNamespace) {
			objects = append(objects, secret)
		}
	}
	return append(objects, in.deployment, in.registration)
}

func (o *Options) check() error {
	if len(o.Name) > validation.DNS1123LabelMaxLength || len(validation.IsDNS1123Subdomain(o.Name)) > 0 {
		return fmt.Errorf("the name %q is not valid: use at most 63 lower-case letters, digits, dashes and dots, with a letter or digit at each end", o.Name)
	}
	if o.ReleaseNamespace != "" {
		if problems := validation.IsDNS1123Label(o.ReleaseNamespace); len(problems) > 0 {
			return fmt.Errorf("--release-namespace %q: %s", o.ReleaseNamespace, strings.Join(problems, "; "))
		}
	}
	if o.ReleaseName != "" && chartutil.ValidateReleaseName(o.ReleaseName) != nil {
		return fmt.Errorf("--release-name %q is not valid: use at most 53 lower-case letters, digits, dashes and dots, with a letter or digit at each end", o.ReleaseName)
	}
	if o.HookTimeout != 0 && (o.HookTimeout < time.Second || o.HookTimeout > 24*time.Hour) {
		return errors.New("--hook-timeout must be between 1s and 24h")
	}
	files := slices.Concat([]string{o.Chart.Location}, o.ValuesFiles, o.PatchFiles)
	if first := slices.Index(files, "-"); first >= 0 && slices.Contains(files[first+1:], "-") {
		return errors.New("standard input can be read only once: give - for one file")
	}
	return nil
}

func (o *Options) readValues(stdin io.Reader) (_ *apiextensionsv1.JSON, placeholders bool, _ error) {
	merged, err := values.FromFlags(o.ValuesFiles, o.Set, o.SetString, stdin)
	if err != nil || len(merged) == 0 {
		return nil, false, err
	}
	references, err := values.References(merged)
	if err != nil {
		return nil, false, fmt.Errorf("%s: %w", o.valuesOrigin(), err)
	}
	raw, err := json.Marshal(merged)
	return &apiextensionsv1.JSON{Raw: raw}, len(references) > 0, err
}

func (o *Options) valuesOrigin() string {
	origins := append([]string{}, o.ValuesFiles...)
	if len(o.Set)+len(o.SetString) > 0 {
		origins = append(origins, "--set")
	}
	if len(origins) == 0 {
		return "the chart's default values"
	}
	return "the values from " + strings.Join(origins, ", ")
}
