//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

func demandOffAndOn(m *market) {
	t := m.t
	responder := harness.Respond(t, m.one, "flip")
	m.offer("flip", listing{serves: []string{"Extension/flip"}})
	installation, object := m.slot("shoot-1", "flip"), m.extension("flip")
	awaitWorking := func() {
		t.Helper()
		m.Await(t, m.shoot("shoot-1"), fleet.ConditionExtensionsReady, metav1.ConditionTrue, "")
		m.AwaitReady(t, installation)
		m.wantStaying(m.one, m.config("flip"))
	}
	m.ask("shoot-1", "flip")
	awaitWorking()

	// On again while the controller is still finalizing its object.
	responder.Hold()
	m.ask("shoot-1", "-flip")
	m.awaitDeleting(m.one, object)
	m.awaitReasons(installation)
	m.ask("shoot-1", "flip")
	m.awaitReasons(installation, "the shoot's spec.extensions asks for Extension/flip")
	responder.Release()
	m.awaitSuccessor(m.one, object)
	awaitWorking()

	// On again while the installation is being deleted.
	unpin := m.pin(installation)
	m.ask("shoot-1", "-flip")
	m.awaitDeleting(m.Platform, installation)
	m.ask("shoot-1", "flip")
	m.awaitObstacle("shoot-1", "Removing")
	m.one.AwaitGone(t, m.config("flip"))
	unpin()
	m.awaitSuccessor(m.Platform, installation)
	awaitWorking()

	m.ask("shoot-1")
	m.Platform.AwaitGone(t, installation)
}

func demandAlwaysDeleted(m *market) {
	t := m.t
	m.offer("gone", listing{always: "gone: in"})
	m.offer("witness", listing{always: "gone: in"})
	m.patch("shoot-1", "metadata: {labels: {gone: in}}")
	m.awaitCounts("gone", install.ShootCounts{Wanted: 1, Ready: 1})

	unpin := m.pin(m.slot("shoot-1", "gone"))
	deleteApproved(t, m.Fleet, "gone")
	m.one.AwaitGone(t, m.config("gone"))
	m.patch("shoot-2", "metadata: {labels: {gone: in}}")
	m.AwaitReady(t, m.slot("shoot-2", "witness"))
	m.wantAbsent(m.Platform, m.slot("shoot-2", "gone"))
	m.why("shoot-2", "gone: the registration is being deleted")

	unpin()
	m.Platform.AwaitGone(t, m.registration("gone"))
	m.wantAbsent(m.Platform, m.slot("shoot-1", "gone"))
	m.withdraw("witness")
}

func demandHandover(m *market) {
	t := m.t
	for _, track := range []string{"old", "new"} {
		m.offer("cni-"+track, listing{serves: []string{"Network/cni"}, selector: "track: " + track, helm: "namespace: cni, releaseName: cni, values: {message: " + track + "}"})
	}
	m.patch("shoot-1", "metadata: {labels: {track: old}}\nspec: {networking: {type: cni}}")
	installation, config := m.slot("shoot-1", "cni"), m.config("cni")
	m.awaitCounts("cni-old", install.ShootCounts{Wanted: 1, Ready: 1})
	m.wantStaying(m.Platform, installation)
	m.wantStaying(m.one, config)

	m.patch("shoot-1", "metadata: {labels: {track: new}}")
	m.awaitCounts("cni-new", install.ShootCounts{Wanted: 1, Ready: 1})
	m.awaitCounts("cni-old", install.ShootCounts{})
	m.wantStaying(m.Platform, installation)
	m.wantStaying(m.one, config)
	m.wantRevisions(m.one, "cni", 2)
	if config.Data["message"] != "new" || installation.Spec.Source.Name != "cni-new" || installation.Labels[install.LabelSource] != "cni-new" {
		t.Errorf("the release has %v, and the installation %+v with %v", config.Data, installation.Spec.Source, installation.Labels)
	}
	m.patch("shoot-1", "spec: {networking: null}")
	m.Platform.AwaitGone(t, installation)
}

func demandLabelInValues(m *market) {
	t := m.t
	m.offer("where", listing{always: "env: prod", helm: `values: {message: "${shoot.labels.region}"}`})
	m.awaitCounts("where", install.ShootCounts{Wanted: 2, Ready: 2})

	// The hub sees these in order, so the upgrade shows that it is past the first two.
	m.Platform.Annotate(t, m.shoot("shoot-2"), "example.org/note", "unrelated")
	m.Platform.Annotate(t, m.shoot("shoot-1"), "example.org/note", "unrelated")
	m.patch("shoot-1", "metadata: {labels: {region: ap}}")
	m.awaitMessage(m.one, "where", "ap")
	m.awaitCounts("where", install.ShootCounts{Wanted: 2, Ready: 2})
	m.wantRevisions(m.one, "where", 2)
	m.wantRevisions(m.Shoots[1], "where", 1)
	m.withdraw("where")
}

