package release

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/charts"
	"github.com/trellis-hub/trellis/internal/charts/chartstest"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

var (
	fleet    *clusters.Set
	fixtures atomic.Int32
)

// No simulator runs, so a hook's Job stays unfinished.
func TestMain(m *testing.M) {
	os.Exit(sandboxtest.Main(m, sandboxtest.Options{SkipOnboarding: true, SkipControllers: true, AdmissionWebhooks: true, Audit: true}, &fleet))
}

// files are a chart's, beside its Chart.yaml.
type files = map[string]string

// fixture is a release slot with a namespace of its own, on a real API server.
type fixture struct {
	*Shoot
	t    *testing.T
	slot Slot
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	shoot, err := NewEngine(1).Shoot(fleet.Platform.Config())
	must(t, err)
	name := fmt.Sprintf("r%d", fixtures.Add(1))
	return &fixture{Shoot: shoot, t: t, slot: Slot{Release: install.Release{Namespace: name, Name: name}, Installation: name}}
}

// content makes a chart in whose files NAME stands for the release's name.
func (f *fixture) content(chart files, values map[string]any) Content {
	f.t.Helper()
	all := files{"Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n"}
	maps.Copy(all, chart)
	for name, text := range all {
		all[name] = strings.ReplaceAll(text, "NAME", f.slot.Release.Name)
	}
	archive, err := charts.Open("app", chartstest.Archive(f.t, all))
	must(f.t, err)
	loaded, err := charts.Load(archive)
	must(f.t, err)
	return Content{Chart: loaded, Values: values, Digest: "content"}
}

func (f *fixture) history() History {
	f.t.Helper()
	history, err := f.History(f.t.Context(), f.slot.Release)
	must(f.t, err)
	return history
}

func (f *fixture) try(chart files) error {
	f.t.Helper()
	_, err := f.Deploy(f.t.Context(), f.slot, f.history(), f.content(chart, nil))
	return err
}

func (f *fixture) deploy(chart files) {
	f.t.Helper()
	must(f.t, f.try(chart))
}

func (f *fixture) wantFailure(chart files, cause Cause) error {
	f.t.Helper()
	err := f.try(chart)
	if err == nil || CauseOf(err) != cause {
		f.t.Fatalf("got %s: %v; want %s", CauseOf(err), err, cause)
	}
	return err
}

func (f *fixture) uninstall() error {
	f.t.Helper()
	return f.Uninstall(f.t.Context(), f.slot, f.history())
}

// wantHistory takes the records as "1 superseded, 2 deployed".
func (f *fixture) wantHistory(want string) {
	f.t.Helper()
	var records []string
	for _, record := range f.history().Records {
		records = append(records, fmt.Sprintf("%d %s", record.Version, record.Status))
	}
	if got := strings.Join(records, ", "); got != want {
		f.t.Fatalf("the history is %q, want %q", got, want)
	}
}

// object places the one object of a manifest in the release's namespace.
func (f *fixture) object(manifest string) Object {
	f.t.Helper()
	catalog, err := f.currentCatalog(f.t.Context())
	must(f.t, err)
	objects, err := catalog.placeExisting(strings.ReplaceAll(manifest, "NAME", f.slot.Release.Name), f.slot.Release.Namespace)
	must(f.t, err)
	return objects[0]
}

// live returns the server's copy of a manifest's object, or nil.
func (f *fixture) live(manifest string) *unstructured.Unstructured {
	f.t.Helper()
	live, err := f.get(f.t.Context(), f.object(manifest).ID())
	must(f.t, err)
	return live
}

func (f *fixture) wantExists(manifest string, want bool) {
	f.t.Helper()
	if exists := f.live(manifest) != nil; exists != want {
		f.t.Fatalf("%s exists: %t, want %t", f.object(manifest).ID(), exists, want)
	}
}

func (f *fixture) createByHand(manifest string) *unstructured.Unstructured {
	f.t.Helper()
	object := f.object(manifest)
	live, err := f.resource(object.ID()).Create(f.t.Context(), object.Unstructured, metav1.CreateOptions{FieldManager: "kubectl-create"})
	must(f.t, err)
	return live
}

func (f *fixture) deleteByHand(manifest string) {
	f.t.Helper()
	id := f.object(manifest).ID()
	background := metav1.DeletePropagationBackground
	must(f.t, f.resource(id).Delete(f.t.Context(), id.Name, metav1.DeleteOptions{PropagationPolicy: &background}))
}

// set writes a value, given as JSON, at a JSON pointer. An empty value removes what is there.
func (f *fixture) set(id ObjectID, manager, pointer, value string, subresource ...string) {
	f.t.Helper()
	live, err := f.get(f.t.Context(), id)
	must(f.t, err)
	patch := fmt.Sprintf(`[{"op":"add","path":%q,"value":%s}]`, pointer, value)
	if value == "" {
		patch = fmt.Sprintf(`[{"op":"remove","path":%q}]`, pointer)
	} else if valueAt(f.t, live, pointer) != "" {
		patch = strings.Replace(patch, "add", "replace", 1)
	}
	_, err = f.resource(id).Patch(f.t.Context(), id.Name, types.JSONPatchType, []byte(patch), metav1.PatchOptions{FieldManager: manager}, subresource...)
	must(f.t, err)
}

// valueAt returns the JSON at a pointer, or nothing.
func valueAt(t *testing.T, object *unstructured.Unstructured, pointer string) string {
	t.Helper()
	var value any = object.Object
	for _, segment := range strings.Split(pointer, "/")[1:] {
		list, isList := value.([]any)
		fields, _ := value.(map[string]any)
		value = fields[strings.ReplaceAll(segment, "~1", "/")]
		if index, err := strconv.Atoi(segment); isList && err == nil && index < len(list) {
			value = list[index]
		}
		if value == nil {
			return ""
		}
	}
	text, err := json.Marshal(value)
	must(t, err)
	return string(text)
}

// writesDuring lists what is written to the release's namespace, or under its name, while work runs.
func (f *fixture) writesDuring(work func()) (writes []clusters.Write) {
	f.t.Helper()
	before, err := fleet.Platform.Writes(f.t.Context())
	must(f.t, err)
	work()
	after, err := fleet.Platform.Writes(f.t.Context())
	must(f.t, err)
	for _, write := range after[len(before):] {
		if name := f.slot.Release.Name; write.Namespace == name || write.Name == name || strings.Contains(write.Name, "."+name+".") {
			writes = append(writes, write)
		}
	}
	return writes
}

func configMap(name string) string {
	return "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}, data: {key: value}}"
}

// hookJob never finishes.
func hookJob(phase string) string {
	return `
apiVersion: batch/v1
kind: Job
metadata: {name: hook, annotations: {helm.sh/hook: ` + phase + `}}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: run, image: run}]}}}`
}

// refusedHook is a hook that the server does not accept.
func refusedHook(phase string) string {
	return `{apiVersion: v1, kind: ConfigMap, metadata: {name: refused, annotations: {helm.sh/hook: ` + phase + `}}, data: {"not a key": x}}`
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
