package release

import (
	"strings"
	"testing"
)

func TestACRDThatNoReleaseHasIsAdopted(t *testing.T) {
	uninstall := func(f *fixture) { must(f.t, f.uninstall()) }
	for _, row := range []struct {
		why, path string
		letGo     func(*fixture)
	}{
		{"after an uninstall", "templates/crd.yaml", uninstall},
		{"after an upgrade that drops it", "templates/crd.yaml", func(f *fixture) { f.deploy(files{"templates/object.yaml": config}) }},
		{"by a crds folder", "crds/crd.yaml", uninstall},
	} {
		t.Run(row.why, func(t *testing.T) {
			t.Parallel()
			old, next := newFixture(t), newFixture(t)
			old.deploy(files{"templates/crd.yaml": gadgetCRD})
			before := old.live(gadgetCRD)
			newer := strings.NewReplacer("NAME", old.slot.Release.Name, "size:", "newer:").Replace(gadgetCRD)
			if advice := next.wantFailure(files{"templates/crd.yaml": newer}, Conflict).Error(); strings.Contains(advice, "Delete") || strings.Contains(advice, "Remove") {
				t.Errorf("the advice would destroy data: %s", advice)
			}
			row.letGo(old)
			next.deploy(files{row.path: newer, "templates/object.yaml": config})
			if after := old.live(gadgetCRD); after.GetUID() != before.GetUID() || after.GetGeneration() == before.GetGeneration() || OfObject(after) == old.slot.Release {
				t.Errorf("the CRD is now %v", after)
			}
		})
	}
}

func TestTheReleasesNamespaceIsAdoptedAndNeverRemoved(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	without, with := files{"templates/object.yaml": config}, files{"templates/namespace.yaml": namespace}
	asHook := files{"templates/namespace.yaml": `{apiVersion: v1, kind: Namespace, metadata: {name: NAME, annotations: {helm.sh/hook: pre-upgrade}}}`}
	wantKept := func() {
		t.Helper()
		if live := f.live(namespace); live == nil || live.GetDeletionTimestamp() != nil {
			t.Fatal("the namespace was deleted")
		}
	}
	for _, chart := range []files{without, with, without, asHook, with} {
		f.deploy(chart)
		wantKept()
	}
	must(t, f.uninstall())
	wantKept()

	f.slot.Release.Name += "-renamed"
	f.deploy(files{"templates/namespace.yaml": strings.Replace(namespace, "NAME", f.slot.Release.Namespace, 1)})
	f.wantHistory("1 deployed")
}
