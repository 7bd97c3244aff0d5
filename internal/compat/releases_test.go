package compat

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/bosh/manifest"
	"github.com/trellis-hub/trellis/internal/bosh/tasks"
	"github.com/trellis-hub/trellis/internal/charts"
	"github.com/trellis-hub/trellis/internal/charts/chartstest"
	"github.com/trellis-hub/trellis/internal/chartstore"
	"github.com/trellis-hub/trellis/internal/release"
)

const (
	platformFile = "platform.yaml"
	chartFile    = "chart.yaml.gz"
	releaseFile  = "release.yaml"
	digestsFile  = "digests.txt"
)

// A hub that came to another name or digest for the same objects would upgrade every release of a fleet.
func TestSnapshotReleasesStayCurrent(t *testing.T) {
	Each(t, testdata, writeRelease, func(t *testing.T, s Snapshot) {
		h := restoreHub(t, storedPlatform(t, s))
		report(t, h.digests().breachesOf(s.Read(t, digestsFile)))

		w := h.web()
		w.content.Values["message"], w.content.Digest = "upgraded", "next"
		h.deploy(w)
		live := &corev1.ConfigMap{}
		must(t, admin.Get(t.Context(), client.ObjectKey{Namespace: corev1.NamespaceDefault, Name: "web"}, live))
		if running := h.history(w).Running(); running.Version != 2 || live.Data["message"] != "upgraded" {
			t.Errorf("after an upgrade, record %d runs with %v", running.Version, live.Data)
		}
	})
}

func storedPlatform(t *testing.T, s Snapshot) []*unstructured.Unstructured {
	return slices.Concat(s.Objects(t, chartFile), s.Objects(t, platformFile), s.Objects(t, releaseFile))
}

func writeRelease(t *testing.T, s Snapshot) {
	chart := chartOfTwoChunks(t)
	seeds, err := os.ReadFile("testdata/platform.yaml")
	must(t, err)
	h := restoreHub(t, parseObjects(t, bytes.ReplaceAll(seeds, []byte("digest: CHART"), []byte("digest: "+chart.Digest))))
	must(t, h.builder.Charts.Put(t.Context(), chart))
	chunks := secrets(t, common.HubNamespace, chartstore.Label)
	if len(chunks) < 2 {
		t.Fatalf("the chart takes %d Secrets, which does not show how they are joined", len(chunks))
	}
	h.deploy(h.web())

	s.WriteObjects(t, platformFile, h.objects...)
	s.WriteObjects(t, chartFile, chunks...)
	s.WriteObjects(t, releaseFile, secrets(t, corev1.NamespaceDefault, "owner")...)
	digests := h.digests().text()
	if !bytes.Contains(digests, []byte("is current and the hub's own")) {
		t.Fatalf("the release that was just installed is not current:\n%s", digests)
	}
	s.Write(t, digestsFile, digests)
}

// chartOfTwoChunks is large only because it is not compressed, so the snapshot stays small.
func chartOfTwoChunks(t *testing.T) *charts.Archive {
	files := chartstest.Files("web", "1.2.3")
	files["padding.txt"] = strings.Repeat("padding\n", 21<<10)
	tar, err := gzip.NewReader(bytes.NewReader(chartstest.Archive(t, files)))
	must(t, err)
	var data bytes.Buffer
	plain, err := gzip.NewWriterLevel(&data, gzip.NoCompression)
	must(t, err)
	_, err = io.Copy(plain, tar)
	must(t, err)
	must(t, plain.Close())
	chart, err := charts.Open("web", data.Bytes())
	must(t, err)
	return chart
}

func secrets(t *testing.T, namespace, label string) (found []client.Object) {
	list := &corev1.SecretList{}
	must(t, admin.List(t.Context(), list, client.InNamespace(namespace), client.HasLabels{label}))
	for i := range list.Items {
		found = append(found, &list.Items[i])
	}
	return found
}

