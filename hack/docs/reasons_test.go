package main

import (
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark/ast"
	table "github.com/yuin/goldmark/extension/ast"
)

// reasonsInCode returns each text that can reach the reason of a condition or of a rollout's failure, with a place that gives it.
func reasonsInCode(t *testing.T) map[string]token.Position {
	hub := loadHub(t)
	f := &flow{info: hub.info, variables: map[*types.Var][]*types.Var{}, constants: map[*types.Var][]literal{}}
	for _, file := range hub.files {
		f.record(file, nil)
	}
	reasons := map[string]token.Position{}
	for _, reason := range slices.Concat(
		f.reaching(hub.field(t, "k8s.io/apimachinery/pkg/apis/meta/v1", "Condition", "Reason")),
		f.reaching(hub.field(t, "github.com/trellis-hub/trellis/api/install/v1alpha1", "ShootFailure", "Reason")),
	) {
		// A message gets this far through a function that masks both.
		if reason.text != "" && !strings.Contains(reason.text, " ") {
			reasons[reason.text] = hub.positions.Position(reason.at)
		}
	}
	// A run's phase is a registration's reason only once the run has stopped, and a superseded run is never the latest.
	delete(reasons, "Complete")
	delete(reasons, "Superseded")
	return reasons
}

// reasonsOnPage returns what the first column has in each table that is headed "Reason".
func reasonsOnPage(d document) map[string]string {
	reasons := map[string]string{}
	for _, row := range all[*table.TableRow](d.root) {
		if header := row.Parent().FirstChild(); d.text(header.FirstChild()) == "Reason" {
			for _, reason := range all[*ast.CodeSpan](row.FirstChild()) {
				reasons[d.text(reason)] = d.place(reason)
			}
		}
	}
	return reasons
}

func TestTroubleshootingHasTheReasonsOfTheCode(t *testing.T) {
	const page = "docs/troubleshooting.md"
	inCode, onPage := reasonsInCode(t), reasonsOnPage(read(t, page))
	for _, reason := range slices.Sorted(maps.Keys(inCode)) {
		if onPage[reason] == "" {
			t.Errorf("%s lacks the reason %s, from %s", page, reason, inCode[reason])
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(onPage)) {
		if _, isSet := inCode[reason]; !isSet {
			t.Errorf("%s: nothing sets the reason %s", onPage[reason], reason)
		}
	}
}
