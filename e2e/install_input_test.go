//go:build e2e

package e2e

import (
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/charts/chartstest"
)

func randomFile(size int) string {
	data := make([]byte, size)
	_, _ = rand.Read(data)
	return string(data)
}

// generations changes with any write to the install's spec.
func (a *addon) generations() [2]int64 {
	a.t.Helper()
	deployment, registration := a.deployment(), a.registration()
	harness.Check(a.t, a.Platform.Refresh(a.t, deployment))
	harness.Check(a.t, a.Platform.Refresh(a.t, registration))
	return [2]int64{deployment.Generation, registration.Generation}
}

func TestInstallCommandRefusesBadInput(t *testing.T) {
	a := sharedAddon(t, "bad-flags")
	good := a.chart("1.0.0", nil)
	a.install(good)
	before := a.generations()

	values := func(text string) []string { return []string{"-f", harness.WriteFile(t, "mine.yaml", text)} }
	filler := func(count int, content func() string) chartTree {
		files := chartTree{}
		for i := range count {
			files[fmt.Sprint("files/", i)] = content()
		}
		return files
	}
	unpacksLarge := chartstest.Archive(t, a.files("2.0.0", filler(17, func() string { return strings.Repeat("x", 4<<20) })))
	for _, row := range []struct {
		why, chart  string
		flags, want []string
	}{
		{"a chart without a version", a.chart("2.0.0", chartTree{"Chart.yaml": "apiVersion: v2\nname: a\n"}), nil, []string{"version"}},
		{"broken defaults", a.chart("2.0.0", chartTree{"values.yaml": "a: ["}), nil, []string{"values.yaml"}},
		{"a missing subchart", a.chart("2.0.0", chartTree{"Chart.yaml": "apiVersion: v2\nname: a\nversion: 2.0.0\ndependencies: [{name: cache, version: 1.0.0}]"}), nil, []string{"cache"}},
		{"no archive", harness.WriteFile(t, "mine.tgz", "text"), nil, []string{"mine.tgz"}},
		{"too large packed", a.chart("2.0.0", filler(3, func() string { return randomFile(4 << 20) })), nil, []string{"10 MiB"}},
		{"too large unpacked", harness.WriteFile(t, "mine.tgz", string(unpacksLarge)), nil, []string{"mine.tgz", "64 MiB"}},
		{"values that are no YAML", good, values("a: 1\nb: [\n"), []string{"mine.yaml", "line"}},
		{"values that are a list", good, values("- a\n"), []string{"mine.yaml"}},
		{"too many values", good, values("a: " + strings.Repeat("x", 300<<10)), []string{"256 KiB"}},
		{"too large a values file", good, values(strings.Repeat("# comment\n", 300<<10)), []string{"mine.yaml", "2MiB"}},
		{"an unfinished placeholder", good, values("deep: {key: '${shoot.name'}"), []string{"deep.key", "no closing }"}},
		{"a bad selector", good, []string{"-l", "env in prod"}, []string{"env in prod"}},
	} {
		a.submit(row.chart, row.flags...).MustFail(t, row.want...)
		if a.generations() != before {
			t.Fatalf("%s changed the install", row.why)
		}
	}
}

