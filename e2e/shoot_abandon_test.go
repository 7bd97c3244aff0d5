//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

func TestAbandonOverridesEveryPause(t *testing.T) {
	a := sharedAddon(t, "abandoned")
	// It has no cluster, and as a tenant's it is out of reach of the other tests' installs.
	shoot := harness.Named[fleet.Shoot](harness.Namespace, a.name)
	shoot.Labels = map[string]string{"name": a.name}
	harness.Check(t, yaml.Unmarshal([]byte(`{trust: Tenant, deletionPolicy: Uninstall, connection: {kubeconfig: {secretRef: {name: abandoned, key: kubeconfig}}}}`), &shoot.Spec))
	harness.Check(t, a.Platform.Create(t.Context(), shoot))
	a.selector = "name=" + a.name
	a.submit(a.chart("1.0.0", nil)).Must(t)
	harness.Check(t, a.Platform.Patch(t.Context(), a.registration(), client.RawPatch(client.Merge.Type(), []byte(`{"spec":{"deployment":{"trust":["Tenant"]}}}`))))

	d := depot{a.Fleet, harness.Namespace}
	backups := []client.Object{d.entry(t, a.name, a.name, a.name, ""), d.bucket(t, a.name, a.name, "")}
	held := slices.Clone(backups)
	harness.Eventually(t, func() error {
		found := installationsOfShoot(t, a.Fleet, shoot)
		if len(found) != 1 {
			return fmt.Errorf("the Shoot has %d installations", len(found))
		}
		held = append(held, &found[0])
		return nil
	})
	for _, object := range held {
		harness.Eventually(t, func() error {
			if err := a.Platform.Refresh(t, object); err != nil || slices.Contains(object.GetFinalizers(), common.Finalizer) {
				return err
			}
			return fmt.Errorf("%T has no finalizer yet", object)
		})
		a.Platform.Annotate(t, object, common.AnnotationPaused, "true")
	}
	for _, object := range append(backups, shoot) {
		harness.Check(t, a.Platform.Delete(t.Context(), object))
	}
	harness.Eventually(t, func() error {
		if message := a.AwaitNotReady(t, shoot, "RemovingInstallations").Message; !strings.Contains(message, "Paused") {
			return fmt.Errorf("the Shoot does not name its installation's pause: %s", message)
		}
		return nil
	})

	a.Platform.Annotate(t, shoot, common.AnnotationPaused, "true")
	a.Platform.Annotate(t, shoot, fleet.AnnotationAbandon, "true")
	for _, object := range append(held, shoot) {
		a.Platform.AwaitGone(t, object)
	}
	a.uninstall()
}
