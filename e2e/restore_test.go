//go:build e2e

package e2e

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

// The commands are those of the manual's page.
func TestRestoreIntoAnEmptyCluster(t *testing.T) {
	t.Parallel()
	old, empty := harness.Private(t, harness.Options{Shoots: 2}), harness.Private(t, harness.Options{HubStopped: true})
	page, err := os.ReadFile("../docs/upgrading.md")
	harness.Check(t, err)
	scripts, folder := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(string(page), -1), t.TempDir()

	steady, reverted := addonOn(t, old, "steady"), addonOn(t, old, "reverted")
	steady.selector = "env"
	steady.hubSecret("api", map[string]string{"token": "secret"})
	steady.install(steady.chart("1.0.0", chartTree{"templates/password.yaml": randomPassword, "templates/app.yaml": workloadTemplate + hookTemplate("post-install", "run:1", "")}))
	steady.patchDeployment(`{resources: [{name: api, resourceRef: {kind: Secret, name: api}}], helm: {values: {message: "${resources.api.token} of ${shoot.name}"}}}`)
	steady.awaitRollout()
	chart := reverted.chart("1.0.0", chartTree{"templates/app.yaml": workloadTemplate})
	reverted.install(chart)
	reverted.try(chart, "--set", "image=app:broken").MustFail(t)
	reverted.awaitHistory(reverted.shoot, "1 superseded, 2 superseded, 3 deployed")
	old.AwaitReady(t, reverted.installation(reverted.shoot))
	request := viewRequest("reader", "shoot-1")
	holder := grantAccess(t, old, request)
	applyClass(t, old, "dev", `source: {pool: {shootSelector: {matchLabels: {name: shoot-2}}}}, access: {clusterRoles: [view]}`)
	claim := harness.Named[fleet.ShootClaim](harness.Namespace, "app")
	claim.Spec.ClassName = "dev"
	harness.Check(t, old.Platform.Create(t.Context(), claim))
	old.AwaitReady(t, claim)
	access := harness.Named[fleet.AccessClaim](harness.Namespace, "reader")
	access.Spec = fleet.AccessClaimSpec{ShootClaimRef: common.Reference{Name: claim.Name}, ClusterRole: "view"}
	harness.Check(t, old.Platform.Create(t.Context(), access))
	old.AwaitReady(t, access)

	old.Platform.Shell(t, folder, scripts[0][1]).Must(t)
	old.Hub.Kill()
	before := []int{len(old.Shoots[0].HubWrites(t)), len(old.Shoots[1].HubWrites(t))}
	// The harness has installed the hub's chart, and with it the namespace, but has started no hub.
	empty.Platform.Shell(t, folder, strings.NewReplacer("BACKUP-FOLDER", folder, "trellis crds", harness.Binary(t)+" crds", "kubectl create namespace "+common.HubNamespace, "").Replace(scripts[1][1])).Must(t)
	empty.Hub.Start(t)

	steady.Fleet, reverted.Fleet = empty, empty
	steady.awaitRollout()
	for _, object := range []harness.Object{request, claim, access, reverted.installation(reverted.shoot)} {
		was := object.GetUID()
		if empty.AwaitReady(t, object); object.GetUID() == was {
			t.Errorf("%s has its old UID", object.GetName())
		}
	}
	empty.AwaitNotReady(t, reverted.registration(), "RolledBack")
	reverted.awaitPass(reverted.shoot)
	holder.awaitWorks(t)
	for i, shoot := range old.Shoots {
		steady.awaitPass(shoot)
		for _, write := range shoot.HubWrites(t)[before[i]:] {
			isRepair := write.Resource == "events" || write.Resource == "configmaps" && write.Verb == "patch"
			if !isRepair && write.Subresource != "token" {
				t.Errorf("%s: %s", shoot.Name, write)
			}
		}
	}
	for _, write := range empty.Platform.HubWrites(t) {
		if strings.HasPrefix(write.Verb, "delete") || write.Verb == "create" && slices.Contains([]string{"controllerinstallations", "shootbindings", "accessrequests"}, write.Resource) {
			t.Errorf("on the platform: %s", write)
		}
	}

	harness.Check(t, empty.Platform.Delete(t.Context(), request))
	holder.awaitRefused(t)
	steady.patchDeployment("{helm: {values: {message: later}}}")
	steady.awaitMessage(steady.shoot, "later")
}