func TestInstallSurvivesABadEdit(t *testing.T) {
	a := sharedAddon(t, "bad-edit")
	repository := chartstest.NewRepository(t, chartstest.Options{})
	repository.Push(a.name, "1.0.0", chartstest.Archive(t, a.files("1.0.0", nil)))
	repository.Push(a.name, "2.0.0", []byte("not an archive"))
	repository.Push(a.name, "3.0.0", chartstest.Archive(t, a.files("3.0.0", chartTree{"templates/a.yaml": "{{ if }}"})))
	repository.Push(a.name, "3.1.0", chartstest.Archive(t, a.files("3.1.0", chartTree{"templates/a.yaml": "{{ .Values.no.such }}"})))
	repository.Push(a.name, "3.2.0", chartstest.Archive(t, a.files("3.2.0", chartTree{"templates/a.yaml": "{{ .Values.no.such }}"})))
	a.install(repository.URL(a.name), "--version", "1.0.0")
	before := a.writes(a.shoot)
	passes := 0
	wantNoChange := func() {
		t.Helper()
		a.awaitPass(a.shoot)
		passes++
		if writes := a.writes(a.shoot)[len(before):]; len(writes) != passes {
			t.Fatalf("want only the %d repairs that were asked for, got %v", passes, writes)
		}
	}

	for _, row := range []struct {
		helm, reason string
		want         []string
	}{
		{`{chart: {version: 2.0.0}}`, "DeploymentInvalid", []string{"ControllerDeployment bad-edit", "spec.helm.chart"}},
		{`{chart: {version: 9.0.0}}`, "DeploymentInvalid", []string{"spec.helm.chart", "9.0.0"}},
		{`{chart: {version: 3.0.0}}`, "DeploymentInvalid", []string{"spec.helm.chart", "templates/a.yaml"}},
		{`{chart: {version: 3.1.0}}`, "RolledBack", []string{"shoot-1", "templates/a.yaml", ".Values.no.such"}},
		{`{chart: {secretRef: {name: none}, version: 4.0.0}}`, "DeploymentInvalid", []string{"spec.helm.chart.secretRef", "none"}},
		{`{values: {a: "${resources.none.key}"}, namespace: elsewhere}`, "DeploymentInvalid", []string{"spec.helm.values", "none"}},
		{`{overrides: [{shootSelector: {matchLabels: {a: "not valid"}}, values: {}}]}`, "DeploymentInvalid", []string{"spec.helm.overrides[0].shootSelector"}},
	} {
		a.patchDeployment("{helm: " + row.helm + "}")
		harness.Contains(t, a.AwaitNotReady(t, a.registration(), row.reason).Message, row.want...)
		wantNoChange()
		a.patchDeployment(`{helm: {chart: {version: 1.0.0, secretRef: null}, values: null, overrides: null, namespace: null}}`)
		a.awaitRollout()
	}

	// Without a rollback, the release is looked after while its upgrade goes on failing.
	a.haltOnFailure()
	a.patchDeployment(`{helm: {chart: {version: 3.2.0}}}`)
	harness.Contains(t, a.AwaitNotReady(t, a.registration(), "Halted").Message, "shoot-1", "templates/a.yaml", ".Values.no.such")
	wantNoChange()
	a.patchDeployment(`{helm: {chart: {version: 1.0.0}}}`)
	a.awaitRollout()

	deployment := a.deployment()
	a.Platform.Edit(t, deployment, func() {
		deployment.Spec.Helm.Values = &apiextensionsv1.JSON{Raw: []byte(`{"a":"` + strings.Repeat("x", 300<<10) + `"}`)}
	})
	harness.Contains(t, a.AwaitNotReady(t, deployment, "InvalidValues").Message, "spec.helm.values", "256 KiB")
	wantNoChange()
	a.patchDeployment(`{helm: {values: null}}`)

	registration := a.registration()
	a.Platform.Edit(t, registration, func() { registration.Spec.Deployment.ShootSelector.MatchLabels["name"] = "not valid" })
	harness.Contains(t, a.AwaitNotReady(t, registration, "InvalidSelector").Message, "spec.deployment.shootSelector", "not valid")
	wantNoChange()
}

func TestInstallRefusesTooLargeARecord(t *testing.T) {
	a := sharedAddon(t, "large-record")
	a.try(a.chart("1.0.0", chartTree{"files/large": randomFile(1 << 20), "crds/a.yaml": crdTemplate("Apple", "field")})).MustFail(t, "shoot-1", "1 MiB", ".helmignore")
	a.AwaitNotReady(t, a.installation(a.shoot), "RecordTooLarge")
	if writes := a.writes(a.shoot); len(writes) > 0 {
		t.Errorf("the hub wrote %v", writes)
	}
}

func TestInstallReadsUntidyYAMLLikeClean(t *testing.T) {
	a := sharedAddon(t, "untidy")
	const (
		clean = "a:\n  text: |\n    é\n    x\nb:\n  text: |\n    é\n    x\n"
		bom   = "\ufeff"
	)
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	inUTF16 := func(order binary.AppendByteOrder, text string) string {
		var data []byte
		for _, unit := range utf16.Encode([]rune(bom + text)) {
			data = order.AppendUint16(data, unit)
		}
		return string(data)
	}
	chart := a.chart("1.0.0", chartTree{
		"values.yaml": "", "templates/shown.yaml": bom + crlf("---\n# nothing\n---\n"+showValues["templates/shown.yaml"]+"\n---\n"),
		"crds/a.yaml": inUTF16(binary.LittleEndian, crlf(a.expand(crdTemplate("Apple", "field")))), "templates/a.yaml": customTemplate("Apple", "field"),
	})
	a.install(chart, "-f", harness.WriteFile(t, "values.yaml", clean))
	a.awaitData(a.shoot, "shown", map[string]string{"values": `{"a":{"text":"é\nx\n"},"b":{"text":"é\nx\n"}}`})

	before := a.generations()
	for why, text := range map[string]string{
		"a byte order mark": bom + clean,
		"CRLF":              crlf(clean),
		"UTF-16LE":          inUTF16(binary.LittleEndian, crlf(clean)),
		"UTF-16BE":          inUTF16(binary.BigEndian, clean),
		"anchors":           "a: &a\n  text: |\n    é\n    x\nb:\n  <<: *a\n",
		"empty documents":   "---\n# nothing\n---\n" + clean + "---\n",
	} {
		a.submit(chart, "-f", harness.WriteFile(t, "values.yaml", text)).Must(t)
		if a.generations() != before {
			t.Fatalf("with %s, the values read differently", why)
		}
	}
}
