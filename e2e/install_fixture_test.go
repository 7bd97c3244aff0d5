//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/charts/chartstest"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
)

// chartTree holds a chart's files by path.
type chartTree = map[string]string

// addon is an install whose registration, deployment, chart, release and namespace all have one name.
// Its chart always has the ConfigMap of chartstest.Files.
type addon struct {
	*harness.Fleet
	t    *testing.T
	name string
	// selector is given to every install. It starts as that of shoot alone.
	selector string
	shoot    *harness.Cluster
}

// addonNames holds the name of every addon so far, since tests share a fleet.
var addonNames struct {
	sync.Mutex
	all []string
}

func addonOn(t *testing.T, f *harness.Fleet, name string) *addon {
	addonNames.Lock()
	defer addonNames.Unlock()
	addonNames.all = append(addonNames.all, name)
	return &addon{Fleet: f, t: t, name: name, selector: "name=shoot-1", shoot: f.Shoots[0]}
}

// sharedAddon also makes the test parallel.
func sharedAddon(t *testing.T, name string) *addon {
	t.Helper()
	t.Parallel()
	return addonOn(t, harness.Shared(t), name)
}

// gaveName tells whether an object is named after the addon, and not after another whose name holds the addon's.
func (a *addon) gaveName(object string) bool {
	addonNames.Lock()
	defer addonNames.Unlock()
	return strings.Contains(object, a.name) && !slices.ContainsFunc(addonNames.all, func(other string) bool {
		return other != a.name && strings.Contains(other, a.name) && strings.Contains(object, other)
	})
}

func TestAnAddonKnowsItsObjectsFromThoseOfALongerName(t *testing.T) {
	f := &harness.Fleet{Shoots: []*harness.Cluster{{}}}
	short, long := addonOn(t, f, "alike"), addonOn(t, f, "ro-alike-too")
	for object, owner := range map[string]*addon{"alike": short, "shoot-1-alike-31a5": short, "shoot-1-ro-alike-too-31a5": long, "other": nil} {
		for _, a := range []*addon{short, long} {
			if got := a.gaveName(object); got != (a == owner) {
				t.Errorf("%s takes %s for its own: %t", a.name, object, got)
			}
		}
	}
}

// expand replaces NAME in a text.
func (a *addon) expand(text string) string { return strings.ReplaceAll(text, "NAME", a.name) }

func (a *addon) files(version string, more chartTree) chartTree {
	files := chartstest.Files(a.name, version)
	for path, text := range more {
		files[path] = a.expand(text)
	}
	return files
}

// chart writes a chart's folder.
func (a *addon) chart(version string, more chartTree) string {
	return harness.WriteFiles(a.t, a.files(version, more))
}

// submit runs `trellis install` without waiting.
func (a *addon) submit(chart string, flags ...string) harness.Result {
	a.t.Helper()
	return a.Trellis(a.t, slices.Concat([]string{"install", a.name, chart, "-l", a.selector, "--timeout", "2m"}, flags)...)
}

func (a *addon) try(chart string, flags ...string) harness.Result {
	a.t.Helper()
	return a.submit(chart, append(flags, "--wait")...)
}

func (a *addon) install(chart string, flags ...string) {
	a.t.Helper()
	a.try(chart, flags...).Must(a.t)
}

func (a *addon) uninstall() {
	a.t.Helper()
	a.MustTrellis(a.t, "uninstall", a.name, "--yes", "--wait", "--timeout", "2m")
}

func (a *addon) registration() *install.ControllerRegistration {
	return harness.Named[install.ControllerRegistration]("", a.name)
}

func (a *addon) deployment() *install.ControllerDeployment {
	return harness.Named[install.ControllerDeployment]("", a.name)
}

func (a *addon) installation(shoot *harness.Cluster) *install.ControllerInstallation {
	return harness.Named[install.ControllerInstallation](harness.Namespace, demand.InstallationName(shoot.Name, install.Release{Namespace: a.name, Name: a.name}))
}

// patchDeployment merges YAML into the deployment's spec, as GitOps would.
func (a *addon) patchDeployment(spec string) {
	a.t.Helper()
	a.Platform.Kubectl(a.t, "patch", "controllerdeployment", a.name, "--type=merge", "-p", a.expand("spec: "+spec)).Must(a.t)
}

// haltOnFailure leaves a failed upgrade where it is, instead of rolling it back. It needs the registration, and outlasts further installs.
func (a *addon) haltOnFailure() {
	a.t.Helper()
	a.Platform.Kubectl(a.t, "patch", "controllerregistration", a.name, "--type=merge", "-p", "spec: {rollout: {onFailure: Halt}}").Must(a.t)
}

// awaitRollout waits until all selected shoots run the deployment as it is now.
func (a *addon) awaitRollout() {
	a.t.Helper()
	deployment, registration := a.deployment(), a.registration()
	a.AwaitReady(a.t, deployment)
	harness.Eventually(a.t, func() error {
		a.AwaitReady(a.t, registration)
		if got, want := registration.Status.RevisionRef.Name, deployment.Status.RevisionRef.Name; got != want {
			return fmt.Errorf("the registration is at revision %s, want %s", got, want)
		}
		return nil
	})
}

func (a *addon) hubSecret(name string, data map[string]string) *corev1.Secret {
	a.t.Helper()
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: common.HubNamespace, Name: name}, StringData: data}
	harness.Check(a.t, a.Platform.Create(a.t.Context(), secret))
	return secret
}

func (a *addon) configMap() *corev1.ConfigMap { return harness.Named[corev1.ConfigMap](a.name, a.name) }

