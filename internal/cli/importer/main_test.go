package importer

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/crds"
	"github.com/trellis-hub/trellis/internal/inputs"
	"github.com/trellis-hub/trellis/internal/referenced"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
	"github.com/trellis-hub/trellis/internal/scheme"
	"github.com/trellis-hub/trellis/internal/values"
)

var (
	servers *clusters.Set
	// server plays the platform, and the shoot that is read.
	server   client.Client
	resolver *inputs.Resolver
)

func TestMain(m *testing.M) {
	os.Exit(sandboxtest.Main(m, sandboxtest.Options{SkipOnboarding: true, SkipControllers: true}, &servers, setUp))
}

func setUp(ctx context.Context, set *clusters.Set) (err error) {
	if server, err = client.New(set.Platform.Config(), client.Options{Scheme: scheme.New()}); err != nil {
		return err
	}
	informers, err := cache.New(set.Platform.Config(), cache.Options{})
	if err != nil {
		return err
	}
	reader, err := referenced.NewReader(ctx, informers, server)
	resolver = inputs.NewResolver(reader)
	go func() { _ = informers.Start(ctx) }()
	return errors.Join(err, crds.Platform.Apply(ctx, server, nil), server.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: common.HubNamespace}}))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parse(t *testing.T, text string) map[string]any {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	must(t, err)
	parsed, err := values.Parse(data)
	must(t, err)
	return parsed
}

func shootNamed(name string) *fleet.Shoot {
	return &fleet.Shoot{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name},
		Spec:       fleet.ShootSpec{Connection: fleet.Connection{Kubeconfig: &fleet.KubeconfigConnection{SecretRef: fleet.SecretKeyReference{Reference: common.Reference{Name: name}}}}},
	}
}

func runningOn(shoot *fleet.Shoot, release string, values map[string]any) running {
	return running{
		shoot: shoot, Release: install.Release{Namespace: "apps", Name: release}, values: values,
		chart: chartOf{name: "web", source: install.ChartSource{URL: "oci://charts.example.org/web", Version: "1.0.0"}},
	}
}

func wantNotes(t *testing.T, notes *Notes, parts ...string) {
	t.Helper()
	text := strings.Join(notes.Lines(), "\n")
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("the notes lack %q:\n%s", part, text)
		}
	}
}
