//go:build e2e

package e2e

import (
	"maps"
	"strings"
	"testing"

	"github.com/trellis-hub/trellis/e2e/harness"
)

func (s *stage) applyWithCRDs(version, image string, crds chartTree) harness.Result {
	s.t.Helper()
	maps.Copy(crds, stagedChart)
	return s.try(s.chart(version, crds), "--set", "shoot=any,image="+image)
}

func (s *stage) wantCRDField(plural, field string) {
	s.t.Helper()
	schema := s.kubectl("get", "crd", s.expand(plural+".NAME.example.org"), "-o", "jsonpath={.spec.versions[0].schema}")
	harness.Contains(s.t, schema, `"`+field+`"`)
}

func TestRolloutKeepsNewerCRDsInARollback(t *testing.T) {
	s := sharedStage(t, "crds", 1)
	crds := func(field string) chartTree {
		return chartTree{"crds/a.yaml": crdTemplate("Apple", field), "templates/b.yaml": crdTemplate("Berry", field)}
	}
	s.applyWithCRDs("1.0.0", "app:1", crds("older")).Must(t)
	s.patchDeployment("{helm: {crdPolicy: DeleteTemplated}}")
	s.awaitRollout()
	newer := crds("newer")
	newer["templates/c.yaml"] = crdTemplate("Cherry", "newer")
	s.applyWithCRDs("2.0.0", "app:broken", newer).MustFail(t, "app:broken")
	s.wantImages("app:1")

	// A change of the CRD makes drift repair compare it with the older release.
	s.kubectl("patch", "crd", s.expand("berrys.NAME.example.org"), "--type=merge", "-p", `{"spec":{"names":{"categories":["fruit"]}}}`)
	s.awaitPass(s.shoot)
	s.awaitPass(s.shoot)
	for _, plural := range []string{"apples", "berrys", "cherrys"} {
		s.wantCRDField(plural, "newer")
	}

	s.applyWithCRDs("3.0.0", "app:3", crds("newest")).Must(t)
	s.wantCRDField("apples", "newest")
	s.wantCRDField("berrys", "newest")
}

func TestRolloutHaltsARollbackAtANewStorageVersion(t *testing.T) {
	for name, path := range map[string]string{"folder": "crds/a.yaml", "template": "templates/a.yaml"} {
		t.Run(name, func(t *testing.T) {
			s := sharedStage(t, "storage-"+name, 1)
			older := crdTemplate("Apple", "field")
			newer := strings.Replace(older, "storage: true", "storage: false", 1) +
				"  - {name: v2, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}\n"
			s.applyWithCRDs("1.0.0", "app:1", chartTree{path: older}).Must(t)
			s.applyWithCRDs("2.0.0", "app:broken", chartTree{path: newer}).MustFail(t, "app:broken", "now stores v2")
			s.awaitRun(2, "RollbackHalted")
			s.wantHistories(changedOnce)
			s.wantImages("app:broken")

			s.applyWithCRDs("3.0.0", "app:3", chartTree{path: newer}).Must(t)
			s.wantImages("app:3")
		})
	}
}
