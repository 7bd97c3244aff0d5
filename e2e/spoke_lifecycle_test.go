//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

// openWatch returns a function that waits until the server side has ended the watch.
func openWatch(t *testing.T, holder tokenHolder) (awaitEnd func()) {
	t.Helper()
	holder.awaitWorks(t)
	watch, err := holder.CoreV1().Pods("default").Watch(t.Context(), metav1.ListOptions{ResourceVersion: "0"})
	harness.Check(t, err)
	t.Cleanup(watch.Stop)
	return func() {
		t.Helper()
		harness.Eventually(t, func() error {
			select {
			case _, open := <-watch.ResultChan():
				if !open {
					return nil
				}
			default:
			}
			return errors.New("the watch is still open")
		})
	}
}

func TestSpokeLifecycle(t *testing.T) {
	t.Parallel()
	f := harness.Private(t, harness.Options{Shoots: 1, Gateway: true})
	a, shoot := addonOn(t, f, "kept"), harness.Named[fleet.Shoot](harness.Namespace, "shoot-1")
	a.install(a.chart("1.0.0", nil), "--set", "message=first")
	spoke := f.NewPod(t, a.shoot, spokeRelease, spokeRelease, harness.PodOptions{})
	runSpoke := func(t *testing.T, token string) harness.Result {
		return f.Trellis(t, "spoke", "--kubeconfig", a.shoot.KubeconfigPath, "-n", "by-hand", "--join-token", token)
	}
	var joined struct{ Token, Command string }
	rejoin := func(t *testing.T) {
		joined = decodeOutput[struct{ Token, Command string }](t, f.MustTrellis(t, "join-token", shoot.Name, "--rejoin", "-o", "json"))
		f.AwaitNotReady(t, shoot, "AwaitingJoin")
		f.Hub.AwaitMetric(t, 0, "trellis_connected_shoots")
		spoke.Kill()
		runJoinCommand(t, a.shoot, joined.Command)
		spoke.Start(t)
		f.AwaitReady(t, shoot)
	}

	harness.Step(t, "a registered shoot moves to a spoke, and the hub gives up its credential", func(t *testing.T) {
		a.t = t
		f.Trellis(t, "join-token", shoot.Name).MustFail(t, "add --rejoin")
		f.Trellis(t, "join-token", "typo", "--rejoin").MustFail(t, "no Shoot default/typo")
		root := holderOfKubeconfig(t, storedKubeconfig(t, f, harness.Namespace, shoot.Name))
		rejoin(t)
		root.awaitRefused(t)
		secrets := &corev1.SecretList{}
		harness.Check(t, f.Platform.List(t.Context(), secrets, client.InNamespace(harness.Namespace)))
		harness.Check(t, sameAs("the number of Secrets beside the Shoot", len(secrets.Items), 0))
	})
	harness.Step(t, "a rejoin gives a new key, and keeps the installation and the site's values", func(t *testing.T) {
		a.t = t
		key := shoot.Status.SpokeKey
		runJoinCommand(t, a.shoot, joined.Command, "podLabels.site=harbour")
		rejoin(t)
		deployment := harness.Named[appsv1.Deployment](spokeRelease, spokeRelease)
		harness.Check(t, a.shoot.Get(t.Context(), client.ObjectKeyFromObject(deployment), deployment))
		harness.Check(t, sameAs("the site's label", deployment.Spec.Template.Labels["site"], "harbour"))
		if shoot.Status.SpokeKey == key || key == "" {
			t.Errorf("the key was %q and is %q", key, shoot.Status.SpokeKey)
		}
		a.AwaitReady(t, a.installation(a.shoot))
		a.wantHistory(a.shoot, "1 deployed")
		if logs := f.Hub.Log() + spoke.Log(); strings.Contains(logs, joined.Token) {
			t.Error("the token is in a log")
		}
	})
	harness.Step(t, "a rejoin from Git revokes the key, and can be applied again", func(t *testing.T) {
		committed := f.MustTrellis(t, "join-token", shoot.Name, "--rejoin", "--dry-run", "-o", "yaml")
		f.Apply(t, committed.Stdout)
		f.AwaitNotReady(t, shoot, "AwaitingJoin")
		spoke.Kill()
		_, joined.Command, _ = strings.Cut(committed.Stderr, "joins with:\n")
		_, joined.Token, _ = strings.Cut(strings.TrimSpace(joined.Command), "joinToken=")
		runJoinCommand(t, a.shoot, joined.Command)
		spoke.Start(t)
		f.AwaitReady(t, shoot)
		f.Apply(t, committed.Stdout)
		f.AwaitReady(t, shoot)
	})
	harness.Step(t, "used and expired tokens are refused", func(t *testing.T) {
		runSpoke(t, joined.Token).MustFail(t, "already used by another spoke")
		brief := f.MustTrellis(t, "join-token", "late", "--ttl", "1s", "-o", "token").Stdout
		late := harness.Named[fleet.Shoot](harness.Namespace, "late")
		f.AwaitNotReady(t, late, "JoinTokenExpired")
		runSpoke(t, brief).MustFail(t, "expired at")
		removeShoot(t, f, late)
	})
	harness.Step(t, "a Shoot from a dry run can be applied, and deleted before it has joined", func(t *testing.T) {
		f.Apply(t, f.MustTrellis(t, "join-token", "later", "-l", "name=shoot-1", "--dry-run", "-o", "yaml").Stdout)
		later := harness.Named[fleet.Shoot](harness.Namespace, "later")
		f.AwaitNotReady(t, later, "AwaitingJoin")
		f.Trellis(t, "install", "early", exampleChartPath, "--wait", "--timeout", "10s").MustFail(t, "default/later: the Shoot is not ready", "helm command")
		removeShoot(t, f, later)
	})
	harness.Step(t, "revocation, narrowing and expiry close that caller's streams alone", func(t *testing.T) {
		revoked, narrowed, brief := viewRequest("revoked", shoot.Name), viewRequest("narrowed", shoot.Name), viewRequest("brief", shoot.Name)
		brief.Spec.TTL = &metav1.Duration{Duration: 20 * time.Second}
		briefEnd := openWatch(t, grantAccess(t, f, brief))
		bystander, err := grantAccess(t, f, viewRequest("bystander", shoot.Name)).CoreV1().ConfigMaps("default").Watch(t.Context(), metav1.ListOptions{ResourceVersion: "0", FieldSelector: "metadata.name=last"})
		harness.Check(t, err)
		defer bystander.Stop()
		holder := grantAccess(t, f, revoked)
		revokedEnd, narrowedEnd := openWatch(t, holder), openWatch(t, grantAccess(t, f, narrowed))

		harness.Check(t, f.Platform.Delete(t.Context(), revoked))
		revokedEnd()
		harness.Contains(t, fmt.Sprint(holder.listPods(t)), "was revoked")
		f.Platform.Edit(t, narrowed, func() {
			narrowed.Spec.RoleRefs = nil
			narrowed.Spec.Permissions = []fleet.Permission{{Rules: []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"nodes"}, Verbs: []string{"get"}}}}}
		})
		narrowedEnd()
		briefEnd()
		harness.Check(t, a.shoot.Create(t.Context(), harness.Named[corev1.ConfigMap]("default", "last")))
		harness.Check(t, sameAs("the bystander's event", (<-bystander.ResultChan()).Type, "ADDED"))
	})
	harness.Step(t, "deletion cleans up and ends the tunnel, and the name is no way back in", func(t *testing.T) {
		watchEnd, from := openWatch(t, grantAccess(t, f, viewRequest("last", shoot.Name))), len(spoke.Log())
		f.Platform.Edit(t, shoot, func() { shoot.Spec.DeletionPolicy = fleet.DeletionPolicyUninstall })
		removeShoot(t, f, shoot)
		watchEnd()
		a.shoot.AwaitGone(t, a.configMap())
		a.shoot.AwaitGone(t, harness.Named[corev1.Namespace]("", "trellis-access"))
		f.Hub.AwaitMetric(t, 0, "trellis_spoke_tunnels")

		awaitPodLog(t, spoke, from, "the tunnel has ended")
		joined.Command = f.MustTrellis(t, "join-token", shoot.Name).Stdout
		spoke.Kill()
		from = len(spoke.Log())
		spoke.Start(t)
		awaitPodLog(t, spoke, from, "accepts this spoke's key")
		f.AwaitNotReady(t, shoot, "AwaitingJoin")

		spoke.Kill()
		runJoinCommand(t, a.shoot, joined.Command)
		spoke.Start(t)
		f.AwaitReady(t, shoot)
	})
}

func TestSpokeNeedsAGateway(t *testing.T) {
	t.Parallel()
	harness.Shared(t).Trellis(t, "join-token", "nowhere").MustFail(t, "the hub has no gateway", "--gateway-addr")
}
