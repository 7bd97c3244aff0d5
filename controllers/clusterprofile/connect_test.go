package clusterprofile_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientcmdv1 "k8s.io/client-go/tools/clientcmd/api/v1"
	"k8s.io/client-go/util/cert"
	inventory "sigs.k8s.io/cluster-inventory-api/apis/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/hub"
	"github.com/trellis-hub/trellis/internal/charts"
	"github.com/trellis-hub/trellis/internal/chartstore"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

const ready = common.ConditionReady

func TestTheCRDMayComeAndGo(t *testing.T) {
	removeCRD(t)
	namespace := newNamespace(t)
	startHub(t, hub.Config{Enable: []string{connecting, publishing}})
	shoot, published := createProfileShoot(t, namespace, "in", "member", true), createDirectShoot(t, namespace, "out")
	createSecret(t, shoot, adminCertificate())

	for round := range 2 {
		await(t, shoot, ready, "ProfileCRDNotInstalled", "install the CRD")
		await(t, published, fleet.ConditionProfilePublished, "ProfileCRDNotInstalled")
		installCRD(t)
		createProfile(t, namespace, "member", offer("any"))
		await(t, shoot, ready, "Connected")
		await(t, published, fleet.ConditionProfilePublished, "Published")
		if round == 0 {
			removeCRD(t)
		}
	}
}

func TestMissingRightsAreNamedAndPickedUp(t *testing.T) {
	installCRD(t)
	namespace := newNamespace(t)
	startHub(t, hub.Config{Enable: []string{connecting}, Platform: as(namespace)})
	shoot := createProfileShoot(t, namespace, "eu", "member", true)
	await(t, shoot, ready, "ProfilesUnreadable", "list and watch clusterprofiles")
	must(t, platform.Create(t.Context(), binding(connecting, rbacv1.Subject{Kind: rbacv1.UserKind, Name: namespace})))
	await(t, shoot, ready, "ProfileNotFound")
}

func TestEachFaultIsNamedUntilItIsMended(t *testing.T) {
	installCRD(t)
	namespace := newNamespace(t)
	startHub(t, hub.Config{Enable: []string{connecting}})
	createProfile(t, newNamespace(t), "member", offer("elsewhere"))
	shoot := createProfileShoot(t, namespace, "eu", "member", false)
	await(t, shoot, ready, "ProfileNotFound", namespace+"/member")

	profile := createProfile(t, namespace, "member")
	await(t, shoot, ready, "AccessProviderNotFound", "other-manager")
	edit(t, profile, func() {
		profile.Status.AccessProviders = []inventory.AccessProvider{offer("new")}
		profile.Status.CredentialProviders = []inventory.CredentialProvider{offer("old")}
	})
	await(t, shoot, ready, "NoCredentials", "new, old", "credentialsRef")
	edit(t, shoot, func() {
		shoot.Spec.Connection.ClusterProfile.AccessProvider = "neither"
		shoot.Spec.Connection.ClusterProfile.CredentialsRef = &common.Reference{Name: shoot.Name}
	})
	await(t, shoot, ready, "AccessProviderNotFound", `"neither"`, "new, old")
	edit(t, shoot, func() { shoot.Spec.Connection.ClusterProfile.AccessProvider = "old" })
	await(t, shoot, ready, "CredentialsNotFound")

	secret := createSecret(t, shoot, map[string][]byte{"password": []byte("x")})
	await(t, shoot, ready, "InvalidCredentials", "want the key token")
	edit(t, secret, func() { secret.Data = map[string][]byte{"token": []byte("revoked")} })
	await(t, shoot, ready, "Unauthorized", "into Secret eu")
	edit(t, secret, func() { secret.Data["token"] = []byte("\ufeff" + adminToken(t) + "\r\n") })
	await(t, shoot, ready, "Connected")

	for message, spoil := range map[string]func(*clientcmdv1.Cluster){
		"want https://":              func(c *clientcmdv1.Cluster) { c.Server = strings.Replace(c.Server, "https", "http", 1) },
		"file paths are not allowed": func(c *clientcmdv1.Cluster) { c.CertificateAuthority = set.Shoots[0].KubeconfigPath },
		"certificate-authority-data": func(c *clientcmdv1.Cluster) { c.CertificateAuthorityData = []byte("no PEM") },
	} {
		spoilt := offer("old")
		spoil(&spoilt.Cluster)
		edit(t, profile, func() { profile.Status.CredentialProviders[0] = spoilt })
		await(t, shoot, ready, "InvalidProfile", message)
	}
}

func TestAShootFollowsItsProfileAndGetsAChart(t *testing.T) {
	installCRD(t)
	namespace, second := newNamespace(t), newRelay(t)
	startHub(t, hub.Config{Enable: []string{connecting}})
	stale := offer("any")
	var err error
	stale.Cluster.CertificateAuthorityData, _, err = cert.GenerateSelfSignedCertKey("retired", nil, nil)
	must(t, err)
	profile := createProfile(t, namespace, "member", stale)
	shoot := createProfileShoot(t, namespace, "eu", "member", true)
	createSecret(t, shoot, adminCertificate())
	await(t, shoot, ready, "Unreachable", "certificate")

	edit(t, profile, func() { profile.Status.AccessProviders[0] = offer("any") })
	await(t, shoot, ready, "Connected")
	edit(t, profile, func() { profile.Status.AccessProviders[0].Cluster.Server = second.url })
	await(t, shoot, ready, "Connected", second.url)

	connections := second.accepted.Load()
	edit(t, profile, func() {
		profile.Status.Version.Kubernetes = "v9.9.9"
		profile.Status.AccessProviders = append(profile.Status.AccessProviders, offer("another"))
	})
	installHello(t, shoot)
	if now := second.accepted.Load(); now != connections {
		t.Errorf("an unrelated change of the profile caused %d new connections", now-connections)
	}
}

