package crossplane

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
)

// items parses "2.0.8 helm:v1": a version of Crossplane, and providers.
func items(text string) []services.Item {
	var all []services.Item
	for word := range strings.FieldsSeq(text) {
		item := services.Item{Component: services.Core(), Version: word}
		if name, version, isPackage := strings.Cut(word, ":"); isPackage {
			item = services.Item{Component: services.Component{Kind: services.KindProvider, Name: name}, Version: version}
		}
		all = append(all, item)
	}
	return all
}

func testCatalogue() *Catalogue {
	spec := &services.ProviderConfigSpec{Providers: []services.CataloguePackage{
		{Name: "helm", Repository: "a.example/helm", Versions: []services.PackageVersion{
			{Version: "v1"}, {Version: "v2", Availability: services.Deprecated, Digest: "sha256:ab"}, {Version: "v3", Availability: services.Withdrawn},
		}},
		{Name: "sql", Repository: "a.example/sql", Versions: []services.PackageVersion{{Version: "v1"}}},
		{Name: "old", Repository: "a.example/old", Versions: []services.PackageVersion{{Version: "v1", Availability: services.Withdrawn}}},
	}}
	for version := range strings.FieldsSeq("1.19.2 1.20.11 1.20.9 2.0.7 2.0.8 2.1.4 2.3.4 3.0.0") {
		spec.Versions = append(spec.Versions, services.CoreVersion{Version: version})
	}
	c := NewCatalogue(spec)
	for _, entry := range c.entries[services.Core()] {
		entry.Source, entry.Faulty = "revision-"+entry.Version, entry.Version == "3.0.0"
	}
	return c
}

// running returns an instance that was given these items from testCatalogue, and is healthy.
func running(text string) *services.CrossplaneInstance {
	instance := &services.CrossplaneInstance{}
	instance.Spec.Order = items(text)
	instance.Spec.Seen = services.Seen{UID: "first", Generation: 5, Items: items(text)}
	for _, item := range items(text) {
		instance.Spec.Assigned = append(instance.Spec.Assigned, testCatalogue().Entry(item).Assignment)
		instance.Status.Components = append(instance.Status.Components, services.InstanceComponent{
			Health: services.Healthy, ComponentStatus: services.ComponentStatus{Component: item.Component, RunningVersion: item.Version},
		})
	}
	instance.Status.InstalledVersion = instance.Spec.Order[0].Version
	return instance
}

func messageOf(refusal *services.Refusal) string { return cmp.Or(refusal, &services.Refusal{}).Message }

func TestResolve(t *testing.T) {
	for _, row := range []struct{ why, item, want string }{
		{"an offered package", "helm:v1", "a.example/helm:v1"},
		{"a deprecated one can be ordered, and a digest pins it", "helm:v2", "a.example/helm:v2@sha256:ab"},
		{"a withdrawn one cannot", "helm:v3", "Provider helm v3 is withdrawn; on offer: v1, v2"},
		{"versions match exactly", "helm:1", "there is no Provider helm 1; on offer: v1, v2"},
		{"names that are wholly withdrawn are not listed", "nope:v1", "there is no Provider nope; on offer: helm, sql"},
		{"the core resolves to its revision", "2.0.8", "revision-2.0.8"},
		{"a fault is not explained to the tenant", "3.0.0", "Crossplane 3.0.0 cannot be installed just now, and will be when it can; the operators can see why"},
	} {
		if assignment, refusal := testCatalogue().Resolve(items(row.item)[0]); assignment.Source+messageOf(refusal) != row.want {
			t.Errorf("%s: got %q %q, want %q", row.why, assignment.Source, messageOf(refusal), row.want)
		}
	}
}

func TestCheckUpgrade(t *testing.T) {
	for _, row := range []struct{ why, from, to, want string }{
		{"a first install", "", "2.1.4", ""},
		{"a lower patch", "2.0.8", "2.0.7", ""},
		{"the next minor", "1.19.2", "1.20.9", ""},
		{"2.0 follows 1.20", "1.20.9", "2.0.7", ""},
		{"a later major follows the catalogue's last minor", "2.3.4", "3.0.0", ""},
		{"2.0 follows nothing else", "1.19.2", "2.0.8", "from 1.19.2, order 1.20.11, then 2.0.8"},
		{"the path has each latest patch", "1.19.2", "2.1.4", "order 1.20.11, then 2.0.8, then 2.1.4"},
		{"a gap in the catalogue is named", "2.1.4", "2.3.4", "order 2.2 (not on offer: ask the operators), then 2.3.4"},
		{"a lower minor", "2.1.4", "2.0.8", "cannot go back"},
		{"a lower major", "2.0.8", "1.20.11", "cannot go back"},
		{"an absurd distance ends", "1.0.0", "9999.0.0", "one minor version at a time"},
	} {
		if got := messageOf(testCatalogue().CheckUpgrade(row.from, row.to)); !strings.Contains(got, row.want) || row.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", row.why, got, row.want)
		}
	}
}

