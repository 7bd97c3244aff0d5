package clusters_test

import (
	"fmt"
	"net"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

const noNetwork = "the-sandbox-has-no-cluster-network"

// newBackend makes the Service default/backend lead to a listener of this test,
// fails the test if that is ever dialled, and returns a reference to the Service.
func newBackend(t *testing.T, cluster *clusters.Cluster) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	var dialled atomic.Bool
	go func() {
		if conn, err := listener.Accept(); err == nil {
			dialled.Store(true)
			_ = conn.Close()
		}
	}()
	t.Cleanup(func() {
		_ = listener.Close()
		if dialled.Load() {
			t.Error("the API server dialled a Service")
		}
	})
	check(t, kubectl(t, cluster, `{apiVersion: v1, kind: Service, metadata: {name: backend}, spec: {type: ExternalName, externalName: localhost}}`, "apply"))
	return fmt.Sprintf("{namespace: default, name: backend, port: %d}", portOf(t, listener))
}

// kubectl runs a command on a manifest, and returns its output as the error if it fails.
func kubectl(t *testing.T, cluster *clusters.Cluster, manifest string, args ...string) error {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), sandboxtest.Kubectl(t),
		append(args, "--kubeconfig", cluster.KubeconfigPath, "--cache-dir", t.TempDir(), "--filename", "-")...)
	cmd.Stdin = strings.NewReader("---\n" + manifest)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

func admissionWebhook(kind, service string) string {
	return `
apiVersion: admissionregistration.k8s.io/v1
kind: ` + kind + `
metadata: {name: guard}
webhooks:
- name: guard.example.org
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {service: ` + service + `}
  rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]
`
}

func TestAdmissionWebhooksAreOffByDefault(t *testing.T) {
	shoot := fleet.Shoots[0]
	service := newBackend(t, shoot)
	for _, kind := range []string{"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"} {
		check(t, kubectl(t, shoot, admissionWebhook(kind, service), "apply"))
	}
	clients := connect(t, shoot.Config())
	_, err := clients.CoreV1().ConfigMaps(newNamespace(t, clients)).Create(t.Context(), configMap("admitted"), create)
	check(t, err)
}

// The cluster is private because a dead API or conversion blocks namespace deletion.
func TestServicesAreNeverDialled(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	cluster := sandboxtest.Start(t, sandboxtest.Options{SkipOnboarding: true, SkipControllers: true, AdmissionWebhooks: true}).Platform
	clients := connect(t, cluster.Config())
	service := newBackend(t, cluster)

	t.Run("admission webhook", func(t *testing.T) {
		check(t, kubectl(t, cluster, admissionWebhook("ValidatingWebhookConfiguration", service), "apply"))
		sandboxtest.Eventually(t, func() error {
			_, err := clients.CoreV1().ConfigMaps(metav1.NamespaceDefault).Create(ctx, configMap("refused"), metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
			return contains(err, noNetwork)
		})
	})

	t.Run("conversion webhook", func(t *testing.T) {
		check(t, kubectl(t, cluster, `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.org}
spec:
  group: example.org
  scope: Cluster
  names: {kind: Widget, plural: widgets}
  conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {service: `+service+`}}}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
  - {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}
`, "apply"))
		sandboxtest.Eventually(t, func() error {
			return contains(kubectl(t, cluster, "{apiVersion: example.org/v2, kind: Widget, metadata: {name: a}}", "create"), noNetwork)
		})
	})

	t.Run("APIService", func(t *testing.T) {
		check(t, kubectl(t, cluster, `
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.metrics.example.org}
spec: {group: metrics.example.org, version: v1, groupPriorityMinimum: 1, versionPriority: 1, insecureSkipTLSVerify: true, service: `+service+`}
`, "apply"))
		sandboxtest.Eventually(t, func() error {
			body, err := clients.RESTClient().Get().AbsPath("/apis/apiregistration.k8s.io/v1/apiservices/v1.metrics.example.org").DoRaw(ctx)
			if err == nil && !strings.Contains(string(body), noNetwork) {
				return fmt.Errorf("the status does not name %s: %s", noNetwork, body)
			}
			return err
		})
	})
}
