package installer

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// inFolder makes a folder with the files the working directory, so that messages have short paths.
func inFolder(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		check(t, os.MkdirAll(filepath.Dir(name), 0o755))
		check(t, os.WriteFile(name, []byte(text), 0o644))
	}
}

const (
	mergePatch = "apiVersion: v1\ndata:\n  a: '{{ b }}'\nkind: ConfigMap\nmetadata:\n  name: hello\n"
	jsonPatch  = "- op: remove\n  path: /spec\n"
)

func TestReadPatches(t *testing.T) {
	merge := install.Patch{Patch: mergePatch}
	targeted := install.Patch{Patch: jsonPatch, Target: &install.PatchTarget{Kind: "Service"}}
	for name, row := range map[string]struct {
		text string
		want []install.Patch
	}{
		"saved on Windows":        {"\ufeff" + strings.ReplaceAll("---\n"+mergePatch+"---\n# none\n---\n"+mergePatch, "\n", "\r\n"), []install.Patch{merge, merge}},
		"an entry, not as text":   {"{target: {kind: Service}, patch: [{op: remove, path: /spec}]}", []install.Patch{targeted}},
		"a list of entries":       {"- target: {kind: Service}\n  patch: |\n    - op: remove\n      path: /spec\n", []install.Patch{targeted}},
		"paths from its own file": {"patches:\n- path: merge.yaml\n- {path: ops.json, target: {kind: Service}}", []install.Patch{merge, targeted}},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, map[string]string{"a/p.yaml": row.text, "a/merge.yaml": mergePatch, "a/ops.json": `[{"op": "remove", "path": "/spec"}]`})
			got, err := readPatches([]string{"a/p.yaml"}, nil)
			check(t, err)
			expect(t, "the patches", got, row.want)
		})
	}
}

func TestReadPatchesNamesTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"# nothing":                      "p.yaml: there is no patch",
		"\n" + jsonPatch:                 "p.yaml: line 2: a JSON patch needs a target",
		mergePatch + mergePatch:          "p.yaml: line 7: apiVersion is there twice",
		mergePatch + "---\nreplicas: 3":  `p.yaml: line 8: unknown field "replicas"`,
		mergePatch + "---\nkind: Secret": "p.yaml: line 8: it is neither",
		"just text":                      "p.yaml: line 1: want a strategic merge patch",
		"kind: Kustomization":            "p.yaml: line 1: --patch cannot apply a whole Kustomization",
		"patches:\n- target: {}":         "p.yaml: line 2: an entry needs either patch or path",
		"- path: gone.yaml":              "p.yaml: line 1: open gone.yaml",
		"- {patch: [{op: remove, path: /a}], target: {name: '('}}": "p.yaml: line 1: target:",
	} {
		inFolder(t, map[string]string{"p.yaml": text})
		if _, err := readPatches([]string{"p.yaml"}, nil); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestOnlyRepairOutlastsItsFlag(t *testing.T) {
	o := local("conduct")
	o.Adopt, o.Repair, o.PatchFiles = true, install.RepairReport, []string{filepath.Join(t.TempDir(), "p.yaml")}
	check(t, os.WriteFile(o.PatchFiles[0], []byte(mergePatch), 0o644))
	got, _ := run(t, o)
	expect(t, "the conduct", got.deployment.Spec.Conduct, install.Conduct{Adopt: true, Repair: install.RepairReport})
	expect(t, "the patches", got.deployment.Spec.Helm.Patches, []install.Patch{{Patch: mergePatch}})
	_, written := run(t, o)
	expect(t, "the second writes", written, nil)

	o = local("conduct")
	change, err := prepare(t, o)
	check(t, err)
	notes, err := change.Notes(t.Context())
	check(t, err)
	expect(t, "a note on the patches", strings.Contains(strings.Join(notes, "\n"), "drops the deployment's patches"), true)
	got, _ = run(t, o)
	expect(t, "the conduct without flags", got.deployment.Spec.Conduct, install.Conduct{Repair: install.RepairReport})
	expect(t, "the patches without flags", got.deployment.Spec.Helm.Patches, nil)

	o.Repair = install.RepairEnforce
	got, _ = run(t, o)
	expect(t, "the repair", got.deployment.Spec.Repair, install.RepairEnforce)
}