func TestReorder(t *testing.T) {
	const all = "2.0.8 helm:v2 sql:v1"
	type state struct {
		uid        string
		generation int64
		spec       string
	}
	restored := state{"second", 1, "2.0.7 helm:v1"}
	for _, row := range []struct {
		why    string
		states []state
		want   string
	}{
		{"an edit removes and downgrades", []state{{"first", 6, "2.0.7 helm:v1"}}, "2.0.7 helm:v1"},
		{"a new UID does neither", []state{restored}, all},
		{"nor does an earlier generation", []state{{"first", 3, "2.0.7 helm:v1"}}, all},
		{"nor the same generation with another spec", []state{{"first", 5, "2.0.7"}}, all},
		{"a second look changes nothing", []state{restored, restored}, all},
		{"a restored object can add and upgrade", []state{{"second", 1, "2.1.4 helm:v3 new:v1"}}, "2.1.4 helm:v3 new:v1 sql:v1"},
		{"an edit afterwards counts only for what it touches", []state{restored, {"second", 2, "2.0.7 helm:v0"}}, "2.0.8 helm:v0 sql:v1"},
		{"what was put back can be removed", []state{restored, {"second", 2, all}, {"second", 3, "2.0.7 helm:v2"}}, "2.0.7 helm:v2"},
		{"versions without an order are kept", []state{{"second", 1, "2.0.8 helm:latest sql:v1"}}, all},
		{"a refused version is not kept", []state{{"first", 6, "9.9.9 helm:v2 sql:v1 typo:v1"}, {"second", 1, all}}, all},
	} {
		spec := &running(all).Spec
		for _, s := range row.states {
			seen := services.Seen{UID: s.uid, Generation: s.generation, Items: items(s.spec)}
			spec.Order, spec.Seen = Reorder(spec, seen), seen
		}
		if !slices.Equal(spec.Order, items(row.want)) {
			t.Errorf("%s: got %v, want %s", row.why, spec.Order, row.want)
		}
	}
}

func TestAssign(t *testing.T) {
	type instance = services.CrossplaneInstance
	for _, row := range []struct {
		why, order     string
		change         func(*instance)
		want, refusals string
	}{
		{"a withdrawn version stays", "2.0.8 helm:v3", nil, "2.0.8 helm:v3", ""},
		{"a refusal concerns one component", "9.9.9 helm:v1 nope:v1 sql:v1", nil, "2.0.8 helm:v1 sql:v1", "NotOffered NotOffered "},
		{"the next minor applies at once", "2.1.4 helm:v3", nil, "2.1.4 helm:v3", ""},
		{"but not before this one has come up", "2.1.4 helm:v3", func(i *instance) { i.Status.Components[0].RunningVersion = "1.20.11" }, "2.0.8 helm:v3", "UpgradeWaiting "},
		{"what the shoot has refused is not awaited", "1.20.11", func(i *instance) {
			i.Status.InstalledVersion, i.Status.Components = "1.19.2", nil
		}, "1.20.11 helm:v3", ""},
		{"a failed upgrade cannot be taken back", "1.20.11 helm:v3", func(i *instance) { i.Status.Components[0].RunningVersion = "1.20.11" }, "2.0.8 helm:v3", "MinorDowngrade "},
		{"without status, the assignment is the base", "2.3.4 helm:v3", func(i *instance) { i.Status = services.CrossplaneInstanceStatus{} }, "2.0.8 helm:v3", "SkippedMinorVersion "},
		{"a package is kept while it is leaving", "2.0.8", nil, "2.0.8 helm:v3", ""},
		{"and when nothing is known", "2.0.8", func(i *instance) { i.Status.Components = nil }, "2.0.8 helm:v3", ""},
		{"and dropped once it has left", "2.0.8", func(i *instance) { i.Status.Components = i.Status.Components[:1] }, "2.0.8", ""},
	} {
		i := running("2.0.8 helm:v3")
		if i.Spec.Order = items(row.order); row.change != nil {
			row.change(i)
		}
		testCatalogue().Assign(i)
		var got []services.Item
		for _, assignment := range i.Spec.Assigned {
			got = append(got, assignment.Item)
		}
		refusals := ""
		for _, refusal := range i.Spec.Refusals {
			refusals += refusal.Reason + " "
		}
		if !slices.Equal(got, items(row.want)) || refusals != row.refusals {
			t.Errorf("%s: got %v %q, want %s %q", row.why, got, refusals, row.want, row.refusals)
		}
	}
}

func TestPublicHidesWhatWasNotWrittenForTenants(t *testing.T) {
	for _, reason := range []string{"ShootNotReady", "ShootError", "ShootPaused", "WaitingForAccess", "AccessFailed", "SomethingNew"} {
		if _, message := Public(reason, "Shoot prod/eu-1"); message == "" || strings.Contains(message, "eu-1") {
			t.Errorf("%s gives %q", reason, message)
		}
	}
}
