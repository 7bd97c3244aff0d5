package importer

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/drift"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

// record is one of a release in the namespace apps.
type record struct {
	storage, name  string
	version        int
	status, values string
	// dependencies are those of Chart.yaml, as JSON.
	dependencies string
}

// store writes a record as Helm 3 does, whose unset times are empty text.
func (r record) store(t *testing.T) {
	t.Helper()
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	_, err := fmt.Fprintf(zipped, `{"name":%q,"namespace":"apps","version":%d,"config":%s,"manifest":"",
		"info":{"first_deployed":"2023-01-02T03:04:05Z","last_deployed":"2023-01-02T03:04:05Z","deleted":"","status":%q},
		"chart":{"metadata":{"apiVersion":"v2","name":"web","version":"1.2.3","dependencies":[%s]},"lock":null,"values":{"size":1},"schema":null,"files":[],
		"templates":[{"name":"templates/NOTES.txt","data":"aGk="}]}}`, r.name, r.version, r.values, r.status, r.dependencies)
	must(t, err)
	must(t, zipped.Close())
	must(t, server.Create(t.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: r.storage, Name: fmt.Sprintf("sh.helm.release.v1.%s.v%d", r.name, r.version),
			Labels: map[string]string{"owner": "helm", "name": r.name, "status": r.status, "version": fmt.Sprint(r.version)},
		},
		Type: "helm.sh/release.v1", Data: map[string][]byte{"release": base64.StdEncoding.AppendEncode(nil, packed.Bytes())},
	}))
}

func kubectl(t *testing.T, manifests string, args ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), sandboxtest.Kubectl(t), append(args, "--kubeconfig", servers.Platform.KubeconfigPath, "--cache-dir", t.TempDir(), "-f", "-")...)
	command.Stdin = strings.NewReader(manifests)
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