// awaitData waits until a ConfigMap of the release has the given keys and values.
func (a *addon) awaitData(shoot *harness.Cluster, name string, want map[string]string) {
	a.t.Helper()
	harness.Eventually(a.t, func() error {
		config := harness.Named[corev1.ConfigMap](a.name, name)
		if err := shoot.Refresh(a.t, config); err != nil {
			return err
		}
		for _, key := range slices.Sorted(maps.Keys(want)) {
			if got, found := config.Data[key]; !found || got != want[key] {
				return fmt.Errorf("%s: ConfigMap %s has %s=%q, want %q", shoot.Name, name, key, got, want[key])
			}
		}
		return nil
	})
}

func (a *addon) awaitMessage(shoot *harness.Cluster, want string) {
	a.t.Helper()
	a.awaitData(shoot, a.name, map[string]string{"message": want})
}

// awaitPass returns once the installer has looked at the release again, which a repair proves. It costs the shoot one write.
func (a *addon) awaitPass(shoot *harness.Cluster) {
	a.t.Helper()
	config, version := a.configMap(), ""
	shoot.Edit(a.t, config, func() { version, config.Data["version"] = config.Data["version"], "drifted" })
	a.awaitData(shoot, a.name, map[string]string{"version": version})
}

func (a *addon) helm(args ...string) harness.Result {
	a.t.Helper()
	return a.shoot.Helm(a.t, append(args, "-n", a.name)...)
}

func (a *addon) kubectl(args ...string) string {
	a.t.Helper()
	return a.shoot.Kubectl(a.t, append(args, "-n", a.name)...).Must(a.t).Stdout
}

// history returns the release's records as "1 superseded, 2 deployed".
func (a *addon) history(shoot *harness.Cluster) string {
	a.t.Helper()
	records := &corev1.SecretList{}
	harness.Check(a.t, shoot.List(a.t.Context(), records, client.InNamespace(a.name), client.MatchingLabels{"owner": "helm", "name": a.name}))
	var history []string
	for _, record := range records.Items {
		history = append(history, record.Labels["version"]+" "+record.Labels["status"])
	}
	return strings.Join(history, ", ")
}

func (a *addon) wantHistory(shoot *harness.Cluster, want string) {
	a.t.Helper()
	if got := a.history(shoot); got != want {
		a.t.Fatalf("%s: the history is %q, want %q", shoot.Name, got, want)
	}
}

func (a *addon) awaitHistory(shoot *harness.Cluster, want string) {
	a.t.Helper()
	harness.Eventually(a.t, func() error {
		if got := a.history(shoot); got != want {
			return fmt.Errorf("%s: the history is %q, want %q", shoot.Name, got, want)
		}
		return nil
	})
}

// writes lists what the hub has written to the release's namespace, or under its name, but for the events that tell of repairs.
func (a *addon) writes(shoot *harness.Cluster) []clusters.Write {
	a.t.Helper()
	return slices.DeleteFunc(shoot.HubWrites(a.t), func(write clusters.Write) bool {
		return write.Resource == "events" || write.Namespace != a.name && write.Name != a.name && !strings.Contains(write.Name, "."+a.name+".")
	})
}

// events returns an object's events, one a line.
func (a *addon) events(object client.Object) string {
	a.t.Helper()
	events := &corev1.EventList{}
	harness.Check(a.t, a.Platform.List(a.t.Context(), events, client.MatchingFields{"involvedObject.name": object.GetName()}))
	var lines strings.Builder
	for _, event := range events.Items {
		fmt.Fprintf(&lines, "%s: %s\n", event.Reason, event.Message)
	}
	return lines.String()
}

func (a *addon) awaitEvent(object client.Object, text string) {
	a.t.Helper()
	harness.Eventually(a.t, func() error {
		if events := a.events(object); !strings.Contains(events, text) {
			return fmt.Errorf("no event has %q:\n%s", text, events)
		}
		return nil
	})
}

func decodeOutput[T any](t *testing.T, result harness.Result) (decoded T) {
	t.Helper()
	harness.Check(t, json.Unmarshal([]byte(result.Must(t).Stdout), &decoded))
	return decoded
}

const workloadTemplate = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  replicas: 2
  selector: {matchLabels: {app: app}}
  template:
    metadata: {labels: {app: app}}
    spec:
      containers:
      - name: app
        image: {{ .Values.image | default "app:1" | quote }}
        resources: {requests: {cpu: 0.5}}
---
apiVersion: v1
kind: Service
metadata: {name: app}
spec: {selector: {app: app}, ports: [{name: http, port: 80}]}
`

// hookTemplate is a Job named after its phase. Annotations are further entries of a YAML map.
func hookTemplate(phase, image, annotations string) string {
	return fmt.Sprintf(`
---
apiVersion: batch/v1
kind: Job
metadata:
  name: %[1]s
  annotations: {helm.sh/hook: %[1]s, %[3]s}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: run, image: "%[2]s"}]
`, phase, image, annotations)
}

// crdTemplate defines a kind in the group NAME.example.org, with one field.
func crdTemplate(kind, field string) string {
	return fmt.Sprintf(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[2]ss.NAME.example.org}
spec:
  group: NAME.example.org
  scope: Namespaced
  names: {kind: %[1]s, plural: %[2]ss}
  versions:
  - name: v1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, properties: {%[3]s: {type: string}}}}
`, kind, strings.ToLower(kind), field)
}

func customTemplate(kind, field string) string {
	return fmt.Sprintf("\n---\n{apiVersion: NAME.example.org/v1, kind: %s, metadata: {name: one}, %s: set}\n", kind, field)
}