// digests lists what the hub derives from the platform's objects, and reads from the release's record.
func (h *hub) digests() listing {
	l := listing{}
	for name, deployment := range byName[*install.ControllerDeployment](h.objects) {
		heading := "ControllerDeployment " + name
		w, obstacle := h.wish(deployment)
		if obstacle != "" {
			h.t.Logf("%s: %s", heading, obstacle)
			continue
		}
		resources, err := h.resolver.ResourcesDigest(h.t.Context(), w.revision)
		must(h.t, err)
		l.add(heading, "has the chart %s", w.revision.Spec.Helm.Chart.Digest)
		l.add(heading, "has the revision %s", w.revision.Name)
		l.add(heading, "has the resourcesDigest %q", resources)
		l.add(heading, "has the inputsDigest %s", w.installation.Spec.InputsDigest)
		l.add(heading, "has the installation %s for the release %s", w.installation.Name, w.installation.Spec.Release)
		h.listRecord(l, w)
	}

	team := manifest.Namespace{
		Roles: byName[*bosh.Role](h.objects), Releases: byName[*bosh.Release](h.objects), BaseImages: byName[*bosh.BaseImage](h.objects),
		AZs: byName[*bosh.AZ](h.objects), Networks: byName[*bosh.Network](h.objects), Extensions: byName[*bosh.Extension](h.objects),
		Deployments: byName[*bosh.Deployment](h.objects),
	}
	for name, deployment := range team.Deployments {
		built, err := team.Build(deployment)
		must(h.t, err)
		l.add("BOSH Deployment "+name, "has the digest %s", tasks.Deploy(deployment, team, built).Digest)
	}
	return l
}

func (h *hub) listRecord(l listing, w wish) {
	history, slot := h.history(w), release.SlotOf(w.installation)
	record, heading := history.Intact(), "release "+slot.Release.String()
	if record == nil {
		return
	}
	if record.Applied == w.content.Digest && history.IsOwnedBy(slot.Installation) {
		l.add(heading, "is current and the hub's own")
	}
	stored, err := h.shoot.Stored(h.t.Context(), slot.Release, *record)
	if err != nil {
		h.t.Logf("%s: %v", heading, err)
		return
	}
	l.add(heading, "runs %s %s as revision %d", stored.Running.Name, stored.Running.Version, stored.Running.HelmRevision)
	for _, object := range stored.Objects {
		l.add(heading, "has %s %s with %s", object.GetKind(), object.GetName(), encode(h.t, object.Object["data"]))
	}
}

// Each row stands for a release that stored something in another way than the present code expects.
func TestTheReleaseCheckNoticesAnotherFormat(t *testing.T) {
	s := Newest(t, testdata)
	set := func(value string, path ...string) func(*unstructured.Unstructured) {
		return func(object *unstructured.Unstructured) {
			must(t, unstructured.SetNestedField(object.Object, value, path...))
		}
	}
	const record = "sh.helm.release.v1.web.v1"
	for _, row := range []struct {
		why, nameSuffix string
		change          func(*unstructured.Unstructured)
		want            string
	}{
		{"another setting in a revision", "release", set("DeleteTemplated", "spec", "manifests", "crdPolicy"), "no longer has the revision"},
		{"another input", "api", set("b3RoZXI=", "data", "token"), "no longer has the inputsDigest"},
		{"another name of a chunk", "-1", set("chart-second", "metadata", "name"), "ControllerDeployment web is gone"},
		{"another digest in a record", record, set("other", "metadata", "labels", "trellis.dev/applied"), "no longer is current"},
		{"another encoding of a record", record, set("e30=", "data", "release"), "no longer runs web 1.2.3"},
	} {
		t.Run(row.why, func(t *testing.T) {
			objects := storedPlatform(t, s)
			row.change(objects[slices.IndexFunc(objects, func(object *unstructured.Unstructured) bool {
				return strings.HasSuffix(object.GetName(), row.nameSuffix)
			})])
			breaches := restoreHub(t, objects).digests().breachesOf(s.Read(t, digestsFile))
			if !slices.ContainsFunc(breaches, func(b breach) bool { return strings.Contains(b.text, row.want) }) {
				t.Errorf("the breaches are %v, want one with %q", breaches, row.want)
			}
		})
	}
}
