package crds

import (
	"io/fs"
	"slices"
	"testing"
)

func TestOptionalKindsAreOffUntilEnabled(t *testing.T) {
	parts := []string{"bosh", "crossplane", "cluster-api"}
	for _, row := range []struct {
		why, files, part string
		home             Cluster
	}{
		{"an operator's kind that is always on", "fleet.trellis.dev_shoots.yaml", "", Platform},
		{"a tenant's kind that is always on", "fleet.trellis.dev_shootclaims.yaml", "", Onboarding},
		{"an operator's BOSH kind", "bosh.trellis.dev_directors.yaml", "bosh", Platform},
		{"the hub's own BOSH kind", "bosh.trellis.dev_uploads.yaml", "bosh", Platform},
		{"a tenant's BOSH kind", "bosh.trellis.dev_deployments.yaml", "bosh", Onboarding},
		{"a tenant's kind of another part", "services.trellis.dev_crossplanes.yaml", "crossplane", Onboarding},
		{"a group that is not named after its part", "infrastructure.trellis.dev_*.yaml", "cluster-api", Platform},
		{"an optional kind in a group that is always on", "fleet.trellis.dev_blueprintinstances.yaml", "cluster-api", Platform},
	} {
		matches, err := fs.Glob(files, row.files)
		if err != nil || len(matches) == 0 {
			t.Fatalf("%s: no file matches %s: %v", row.why, row.files, err)
		}
		others := slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == row.part })
		for _, file := range matches {
			for _, enabled := range [][]string{nil, others, {row.part}, parts} {
				on := row.part == "" || slices.Contains(enabled, row.part)
				have := [2]bool{Platform.holds(file, enabled), Onboarding.holds(file, enabled)}
				if want := [2]bool{on && row.home == Platform, on && row.home == Onboarding}; have != want {
					t.Errorf("%s: with %q, the platform and the onboarding cluster hold %s: %v, want %v", row.why, enabled, file, have, want)
				}
			}
		}
	}
}