func demandReferencedSecret(m *market) {
	t := m.t
	secret := harness.Named[corev1.Secret](common.HubNamespace, "tls")
	secret.StringData = map[string]string{"tls.crt": "first-cert", "api-key": "first-key"}
	harness.Check(t, m.Platform.Create(t.Context(), secret))
	m.offer("edge", listing{
		always: "env: prod", helm: `values: {message: "${resources.tls.tls.crt} ${resources.tls.api-key}"}`,
		spec: "resources: [{name: tls, resourceRef: {kind: Secret, name: tls}}]",
	})
	awaitAll := func(message string) {
		t.Helper()
		for _, cluster := range m.Shoots {
			m.awaitMessage(cluster, "edge", message)
			m.AwaitReady(t, m.slot(cluster.Name, "edge"))
		}
	}
	awaitAll("first-cert first-key")
	m.Platform.Edit(t, secret, func() { secret.Data["tls.crt"] = []byte("second-cert") })
	awaitAll("second-cert first-key")
	m.Platform.Edit(t, secret, func() { secret.Data["api-key"] = []byte("second-key") })
	awaitAll("second-cert second-key")

	harness.Check(t, m.Platform.Delete(t.Context(), secret))
	harness.Contains(t, m.awaitCounts("edge", install.ShootCounts{Wanted: 2, Failed: 2}).Status.Failures[0].Message, "Secret", "tls")
	for _, cluster := range m.Shoots {
		harness.Contains(t, m.AwaitNotReady(t, m.slot(cluster.Name, "edge"), "MissingInput").Message, "Secret", "tls")
		m.Await(t, m.slot(cluster.Name, "edge"), install.ConditionHealthy, metav1.ConditionTrue, "")
		m.awaitMessage(cluster, "edge", "second-cert second-key")
		m.wantRevisions(cluster, "edge", 3)
	}
	m.withdraw("edge")
}

func demandTermination(m *market) {
	t, cluster := m.t, m.Shoots[1]
	responder := harness.Respond(t, cluster, "last")
	m.offer("floor", listing{always: "name: shoot-2"})
	m.offer("last", listing{serves: []string{"Extension/last"}, dependsOn: "floor"})
	m.patch("shoot-2", "spec: {deletionPolicy: Uninstall, extensions: [{type: last}]}")
	m.Await(t, m.shoot("shoot-2"), fleet.ConditionExtensionsReady, metav1.ConditionTrue, "")
	m.AwaitReady(t, m.slot("shoot-2", "last"))

	responder.Hold()
	harness.Check(t, m.Platform.Delete(t.Context(), m.shoot("shoot-2")))
	m.awaitDeleting(cluster, m.extension("last"))
	m.Hub.Kill()
	m.Hub.Start(t)

	// A terminating shoot gets nothing new.
	m.offer("late", listing{always: "env: prod"})
	m.awaitCounts("late", install.ShootCounts{Wanted: 1, Ready: 1})
	m.wantAbsent(m.Platform, m.slot("shoot-2", "late"))
	m.wantStaying(cluster, m.config("last"))
	m.wantStaying(cluster, m.config("floor"))

	responder.Release()
	m.Platform.AwaitGone(t, m.shoot("shoot-2"))
	awaitNoHubAccounts(t, cluster)
	m.wantRevisions(cluster, "floor", 0)
	m.wantOrder("the object, its controller, the dependency and then access", m.deletionAt(cluster, "extensions", "last"),
		m.deletionAt(cluster, "configmaps", "last"), m.deletionAt(cluster, "configmaps", "floor"),
		min(m.deletionAt(cluster, "serviceaccounts", ""), m.deletionAt(cluster, "clusterrolebindings", "")))
	m.withdraw("late")
}

// demandLongNames registers the cluster that demandTermination has set free. The names differ only in their last character.
func demandLongNames(m *market) {
	t, cluster := m.t, m.Shoots[1]
	shoot, twin, prefix := strings.Repeat("s", 62)+"1", strings.Repeat("s", 62)+"2", strings.Repeat("r", 62)
	m.MustTrellis(t, "register", shoot, "--from-kubeconfig", cluster.KubeconfigPath, "-l", "names=long")
	m.ghost(twin, map[string]string{"names": "long"})
	seen := map[string]bool{}
	for _, name := range []string{prefix + "a", prefix + "b"} {
		m.offer(name, listing{always: "names: long", helm: "namespace: long, values: {message: " + name + "}", spec: marketRights("long", "configmaps")})
		harness.Eventually(t, func() error {
			list := &install.ControllerInstallationList{}
			harness.Check(t, m.Platform.List(t.Context(), list, client.MatchingLabels{install.LabelSource: name}))
			if len(list.Items) != 2 {
				return fmt.Errorf("%s has %d installations, want 2", name, len(list.Items))
			}
			for i := range list.Items {
				installation := &list.Items[i]
				seen[installation.Name] = true
				if installation.Spec.ShootRef.Name == shoot {
					m.AwaitReady(t, installation)
				}
			}
			return nil
		})
	}
	configs := &corev1.ConfigMapList{}
	harness.Check(t, cluster.List(t.Context(), configs, client.InNamespace("long")))
	var messages []string
	for _, config := range configs.Items {
		messages = append(messages, config.Data["message"])
	}
	if len(seen) != 4 || !slices.Contains(messages, prefix+"a") || !slices.Contains(messages, prefix+"b") {
		t.Errorf("want four installations and both releases, have %v and %q", seen, messages)
	}
}
