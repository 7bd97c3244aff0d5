package harness

import (
	"sync"
	"testing"
)

// Step runs a subtest that later ones build on, so its failure ends the whole test.
func Step(t *testing.T, name string, step func(t *testing.T)) {
	t.Helper()
	if !t.Run(name, step) {
		t.FailNow()
	}
}

// Together runs subtests at once and waits for them. With t.Parallel they would queue
// behind every other test, while their parent's servers run idle.
func Together(t *testing.T, subtests map[string]func(t *testing.T)) {
	t.Helper()
	var running sync.WaitGroup
	for name, subtest := range subtests {
		running.Go(func() { t.Run(name, subtest) })
	}
	running.Wait()
}
