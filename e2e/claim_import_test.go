//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/kubeconfig"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

func TestClaimImportsACluster(t *testing.T) {
	t.Parallel()
	issuer := harness.NewIssuer(t)
	f := harness.Private(t, harness.Options{Shoots: 1, Unregistered: true, Gateway: true, ShootFlags: issuer.Flags})
	cluster, a := f.Shoots[0], newTenant(t, f, "team-a")
	applyClass(t, f, "own", fmt.Sprintf(`source: {import: {labels: {name: imported}}}, access: {clusterRoles: [view],
  oidc: {issuerURL: %q, clientID: %s, extraScopes: [groups], usernamePrefix: "sso:", groupsPrefix: "sso:", tokens: Forbidden}}`, issuer.URL, harness.OIDCClientID))
	claim, spoke := harness.Named[fleet.ShootClaim](a.namespace, "mine"), f.NewPod(t, cluster, spokeRelease, spokeRelease, harness.PodOptions{})
	var shoot *fleet.Shoot
	join := func(t *testing.T) {
		a.await(t, claim, "AwaitingJoin")
		spoke.Kill()
		runJoinCommand(t, cluster, string(a.secret(t, claim.Status.JoinSecretRef, fleet.JoinCommandKey)))
		spoke.Start(t)
		a.await(t, claim, "Bound")
		f.Platform.AwaitGone(t, harness.Named[corev1.Secret](a.namespace, claim.Name+"-join"))
	}

	harness.Step(t, "a claim that never joins can be deleted, with access pending", func(t *testing.T) {
		never := a.claim(t, "never", "own")
		a.await(t, never, "AwaitingJoin")
		a.await(t, a.access(t, "never", "never", "view", func(s *fleet.AccessClaimSpec) { s.OIDC = &fleet.People{Users: []string{"u"}} }), "NotGranted")
		a.remove(t, never)
	})
	harness.Step(t, "the join command arrives in a Secret, and the Shoot has only the class's labels", func(t *testing.T) {
		claim.Labels, claim.Spec.ClassName = map[string]string{"env": "prod"}, "own"
		harness.Check(t, a.Create(t.Context(), claim))
		a.await(t, claim, "AwaitingJoin")
		harness.Check(t, sameAs("the printed command", a.trellis(t, "claim", "mine").Must(t).Stdout, string(a.secret(t, claim.Status.JoinSecretRef, fleet.JoinCommandKey))))
		join(t)
		ref := bindingOfClaim(t, f, claim).Taken().ShootRef
		shoot = harness.Named[fleet.Shoot](ref.Namespace, ref.Name)
		f.AwaitReady(t, shoot)
		harness.Check(t, sameAs("the Shoot", fmt.Sprint(shoot.Namespace, shoot.Labels, shoot.Spec.Trust), "trellis-tenantsmap[name:imported]Tenant"))
	})
	harness.Step(t, "a pool that happens to match it shows other tenants nothing of it", func(t *testing.T) {
		applyClass(t, f, "wide", everyShoot)
		wide := harness.Named[fleet.ShootClass]("", "wide")
		harness.Contains(t, f.AwaitReady(t, wide).Message, "has 1 shoots")
		harness.Check(t, sameAs("the versions on offer", len(wide.Status.KubernetesVersions), 0))
		harness.Check(t, f.Platform.Delete(t.Context(), wide))
	})
	harness.Step(t, "a registration reaches it only by opting in", func(t *testing.T) {
		f.MustTrellis(t, "install", "web", exampleChartPath)
		registration := harness.Named[install.ControllerRegistration]("", "web")
		f.AwaitReady(t, registration)
		harness.Check(t, sameAs("the number of installations", len(installationsOfShoot(t, f, shoot)), 0))
		f.Platform.Edit(t, registration, func() { registration.Spec.Deployment.Trust = []fleet.Trust{fleet.TrustTenant} })
		harness.Eventually(t, func() error {
			a.await(t, claim, "Bound")
			return sameAs("what is installed", fmt.Sprint(claim.Status.Installed), "[{web 0.1.0 true }]")
		})
	})
	harness.Step(t, "people log in with OIDC, and a revocation closes their streams alone", func(t *testing.T) {
		a.trellis(t, "kubeconfig", "mine", "--cluster-role", "view").MustFail(t, "gives no tokens")
		a.trellis(t, "kubeconfig", "mine", "--cluster-role", "view", "--oidc-group", "system:authenticated").MustFail(t, "Kubernetes' own")
		printed := a.trellis(t, "kubeconfig", "mine", "--cluster-role", "view", "--oidc-user", "stays").Must(t).Stdout
		group := a.access(t, "group", "mine", "view", func(s *fleet.AccessClaimSpec) { s.OIDC = &fleet.People{Groups: []string{"devs"}} })
		a.await(t, group, "Granted")
		config, err := clientcmd.RESTConfigFromKubeConfig([]byte(printed))
		harness.Check(t, err)
		as := func(user string, groups ...string) tokenHolder {
			content, err := kubeconfig.WithToken("mine", config, issuer.Token(t, user, groups...))
			harness.Check(t, err)
			return holderOfKubeconfig(t, content)
		}
		stays, leaves := as("stays"), as("leaves", "devs")
		leavesEnd := openWatch(t, leaves)
		as("stranger").awaitRefused(t)

		// This stands in for kubelogin, which needs a browser.
		plugins := harness.WriteFiles(t, map[string]string{"config": printed, "kubectl-oidc_login": fmt.Sprintf(`#!/bin/sh
[ "$*" = "get-token --oidc-issuer-url=%s --oidc-client-id=kubelogin --oidc-extra-scope=groups" ] &&
echo '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "%s"}}'`, issuer.URL, stays.token)})
		harness.Check(t, os.Chmod(filepath.Join(plugins, "kubectl-oidc_login"), 0o700))
		path := strings.Join([]string{plugins, filepath.Dir(sandboxtest.Kubectl(t)), os.Getenv("PATH")}, ":")
		result := harness.Run(t, harness.Command{Path: sandboxtest.Kubectl(t), Args: []string{"get", "deployments", "-A"}, Env: []string{"PATH=" + path, "KUBECONFIG=" + plugins + "/config", "KUBECACHEDIR=" + plugins}})
		harness.Contains(t, result.Must(t).Stdout, "web")

		watch, err := stays.CoreV1().ConfigMaps("default").Watch(t.Context(), metav1.ListOptions{ResourceVersion: "0", FieldSelector: "metadata.name=last"})
		harness.Check(t, err)
		defer watch.Stop()
		a.remove(t, group)
		leavesEnd()
		leaves.awaitRefused(t)
		harness.Check(t, cluster.Create(t.Context(), harness.Named[corev1.ConfigMap]("default", "last")))
		harness.Check(t, sameAs("the other person's event", (<-watch.ResultChan()).Type, "ADDED"))
	})
	harness.Step(t, "the tenant replaces a lost key, and lets go of a dead cluster", func(t *testing.T) {
		a.kubectl(t, "", "annotate", "shootclaim", "mine", fleet.AnnotationRejoin+"=1").Must(t)
		join(t)
		spoke.Kill()
		a.await(t, claim, "ShootNotReady")
		harness.Check(t, a.Delete(t.Context(), claim))
		harness.Contains(t, a.await(t, claim, "RevocationPending"), fleet.AnnotationAbandon)
		a.kubectl(t, "", "annotate", "shootclaim", "mine", fleet.AnnotationAbandon+"=true").Must(t)
		f.Platform.AwaitGone(t, claim)
		f.Platform.AwaitGone(t, shoot)
	})
	harness.Step(t, "a dead cluster with no access to revoke names the way out too", func(t *testing.T) {
		claim = a.claim(t, "again", "own")
		join(t)
		spoke.Kill()
		a.await(t, claim, "ShootNotReady")
		harness.Check(t, a.Delete(t.Context(), claim))
		harness.Contains(t, a.await(t, claim, "Disconnecting"), fleet.AnnotationAbandon)
		a.kubectl(t, "", "annotate", "shootclaim", claim.Name, fleet.AnnotationAbandon+"=true").Must(t)
		f.Platform.AwaitGone(t, claim)
	})
}
