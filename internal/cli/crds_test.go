package cli

import (
	"strings"
	"testing"
)

func TestCRDsArePrintedByCluster(t *testing.T) {
	const shoots, claims, directors = "name: shoots.fleet.trellis.dev", "name: shootclaims.fleet.trellis.dev", "name: directors.bosh.trellis.dev"
	s := session{t: t}
	for line, want := range map[string][3]bool{
		"crds": {true, true, true}, "crds --for platform": {true, false, true}, "crds --for onboarding": {false, true, false},
		"crds shoots.fleet.trellis.dev": {true, false, false},
	} {
		printed, _ := s.run(0, line)
		have := [3]bool{strings.Contains(printed, shoots), strings.Contains(printed, claims), strings.Contains(printed, directors)}
		if have != want || strings.Contains(printed, "group: extensions.trellis.dev") {
			t.Errorf("trellis %s prints Shoots, claims and Directors: %v, want %v, and nothing of a shoot's own", line, have, want)
		}
	}
	s.expect(1, "crds shoots", `no CRD "shoots"`)
	s.expect(1, "crds --for shoot", "want platform or onboarding")
}
