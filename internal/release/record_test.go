package release

import (
	"encoding/json"
	"strconv"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	chartcommon "helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/release/common"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage/driver"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func sampleRelease(edit func(*releasev1.Release)) *releasev1.Release {
	when := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	release := &releasev1.Release{
		Name: "app", Namespace: "apps", Version: 3, Manifest: config, ApplyMethod: "ssa",
		Info:   &releasev1.Info{Status: common.StatusDeployed, FirstDeployed: when, LastDeployed: when, Notes: "}}"},
		Config: map[string]any{"nested": map[string]any{"text": "<é>"}},
		Hooks:  []*releasev1.Hook{{Name: "hook", Kind: "Job", Events: []releasev1.HookEvent{releasev1.HookPreInstall}}},
		Chart: &chart.Chart{
			Metadata:  &chart.Metadata{Name: "app", Version: "1.0.0", APIVersion: "v2"},
			Lock:      &chart.Lock{Digest: "lock", Generated: when},
			Values:    map[string]any{"a": map[string]any{}},
			Schema:    []byte(`{}`),
			Templates: []*chartcommon.File{{Name: "templates/a.yaml", Data: []byte("a"), ModTime: when}},
			Files:     []*chartcommon.File{{Name: "binary", Data: []byte{0, 0xff}}},
		},
	}
	edit(release)
	return release
}

func TestRecordsAreHelms(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.createByHand(namespace)
	secrets := f.core.Secrets(f.slot.Release.Namespace)
	helm := driver.NewSecrets(secrets)
	// One codec for all rows, so that a cached chart cannot pass for the next.
	codec := newRecordCodec()
	for name, edit := range map[string]func(*releasev1.Release){
		"complete":       func(*releasev1.Release) {},
		"other-values":   func(r *releasev1.Release) { r.Config = nil },
		"other-template": func(r *releasev1.Release) { r.Chart.Templates[0].Data = []byte("b") },
		"renamed-file":   func(r *releasev1.Release) { r.Chart.Files[0].Name = "other" },
		"other-schema":   func(r *releasev1.Release) { r.Chart.Schema = []byte(`[]`) },
		"bare-chart":     func(r *releasev1.Release) { r.Chart = &chart.Chart{Metadata: r.Chart.Metadata} },
	} {
		want := sampleRelease(edit)
		data, err := codec.encode(want, 0)
		must(t, err)
		_, err = secrets.Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}, Data: map[string][]byte{recordKey: data}}, metav1.CreateOptions{})
		must(t, err)
		read, err := helm.Get(name)
		must(t, err)
		if diff := cmp.Diff(asJSON(t, want), asJSON(t, read)); diff != "" {
			t.Errorf("%s, read by Helm: %s", name, diff)
		}

		must(t, helm.Create("helm-"+name, want))
		read, err = f.readRecord(t.Context(), Record{namespace: f.slot.Release.Namespace, secret: "helm-" + name})
		must(t, err)
		if diff := cmp.Diff(asJSON(t, want), asJSON(t, read)); diff != "" {
			t.Errorf("%s, written by Helm: %s", name, diff)
		}
	}
}

func asJSON(t *testing.T, release any) string {
	t.Helper()
	text, err := json.MarshalIndent(release, "", " ")
	must(t, err)
	return string(text)
}

func TestRecordSizeLimit(t *testing.T) {
	t.Parallel()
	codec := newRecordCodec()
	withNoise := func(size int) *releasev1.Release {
		return sampleRelease(func(r *releasev1.Release) { r.Chart.Files[0].Data = []byte(noise(size)) })
	}
	release := withNoise(700 << 10)
	for i := range 3000 {
		release.Manifest += configMap(strconv.Itoa(i * i))
	}
	data, err := codec.encode(release, 0)
	must(t, err)

	// One byte short for the fast form, which leaves the form that Helm writes.
	headroom := corev1.MaxSecretSize - len(data) + 1
	tight, err := codec.encode(release, headroom)
	must(t, err)
	decoded, err := decodeRecord(tight)
	must(t, err)
	if len(tight)+headroom > corev1.MaxSecretSize || asJSON(t, decoded) != asJSON(t, release) {
		t.Errorf("the record of %d bytes does not fit, or differs", len(tight))
	}

	if _, err := codec.encode(release, corev1.MaxSecretSize-len(tight)+1); CauseOf(err) != RecordTooLarge {
		t.Errorf("without room to grow: got %v", err)
	}
	if _, err := codec.encode(withNoise(800<<10), 0); CauseOf(err) != RecordTooLarge {
		t.Errorf("over the limit: got %v", err)
	}
}

func TestDamagedRecords(t *testing.T) {
	t.Parallel()
	whole, err := newRecordCodec().encode(sampleRelease(func(*releasev1.Release) {}), 0)
	must(t, err)
	noInfo, err := newRecordCodec().encode(sampleRelease(func(r *releasev1.Release) { r.Info = nil }), 0)
	must(t, err)
	for why, data := range map[string][]byte{"empty": nil, "not base64": []byte("?!"), "not gzip": []byte("e30="), "cut short": whole[:len(whole)/2], "no info": noInfo} {
		if _, err := decodeRecord(data); err == nil {
			t.Errorf("%s: it was read", why)
		}
	}
}
