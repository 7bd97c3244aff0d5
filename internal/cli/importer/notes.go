package importer

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/display"
)

// Notes say each thing once, with the shoots that it holds for. They are safe for concurrent use.
type Notes struct {
	mu     sync.Mutex
	shoots map[string][]string
}

// add takes a nil shoot for what concerns no particular one.
func (n *Notes) add(shoot *fleet.Shoot, format string, args ...any) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.shoots == nil {
		n.shoots = map[string][]string{}
	}
	text := fmt.Sprintf(format, args...)
	where := n.shoots[text]
	if shoot != nil && !slices.Contains(where, nameOf(shoot)) {
		where = append(where, nameOf(shoot))
	}
	n.shoots[text] = where
}

func (n *Notes) skip(shoot *fleet.Shoot, release install.Release, why error) {
	n.add(shoot, "Not imported: release %s: %v", release, why)
}

// Lines returns the notes in a fixed order.
func (n *Notes) Lines() (lines []string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, text := range slices.Sorted(maps.Keys(n.shoots)) {
		if where := slices.Sorted(slices.Values(n.shoots[text])); len(where) > 0 {
			text += " (on " + display.Some(where) + ")"
		}
		lines = append(lines, text+".")
	}
	return lines
}
