package clusterapi

import (
	"os"
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// The example meets the real managers only through the template.
func TestTemplateIsTheExample(t *testing.T) {
	example, err := os.ReadFile("../../../examples/blueprints/baremetal.yaml")
	if err != nil {
		t.Fatal(err)
	}
	allowed := regexp.MustCompile(`(?m)^ *#.*\n|^.* # sandbox\n|:=[^}]*`)
	if diff := cmp.Diff(allowed.ReplaceAllString(string(example), ""), allowed.ReplaceAllString(Template, "")); diff != "" {
		t.Errorf("beyond comments, defaults and marked lines, the template differs (-example +template):\n%s", diff)
	}
}
