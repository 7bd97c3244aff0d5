package clusters_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

// fleet is shared. Only the outage test uses its onboarding cluster.
var fleet *clusters.Set

var (
	create = metav1.CreateOptions{}
	get    = metav1.GetOptions{}
)

func TestMain(m *testing.M) {
	if dir := os.Getenv(victimDirEnv); dir != "" {
		os.Exit(runVictim(dir))
	}
	os.Exit(sandboxtest.Main(m, sandboxtest.Options{Shoots: 1, Audit: true}, &fleet))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err := contains(err, text); err != nil {
		t.Fatal(err)
	}
}

func contains(err error, text string) error {
	if got := fmt.Sprint(err); !strings.Contains(got, text) {
		return fmt.Errorf("got %q, want an error with %q", got, text)
	}
	return nil
}

func gone(err error) error {
	if !apierrors.IsNotFound(err) {
		return fmt.Errorf("got %q, want NotFound", fmt.Sprint(err))
	}
	return nil
}

func connect(t *testing.T, config *rest.Config) *kubernetes.Clientset {
	t.Helper()
	clients, err := kubernetes.NewForConfig(config)
	check(t, err)
	return clients
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name} }

func configMap(name string) *corev1.ConfigMap { return &corev1.ConfigMap{ObjectMeta: named(name)} }

func newNamespace(t *testing.T, clients kubernetes.Interface) string {
	t.Helper()
	namespace, err := clients.CoreV1().Namespaces().Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}, create)
	check(t, err)
	return namespace.Name
}

func withToken(c *clusters.Cluster, token string) *rest.Config {
	config := rest.AnonymousClientConfig(c.Config())
	config.BearerToken = token
	return config
}