func define(t *testing.T, group, kind, plural string) {
	crd := fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[3]s.%[1]s}, spec: {group: %[1]s, scope: Namespaced,
  names: {kind: %[2]s, plural: %[3]s}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`, group, kind, plural)
	kubectl(t, "---\n"+crd, "create", "--field-manager", "test", "--validate=false")
	sandboxtest.Eventually(t, func() error {
		list := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: group + "/v1", Kind: kind + "List"}}
		return server.List(t.Context(), list)
	})
}

// surveyed returns the releases that can be imported, by name.
func surveyed(t *testing.T, charts []string, releases ...string) (map[string]running, *Notes) {
	t.Helper()
	s := &survey{shoot: shootNamed("a"), notes: &Notes{}, matched: sets.New[string](), managed: map[install.Release]string{{Namespace: "apps", Name: "ours"}: "mine"}}
	var err error
	s.Releases = releases
	s.Charts, err = NewCharts(charts)
	must(t, err)
	found := map[string]running{}
	must(t, connect(servers.Platform.Config(), func(c client.Client) error {
		all, err := s.releases(t.Context(), c)
		for _, one := range all {
			found[one.Name] = one
		}
		return err
	}))
	return found, s.notes
}

func TestWhichRecordsAreImported(t *testing.T) {
	for _, r := range []record{
		{"default", "plain", 1, "superseded", `{"size":2}`, ""}, {"default", "plain", 2, "deployed", `{"size":9007199254740993}`, ""},
		{"default", "slipped", 1, "deployed", `{"size":2}`, ""}, {"default", "slipped", 2, "failed", `{"size":3}`, ""},
		{"default", "busy", 1, "deployed", `{}`, ""}, {"default", "busy", 2, "pending-upgrade", `{}`, ""},
		{"default", "twice", 1, "deployed", `{}`, ""}, {"kube-public", "twice", 1, "deployed", `{}`, ""},
		{"default", "never", 1, "failed", `{}`, ""},
		{"default", "gone", 1, "uninstalled", `{}`, ""},
		{"default", "ours", 1, "deployed", `{}`, ""},
		{"default", "damaged", 1, "deployed", `{`, ""},
		{"default", "umbrella", 1, "deployed", `null`, `{"name":"db"}`},
	} {
		r.store(t)
	}
	found, notes := surveyed(t, nil, "plain", "apps/slipped", "busy", "twice", "never", "gone", "ours", "damaged", "umbrella")
	got := map[string]any{}
	for _, one := range found {
		got[one.String()] = one.values["size"]
	}
	if diff := cmp.Diff(map[string]any{"apps/plain": int64(1<<53 + 1), "apps/slipped": 2.0}, got); diff != "" {
		t.Fatal(diff, notes.Lines())
	}
	if a, b := found["plain"].chart, found["slipped"].chart; a.archive.Version != "1.2.3" || a.source != b.source {
		t.Errorf("one chart is rebuilt as %+v and %+v", a.source, b.source)
	}
	wantNotes(t, notes, "apps/slipped failed, so this is the revision before it", "busy: it is pending-upgrade", "twice: it has records in several namespaces",
		"never: it has never been deployed", "ours: the hub has it already, as mine", "damaged: its record is damaged", "umbrella: its chart web 1.2.3 cannot be rebuilt")

	found, _ = surveyed(t, []string{"oci://charts.example.org/web"}, "umbrella")
	if diff := cmp.Diff(install.ChartSource{URL: "oci://charts.example.org/web", Version: "1.2.3"}, found["umbrella"].chart.source); diff != "" {
		t.Errorf("with --chart: %s", diff)
	}
}

func TestFluxGivesTheSourceThePatchesAndWhatIsSecret(t *testing.T) {
	define(t, drift.FluxHelmGroup, "HelmRelease", "helmreleases")
	define(t, groupFluxSource, "HelmRepository", "helmrepositories")
	kubectl(t, `
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: charts}
spec: {url: "https://charts.example.org/", secretRef: {name: login}}
---
apiVersion: v1
kind: Secret
metadata: {name: hidden}
stringData: {values.yaml: "greeting: sesame"}
---
apiVersion: helm.toolkit.fluxcd.io/v1
kind: HelmRelease
metadata: {name: shop}
spec:
  targetNamespace: apps
  chart: {spec: {chart: web, version: 1.x, sourceRef: {kind: HelmRepository, name: charts}}}
  valuesFrom: [{kind: Secret, name: hidden}]
  postRenderers: [{kustomize: {patches: [{target: {kind: Service}, patch: "[{op: add, path: /spec/type, value: NodePort}]"}]}}]
`, "create", "--field-manager", "test", "--validate=false")
	record{"default", "apps-shop", 1, "deployed", `{"greeting":"sesame"}`, ""}.store(t)

	found, notes := surveyed(t, nil, "apps/apps-shop")
	_, printed := imported(t, []running{found["apps-shop"]}, known{}, Options{})
	deployments, _ := applied(t, printed)
	want := parse(t, `
chart: {url: "https://charts.example.org/web", version: 1.2.3, secretRef: {name: login}}
namespace: apps
releaseName: apps-shop
values: {greeting: "${resources.values.greeting}"}
patches: [{target: {kind: Service}, patch: "[{op: add, path: /spec/type, value: NodePort}]"}]`)
	if diff := cmp.Diff(want, parse(t, string(encode(deployments["apps-shop"].Spec.Helm)))); diff != "" {
		t.Error(diff)
	}
	wantNotes(t, notes, "set spec.suspend on HelmRelease default/shop", "a copy of Flux's Secret login")
}

func TestObjectsWithoutAReleaseAreNamed(t *testing.T) {
	define(t, drift.ArgoGroup, "Application", "applications")
	for manager, metadata := range map[string]string{
		"kubectl":              "name: by-hand",
		"argocd-controller":    "name: by-label, labels: {app.kubernetes.io/instance: old}",
		"someone":              "name: tracked, annotations: {argocd.argoproj.io/tracking-id: 'new:/ConfigMap:default/tracked'}",
		"kustomize-controller": "name: built, labels: {kustomize.toolkit.fluxcd.io/name: infra, kustomize.toolkit.fluxcd.io/namespace: flux}",
		"kubectl-create":       "name: released, annotations: {meta.helm.sh/release-name: web}",
		"operator":             "name: generated",
	} {
		must(t, server.Patch(t.Context(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: fmt.Sprint(parse(t, "{"+metadata+"}")["name"])}},
			client.RawPatch("application/apply-patch+yaml", []byte("{apiVersion: v1, kind: ConfigMap, data: {a: b}, metadata: {"+metadata+"}}")), client.FieldOwner(manager)))
	}
	kubectl(t, "apiVersion: argoproj.io/v1\nkind: Application\nmetadata: {name: certificates}", "create", "--validate=false")

	s := &survey{shoot: shootNamed("a"), notes: &Notes{}}
	must(t, connect(servers.Platform.Config(), func(c client.Client) error { s.noteOthers(t.Context(), c); return nil }))
	wantNotes(t, s.notes,
		"kubectl, in namespace default, has applied ConfigMap default/by-hand, with", "Application old has applied ConfigMap default/by-label,",
		"Application new has applied ConfigMap default/tracked,", "Kustomization flux/infra has applied ConfigMap default/built,",
		"Application certificates has applied its objects", "turn its automated sync off", "--adopt")
	if lines := s.notes.Lines(); len(lines) != 5 {
		t.Errorf("the notes name more:\n%s", strings.Join(lines, "\n"))
	}
}
