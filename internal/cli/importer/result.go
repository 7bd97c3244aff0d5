package importer

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/charts"
	"github.com/trellis-hub/trellis/internal/chartstore"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/lookup"
	"github.com/trellis-hub/trellis/internal/shell"
	"github.com/trellis-hub/trellis/internal/values"
)

// Result is what an import has found.
type Result struct {
	// Objects are for Git: stored charts, deployments and registrations.
	Objects []client.Object
	// Secrets hold the values that are not.
	Secrets                 []*corev1.Secret
	Notes                   *Notes
	Releases, Registrations int

	privateCharts []*charts.Archive
	edits         map[string]*edit
}

// edit is what a Shoot lacks, as a merge patch.
type edit struct {
	shoot *fleet.Shoot
	patch map[string]any
}

func (r *Result) editShoot(shoot *fleet.Shoot, n naming, registration string, vars map[string]any) {
	add := func(value map[string]any, path ...string) {
		for _, key := range slices.Backward(path) {
			value = map[string]any{key: value}
		}
		if r.edits[nameOf(shoot)] == nil {
			r.edits[nameOf(shoot)] = &edit{shoot: shoot}
		}
		e := r.edits[nameOf(shoot)]
		e.patch = values.Merge(e.patch, value)
	}
	if shoot.Labels[n.key] == "" {
		add(map[string]any{n.key: n.value(shoot)}, "metadata", "labels")
	}
	if len(vars) > 0 {
		add(vars, "spec", "vars", varsRoot, registration)
	}
}

// Commands give the Shoots the labels and vars that the objects rely on.
func (r *Result) Commands() (commands []string) {
	for _, name := range slices.Sorted(maps.Keys(r.edits)) {
		e := r.edits[name]
		commands = append(commands, shell.Join("kubectl", "patch", "shoots."+fleet.GroupVersion.Group, e.shoot.Name, "-n", e.shoot.Namespace, "--type", "merge", "-p", string(encode(e.patch))))
	}
	return commands
}

// Private returns the objects that the platform needs and Git must not have.
func (r *Result) Private() (objects []client.Object) {
	for _, secret := range r.Secrets {
		objects = append(objects, secret)
	}
	for _, archive := range r.privateCharts {
		for _, chunk := range chartstore.Secrets(archive, common.HubNamespace) {
			objects = append(objects, chunk)
		}
	}
	return objects
}

// Print writes Objects, all or none.
func (r *Result) Print(out io.Writer, format display.Format) error {
	for _, object := range r.Objects {
		if _, err := toYAML(object); err != nil && format != display.JSON {
			return fmt.Errorf("deployment %s: %w: use -o json", object.GetName(), err)
		}
	}
	return format.Objects(out, r.Objects...)
}

// Prepare stores the private objects and edits the Shoots. It overwrites no Secret: an earlier import's objects may be waiting for review.
func (r *Result) Prepare(ctx context.Context, c client.Client) error {
	var missing []*corev1.Secret
	for _, secret := range r.Secrets {
		switch there, err := lookup.Find[corev1.Secret](ctx, c, client.ObjectKeyFromObject(secret)); {
		case err != nil:
			return fmt.Errorf("reading Secret %s/%s: %w", secret.Namespace, secret.Name, err)
		case there == nil:
			missing = append(missing, secret)
		case !maps.EqualFunc(there.Data, secret.Data, bytes.Equal):
			return fmt.Errorf("the Secret %s/%s exists with other content: apply the import that made it first, or run `kubectl delete secret %[2]s -n %[1]s` if nothing needs it", secret.Namespace, secret.Name)
		}
	}
	for _, secret := range missing {
		if err := c.Create(ctx, secret.DeepCopy()); err != nil {
			return fmt.Errorf("writing Secret %s/%s: %w", secret.Namespace, secret.Name, err)
		}
	}
	for _, archive := range r.privateCharts {
		if err := chartstore.New(c, common.HubNamespace).Put(ctx, archive); err != nil {
			return err
		}
	}
	for name, e := range r.edits {
		if err := c.Patch(ctx, e.shoot.DeepCopy(), client.RawPatch(types.MergePatchType, encode(e.patch))); err != nil {
			return fmt.Errorf("writing Shoot %s: %w", name, err)
		}
	}
	return nil
}