// installHello returns once the example chart runs in the shoot.
func installHello(t *testing.T, shoot *fleet.Shoot) {
	t.Helper()
	chart, err := charts.Pack("../../examples/charts/hello")
	must(t, err)
	must(t, chartstore.New(platform, common.HubNamespace).Put(t.Context(), chart))
	name := shoot.Namespace
	edit(t, shoot, func() { shoot.Labels = map[string]string{"test": name} })
	deployment := &install.ControllerDeployment{ObjectMeta: named("", name)}
	deployment.Spec.Helm.Chart.Digest = chart.Digest
	registration := &install.ControllerRegistration{ObjectMeta: named("", name)}
	registration.Spec.Deployment = install.RegistrationDeployment{
		DeploymentRef: common.Reference{Name: name}, Policy: install.PolicyAlways, ShootSelector: &metav1.LabelSelector{MatchLabels: shoot.Labels},
	}
	must(t, platform.Create(t.Context(), deployment))
	must(t, platform.Create(t.Context(), registration))
	sandboxtest.Eventually(t, func() error {
		installations := &install.ControllerInstallationList{}
		must(t, platform.List(t.Context(), installations, client.InNamespace(shoot.Namespace)))
		if len(installations.Items) != 1 || !reconciler.IsTrue(&installations.Items[0], ready) {
			return fmt.Errorf("want one ready installation, have %+v", installations.Items)
		}
		return nil
	})
	running := &appsv1.DeploymentList{}
	must(t, target.List(t.Context(), running, client.InNamespace(name)))
	if len(running.Items) != 1 {
		t.Errorf("the cluster has %d Deployments of the chart, want 1", len(running.Items))
	}
}

// plugin answers with the token only if it is asked for the member, and gets the operator's argument and the profile's variable.
const plugin = `#!/bin/sh
token=wrong
case "$1 $TENANT $KUBERNETES_EXEC_INFO" in
"get-token a "*'"clusterName":"member"'*) token=$TOKEN ;;
esac
echo '{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":{"token":"'$token'"}}'
`

func TestAPluginOfTheOperatorGivesTheCredential(t *testing.T) {
	installCRD(t)
	namespace, dir := newNamespace(t), t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "plugin"), []byte(plugin), 0o700))
	file := filepath.Join(dir, "providers.yaml")
	must(t, os.WriteFile(file, fmt.Appendf(nil, `providers:
- name: trusting
  profileSourcedEnvVarsPolicy: AppendIfNotExists
  execConfig: &plugin {apiVersion: client.authentication.k8s.io/v1, command: %[1]s/plugin, args: [get-token], env: [{name: TOKEN, value: %[2]s}], provideClusterInfo: true}
- {name: wary, execConfig: *plugin}
- {name: absent, execConfig: {apiVersion: client.authentication.k8s.io/v1, command: %[1]s/absent}}
`, dir, adminToken(t)), 0o600))
	startHub(t, hub.Config{Enable: []string{connecting}, ClusterProfileProviders: file})

	extended := func(name, cluster string) inventory.AccessProvider {
		provider := offer(name)
		provider.Cluster.Extensions = []clientcmdv1.NamedExtension{
			{Name: "client.authentication.k8s.io/exec", Extension: runtime.RawExtension{Raw: fmt.Appendf(nil, `{"clusterName":%q}`, cluster)}},
			{Name: "clusterprofiles.multicluster.x-k8s.io/exec/additional-envs", Extension: runtime.RawExtension{Raw: []byte(`{"TENANT":"a"}`)}},
		}
		return provider
	}
	profile, shoot := createProfile(t, namespace, "member", offer("absent")), createProfileShoot(t, namespace, "eu", "member", false)
	await(t, shoot, ready, "PluginNotFound", dir)
	for _, step := range []struct {
		offers []inventory.AccessProvider
		reason string
	}{
		{[]inventory.AccessProvider{extended("wary", "member")}, "Unauthorized"},
		{[]inventory.AccessProvider{extended("wary", "member"), extended("trusting", "member")}, "Connected"},
		{[]inventory.AccessProvider{extended("trusting", "renamed")}, "Unauthorized"},
	} {
		edit(t, profile, func() { profile.Status.AccessProviders = step.offers })
		await(t, shoot, ready, step.reason)
	}
}

func TestAHubRefusesAProvidersFileThatItCannotUse(t *testing.T) {
	for want, enable := range map[string][]string{"--enable cluster-profiles": nil, "no such file": {connecting}} {
		ctx, cancel := context.WithCancel(t.Context())
		err := hub.Run(ctx, hub.Config{Platform: as("hub"), SkipCRDs: true, Enable: enable, ClusterProfileProviders: filepath.Join(t.TempDir(), "none"), OnReady: cancel})
		cancel()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
