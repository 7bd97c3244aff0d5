//go:build e2e

package e2e

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/charts"
	"github.com/trellis-hub/trellis/internal/charts/chartstest"
	"github.com/trellis-hub/trellis/internal/chartstore"
)

type chartServer interface {
	URL(name string) string
	CA() []byte
	Downloads() int
	Close()
}

func TestInstallFromAChartServer(t *testing.T) {
	t.Parallel()
	guarded := chartstest.Options{TLS: true, Username: "robot", Password: "right-password", Bearer: true}
	t.Run("OCI", func(t *testing.T) {
		registry := chartstest.NewRegistry(t, guarded)
		testChartServer(sharedAddon(t, "from-oci"), registry, func(name, version string, archive []byte) { registry.Push(name, version, archive) })
	})
	t.Run("HTTP", func(t *testing.T) {
		repository := chartstest.NewRepository(t, guarded)
		testChartServer(sharedAddon(t, "from-http"), repository, repository.Push)
	})
}

func testChartServer(a *addon, server chartServer, push func(name, version string, archive []byte)) {
	t := a.t
	a.selector = "env"
	publish := func(version, message string) string {
		archive := chartstest.Archive(t, a.files(version, chartTree{"values.yaml": "message: " + message}))
		push(a.name, version, archive)
		return charts.Digest(archive)
	}
	want := func(message string, downloads int) {
		t.Helper()
		for _, shoot := range a.Shoots {
			a.awaitMessage(shoot, message)
		}
		if got := server.Downloads(); got != downloads {
			t.Fatalf("%d downloads, want %d", got, downloads)
		}
	}
	url, original := server.URL(a.name), publish("1.0.0", "original")
	login := a.hubSecret(a.name, map[string]string{"username": "robot", "password": "wrong-password", "ca.crt": string(server.CA())})
	flags := func(more ...string) []string {
		return append(more, "--chart-secret", a.name, "--ca-secret", a.name)
	}

	a.try(url, "--version", "1.0.0", "--chart-secret", a.name).MustFail(t, "spec.helm.chart", "certificate")
	if refused := a.try(url, flags("--version", "1.0.0")...).MustFail(t, "spec.helm.chart", "401"); strings.Contains(refused.Stderr, "wrong-password") {
		t.Errorf("the password shows: %s", refused)
	}
	a.Platform.Edit(t, login, func() { login.Data["password"] = []byte("right-password") })
	a.awaitRollout()
	want("original", 1)

	moved := publish("1.0.0", "moved")
	a.install(url, flags("--version", "1.0.0", "--set", "edited=true")...)
	a.wantHistory(a.shoot, "1 superseded, 2 deployed")
	want("original", 1)
	deployment := a.deployment()
	if a.AwaitReady(t, deployment); deployment.Status.Chart.Digest != original {
		t.Errorf("the chart is %+v, want the digest %s", deployment.Status.Chart, original)
	}

	a.install(url, flags("--version", "1.0.0", "--digest", moved)...)
	want("moved", 2)

	// The stored chart has that digest, and is still not the new version.
	publish("2.0.0", "newer")
	a.try(url, flags("--version", "2.0.0", "--digest", moved)...).MustFail(t, "now serves")
	a.install(url, flags("--version", "2.0.0")...)
	a.awaitMessage(a.shoot, "newer")

	server.Close()
	a.install(url, flags("--version", "2.0.0", "--set", "message=offline")...)
	a.awaitMessage(a.shoot, "offline")
}

func TestInstallStoresALocalChartOnce(t *testing.T) {
	t.Parallel()
	for name, write := range map[string]func(*addon, chartTree) string{
		"from-folder": func(a *addon, files chartTree) string { return harness.WriteFiles(a.t, files) },
		"from-archive": func(a *addon, files chartTree) string {
			return harness.WriteFile(a.t, "chart.tgz", string(chartstest.Archive(a.t, files)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			first := sharedAddon(t, name)
			second := addonOn(t, first.Fleet, name+"-again")
			var digests []string
			for _, a := range []*addon{first, second} {
				a.install(write(a, first.files("1.0.0", nil)))
				a.awaitMessage(a.shoot, "hello")
				deployment := a.deployment()
				a.AwaitReady(t, deployment)
				digests = append(digests, deployment.Spec.Helm.Chart.Digest)
			}
			secrets, copies := &corev1.SecretList{}, 0
			harness.Check(t, first.Platform.List(t.Context(), secrets, client.InNamespace(common.HubNamespace), client.HasLabels{chartstore.Label}))
			for _, secret := range secrets.Items {
				if strings.HasPrefix(digests[0], "sha256:"+secret.Labels[chartstore.Label]) {
					copies++
				}
			}
			if digests[0] != digests[1] || copies != 1 {
				t.Errorf("the digests are %v, with %d Secrets for the first", digests, copies)
			}
		})
	}
}
