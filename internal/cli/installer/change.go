package installer

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/inputs"
	"github.com/trellis-hub/trellis/internal/lookup"
	"github.com/trellis-hub/trellis/internal/platform"
	"github.com/trellis-hub/trellis/internal/view/state"
)

// Change is an Install that the platform has accepted in a dry run.
type Change struct {
	*Install
	platform *platform.Platform
	// before holds nil for an object that is new.
	before, after pair
	// held are the removals that Wait left waiting for approval.
	held []*install.ControllerInstallation
}

type pair struct {
	deployment   *install.ControllerDeployment
	registration *install.ControllerRegistration
}

// Prepare compares an install with what the platform has. It writes nothing.
func (in *Install) Prepare(ctx context.Context, p *platform.Platform) (*Change, error) {
	before, err := findPair(ctx, p, in.deployment.Name)
	if err != nil {
		return nil, err
	}
	if before.registration != nil && before.registration.DeletionTimestamp != nil || before.deployment != nil && before.deployment.DeletionTimestamp != nil {
		return nil, fmt.Errorf("%s is being uninstalled: try again once `trellis uninstall %[1]s --wait` has finished", in.deployment.Name)
	}
	if err := in.keepRelease(ctx, p, before); err != nil {
		return nil, err
	}
	if before.registration != nil {
		// No flag says Always, and it would put an on-demand controller on every shoot.
		in.registration.Spec.Deployment.Policy = before.registration.Spec.Deployment.Policy
	}

	c := &Change{Install: in, platform: p, before: before}
	dryRun := client.NewDryRunClient(p)
	if c.changesForm() {
		c.after.deployment, err = update(ctx, dryRun, in.over(before.deployment))
	} else {
		c.after.deployment, err = apply(ctx, dryRun, in.deployment)
	}
	if err != nil {
		return nil, err
	}
	if c.after.registration, err = apply(ctx, dryRun, in.registration); err != nil {
		return nil, err
	}
	// Only the merged deployment has the resources and overrides of other writers.
	merged := c.exact().Spec
	if in.manifests != nil {
		_, err := in.manifests.Settings(&merged)
		return c, err
	}
	if err := inputs.Validate(inputs.FieldHelm, merged.Helm.HelmSettings, merged.Resources); err != nil {
		return nil, fmt.Errorf("%s %s: %w", kindDeployment, in.deployment.Name, err)
	}
	if len(c.after.deployment.Spec.Helm.Overrides) == 0 {
		if err := in.CheckValues(); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// CheckValues checks the values against a local chart's schema, unless they have placeholders.
func (in *Install) CheckValues() error {
	if in.manifests != nil {
		return in.manifests.CheckPlaceholders()
	}
	if in.archive == nil || in.placeholders {
		return nil
	}
	if err := checkSchema(in.archive, in.deployment.Spec.Helm.Values); err != nil {
		return fmt.Errorf("%s: %w", in.valuesOrigin, err)
	}
	return nil
}

func findPair(ctx context.Context, c client.Reader, name string) (found pair, err error) {
	if found.deployment, err = lookup.Find[install.ControllerDeployment](ctx, c, client.ObjectKey{Name: name}); err != nil {
		return found, err
	}
	found.registration, err = lookup.Find[install.ControllerRegistration](ctx, c, client.ObjectKey{Name: name})
	return found, err
}

// keepRelease fills in what the flags leave out from the deployment that is in
// use, because another namespace or name would uninstall the release, and
// a return to Enforce would undo what somebody is doing in a shoot.
func (in *Install) keepRelease(ctx context.Context, c client.Reader, before pair) (err error) {
	current := before.deployment
	if r := before.registration; r != nil && r.Spec.Deployment.DeploymentRef.Name != in.deployment.Name {
		if current, err = lookup.Find[install.ControllerDeployment](ctx, c, client.ObjectKey{Name: r.Spec.Deployment.DeploymentRef.Name}); err != nil {
			return err
		}
	}
	if current != nil {
		asked, used := in.deployment.Spec.Settings(), current.Spec.Settings()
		asked.Namespace = cmp.Or(asked.Namespace, used.Namespace)
		asked.ReleaseName = cmp.Or(asked.ReleaseName, used.ReleaseName)
		in.deployment.Spec.Repair = cmp.Or(in.deployment.Spec.Repair, current.Spec.Repair)
	}
	return nil
}

// apply is a server-side apply, which keeps the fields of other writers.
func apply[T client.Object](ctx context.Context, c client.Client, object T) (T, error) {
	result := object.DeepCopyObject().(T)
	body, err := json.Marshal(object)
	if err != nil {
		return result, err
	}
	if err := c.Patch(ctx, result, client.RawPatch(types.ApplyPatchType, body), client.ForceOwnership); err != nil {
		return result, fmt.Errorf("writing %s %s: %w", object.GetObjectKind().GroupVersionKind().Kind, object.GetName(), err)
	}
	return result, nil
}

// update has the resourceVersion that was read, so it fails rather than undo a change made since.
func update(ctx context.Context, c client.Client, deployment *install.ControllerDeployment) (*install.ControllerDeployment, error) {
	deployment.ManagedFields = nil
	if err := c.Update(ctx, deployment); err != nil {
		return nil, fmt.Errorf("writing %s %s: %w", kindDeployment, deployment.Name, err)
	}
	return deployment, nil
}

// changesForm is true between a chart, inline manifests and stored ones. An apply
// could leave another writer's form beside ours, which the server refuses.
func (c *Change) changesForm() bool {
	if c.before.deployment == nil {
		return false
	}
	before, asked := c.before.deployment.Spec.Manifests, c.deployment.Spec.Manifests
	if before == nil || asked == nil {
		return before != asked
	}
	return (before.Digest == "") != (asked.Digest == "")
}

// exact returns the deployment after the apply, with each field that has a flag
// just as it was asked for. An apply alone would keep another writer's url beside
// our digest, and that writer's keys among our values.
func (c *Change) exact() *install.ControllerDeployment { return c.over(c.after.deployment) }

// over returns a copy of a deployment in which the fields that have flags are the install's.
func (in *Install) over(base *install.ControllerDeployment) *install.ControllerDeployment {
	result, asked := base.DeepCopy(), in.deployment.Spec.DeepCopy()
	settings, flags := *result.Spec.Settings(), asked.Settings()
	settings.Namespace, settings.ReleaseName = cmp.Or(flags.Namespace, settings.Namespace), cmp.Or(flags.ReleaseName, settings.ReleaseName)
	settings.HookTimeout, settings.Patches = flags.HookTimeout, flags.Patches
	if asked.Manifests != nil || !sameJSON(settings.Values, flags.Values) {
		settings.Values = flags.Values
	}
	result.Spec.Helm, result.Spec.Manifests, result.Spec.Conduct = asked.Helm, asked.Manifests, asked.Conduct
	result.Spec.Resources = withResources(result.Spec.Resources, asked.Resources)
	*result.Spec.Settings() = settings
	return result
}

func sameJSON(a, b *apiextensionsv1.JSON) bool {
	decode := func(value *apiextensionsv1.JSON) map[string]any {
		tree := map[string]any{}
		if value != nil {
			decoder := json.NewDecoder(bytes.NewReader(value.Raw))
			decoder.UseNumber()
			_ = decoder.Decode(&tree) // The server has accepted both as objects.
		}
		return tree
	}
	return reflect.DeepEqual(decode(a), decode(b))
}

func (c *Change) deploymentChanges() bool {
	return c.before.deployment == nil || !equality.Semantic.DeepEqual(c.before.deployment.Spec, c.exact().Spec)
}

func (c *Change) registrationChanges() bool {
	before, after := c.before.registration, c.after.registration
	return before == nil || !equality.Semantic.DeepEqual(before.Spec, after.Spec) ||
		before.Annotations[common.AnnotationPaused] != after.Annotations[common.AnnotationPaused]
}

func (c *Change) selectorChanges() bool {
	return c.before.registration != nil &&
		state.SelectorText(c.before.registration.Spec.Deployment.ShootSelector) != state.SelectorText(c.registration.Spec.Deployment.ShootSelector)
}

func (c *Change) paceChanges() bool {
	return c.before.registration != nil && !equality.Semantic.DeepEqual(c.before.registration.Spec.Rollout, c.after.registration.Spec.Rollout)
}

// Outcome is "created", "updated" or "unchanged".
func (c *Change) Outcome() string {
	switch {
	case c.before.registration == nil:
		return "created"
	case c.deploymentChanges() || c.registrationChanges():
		return "updated"
	}
	return "unchanged"
}

// Chart describes the chart or the manifests in a few words.
func (in *Install) Chart() string {
	if m := in.manifests; m != nil {
		return fmt.Sprintf("%s %s, with %s", m.Archive.Name, m.Archive.Version, display.Count(m.Objects, "object"))
	}
	if in.archive != nil {
		return in.archive.Name + " " + in.archive.Version
	}
	source := in.deployment.Spec.Helm.Chart
	// A query may hold a token.
	location, _, _ := strings.Cut(source.URL, "?")
	return strings.TrimSpace(location + " " + source.Version)
}
