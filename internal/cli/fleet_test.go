package cli

import (
	"context"
	"os/exec"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/hub"
	"github.com/trellis-hub/trellis/internal/crds"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
	"github.com/trellis-hub/trellis/internal/scheme"
	"github.com/trellis-hub/trellis/internal/view/overview"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// TestFleet follows one platform from empty to equipped, so each step needs those before it.
func TestFleet(t *testing.T) {
	set := sandboxtest.Start(t, sandboxtest.Options{Shoots: 1, SkipOnboarding: true})
	platform, err := client.New(set.Platform.Config(), client.Options{Scheme: scheme.New()})
	check(t, err)
	step := func(name string, do func(*testing.T, session)) {
		if !t.Run(name, func(t *testing.T) { do(t, session{t, set.Platform.KubeconfigPath}) }) {
			t.FailNow()
		}
	}
	register := "register eu -l env=prod --from-kubeconfig " + set.Shoots[0].KubeconfigPath

	step("without CRDs", func(_ *testing.T, s session) {
		for _, line := range []string{"status", register, "install hello " + hello, "uninstall hello", "access eu --cluster-role view --ttl 1h"} {
			s.expect(1, line, "does not have Trellis's CRDs")
		}
	})

	check(t, crds.Platform.Apply(t.Context(), platform, nil))
	check(t, platform.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: common.HubNamespace}}))
	step("without a hub", func(t *testing.T, s session) {
		s.expect(0, "status", "No shoots are registered", "Nothing is installed")
		s.expect(1, register+" -n nowhere", `"nowhere" does not exist`)
		s.expect(1, "access eu --cluster-role view --ttl 1h", `no Shoot "eu"`)
		s.expect(0, register, "cluster-admin")
		s.expect(0, "status -n kube-public", "status -A")
		s.expect(0, "why default/eu", "Shoot default/eu")
		s.expect(1, "why kube-public/eu", `no Shoot "eu" in namespace kube-public`)
		s.expect(0, "offer default/eu", "in the pool of no ShootClass")
		s.expect(1, "access eu --cluster-role view --ttl 1h --timeout 100ms", "is a hub running?")
		s.expect(1, "install hello "+hello+" -l env=none --wait --timeout 100ms", "matches no shoot", "is a hub running?")
		expectNoRequests(t, platform)
	})

	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan error, 1)
	go func() { stopped <- hub.Run(ctx, hub.Config{Platform: set.Platform.Config()}) }()
	stopHub := sync.OnceFunc(func() {
		stop()
		check(t, <-stopped)
	})
	defer stopHub()

	step("register", func(_ *testing.T, s session) { s.expect(0, register+" --wait", "registered again", "is Ready") })
	step("access", testAccess(platform))
	step("install", testInstall)
	step("doctor finds nothing", func(_ *testing.T, s session) {
		s.awaitWell("")
		s.expect(0, "doctor", "its account is not known", "All is well in what was checked.")
	})
	step("uninstall", func(_ *testing.T, s session) {
		s.expect(1, "uninstall hello", "removes 1 release, on default/eu", "add --yes")
		s.expect(0, "uninstall hello --yes --wait", "default/eu: Removed")
		s.expect(1, "uninstall hello --yes", "no install called")
	})
	step("rollout", testRollout(platform))
	step("dry runs can be applied", func(t *testing.T, s session) {
		for _, line := range []string{"install gitops " + hello + " --set replicas=2", "access eu --cluster-role view --ttl 1h"} {
			objects, _ := s.run(0, line+" --dry-run -o yaml")
			kubectl := exec.CommandContext(t.Context(), sandboxtest.Kubectl(t), "--kubeconfig", s.kubeconfig, "--cache-dir", t.TempDir(), "apply", "-f", "-")
			kubectl.Stdin = strings.NewReader(objects)
			if out, err := kubectl.CombinedOutput(); err != nil || !strings.HasSuffix(string(out), " created\n") {
				t.Fatalf("applying the output of %s: %v\n%s", line, err, out)
			}
		}
		s.expect(0, "install gitops "+hello+" --set replicas=2 --wait", "gitops unchanged", "gitops is ready")
	})
	step("a hold on the whole shoot", testWholeHold)

	stopHub()
	step("a hold that no hub confirms", testUnconfirmedHold)
	step("doctor and a separate onboarding cluster", testSeparateOnboarding(set.Platform, set.Shoots[0]))
}

func expectNoRequests(t *testing.T, platform client.Client) {
	t.Helper()
	var requests fleet.AccessRequestList
	check(t, platform.List(t.Context(), &requests))
	for _, request := range requests.Items {
		if _, own := request.Labels[fleet.LabelController]; !own && request.DeletionTimestamp == nil {
			t.Errorf("the AccessRequest %s is left", request.Name)
		}
	}
}

func testAccess(platform client.Client) func(*testing.T, session) {
	return func(t *testing.T, s session) {
		s.expect(1, "access eu --cluster-role veiw --ttl 1h", "veiw")
		expectNoRequests(t, platform)

		kubeconfig, stderr := s.run(0, "access eu --cluster-role view --in-namespace default --ttl 1h")
		if !strings.Contains(stderr, "kubectl delete accessrequest eu-") || strings.Contains(stderr, "Warning") {
			t.Errorf("standard error has:\n%s", stderr)
		}
		config, err := clientcmd.RESTConfigFromKubeConfig([]byte(kubeconfig))
		check(t, err)
		shoot, err := client.New(config, client.Options{})
		check(t, err)
		sandboxtest.Eventually(t, func() error { return shoot.List(t.Context(), &corev1.ConfigMapList{}, client.InNamespace("default")) })
		if err := shoot.List(t.Context(), &corev1.ConfigMapList{}); !apierrors.IsForbidden(err) {
			t.Errorf("outside its namespace: %v", err)
		}
	}
}

func testInstall(t *testing.T, s session) {
	install := "install hello " + hello + " --wait --timeout 2m "
	s.expect(0, install, "from env=none to every shoot", "default/eu: Ready", "1 of 1 shoot ready")
	_, failure := s.run(1, install+"--set image.tag=broken")
	if !strings.Contains(failure, "hello failed") || !strings.Contains(failure, "\n  default/eu: ") || strings.Count(failure, "cannot pull image") != 1 {
		t.Errorf("want the cause once in:\n%s", failure)
	}
	s.expect(0, "status", "install hello: Failed", "default/eu: Deployment hello/hello: cannot pull image", "Failed (RolledBack)", "0/1 (1 on an earlier revision)")
	if report, _ := s.run(0, "rollout status hello"); strings.Count(report, "cannot pull image") != 1 {
		t.Errorf("want the cause once in:\n%s", report)
	}
	s.expect(0, install+"--set message=${shoot.name}", "hello updated", "hello is ready")
	s.expect(1, "install rival "+hello+" --release-name hello --release-namespace hello --wait --timeout 2m", "rival failed", "default/eu: ")
	s.expect(0, "uninstall rival --yes --wait", "no release")
	s.expect(0, install+"--release-name other --dry-run", "leaves 1 release unwanted", "keep running until approved", "would be updated")

	var status overview.Overview
	s.decode("status -A -o json", &status)
	if !status.Ready || len(status.Installs) != 1 || len(status.Installs[0].Releases) != 1 || status.Installs[0].Releases[0].HelmRevision != 4 {
		t.Errorf("the status is %+v", status)
	}
}
