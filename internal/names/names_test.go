package names

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"
)

func TestJoinGivesDistinctLabels(t *testing.T) {
	long := strings.Repeat("x", 253)
	seen := map[string]string{}
	for _, row := range []struct {
		why   string
		parts []string
	}{
		{"a dash in the first part", []string{"a-b", "c"}},
		{"reads like one in the second", []string{"a", "b-c"}},
		{"and like a dot", []string{"a.b", "c"}},
		{"and like capitals", []string{"A-B", "C"}},
		{"a difference past the cut", []string{long, "1"}},
		{"still counts", []string{long, "2"}},
		{"the cut falls after a dash", []string{long[:49], "y"}},
		{"nothing is readable", []string{"日本", ":"}},
		{"there is nothing", nil},
	} {
		name := Join(row.parts...)
		if problems := validation.IsDNS1123Label(name); len(problems) > 0 {
			t.Errorf("%s: %q: %v", row.why, name, problems)
		}
		if other, taken := seen[name]; taken {
			t.Errorf("%q and %q both give %s", other, row.why, name)
		}
		seen[name] = row.why
	}
}

// Names are stored in clusters, so another algorithm would strand accounts and releases.
func TestJoinIsStable(t *testing.T) {
	if have, want := Join("default", "eu-1"), "default-eu-1-84d55691a4fb"; have != want {
		t.Errorf("have %s, want %s", have, want)
	}
}

func TestFit(t *testing.T) {
	for _, row := range []struct {
		why, name string
		kept      bool
	}{
		{"a good name stays, up to the limit", strings.Repeat("a", 20), true},
		{"one more is too long", strings.Repeat("a", 21), false},
		{"a dot is not allowed", "a.b", false},
		{"nor is nothing", "", false},
	} {
		name := Fit(row.name, 20)
		if (name == row.name) != row.kept || len(name) > 20 || len(validation.IsDNS1123Label(name)) > 0 {
			t.Errorf("%s: %q gives %q", row.why, row.name, name)
		}
	}
}
