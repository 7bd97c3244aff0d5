package harness

import "testing"

// Step runs a subtest that later ones build on, so its failure ends the whole test.
func Step(t *testing.T, name string, step func(t *testing.T)) {
	t.Helper()
	if !t.Run(name, step) {
		t.FailNow()
	}
}
